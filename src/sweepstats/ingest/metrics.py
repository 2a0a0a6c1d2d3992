"""Long `metric,value` pairs as a column for each metric."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from sweepstats.errors import SweepError
from sweepstats.ingest import vocabulary as vocab
from sweepstats.ingest.kinds import IDENTIFYING, of_kind
from sweepstats.ingest.limits import CELLS
from sweepstats.ingest.readers.marking import as_outcome
from sweepstats.ingest.rows import Rows, combinations, unused
from sweepstats.ingest.values import is_numeric, whole
from sweepstats.ingest.vocabulary import Kind

_METRIC = {"metric", "metrics", "metricname", "measure"}
_MAYBE_METRIC = {"key", "tag", "name", "variable", "stat", "statistic"}
_VALUE = {"value", "values", "val", "score", "result", "metricvalue"}


def spread_metrics(rows: Rows, named: Collection[str]) -> Rows:
    """A user who names the `metric` or the `value` column gets them as they are."""
    pair = _find_pair(rows.data)
    if not pair or set(pair) & set(named):
        return rows
    metric, value = pair
    if value in rows.problems:
        raise SweepError(rows.problems[value])
    if not is_numeric(rows.data[value]):
        return rows
    codes, names = pd.factorize(rows.data[metric].fillna(value))
    key = [
        name
        for name in of_kind(rows, *IDENTIFYING, Kind.NAME)
        if name not in pair and not (rows.kinds[name] is Kind.NAME and rows.data[name].is_unique)
    ]
    run = combinations(rows.data, key) * len(rows.sources) + rows.source
    parts = pd.DataFrame({"run": run, "metric": codes})
    parts["repeat"] = parts.groupby(["run", "metric"]).cumcount()
    target = combinations(parts, ["run", "repeat"])
    first = np.unique(target, return_index=True)[1]
    CELLS.check(len(first) * len(names), f"{rows.files}, with a column for each metric,")
    values, lines = (
        np.full((len(names), len(first)), np.nan),
        np.zeros((len(names), len(first)), dtype=np.int64),
    )
    values[codes, target], lines[codes, target] = rows.data[value], rows.line
    spread = rows.without([metric, value, *of_kind(rows, Kind.OUTCOME)] if len(names) > 1 else pair).take(
        first
    )
    columns = [unused(name, spread.data) for name in names]
    spread = spread.with_columns({name: whole(own) for name, own in zip(columns, values, strict=True)})
    return (
        replace(spread, metric_lines=dict(zip(columns, lines, strict=True)))
        .marked({name: as_outcome(name) for name in columns}, f'it is a level of "{metric}"')
        .noted("layout", f'Each "{metric}" became a column, with the numbers in "{value}".')
    )


def _find_pair(data: pd.DataFrame) -> tuple[str, str] | None:
    plain = {"".join(vocab.words(name)): name for name in data}
    value = next((name for word, name in plain.items() if word in _VALUE), None)
    for word, name in plain.items():
        if value and word in _METRIC | _MAYBE_METRIC and not is_numeric(data[name]):
            labels = data[name].dropna().unique()[:50]
            if (word in _METRIC and "value" in value.casefold()) or Kind.SCORE in map(vocab.kind_of, labels):
                return name, value
    return None
