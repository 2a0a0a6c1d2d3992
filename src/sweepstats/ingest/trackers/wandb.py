"""Weights & Biases: the runs table, and the API export whose `config` and `summary` cells are dicts."""

import re
from collections.abc import Collection

from sweepstats.errors import SweepError
from sweepstats.ingest.rows import Rows
from sweepstats.ingest.trackers.marking import as_outcome, as_setting, mark_named, mark_prefixed
from sweepstats.ingest.vocabulary import Kind, kind_of

NAME = "Weights & Biases runs"
_OWN = {
    Kind.NAME: "Name, ID, name, id",
    Kind.STATUS: "State, state",
    Kind.PRIVATE: "User, Hostname, Entity",
    Kind.OUTCOME: "Runtime, _runtime, _step",
    Kind.BOOKKEEPING: "Notes, Tags, Created, Updated, End Time, Sweep, Group, "
    "Job Type, Description, Commit, GitHub, "
    "GPU Count, GPU Type, _wandb*, _timestamp, summary._wandb*, config._wandb*, summary._timestamp",
}


def matches(columns: Collection[str]) -> bool:
    names = set(columns)
    table = "Name" in names and len(names & {"State", "Created", "Runtime", "Sweep", "Tags", "_wandb"}) >= 2
    nested = all(any(name.partition(".")[0] == part for name in names) for part in ("config", "summary"))
    return table or nested or _is_chart(names)


def tidy(rows: Rows) -> Rows:
    if _is_chart(rows.data.columns):
        raise SweepError(
            f"{rows.files} is the export of a Weights & Biases chart: "
            f"it has a column per run and none of the runs' "
            "settings. Open the project's Runs table, show the config and metric columns, "
            "and export that as CSV."
        )
    rows = mark_named(rows, _OWN)
    own = dict(rows.kinds)
    if any(name.startswith("summary.") for name in rows.data):
        rows = rows.without([name for name in rows.data if "." in name and own.get(name) is Kind.BOOKKEEPING])
        return mark_prefixed(rows, settings=["config."], outcomes=["summary."])
    names = [name for name in rows.data if name not in own]
    start = _start_of_summary(names)
    kinds = {name: as_outcome(name) for name in names if name.startswith("_") or _is_logged(name)}
    if start:
        kinds = {name: as_setting(name) for name in names[:start]} | {
            name: as_outcome(name) for name in names[start:]
        }
    return rows.marked(kinds)


def _is_chart(columns: Collection[str]) -> bool:
    return any(re.search(r" - .+__(MIN|MAX)$", name[-300:]) for name in columns)


def _is_logged(name: str) -> bool:
    return bool(
        re.match(r"(train|training|eval|val|valid|test|epoch|batch|trainer|charts|losses|system)/", name)
    )


def _start_of_summary(names: list[str]) -> int | None:
    """The table lists the config in alphabetical order, then the summary. None if it was rearranged."""
    for key in (str, str.casefold):
        restarts = [
            at
            for at in range(1, len(names))
            if key(names[at].replace("/", " ")) < key(names[at - 1].replace("/", " "))
            and not (_is_logged(names[at]) and _is_logged(names[at - 1]))
        ]
        if len(restarts) == 1 and any(kind_of(name) is Kind.SCORE for name in names[restarts[0] :]):
            tail = names[restarts[0] :]
            head_scores = sum(
                kind_of(name) is Kind.SCORE and not name.startswith(("loss", "metric"))
                for name in names[: restarts[0]]
            )
            if (
                not head_scores
                and sum(kind_of(name) is Kind.SETTING and not _is_logged(name) for name in tail)
                <= len(tail) / 4
            ):
                return restarts[0]
    return None
