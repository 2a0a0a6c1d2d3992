"""Runs that collapsed: those whose score lies far below the rest of their group."""

import numpy as np

from sweepstats.arrays import Bools, Floats, Ints
from sweepstats.design import runs

FEWEST_TRAINED = 6
WIDE_GAP = 3.0


def find_collapsed(merit: Floats, group: Ints) -> Bools:
    """merit: (rows,), the score with higher as better."""
    collapsed = np.zeros(len(merit), dtype=bool)
    for rows in runs.members(group):
        ordered = np.sort(merit[rows])
        above = ordered[-1] - ordered[1:]
        apart = (np.diff(ordered) > WIDE_GAP * above) & (above > 0)
        if len(cuts := np.flatnonzero(apart[: max(len(rows) - max(FEWEST_TRAINED, len(rows) // 4), 0)])):
            collapsed[rows] = merit[rows] <= ordered[cuts[-1]]
    return collapsed
