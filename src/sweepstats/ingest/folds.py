"""The number of folds of a cross-validation, on which the overlap of their training data depends."""

from sweepstats.ingest import vocabulary as vocab
from sweepstats.ingest.rows import Rows

_MOST_FOLDS = 10
"""More splits than this may be repeats of a cross-validation with fewer folds."""


def count_folds(rows: Rows, columns: list[str]) -> int | None:
    """What the source declares, or else the levels of the fold among the replicate and the groups."""
    levels = [rows.data[name].nunique() for name in columns if "fold" in "".join(vocab.words(name))]
    return rows.folds or next((number for number in levels if 2 <= number <= _MOST_FOLDS), None)
