"""Trackers' files on which a plausible reading gives a wrong answer."""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import sweepstats as ss
from sweepstats import SweepError
from sweepstats.pipeline.preview import audit_only
from sweepstats.pipeline.request import Request
from sweepstats.tables.design import FINDINGS

CASES = Path(__file__).parent / "cases"
EXPORTS = Path(__file__).parent / "exports"


def notes(read):
    return " ".join(read.assumptions["message"])


def best(read, factor):
    roles = read.roles[0]
    means = read.scores.groupby(factor)[roles.response].mean()
    return means.idxmax() if roles.goal == "max" else means.idxmin()


def test_optuna_direction_from_the_drift_of_the_search(sweep):
    read = sweep(CASES / "optuna_default_minimize.csv")
    assert read.roles[0].goal == "min"
    assert read.scores.nsmallest(10, "value")["lr"].median() == pytest.approx(0.0003, rel=0.5)
    negated = pd.read_csv(CASES / "optuna_default_minimize.csv").eval("value = -value")
    assert sweep(negated.to_csv(index=False)).roles[0].goal == "max"


@pytest.mark.parametrize("name", ["optuna_drop_path", "optuna_multi", "optuna_dashboard_multi"])
def test_optuna_direction_is_asked_when_nothing_tells_it(sweep, name):
    with pytest.raises(SweepError, match="goal"):
        sweep(CASES / f"{name}.csv")


def test_a_declared_parameter_is_one_whatever_its_name(sweep):
    read = sweep(CASES / "optuna_drop_path.csv", goal="max")
    assert read.roles[0].factors == ("drop_path", "hidden_node", "lr")
    assert read.scores["value"].corr(read.scores["drop_path"]) ** 2 > 0.8


@pytest.mark.parametrize(
    ("name", "objectives", "factors"),
    [
        ("optuna_multi", ["values_0", "values_1"], ("lr", "width")),
        ("optuna_dashboard_multi", ["Objective 0", "Objective 1"], ("dropout", "lr", "optimizer", "width")),
    ],
)
def test_each_objective_is_a_response_with_a_goal(sweep, name, objectives, factors):
    goals = dict(zip(objectives, ["max", "min"], strict=True))
    read = sweep(CASES / f"{name}.csv", goal=goals)
    assert {roles.response: roles.goal for roles in read.roles} == goals
    assert (read.roles[0].factors, read.roles[0].replicate, len(read.scores)) == (factors, None, 40)


def test_optuna_header_of_two_rows(sweep):
    (roles,) = sweep(CASES / "optuna_multiindex.csv").roles
    assert (roles.columns, roles.goal) == (["dropout", "lr", "val_loss"], "min")


def test_scikit_learn_scores_are_always_higher_is_better(sweep):
    read = sweep(CASES / "sk_named_rmse.csv", response="test_rmse")
    assert (read.roles[0].goal, best(read, "alpha"), read.roles[0].folds) == ("max", 0.1, 5)


def test_harness_models_crossed_with_shots(sweep):
    read = sweep(CASES / "lmeval_models_x_shots")
    assert read.roles[0].factors == ("model", "num_fewshot")
    means = read.scores.pivot_table("acc", "model", "num_fewshot")
    assert means.diff(axis=1).stack().abs().max() < 0.02


def test_harness_direction_and_generation_settings(sweep):
    assert sweep(CASES / "lmeval_bpb").roles[0].goal == "min"
    assert set(sweep(CASES / "lmeval_gen_kwargs").roles[0].factors) == {"model", "temperature"}


def test_harness_trial_run_on_ten_items_is_left_out(sweep):
    read = sweep(CASES / "lmeval_limit")
    assert (len(read.scores), len(read.failed), len(read.stopped)) == (18, 0, 0)
    assert read.excluded["file"].str.contains("10-00-41").tolist() == [True] * 6


def test_asha_trials_are_compared_at_equal_budget(sweep):
    read = sweep(CASES / "ray_asha")
    files = sorted((CASES / "ray_asha").glob("*/result.json"))
    firsts = [json.loads(file.read_text().splitlines()[0])["accuracy"] for file in files]
    assert read.scores["accuracy"].tolist() == firsts
    log_lr = np.log(read.scores["lr"])
    assert np.polyfit(log_lr, firsts, 1)[0] * np.ptp(log_lr) == pytest.approx(0.017, abs=0.003)
    assert "28 of 30 runs were stopped early" in notes(read)


def test_settings_that_change_within_a_run_are_reported(sweep):
    read = sweep(CASES / "ray_pbt")
    starts = [
        json.loads(file.read_text())["lr"] for file in sorted((CASES / "ray_pbt").glob("*/params.json"))
    ]
    assert read.scores["lr"].tolist() == pytest.approx(starts)
    assert np.ptp(read.scores["accuracy"]) < 0.02
    assert '"lr" changed during 8 of 8 runs' in notes(read)


def test_a_retried_trial_has_not_failed(sweep):
    read = sweep(CASES / "ray_retried")
    assert (len(read.scores), len(read.failed)) == (9, 0)


def test_runs_that_died_early_are_stopped(sweep):
    read = sweep(CASES / "wandb_api_crashed.csv")
    assert (len(read.scores), read.stopped["batch_size"].tolist()) == (14, [256] * 4)
    assert np.ptp(read.scores.groupby("batch_size")["val_acc"].mean()) < 0.01


def test_a_parent_run_is_no_run(sweep):
    assert len(sweep(CASES / "mlflow_parent_best.csv").scores) == 9


def test_nested_runs_inherit_parameters(sweep):
    read = sweep(CASES / "mlflow_parent_holds_params.csv")
    assert read.scores.groupby(["lr", "wd"]).size().tolist() == [5] * 9
    assert (read.roles[0].replicate, read.roles[0].paired, read.roles[0].folds) == ("fold", True, 5)


@pytest.mark.parametrize(
    ("name", "keys", "columns", "n_scores", "n_stopped"),
    [
        ("lightning_logs", {}, ["lr", "weight_decay", "val_acc"], 9, 0),
        ("hydra_multirun", {}, ["lr", "wd", "val_acc"], 9, 0),
        ("ax_summary.csv", {}, ["lr", "dropout", "batch_size", "accuracy"], 18, 6),
        ("keras_tuner", {}, ["lr", "wd", "score"], 9, 0),
        ("hf_trainer", {"response": "eval_accuracy"}, ["lr", "wd", "eval_accuracy"], 9, 0),
        ("two_lists", {}, ["lr", "seed", "test_metrics.f1"], 6, 0),
    ],
)
def test_each_tools_own_settings_and_states(sweep, name, keys, columns, n_scores, n_stopped):
    read = sweep(CASES / name, **keys)
    assert (read.roles[0].columns, len(read.scores), len(read.stopped)) == (columns, n_scores, n_stopped)
    assert read.roles[0].goal == "max"


RETYPED = [lambda name: name.replace("_", " ").title(), lambda name: re.sub("[_/]", ".", name).upper()]


@pytest.mark.parametrize(
    "path",
    [
        *(EXPORTS / f"{name}.csv" for name in ("optuna", "mlflow", "ray", "sklearn")),
        *(
            CASES / f"{name}.csv"
            for name in ("ax_summary", "wandb_api_crashed", "mlflow_parent_holds_params")
        ),
    ],
    ids=lambda path: path.stem,
)
def test_retyped_headers_read_the_same(sweep, path):
    header, rest = path.read_text().split("\n", 1)
    original = sweep(path, goal="max")
    for retype in RETYPED:
        read = sweep(f"{retype(header)}\n{rest}", goal="max")
        pd.testing.assert_frame_equal(
            read.scores[read.roles[0].columns].set_axis(original.roles[0].columns, axis=1),
            original.scores[original.roles[0].columns],
        )
        assert (len(read.failed), len(read.stopped)) == (len(original.failed), len(original.stopped))


def test_settings_beside_files_named_by_a_glob(sweep, tmp_path):
    shutil.copytree(CASES / "lightning_logs", tmp_path / "logs")
    assert sweep(tmp_path / "logs/*/metrics.csv").roles[0].factors == ("lr", "weight_decay")


def test_a_part_of_the_folders_names_is_there_when_a_config_names_it(sweep):
    read = sweep(CASES / "lightning_logs", response="val_acc", factors="version")
    assert read.scores["version"].tolist() == list(range(9))


@pytest.mark.parametrize(
    ("case", "kind", "words"),
    [
        ("ray_pbt", "changing_settings", "changed during 8 of 8 runs"),
        ("ray_asha", "unequal_training", "28 of 30 runs were stopped early"),
    ],
)
def test_how_the_runs_were_trained_is_a_finding(case, kind, words):
    result = ss.analyze(CASES / case)
    checked = audit_only(Request.of([], {"data": [str(CASES / case)]}, case))
    for findings in (result.tables["findings"], checked[FINDINGS]):
        assert words in findings.set_index("kind").loc[kind, "message"]
    assert " ".join(repr(result).split()).count(words) == 1
