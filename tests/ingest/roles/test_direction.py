"""The direction of a score whose name gives none."""

import itertools

import numpy as np
import pandas as pd
import pytest

from sweepstats.errors import Question
from sweepstats.ingest.goals import goal_from_name


def grid(**levels):
    data = pd.DataFrame(itertools.product(*levels.values()), columns=list(levels))
    return data, np.random.default_rng(0).normal(0, 0.01, len(data))


def goal(sweep, data, response):
    try:
        return (
            sweep(data if not isinstance(data, pd.DataFrame) else data.to_csv(index=False), response=response)
            .roles[0]
            .goal
        )
    except Question as question:
        assert "higher or a lower" in question.question
        return None


@pytest.mark.parametrize(
    ("slopes", "expected"), [([1, 2, 3], "max"), ([-1, -2, -3], "min"), ([3, 2, -1], None)]
)
def test_the_way_that_every_run_moves(sweep, slopes, expected):
    data, noise = grid(lr=[1e-4, 1e-3, 1e-2], epoch=range(12))
    data["value"] = np.repeat(slopes, 12) * np.log1p(data["epoch"]) + noise
    assert goal(sweep, data, "value") == expected


def test_a_named_quantity_may_get_worse_in_training(sweep):
    data, noise = grid(lr=[1e-4, 1e-3, 1e-2], epoch=range(12))
    assert goal(sweep, data.assign(forgetting=np.log1p(data["epoch"]) + noise), "forgetting") is None


@pytest.mark.parametrize(("gap", "expected"), [(0.1, "max"), (-0.1, "min"), (0, None)])
def test_the_score_on_the_training_data(sweep, gap, expected):
    data, noise = grid(lr=[1e-4, 1e-3, 1e-2], depth=[2, 4, 6, 8])
    data = data.assign(train_mean=0.7 + gap + noise, val_mean=0.7 + noise[::-1])
    assert goal(sweep, data, "val_mean") == expected


@pytest.mark.parametrize(("metric", "expected"), [("val_f1", "max"), ("val_loss", "min")])
def test_a_metric_that_it_follows(sweep, metric, expected):
    data, noise = grid(lr=[1e-4, 1e-3, 1e-2], depth=[2, 4, 6, 8])
    assert goal(sweep, data.assign(objective=3 + 2 * noise, **{metric: 0.7 + noise}), "objective") == expected


@pytest.mark.parametrize(
    ("name", "expected"), [("rewards.csv", "max"), ("rmse.csv", "min"), ("runs.csv", None)]
)
def test_the_file_s_name(sweep, write, name, expected):
    data, noise = grid(lr=[1e-4, 1e-3, 1e-2], depth=[2, 4])
    assert goal(sweep, write(data.assign(mean=5 + noise).to_csv(index=False), name), "mean") == expected


def test_a_metric_in_the_file_s_name_that_has_its_own_column(sweep, write):
    data, noise = grid(lr=[1e-4, 1e-3, 1e-2], depth=[2, 4])
    path = write(data.assign(loss=2 + noise, value=5 + noise[::-1]).to_csv(index=False), "loss.csv")
    assert goal(sweep, path, "value") is None


@pytest.mark.parametrize(
    ("benchmarks", "expected"), [("MMLU,HellaSwag,GSM8K", "max"), ("CIFAR10,SVHN,STL10", None)]
)
def test_benchmarks_that_are_only_scored_one_way(sweep, write, benchmarks, expected):
    text = f"model,{benchmarks}\na,61.2,80.4,33.9\nb,64.8,82.1,41.7\nc,58.3,78.6,29.2\nd,66.1,83.3,47.4"
    assert goal(sweep, text, None) == expected
    assert goal(sweep, write(text, "latency.csv"), None) is None


def test_pruned_trials_may_have_reported_another_quantity(sweep):
    rng, pruned = np.random.default_rng(0), np.arange(20) % 2 == 1
    trials = {
        "number": range(20),
        "value": rng.normal(5, 0.1, 20) - pruned,
        "params_lr": 10 ** rng.uniform(-5, -2, 20),
        "state": np.where(pruned, "PRUNED", "COMPLETE"),
    }
    assert goal(sweep, pd.DataFrame(trials), "value") is None


@pytest.mark.parametrize(
    ("name", "expected"),
    [("R@1", "max"), ("P @5", "max"), ("FPR@95", "min"), ("latency@99", "min"), ("HV", "max")],
)
def test_metrics_at_a_cutoff_and_of_fronts(name, expected):
    assert goal_from_name(name) == expected


def searched(sampler, direction, seed):
    optuna, rng = pytest.importorskip("optuna"), np.random.default_rng(seed)

    def objective(trial):
        lr = trial.suggest_float("lr", 1e-5, 1e-2, log=True)
        rates = [trial.suggest_float(name, 0, 0.5) for name in ("dropout", "mixup", "smoothing")]
        return np.log10(lr) / 10 + sum(rates) / 10 + rng.normal(0, 0.2)

    study = optuna.create_study(direction=direction, sampler=getattr(optuna.samplers, sampler)(seed=seed))
    study.optimize(objective, n_trials=30)
    return study.trials_dataframe()


@pytest.mark.parametrize("direction", ["maximize", "minimize"])
def test_where_optuna_s_sampler_went(sweep, direction):
    """The scores are too noisy to drift, but the sampler still returns to its best trials."""
    found = [goal(sweep, searched("TPESampler", direction, seed), "value") for seed in range(40)]
    assert set(found) <= {direction[:3], None} and found.count(None) <= len(found) / 2
    assert not any(goal(sweep, searched("RandomSampler", direction, seed), "value") for seed in range(6))


@pytest.mark.parametrize(
    "name",
    ["minADE@5", "miss_rate@2", "cosine_dist", "sim_steps", "revenue_lost", "co2_saved", "tokens_per_co2"],
)
def test_a_known_word_in_an_unknown_quantity(name):
    assert goal_from_name(name) is None


def test_a_metric_in_a_file_s_name_that_is_about_something_else(sweep, write):
    data, noise = grid(lr=[1e-4, 1e-3, 1e-2], depth=[2, 4])
    assert (
        goal(
            sweep, write(data.assign(value=0.8 + noise).to_csv(index=False), "focal_loss_tuning.csv"), "value"
        )
        is None
    )


@pytest.mark.parametrize(("metric", "expected"), [("accuracy", "max"), ("toxicity", None)])
def test_the_metric_that_a_column_names(sweep, metric, expected):
    data, noise = grid(model=["a", "b", "c"], dataset=["mmlu", "gsm8k"], metric=[metric])
    assert goal(sweep, data.assign(value=0.6 + noise), "value") == expected
