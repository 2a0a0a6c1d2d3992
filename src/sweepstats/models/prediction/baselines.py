"""What a model is up against. `target` is (rows, k): the score, or a 0/1 column for each outcome."""

import numpy as np
import pandas as pd

from sweepstats.arrays import Bools, Floats, Ints
from sweepstats.models.problem import combinations


def level_means(codes: Ints, target: Floats, known: Bools) -> Floats:
    """For every row, the mean target of the known rows at its level, or of all of them if there is none."""
    size = codes.max() + 1
    counts = np.bincount(codes[known], minlength=size)[:, None]
    sums = np.column_stack([np.bincount(codes[known], column, size) for column in target[known].T])
    return np.where(counts > 0, sums / np.maximum(counts, 1), target[known].mean(axis=0))[codes]


def forest(features: pd.DataFrame, target: Floats, known: Bools, trees: int, seed: int) -> Floats:
    """A random forest's prediction for every row.

    A label enters as its mean score in the known rows, so that one split can part easy groups from hard ones.
    Rows with equal features, such as seeds, enter once with their mean.
    """
    from sklearn.ensemble import RandomForestRegressor

    x = np.column_stack(
        [
            column.to_numpy(dtype=float, na_value=np.nan)
            if column.dtype.kind in "iuf"
            else level_means(combinations(features, [name]), target, known)
            for name, column in features.items()
        ]
    )
    # The trees work in single precision and see no gap below 1e-7, as between small learning rates.
    x = np.column_stack([pd.Series(column).rank(method="dense") for column in x.T])
    cells = combinations(features, list(features.columns))
    first = np.flatnonzero(known)[np.unique(cells[known], return_index=True)[1]]
    means = level_means(cells, target, known)[first]
    model = RandomForestRegressor(trees, random_state=seed)
    model.fit(x[first], means if means.shape[1] > 1 else means[:, 0])
    return model.predict(x[np.unique(cells, return_index=True)[1]]).reshape(-1, target.shape[1])[cells]
