"""The complete sub-grids of a ragged design, within which the factors cannot be confounded."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import prod
from typing import Any

import numpy as np
import pandas as pd

from sweepstats import wording
from sweepstats.arrays import Bools, Ints
from sweepstats.design import runs
from sweepstats.design.boxes import heaviest_box
from sweepstats.roles import Roles
from sweepstats.tables.design import SUBGRIDS

NAMES = "ABCD"
NEARLY_COMPLETE = 0.98
FIRST_SHARE = 0.25
"""The share of the runs that the largest sub-grid must hold, or splitting would throw most of them away."""
NEW_SHARE = 0.1
"""The share of the runs that each further sub-grid must add."""


@dataclass(frozen=True)
class Subgrid:
    name: str
    levels: Mapping[str, tuple[Any, ...]]
    n_runs: int

    def mask(self, data: pd.DataFrame) -> Bools:
        """Which rows of `data`, in original units, lie in the sub-grid."""
        return np.all([runs.among(data[name], values) for name, values in self.levels.items()], axis=0)

    def table(self) -> pd.DataFrame:
        """Its rows of the `subgrids` table."""
        shown = [", ".join(map(wording.level, values)) for values in self.levels.values()]
        return SUBGRIDS.frame(
            {"factor": list(self.levels), "levels": shown, "n_runs": [self.n_runs] * len(shown)}
        )


def find_subgrids(data: pd.DataFrame, roles: Roles) -> list[Subgrid]:
    """The few maximal complete sub-grids that cover most runs, largest first; none for a full grid."""
    if len(roles.factors) < 2 or data.empty:
        return []
    settings = runs.distinct(data, roles.factors)
    free = grid_axes({name: runs.levels(settings[name])[0] for name in roles.factors})
    if len(free) < 2 or len(settings) >= NEARLY_COMPLETE * prod(map(runs.n_levels, free.values())):
        return []
    boxes = sorted(_cover(np.array(list(free.values()))), key=lambda box: -box.sum())
    return [
        Subgrid(name, {f: tuple(runs.levels(settings.loc[box, f])[1]) for f in roles.factors}, int(box.sum()))
        for name, box in zip(NAMES, boxes, strict=False)
    ]


def grid_axes(numbered: Mapping[str, Ints]) -> dict[str, Ints]:
    """The factors that span the grid: not those that are constant, or that follow from another one."""
    axes: dict[str, Ints] = {}
    for name in sorted(numbered, key=lambda name: -runs.n_levels(numbered[name])):
        if numbered[name].any() and not any(runs.determines(axis, numbered[name]) for axis in axes.values()):
            axes[name] = numbered[name]
    return {name: axes[name] for name in numbered if name in axes}


def _cover(cells: Ints) -> Sequence[Bools]:
    """Greedily, the box with most runs not yet covered, while it is worth a regression of its own."""
    total = cells.shape[1]
    needed = max(4, FIRST_SHARE * total)
    if (n_directions(cells) >= 2).sum() < needed:
        return []
    boxes: list[Bools] = []
    covered = np.zeros(total, dtype=bool)
    while len(boxes) < len(NAMES) and (~covered).sum() >= needed:
        # A new run outweighs all covered ones together, which only break ties.
        box = heaviest_box(cells, np.where(covered, 1.0, total), least=needed * total)
        if box.sum() < 3 or (box & ~covered).sum() < needed:
            break
        boxes.append(box)
        covered |= box
        needed = max(2, NEW_SHARE * total)
    # Lines alone are a one-at-a-time design, whose pooled fit already is one regression per line.
    crossed = any(np.count_nonzero(np.ptp(cells[:, box], axis=1)) >= 2 for box in boxes)
    return boxes if crossed else []


def n_directions(cells: Ints) -> Ints:
    """For each run, the number of axes along which another run differs from it in nothing else."""
    lines = (runs.combine(np.delete(cells, axis, axis=0), cells.shape[1]) for axis in range(len(cells)))
    return np.sum([np.bincount(line)[line] > 1 for line in lines], axis=0)
