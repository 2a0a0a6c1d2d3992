"""Ray Tune: `results.get_dataframe()`, and an experiment's folder."""

from collections.abc import Collection
from typing import Any

import pandas as pd

from sweepstats.ingest.readers.marking import as_logged, column, mark_named, mark_prefixed, matching
from sweepstats.ingest.readers.opening import File
from sweepstats.ingest.readers.records import parse_json
from sweepstats.ingest.rows import Rows
from sweepstats.ingest.vocabulary import Kind
from sweepstats.strings import STR
from sweepstats.wording import count, listing

NAME = "Ray Tune trials"
_ERROR = "error.txt"


def matches(columns: Collection[str]) -> bool:
    own = "training_iteration" in columns and ("time_total_s" in columns or "trial_id" in columns)
    return own or _ERROR.replace(".", "_") in columns


def with_errors(file: File, documents: list[tuple[int, Any]]) -> list[tuple[int, Any]]:
    """Flag the results of a trial that raised. If it reported nothing, its settings stand for it."""
    settings = File(file.path.with_name("params.json"), file.source)
    if file.path.name != "result.json" or not settings.path.is_file():
        return documents
    if not file.path.with_name(_ERROR).exists():
        return documents
    documents = documents or [(1, {"config": own}) for _, own in parse_json(settings.text(), file.source)]
    return [(line, own | {_ERROR: "error"} if isinstance(own, dict) else own) for line, own in documents]


def tidy(rows: Rows) -> Rows:
    if matching(rows.data, "config/*"):
        rows = rows.marked({name: as_logged(name) for name in rows.data if name not in rows.kinds})
    rows = mark_named(
        _with_status(rows),
        {
            Kind.NAME: "trial_id",
            Kind.STATUS: "status",
            Kind.CHECKPOINT: "training_iteration",
            Kind.OUTCOME: "time_*, iterations_since_restore, timesteps_*, episodes_total, warmup_time",
            Kind.BOOKKEEPING: "timestamp, date, done, pid, logdir, checkpoint_dir_name, should_checkpoint, "
            "experiment_id, experiment_tag",
            Kind.PRIVATE: "hostname, node_ip",
        },
    )
    return _with_first_settings(mark_prefixed(rows, Kind.INPUT, "config/train_loop_config/", "config/"))


def _with_status(rows: Rows) -> Rows:
    """An error file outlives a retry, so a trial has failed only if it did not go on to the end."""
    if _ERROR not in rows.data:
        return rows
    data = rows.data.reindex(columns=[_ERROR, "training_iteration", "done"])
    raised = data[_ERROR] == "error"
    reached = pd.to_numeric(data["training_iteration"], errors="coerce").groupby(rows.source).transform("max")
    is_done = (data["done"] == "True").groupby(rows.source).transform("any") | (
        reached >= reached[~raised].max()
    )
    return rows.without([_ERROR]).with_columns({"status": data[_ERROR].where(~is_done, "")})


def _with_first_settings(rows: Rows) -> Rows:
    """Population-based training changes settings on the way. Only the first values were drawn at random."""
    trial = column(rows, "trial_id")
    if not trial or rows.data[trial].is_unique:
        return rows
    ids = rows.data[trial].where(rows.data[trial] != "", pd.Series(rows.source).astype(STR))
    settings = [name for name in rows.data if rows.kinds.get(name) is Kind.INPUT]
    changes = rows.data[settings].groupby(ids).nunique() > 1
    changing = [name for name in settings if changes[name].any()]
    if not changing:
        return rows
    first = rows.data[changing].groupby(ids).transform("first")
    names = listing(f'"{name}"' for name in changing)
    return rows.with_columns(dict(first.items())).noted(
        "changing settings",
        f"{names} changed during {changes.any(axis=1).sum():,} of {count(len(changes), 'run')}, as under "
        "population-based training. Each run is listed with its starting values, so an effect is that of the "
        "starting value, and the best run's settings alone will not reproduce its score.",
    )
