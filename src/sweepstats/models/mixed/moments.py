"""Starting values by the method of moments, for models whose evaluations are costly."""

from collections.abc import Sequence

import numpy as np

from sweepstats.arrays import Floats
from sweepstats.models.mixed.terms import RandomTerm


def moment_covariances(
    terms: Sequence[RandomTerm], residuals: Floats, weights: Floats | None, variance: float | None
) -> list[Floats | None]:
    """Diagonal covariances over the residual variance, from sequential sums of squares, coarsest term first.

    residuals: (n,), of the fixed effects' least-squares fit. variance: the residual's, if it is known.
    """
    root = 1.0 if weights is None else np.sqrt(weights)
    left, df = residuals * root, len(residuals)
    sums: dict[int, list[tuple[float, int, float]]] = {}
    for index in sorted(range(len(terms)), key=lambda index: terms[index].n_levels):
        codes, sums[index] = terms[index].codes, []
        for values in terms[index].values.T * root:
            sizes, totals = np.bincount(codes, values**2), np.bincount(codes, values * left)
            effects = totals / np.where(sizes > 0, sizes, 1)
            left = left - values * effects[codes]
            sums[index].append((float(effects @ totals), levels := int(np.count_nonzero(sizes)), sizes.sum()))
            df -= levels
    noise = variance or left @ left / max(df, len(residuals) / 4)
    if not noise > 1e-8 * np.mean((residuals * root) ** 2):
        return [None] * len(terms)
    return [
        np.diag([max(square / noise - levels, 0) / (size or 1) for square, levels, size in sums[index]])
        for index in range(len(terms))
    ]
