"""scikit-learn: a search's `cv_results_`. The folds are paired replicates."""

import re
from collections.abc import Collection
from dataclasses import replace

import pandas as pd

from sweepstats.ingest.readers.marking import mark_named, mark_prefixed
from sweepstats.ingest.rows import Rows, stack, unused
from sweepstats.ingest.vocabulary import Kind

NAME = "scikit-learn cv_results_"
_FOLD = re.compile(r"split(\d+)_((?:test|train)_.+)", re.IGNORECASE)


def matches(columns: Collection[str]) -> bool:
    has_scores = any(name.startswith(("mean_test_", "split0_test_")) for name in columns)
    return has_scores and any(name.startswith(("param_", "params.")) for name in columns)


def tidy(rows: Rows) -> Rows:
    rows = mark_named(
        rows,
        {
            Kind.BOOKKEEPING: "params, params.*"
            if any(name.lower().startswith("param_") for name in rows.data)
            else "params",
            Kind.OUTCOME: "mean_*, std_*, rank_*, iter",
            Kind.SCORE: "mean_test_*",
            Kind.SETTING: "n_resources",
        },
    )
    rows = rows.without([name for name in rows.data if rows.kinds.get(name) is Kind.BOOKKEEPING])
    rows = mark_prefixed(rows, settings=["param_", "params."])
    folds: dict[str, dict[str, str]] = {}
    for match in filter(None, map(_FOLD.fullmatch, rows.data)):
        folds.setdefault(match[1], {})[match[0]] = match[2]
    if not folds:
        return rows
    splits = [name for fold in folds.values() for name in fold]
    metrics = list(next(iter(folds.values())).values())
    summaries = {f"{kind}_{metric}".lower() for kind in ("mean", "std", "rank") for metric in metrics}
    rows = rows.without([name for name in rows.data if name.lower() in summaries])
    column = unused("fold", rows.data)
    parts = [
        replace(
            rows.without([name for name in splits if name not in own]).renamed(own), notes=()
        ).with_columns({column: pd.Series(fold, index=rows.data.index, dtype="str")})
        for fold, own in folds.items()
    ]
    kinds = {metric: Kind.SCORE if metric.lower().startswith("test_") else Kind.OUTCOME for metric in metrics}
    aliases = {f"mean_{metric}": metric for metric in metrics}
    stacked = stack(parts).marked(kinds | {column: Kind.REPLICATE})
    return replace(stacked, notes=rows.notes, aliases={**rows.aliases, **aliases}).noted(
        "summaries",
        "Each fold is one score. The mean_, std_ and rank_ columns summarise them and were left out.",
    )
