"""Long learning curves, reduced to the checkpoints that a smooth model of them needs."""

import numpy as np

from sweepstats.arrays import Ints

ENOUGH_SCORES = 20_000
ENOUGH_CHECKPOINTS = 20
"""Per curve: four for each degree of freedom that its spline can have."""


def kept_checkpoints(curve: Ints, step: Ints) -> Ints:
    """The rows of every k-th checkpoint of each curve, with its first and its last. curve, step: (rows,)"""
    n, lengths = len(curve), np.bincount(curve)
    if (stride := n // max(ENOUGH_SCORES, ENOUGH_CHECKPOINTS * len(lengths))) < 2:
        return np.arange(n)
    order = np.lexsort((step, curve))
    length = lengths[curve[order]]
    place = np.arange(n) - (np.cumsum(lengths) - lengths)[curve[order]]
    return np.sort(order[(place % stride == 0) | (place == length - 1) | (length <= ENOUGH_CHECKPOINTS)])
