"""Adjusting p-values for the number of tests."""

import numpy as np
from numpy.typing import ArrayLike

from sweepstats.arrays import Floats


def holm(p_values: ArrayLike) -> Floats:
    """Holm's adjustment, as R's `p.adjust`: a missing p-value stays missing and does not count.

    statsmodels runs a full garbage collection in each call of its own, which costs more than a model fit.
    """
    given = np.asarray(p_values, dtype=float)
    order = np.argsort(given, kind="stable")[: np.count_nonzero(~np.isnan(given))]
    adjusted = np.full(len(given), np.nan)
    adjusted[order] = np.minimum(np.maximum.accumulate(given[order] * np.arange(len(order), 0, -1)), 1)
    return adjusted
