"""The search behind sub-grids. A box is a set of levels per axis; it is full if all its cells were run.

Finding the heaviest full box is NP-hard, so this is a beam search that fixes one axis at a time. It is
exact as long as the beam does not overflow, as with a few grids of usual size laid over each other.
"""

from dataclasses import dataclass

import numpy as np

from sweepstats.arrays import Bools, Floats, Ints
from sweepstats.design.runs import combine, first_rows, n_levels

BEAM = 32


@dataclass(frozen=True)
class _Partial:
    """Levels for the first axes. `weights` has, for each combination of the other axes, the weight of its
    runs at these levels, or 0 if one of them is missing."""

    levels: tuple[Ints, ...]
    weights: Floats


def heaviest_box(cells: Ints, weights: Floats, least: float = 0) -> Bools:
    """The runs of a maximal full box of high total weight; none if no box found weighs `least`.

    cells: (axes, runs), distinct runs as level numbers. weights: (runs,), positive.
    """
    cells = cells[np.argsort(cells.max(axis=1), kind="stable")]
    beam, rest = [_Partial((), weights)], cells
    while len(rest) > 1:
        tail = combine(rest[1:], rest.shape[1])
        grown = []
        for partial in beam:
            table = np.zeros((n_levels(rest[0]), n_levels(tail)))
            table[rest[0], tail] = partial.weights
            grown += [_Partial((*partial.levels, chosen), left) for chosen, left in _rectangles(table, least)]
        beam = sorted(grown, key=lambda partial: -partial.weights.sum())[:BEAM]
        if not beam:
            return np.zeros(len(weights), dtype=bool)
        rest = rest[1:, first_rows(tail)]
    return _enlarge(cells, [*beam[0].levels, rest[0, beam[0].weights > 0]])


def _rectangles(table: Floats, least: float) -> list[tuple[Ints, Floats]]:
    """The heaviest maximal rectangles without a 0 in `table`, as their rows and their column sums."""
    filled = table > 0
    gaps = (~filled).T.astype(np.float32)
    seen: set[bytes] = set()
    found: list[tuple[Ints, Floats]] = []
    frontier = np.ones((1, table.shape[1]), dtype=bool)
    while len(frontier):
        crossed = (frontier[:, None] & filled).reshape(-1, table.shape[1])
        fresh = {mask.tobytes(): mask for mask in crossed[crossed @ table.sum(axis=0) >= max(least, 1e-9)]}
        columns = np.array([mask for key, mask in fresh.items() if key not in seen])
        if not len(columns):
            break
        seen.update(fresh)
        rows = columns.astype(np.float32) @ gaps == 0
        sums = (rows @ table) * columns
        best = np.argsort(-sums.sum(axis=1), kind="stable")[:BEAM]
        found += [(np.flatnonzero(rows[i]), sums[i].copy()) for i in best if sums[i].sum() >= least]
        frontier = columns[best]
    return found


def _enlarge(cells: Ints, chosen: list[Ints]) -> Bools:
    """Add every level that keeps the box full."""
    inside = np.array([np.isin(axis, kept) for axis, kept in zip(cells, chosen, strict=True)])
    for index, axis in enumerate(cells):
        counts = np.bincount(axis[np.delete(inside, index, axis=0).all(axis=0)], minlength=n_levels(axis))
        inside[index] = counts[axis] == counts.max()
    return np.logical_and.reduce(inside)
