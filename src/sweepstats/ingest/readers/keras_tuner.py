"""Keras Tuner: a project's folder, with `trial.json` for each trial."""

from math import isclose
from statistics import fmean
from typing import Any

from sweepstats.ingest.readers.declared import Table
from sweepstats.ingest.readers.opening import File
from sweepstats.ingest.rows import Rows
from sweepstats.ingest.vocabulary import Kind

NAME = "Keras Tuner trials"


def wrote(document: dict[str, Any]) -> bool:
    return {"trial_id", "hyperparameters", "metrics", "status"} <= document.keys()


def read(documents: list[tuple[File, Any]], place: str) -> Rows:
    """The file does not name the objective: it is the metric that equals the trial's score."""
    table = Table(NAME)
    trials = [(file, trial, _best_values(trial, table)) for file, trial in documents]
    scored = [(trial["score"], best) for _, trial, best in trials if trial["status"] == "COMPLETED" and best]
    objective = next(
        (
            name
            for name in table.goals
            if scored and all(isclose(score, best.get(name, float("nan"))) for score, best in scored)
        ),
        None,
    )
    if objective is None and len(directions := set(table.goals.values())) == 1:
        table.goals["score"] = directions.pop()
    for file, trial, best in trials:
        values = trial["hyperparameters"]["values"]
        table.add(
            file.source,
            {
                Kind.NAME: {"trial_id": trial["trial_id"]},
                Kind.STATUS: {"status": trial["status"]},
                # Of Hyperband's own entries, the epochs are the trial's budget.
                Kind.SETTING: {
                    name: value
                    for name, value in values.items()
                    if name == "tuner/epochs" or not name.startswith("tuner/")
                },
                Kind.SCORE: best if objective else {"score": trial["score"]} | best,
            },
        )
    return table.rows(place, objective or "score")


def _best_values(trial: dict[str, Any], table: Table) -> dict[str, float]:
    """Each metric's best step, averaged over the trial's executions."""
    best = {}
    for name, metric in trial["metrics"]["metrics"].items():
        table.direct(name, "max" if metric["direction"] == "max" else "min")
        if means := [fmean(own["value"]) for own in metric["observations"]]:
            best[name] = max(means) if metric["direction"] == "max" else min(means)
    return best
