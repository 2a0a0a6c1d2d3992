"""Uniform designs: balanced columns, rearranged to lower a discrepancy (Fang, Li and Sudjianto, 2006).

The discrepancy is the mean over all pairs of rows of a product of kernels, one per column. It adds up how
unevenly each pair, triple and so on of columns is covered, pairs above all. For labels that is the
generalized aberration, which an orthogonal array minimizes. Ranges get a space-filling Latin hypercube.
"""

from collections import Counter
from collections.abc import Sequence
from math import prod

import numpy as np

from sweepstats.arrays import Floats
from sweepstats.design.planning.dimensions import Axis

ORDER_WEIGHT = 0.1
"""What an imbalance among k + 1 columns counts, against one among k."""
MOST_ARRANGED = 200
"""Past this many rows, a Sobol sequence is as even and much quicker."""
MOST_SWEEPS = 6
EFFORT = 1500
"""Small designs are tried from several starts, until about this many cells have been visited."""


def uniform_design(axes: Sequence[Axis], size: int, rng: np.random.Generator) -> Floats:
    """(axes, size) positions."""
    if size > MOST_ARRANGED:
        from scipy.stats import qmc

        points = qmc.Sobol(len(axes), rng=rng).random_base2((size - 1).bit_length())[:size]
        ranks = points.argsort(axis=0).argsort(axis=0).T
        design = np.array([axis.positions(size)[own] for axis, own in zip(axes, ranks, strict=True)])
    else:
        n_starts = np.clip(EFFORT // (size * len(axes)), 1, 30)
        starts = [np.array([rng.permutation(axis.positions(size)) for axis in axes]) for _ in range(n_starts)]
        design = min(starts, key=lambda start: _improve(axes, start, rng))
    _separate_repeats(design, rng)
    return design


def _separate_repeats(design: Floats, rng: np.random.Generator) -> None:
    """Swap entries of rows that occur twice, in place, wherever that makes no more rows alike."""
    counts = Counter(map(tuple, design.T))
    if prod(len(set(column)) for column in design) < design.shape[1]:
        return
    for _ in range(100):
        repeated = [row for row, entries in enumerate(map(tuple, design.T)) if counts[entries] > 1]
        if not repeated:
            return
        for row in repeated[:2000]:
            pair, column = [row, int(rng.integers(design.shape[1]))], rng.integers(len(design))
            old = [tuple(design[:, one]) for one in pair]
            design[column, pair] = design[column, pair[::-1]]
            new = [tuple(design[:, one]) for one in pair]
            if sum(counts[one] > 0 for one in new) <= sum(counts[one] > 1 for one in old):
                counts.subtract(old)
                counts.update(new)
            else:
                design[column, pair] = design[column, pair[::-1]]


def _improve(axes: Sequence[Axis], design: Floats, rng: np.random.Generator) -> float:
    """Swap entries within columns, in place, while that lowers the discrepancy, which is returned."""
    product = np.ones((design.shape[1],) * 2)
    for axis, column in zip(axes, design, strict=True):
        product *= _kernel(axis, column)
    for _ in range(MOST_SWEEPS):
        before = product.mean()
        for axis, column in zip(axes, design, strict=True):
            own = _kernel(axis, column)
            others = product / own
            for _ in range(3):
                order = _best_swaps(others, own, rng)
                column[:], own = column[order], own[np.ix_(order, order)]
            product = others * own
        if product.mean() > before * (1 - 1e-12):
            break
    return float(product.mean())


def _best_swaps(others: Floats, own: Floats, rng: np.random.Generator) -> np.ndarray:
    """An order of the rows of `own` that lowers sum(others * own): the best few swaps that help together."""
    size, crossed = len(own), others @ own
    same, a, b = np.diag(crossed), np.diag(others), np.diag(own)
    change = 2 * (crossed + crossed.T - same[:, None] - same)
    change += (a[:, None] + a - 2 * others) * (b[:, None] + b - 2 * own)
    partners, order = change.argmin(axis=1), np.arange(size)
    gains, total = change[order, partners], same.sum()
    free, swaps = np.ones(size, dtype=bool), []
    for row in np.lexsort((rng.random(size), gains.round(9)))[: size // 4 + 1]:
        # A swap that changes nothing may open the way to one that does.
        if gains[row] < 1e-9 and row != partners[row] and free[row] and free[partners[row]]:
            free[[row, partners[row]]] = False
            swaps.append((row, partners[row]))
    while swaps:
        trial, (first, second) = order.copy(), np.array(swaps).T
        trial[first], trial[second] = second, first
        if (others * own[np.ix_(trial, trial)]).sum() <= total + 1e-9:
            return trial
        swaps = swaps[: len(swaps) // 2]
    return order


def _kernel(axis: Axis, positions: Floats) -> Floats:
    """(size, size): 1, plus how alike two positions are, which averages 0."""
    if axis.levels:
        alike = len(axis.levels) * (positions[:, None] == positions) - 1.0
        if not axis.numeric or len(axis.levels) < 3:
            return 1 + ORDER_WEIGHT * alike
        return 1 + ORDER_WEIGHT * (alike / len(axis.levels) + _smooth(positions))
    return 1 + ORDER_WEIGHT * _smooth(positions)


def _smooth(positions: Floats) -> Floats:
    """The Sobolev kernel of Bernoulli polynomials, scaled so that a straight line weighs 1."""
    distance = np.abs(positions[:, None] - positions)
    return 12 * (np.outer(positions - 0.5, positions - 0.5) + (distance**2 - distance + 1 / 6) / 2)
