"""Weights & Biases: the runs table, and the API export whose `config` and `summary` cells are dicts."""

from collections.abc import Collection

from sweepstats.ingest.readers.marking import as_logged, mark_named, mark_prefixed, matching
from sweepstats.ingest.rows import Rows
from sweepstats.ingest.vocabulary import SPLITS, Kind, kind_of

NAME = "Weights & Biases runs"
_OWN = {
    Kind.NAME: "Name, ID",
    Kind.STATUS: "State",
    Kind.PRIVATE: "User, Hostname, Entity",
    Kind.OUTCOME: "Runtime, _runtime",
    Kind.CHECKPOINT: "_step",
    Kind.BOOKKEEPING: "Notes, Tags, Created, Updated, End Time, Sweep, Group, Job Type, Description, "
    "Commit, GitHub, GPU Count, GPU Type, _wandb*, _timestamp",
}
_SECTIONS = SPLITS | {"epoch", "batch", "trainer", "charts", "losses", "system", "rollout", "time", "best"}


def matches(columns: Collection[str]) -> bool:
    names = set(columns)
    own = names & {"state", "created", "runtime", "sweep", "tags", "notes", "_wandb"}
    table = "name" in names and len(own) > 2
    has_config = "config" in names or any(name.startswith("config_") for name in names)
    has_summary = any(name.startswith("summary__" if "name" not in names else "summary_") for name in names)
    nested = has_config and (has_summary or "summary" in names)
    return table or nested or {"_runtime", "_timestamp"} <= names


def tidy(rows: Rows) -> Rows:
    rows = mark_named(rows, _OWN)
    if matching(rows.data, "summary.*"):
        rows = rows.without(matching(rows.data, "summary._wandb*, config._wandb*"))
        rows = mark_prefixed(mark_prefixed(rows, Kind.INPUT, "config."), Kind.LOGGED, "summary.")
        return mark_named(rows, {Kind.CHECKPOINT: "_step", Kind.BOOKKEEPING: "_timestamp"})
    names = [name for name in rows.data if name not in rows.kinds]
    if start := _start_of_summary(names):
        return rows.marked(
            {name: Kind.INPUT if at < start else as_logged(name) for at, name in enumerate(names)}
        )
    return rows.marked({name: as_logged(name) for name in names if _is_logged(name)})


def _is_logged(name: str) -> bool:
    return name.startswith("_") or ("/" in name and name.partition("/")[0].casefold() in _SECTIONS)


def _start_of_summary(names: list[str]) -> int | None:
    """The table lists the config in alphabetical order, then the summary. None if it was rearranged."""
    for spelling in (str, str.casefold):
        order = [spelling(name.partition("/")[0]) for name in names]
        restarts = [at for at in range(1, len(names)) if order[at] < order[at - 1]]
        if len(restarts) == 1:
            config, summary = names[: restarts[0]], names[restarts[0] :]
            # `loss` and `metric_for_best_model` are settings with the names of scores.
            suspects = [kind_of(name) for name in config if not name.startswith(("loss", "metric"))]
            logged = [kind_of(name) for name in summary if not _is_logged(name)]
            has_settings = not set(map(kind_of, config)) <= {Kind.BOOKKEEPING, Kind.NAME}
            if has_settings and Kind.SCORE not in suspects and logged.count(Kind.SETTING) <= len(summary) / 4:
                return restarts[0]
    return None
