"""Optuna: `study.trials_dataframe()`, and the dashboard's CSV."""

from collections.abc import Collection

from sweepstats.ingest.readers.marking import mark_named, mark_prefixed
from sweepstats.ingest.rows import Rows
from sweepstats.ingest.vocabulary import Kind

NAME = "Optuna trials"


def matches(columns: Collection[str]) -> bool:
    has_settings = any(name.startswith(("params_", "param ")) for name in columns)
    return has_settings and any(name.startswith("value") or name == "datetime_start" for name in columns)


def tidy(rows: Rows) -> Rows:
    rows = mark_named(
        rows,
        {
            Kind.NAME: "number",
            Kind.STATUS: "state",
            Kind.SCORE: "value, values_*, Objective *",
            Kind.OUTCOME: "user_attrs_*, UserAttribute *, intermediate_values*",
            Kind.BOOKKEEPING: "datetime_*, duration, system_attrs_*, distributions_*, trial_id, _trial_id",
        },
    )
    named = {name: name.removeprefix("values_") for name in rows.data if not name[7:].isdigit()}
    named |= {name: name.removeprefix("user_attrs_") for name in rows.data if name.startswith("user_attrs_")}
    return mark_prefixed(rows, settings=["params_", "param "]).renamed(named)
