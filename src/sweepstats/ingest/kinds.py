"""Simple questions about a table whose columns have kinds."""

import pandas as pd

from sweepstats.ingest.rows import Rows, count_combinations, sample
from sweepstats.ingest.vocabulary import Kind

IDENTIFYING = (Kind.SETTING, Kind.GROUP, Kind.PER, Kind.REPLICATE, Kind.CHECKPOINT)
"""The kinds of column that say which score a row holds."""
MANY_TASKS = 5
"""So many tasks are groups. Fewer each get their own regressions."""
LONG_CURVE = 10
"""So many scores of one run are checkpoints, not folds or repeats."""
_SAMPLE = 2000


def some_rows(data: pd.DataFrame) -> pd.DataFrame:
    return data.take(sample(len(data), _SAMPLE)) if len(data) > _SAMPLE else data


def varies(values: pd.Series) -> bool:
    """Whether there are two different values, blanks aside."""
    return values.iloc[:: len(values) // 101 + 1].nunique() > 1 or values.nunique() > 1


def of_kind(rows: Rows, *kinds: Kind) -> list[str]:
    return [name for name in rows.data if rows.kinds.get(name) in kinds]


def determine(data: pd.DataFrame, columns: list[str], others: list[str]) -> bool:
    """Whether the values of `columns` fix those of `others`."""
    for part in (
        (some_rows(data[[*dict.fromkeys([*columns, *others])]]), data) if len(data) > _SAMPLE else (data,)
    ):
        if count_combinations(part, [*columns, *others]) > count_combinations(part, columns):
            return False
    return True


def traces_curves(data: pd.DataFrame, run: list[str], counters: list[str], length: float = 1.5) -> bool:
    """Whether runs have several checkpoints each.

    The epochs at which repeats stopped are few, and unalike.
    """
    per_run = count_combinations(data, [*run, *counters]) / count_combinations(data, run)
    return per_run >= LONG_CURVE or per_run >= max(length, 0.5 * count_combinations(data, counters))
