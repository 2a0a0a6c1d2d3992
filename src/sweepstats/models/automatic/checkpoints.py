"""Long learning curves, reduced to the checkpoints that a smooth model of them needs."""

import numpy as np

from sweepstats.design import runs
from sweepstats.design.design import Design
from sweepstats.models.automatic.reasons import Reasons

THINNED = "other checkpoints"
ENOUGH_SCORES = 20_000
ENOUGH_CHECKPOINTS = 20
"""Per curve: four for each degree of freedom that its spline can have."""


def with_fewer_checkpoints(design: Design, reasons: Reasons) -> Design:
    """Every k-th checkpoint of each curve, with its first and its last."""
    checkpoint, n = design.roles.checkpoint, len(design.data)
    if n < 2 * ENOUGH_SCORES or checkpoint not in design.factors:
        return design
    curve = runs.combine([design.run, design.group], n)
    lengths = np.bincount(curve)
    if (stride := n // max(ENOUGH_SCORES, ENOUGH_CHECKPOINTS * len(lengths))) < 2:
        return design
    order = np.lexsort((design.factors[checkpoint].codes[design.configuration], curve))
    length = lengths[curve[order]]
    place = np.arange(n) - (np.cumsum(lengths) - lengths)[curve[order]]
    kept = np.sort(order[(place % stride == 0) | (place == length - 1) | (length <= ENOUGH_CHECKPOINTS)])
    reasons.drop(
        THINNED,
        f"The automatic model uses one checkpoint in {stride:,} of each long curve, with its first and its "
        f"last: {len(kept):,} of {n:,} scores. Neighbouring checkpoints nearly repeat each other.",
    )
    return design.take(kept)
