"""The additive model of a table with gaps, such as configurations by groups."""

import numpy as np
from scipy.sparse.linalg import LinearOperator, cg

from sweepstats.arrays import Floats, Ints


def level_means(codes: Ints, values: Floats, size: int = 0) -> Floats:
    """Each level's mean value, and 0 for a level that has none."""
    return np.bincount(codes, values, size) / np.maximum(np.bincount(codes, minlength=size), 1)


def column_effects(row: Ints, column: Ints, values: Floats, n_columns: int) -> Floats:
    """Least squares for `values = row effect + column effect`, with the rows absorbed.

    The effects average 0 over the values of each connected part of the table. Conjugate gradients need one
    step for a complete table, and never form a matrix.
    """

    def within_rows(entries: Floats) -> Floats:
        return np.bincount(column, entries - level_means(row, entries)[row], n_columns).astype(float)

    shape, counts = (n_columns, n_columns), np.maximum(np.bincount(column, minlength=n_columns), 1)
    normal = LinearOperator(shape, lambda effects: within_rows(effects[column]), dtype=float)
    diagonal = LinearOperator(shape, lambda sums: sums / counts, dtype=float)
    rounding = 1e-13 * np.abs(values).sum()
    return cg(normal, within_rows(values), rtol=1e-10, atol=rounding, M=diagonal)[0]
