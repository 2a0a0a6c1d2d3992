"""The number of folds of a cross-validation, on which the overlap of their training data depends."""

import re

from sweepstats.ingest import vocabulary as vocab
from sweepstats.ingest.rows import Rows

_FOLD = re.compile(r"(\d+|k|n|cv|inner|outer|test|val)?folds?(id|idx|no|\d+)?")
_MOST_FOLDS = 10
"""More splits than this may be repeats of a cross-validation with fewer folds."""


def is_fold(name: str) -> bool:
    """`cv_fold` and `kfold` are, and `scaffold` is not."""
    return any(_FOLD.fullmatch(word) for word in vocab.words(name))


def count_folds(rows: Rows, columns: list[str]) -> int | None:
    """What the source declares, or else the levels of the fold among the replicate and the groups."""
    levels = [rows.data[name].nunique() for name in columns if is_fold(name)]
    return rows.folds or next((number for number in levels if 2 <= number <= _MOST_FOLDS), None)
