"""Ax: the table of `summarize()` or `get_trials_data_frame()`, and a client saved as JSON."""

from collections.abc import Collection

import pandas as pd

from sweepstats.ingest.measured import looks_measured
from sweepstats.ingest.readers.marking import mark_named
from sweepstats.ingest.rows import Rows
from sweepstats.ingest.vocabulary import Kind, kind_of

NAME = "Ax trials"


def matches(columns: Collection[str]) -> bool:
    return {"trial_index", "arm_name", "trial_status"} <= set(columns)


def tidy(rows: Rows) -> Rows:
    """The metrics come first and the parameters last. Where the border is unclear, it is left open."""
    rows = mark_named(
        rows,
        {
            Kind.NAME: "trial_index, arm_name",
            Kind.STATUS: "trial_status",
            Kind.BOOKKEEPING: "generation_*, fail_reason, status_reason, reason, is_feasible",
        },
    )
    names = [name for name in rows.data if name not in rows.kinds]
    kinds = dict.fromkeys(names[:1], Kind.SCORE)
    for at, name in enumerate(names[1:], start=1):
        named, values = kind_of(name), pd.to_numeric(rows.data[name], errors="coerce")
        if named in (Kind.SCORE, Kind.OUTCOME):
            kinds[name] = Kind.SCORE
        elif named or not looks_measured(values):
            return rows.marked(kinds | dict.fromkeys(names[at:], Kind.SETTING))
    return rows.marked(kinds)


def wrote(document: dict) -> bool:
    return False
