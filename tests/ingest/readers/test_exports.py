"""The files in exports/ were written by the libraries themselves: see make_exports.py."""

import json
import math
from pathlib import Path

import pandas as pd
import pytest

from sweepstats.errors import SweepError

EXPORTS = Path(__file__).parent / "exports"


def accuracy(data):
    return [0.9 - 0.02 * (math.log10(run.lr) + 3) ** 2 - run.batch_size / 6400 for run in data.itertuples()]


def test_optuna(sweep):
    read = sweep(EXPORTS / "optuna.csv", goal="max")
    states = pd.read_csv(EXPORTS / "optuna.csv")["state"].value_counts()
    assert read.roles[0].columns == ["batch_size", "lr", "momentum", "optimizer", "value"]
    assert read.scores["value"].tolist() == pytest.approx(accuracy(read.scores), abs=1e-6)
    found = [len(read.scores), len(read.failed), len(read.stopped)]
    assert found == states[["COMPLETE", "FAIL", "PRUNED"]].tolist()
    assert len(read.scores) + len(read.excluded) == 25
    assert read.failed["lr"].min() > 0.03 > read.scores["lr"].max()


def test_mlflow(sweep):
    read = sweep(EXPORTS / "mlflow.csv")
    assert read.roles[0].columns == ["lr", "batch_size", "seed", "val_accuracy"]
    assert (read.scores["val_accuracy"] - read.scores["seed"] / 1000).tolist() == pytest.approx(
        accuracy(read.scores)
    )
    assert (len(read.scores), read.failed["lr"].tolist()) == (12, [0.1] * 4)


def test_a_column_can_be_named_as_in_the_export(sweep):
    read = sweep(EXPORTS / "mlflow.csv", response="metrics.val_accuracy", factors="params.lr")
    assert read.roles[0].columns == ["params.lr", "seed", "metrics.val_accuracy"]


def test_ray_folder(sweep):
    read = sweep(EXPORTS / "ray")
    full = read.scores[read.scores["training_iteration"] == 3]
    assert read.roles[0].columns == ["lr", "batch_size", "accuracy"]
    assert full["accuracy"].tolist() == pytest.approx(accuracy(full))
    assert (len(full), len(read.scores), read.failed["lr"].tolist()) == (5, 5, [0.1, 0.1])
    assert read.stopped[["lr", "batch_size"]].to_numpy().tolist() == [[1e-4, 64]]
    assert "1 of 6 runs stopped early" in " ".join(read.assumptions["message"])


def test_ray_table_shows_short_trials(sweep):
    read = sweep(EXPORTS / "ray.csv")
    assert read.roles[0].columns == ["lr", "batch_size", "accuracy"]
    assert "3 of 8 runs stopped early" in " ".join(read.assumptions["message"])


def test_scikit_learn_folds_are_paired_scores(sweep):
    read = sweep(EXPORTS / "sklearn.csv")
    assert read.roles[0].columns == ["C", "kernel", "gamma", "fold", "test_score"]
    assert read.roles[0].paired
    means = read.scores.groupby(["C", "kernel", "gamma"], dropna=False, sort=False)["test_score"].mean()
    assert means.tolist() == pytest.approx(
        pd.read_csv(EXPORTS / "sklearn.csv")["mean_test_score"].dropna().tolist()
    )
    assert "mean_test_score" not in read.scores
    assert set(read.failed["C"]) == {-1}


@pytest.mark.parametrize("name", ["optuna.csv", "mlflow.csv", "ray.csv", "ray"])
def test_the_machine_stays_private(sweep, name):
    read = sweep(EXPORTS / name, goal="max")
    everything = pd.concat(
        [read.scores, read.failed, read.excluded, read.unscored, read.assumptions]
    ).to_csv()
    assert not any(secret in everything for secret in ("mwangi", "gpu-node", "127.0.0.1", "/home"))


def test_mlflow_runs_page(sweep):
    read = sweep("""
        Start Time,Duration,Run ID,Name,Source Type,Source Name,User,Status,alpha,penalty,rmse
        2024-05-01 10:00:00,5.1s,a1,bold-owl-1,LOCAL,train.py,ana,FINISHED,0.1,l1,0.793
        2024-05-01 10:01:00,1.2min,b2,calm-elk-2,LOCAL,train.py,ana,FINISHED,0.5,l2,0.741
        2024-05-01 10:03:00,4.9s,c3,shy-cod-3,LOCAL,train.py,ana,FAILED,0.9,l1,
        """)
    assert (read.roles[0].columns, read.roles[0].goal) == (["alpha", "penalty", "rmse"], "min")
    assert read.failed["alpha"].tolist() == [0.9]


def test_wandb_runs_table(sweep):
    read = sweep("""
        Name,State,Notes,User,Tags,Created,Runtime,Sweep,loss,lr,seed,zeta,acc,epoch,grad_steps,train/lr
        a-1,finished,-,ana,,2024-05-01T10:00:00.000Z,61,x1,ce,0.1,1,0.372,0.713,9,100,0.01
        b-2,finished,-,ana,,2024-05-01T10:01:00.000Z,75,x1,focal,0.2,2,0.918,0.742,9,200,0.02
        c-3,crashed,-,ana,,2024-05-01T10:02:00.000Z,12,x1,ce,0.4,1,0.551,0.108,2,100,0.3
        d-4,finished,-,ana,,2024-05-01T10:03:00.000Z,31,x2,ce,0.2,1,0.127,0.695,4,100,0.1
        """)
    assert read.roles[0].columns == ["loss", "lr", "zeta", "seed", "acc"]
    assert read.failed["lr"].tolist() == [0.4]
    assert "1 of 3 runs stopped early" in " ".join(read.assumptions["message"])


def test_wandb_api_export(sweep):
    summaries = [
        {
            "acc": acc,
            "_runtime": 60 + at,
            "_wandb": {"runtime": at},
            "plot": {"_type": "image-file", "size": at},
        }
        for at, acc in enumerate([0.713, 0.742, math.nan])
    ]
    configs = [{"optim": {"lr": lr}, "amp": lr > 0.1, "layers": [64, 64]} for lr in (0.1, 0.2, 0.4)]
    read = sweep(pd.DataFrame({"summary": summaries, "config": configs, "name": [*"abc"]}).to_csv())
    assert read.scores[read.roles[0].columns].to_dict("list") == {
        "optim.lr": [0.1, 0.2],
        "amp": ["False", "True"],
        "acc": [0.713, 0.742],
    }
    assert read.failed["optim.lr"].tolist() == [0.4]


def chart(curves):
    """As Weights & Biases exports a line chart: each line with its band, over the steps of all runs."""
    lines = {f"{run} - val/acc{band}": own for run, own in curves.items() for band in ("", "__MIN", "__MAX")}
    return pd.DataFrame(lines).sort_index().to_csv(index_label="Step")


def test_wandb_chart_gives_each_run_s_last_score(sweep):
    curves = {
        "warm-sun-1": {10: 0.51, 20: 0.62, 30: 0.66},
        "icy-lake-2": {10: 0.43, 15: 0.47, 30: 0.58},
        "odd-hill-3": {10: 0.55, 20: 0.71, 30: 0.74},
    }
    read = sweep(chart(curves))
    assert dict(zip(read.scores["run"], read.scores["val/acc"], strict=True)) == {
        run: own[30] for run, own in curves.items()
    }
    assert not len(read.failed)


def test_wandb_chart_of_drawn_names_has_no_settings(sweep):
    names = ["warm-sweep-1", "icy-sweep-2", "odd-sweep-3", "keen-sweep-4"]
    with pytest.raises(SweepError, match=r"chart.*Runs table"):
        sweep(chart({name: {1: 0.31, 2: 0.42} for name in names}))


def test_wandb_chart_with_two_runs_of_one_name(sweep):
    text = chart(
        {name: {1: 0.31 + at, 2: 0.42 + at, 3: 0.53 + at} for at, name in enumerate(["base", "wide", "twin"])}
    )
    assert sorted(sweep(text.replace("twin", "base")).scores["val/acc"]) == pytest.approx([0.53, 1.53, 2.53])


def test_wandb_chart_with_its_axis_last(sweep):
    text = chart(
        {name: {1: 0.31 + at, 2: 0.42 + at, 3: 0.53 + at} for at, name in enumerate(["base", "wide"])}
    )
    moved = "\n".join(",".join(line.partition(",")[::-2]) for line in text.splitlines())
    assert sweep(moved).scores["val/acc"].tolist() == pytest.approx([0.53, 1.53])


def test_wandb_chart_grouped_by_a_setting(sweep):
    curves = {f"lr: {lr}": {1: 0.31 + lr, 2: 0.42 + lr, 3: 0.53 + lr} for lr in (0.1, 0.01, 0.001)}
    read = sweep(chart(curves))
    assert read.roles[0].factors == ("lr",)
    assert (read.scores["val/acc"] - read.scores["lr"]).tolist() == pytest.approx([0.53] * 3)


def test_current_evaluation_harness(sweep, write, tmp_path):
    for size, gain in [("70m", 0), ("1.4b", 0.1)]:
        scores = {"mmlu": 0.3, "mmlu_law": 0.25, "mmlu_art": 0.35, "piqa": 0.6}
        document = {
            "results": {
                task: {"alias": task, "acc,none": acc + gain, "acc_stderr,none": "N/A"}
                for task, acc in scores.items()
            },
            "group_subtasks": {"mmlu": ["mmlu_law", "mmlu_art"], "piqa": []},
            "versions": dict.fromkeys(scores, 1),
            "n-shot": {"mmlu_law": 5, "mmlu_art": 5, "piqa": 0},
            "config": {
                "model": "hf",
                "model_args": f"pretrained=/home/mwangi/pythia-{size},device=cuda:{size[0]}",
            },
        }
        write(
            json.dumps(document),
            f"out/__home__mwangi__pythia-{size}/results_2024-05-0{size[0]}T10-00-00.123.json",
        )
        write('{"doc_id": 0, "acc": 1}', f"out/__home__mwangi__pythia-{size}/samples_piqa.jsonl")
    read = sweep(tmp_path / "out")
    assert read.roles[0].columns == ["size", "task", "acc"]
    assert read.scores["size"].tolist() == [1.4e9] * 3 + [70e6] * 3
    assert read.scores["acc"].tolist() == pytest.approx([0.35, 0.45, 0.7, 0.25, 0.35, 0.6])
    assert "mwangi" not in read.scores.to_csv()
