"""Optuna: a study, `study.trials_dataframe()`, and the dashboard's CSV."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import takewhile
from typing import Any, NamedTuple, Self

import pandas as pd

from sweepstats.config.reading import Reading
from sweepstats.ingest.goals import goal_from_name
from sweepstats.ingest.layout.grid import Grid
from sweepstats.ingest.readers.declared import Table
from sweepstats.ingest.readers.marking import column, mark_named, mark_prefixed, matching, plain
from sweepstats.ingest.readers.search_direction import search_direction
from sweepstats.ingest.rows import Rows, Source
from sweepstats.ingest.vocabulary import Goal, Kind
from sweepstats.strings import STR
from sweepstats.wording import listing

NAME = "Optuna trials"
_PAIRS = {"param_name", "param_value"}


def matches(columns: Collection[str]) -> bool:
    has_settings = any(name.startswith(("params_", "param_")) for name in set(columns) - _PAIRS)
    is_dashboard = {"number", "state"} <= set(columns)
    return has_settings and (
        is_dashboard or any(name.startswith("value") or name == "datetime_start" for name in columns)
    )


def tidy(rows: Rows) -> Rows:
    objectives = [name for name in rows.data if re.match(r"values?(_|$)|objective_\d", plain(name))]
    objectives = objectives or _dashboard_objectives(list(rows.data))
    rows = mark_named(
        rows,
        {
            Kind.NAME: "number",
            Kind.STATUS: "state",
            Kind.OUTCOME: "intermediate_values*",
            Kind.BOOKKEEPING: "datetime_*, duration, system_attrs_*, distributions_*, trial_id, _trial_id",
        },
    )
    rows = replace(rows.marked(dict.fromkeys(objectives, Kind.SCORE)), objectives=tuple(objectives))
    rows = mark_prefixed(rows, Kind.SETTING, "params_", "param_")
    rows = rows.renamed({name: re.sub(r"(?i)^values?[ ._](?!\d+$)", "", name) for name in objectives})
    return _with_direction(mark_prefixed(rows, Kind.OUTCOME, "user_attrs_", "UserAttribute "))


def with_one_header_row(grid: Grid) -> Grid:
    """`trials_dataframe(multi_index=True)` has `params` above `lr` in place of `params_lr`."""
    head = grid.head(8)
    upper = next((at for at, row in enumerate(head) if {"number", "params"} <= set(map(plain, row))), None)
    if upper is None:
        return grid
    number, setting = map(list(map(plain, head[upper])).index, ("number", "params"))
    below = takewhile(lambda at: not head[at][number].isdigit(), range(upper + 1, len(head)))
    names = [at for at in below if re.match(r"[^\W\d]", head[at][setting]) and not head[at][number]]
    if not names:
        return grid
    grid = grid.take(slice(names[-1], None))
    grid.cells.iloc[0] = [
        "_".join(filter(None, own)) for own in zip(head[upper], head[names[-1]], strict=True)
    ]
    return grid


class Study(NamedTuple):
    source: Source
    name: str
    goals: dict[str, Goal]
    trials: list[Any]

    @classmethod
    def of(cls, study: Any, source: Source) -> Self:
        numbered = [f"values_{at}" for at in range(len(study.directions))]
        names = getattr(study, "metric_names", None) or (numbered if len(numbered) > 1 else ["value"])
        goals: list[Goal] = ["min" if own.name == "MINIMIZE" else "max" for own in study.directions]
        return cls(
            source, study.study_name, dict(zip(names, goals, strict=True)), study.get_trials(deepcopy=False)
        )


def of_studies(studies: Sequence[Study], spec: Reading) -> Rows:
    """A row for each trial; with `curve` or `checkpoint`, for each value that it reported on its way."""
    table, used = Table(NAME), [study for study in studies if study.trials]
    several = len({study.name for study in used}) > 1
    for source, study, goals, trials in used:
        names = list(goals)
        for name, goal in goals.items():
            table.direct(name, goal)
        for trial in trials:
            own = {
                Kind.PER: {"study": study} if several else {},
                Kind.NAME: {"number": trial.number},
                Kind.STATUS: {"state": trial.state.name},
                Kind.SETTING: {
                    name: "None" if value is None else value for name, value in trial.params.items()
                },
                Kind.SCORE: dict(zip(names, trial.values or [None] * len(names), strict=True)),
                Kind.OUTCOME: trial.user_attrs,
            }
            reports = trial.intermediate_values if spec.curve or spec.checkpoint else {}
            for step, value in sorted(reports.items()):
                table.add(source, own | {Kind.CHECKPOINT: {"step": step}, Kind.SCORE: {names[0]: value}})
            if not reports:
                table.add(source, own)
    return table.rows(listing(dict.fromkeys(study.source.file for study in studies), 3), *table.goals)


def _dashboard_objectives(columns: list[str]) -> list[str]:
    """Named objectives stand between the state and the parameters."""
    after = columns[columns.index(state[0]) + 1 :] if (state := matching(columns, "state")) else []
    others = matching(after, "param*, UserAttribute *, user_attrs_*, datetime_*, duration, system_attrs_*")
    return after[: after.index(others[0])] if others else []


def _with_direction(rows: Rows) -> Rows:
    """The export has no direction, but an adaptive search drifts towards the better scores.

    One objective of several can drift the wrong way, and a grid drifts with the order of its cells.
    """
    number, state = column(rows, "number"), column(rows, "state")
    if len(rows.objectives) != 1 or not number or matching(rows.data, "system_attrs_grid_id"):
        return rows
    name = rows.objectives[0]
    trials = rows.data[[number, name]].apply(pd.to_numeric, errors="coerce")
    states = rows.data[state].astype(STR).str.lower() if state else pd.Series("complete", trials.index)
    trials = trials[states.str.endswith("complete")].dropna().sort_values(number)
    if goal_from_name(name) or not trials[number].is_unique:
        return rows
    settings = rows.data.loc[trials.index, [own for own in rows.data if rows.kinds.get(own) is Kind.SETTING]]
    if not (goal := search_direction(trials[name], settings)):
        return rows
    side = "lower" if goal == "min" else "higher"
    return rows.directed({name: goal}).noted(
        "guessed",
        f'Assumed that a {side} "{name}" is better, as the search favoured {side} values. '
        "Optuna's export does not store the direction; --goal sets it.",
    )
