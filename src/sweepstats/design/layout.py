"""What was run, numbered once for all the questions asked of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations
from math import prod
from typing import Any

import numpy as np
import pandas as pd

from sweepstats.arrays import Floats, Ints
from sweepstats.design import runs
from sweepstats.design.scales import MOST_GRID_LEVELS, Scale
from sweepstats.design.subgrids import grid_axes, n_directions

FEWEST_RANDOM_LEVELS = 5
"""With fewer levels of a group, the spread of an effect between them cannot be estimated."""
GRID_FILL = 0.2
"""A design that holds a smaller share of all combinations is a search, not a grid with gaps."""


@dataclass(frozen=True)
class Factor:
    name: str
    codes: Ints
    """Each run's position in `levels`."""
    levels: list[Any]
    numeric: bool
    scale: Scale

    @property
    def stepped(self) -> bool:
        """Whether its levels were chosen and reused, and not drawn anew for each run."""
        return not self.numeric or len(self.levels) <= max(min(MOST_GRID_LEVELS, n := len(self.codes)), n / 4)

    @cached_property
    def amounts(self) -> Floats:
        """Each run's value in original units, for a numeric factor."""
        return np.array(self.levels, dtype=float)[self.codes]

    @cached_property
    def n_given(self) -> int:
        """The number of levels, a blank aside."""
        return len(self.levels) - bool(pd.isna(self.levels[-1]))


@dataclass(frozen=True)
class Layout:
    run: Ints
    """Each score's position in `settings`."""
    settings: pd.DataFrame
    """One row per run, in original units."""
    factors: Mapping[str, Factor]

    @classmethod
    def of(cls, data: pd.DataFrame, factors: Sequence[str], scales: Mapping[str, Scale]) -> "Layout":
        run = runs.codes(data, factors)
        settings = data[list(factors)].take(runs.first_rows(run)).reset_index(drop=True)
        described = {
            name: Factor(name, *runs.levels(column), runs.is_numeric(column), scales.get(name, Scale()))
            for name, column in ((name, settings[name]) for name in factors)
        }
        return cls(run, settings, described)

    @property
    def n_runs(self) -> int:
        return len(self.settings)

    @cached_property
    def varying(self) -> list[Factor]:
        return [factor for factor in self.factors.values() if len(factor.levels) > 1]

    @cached_property
    def axes(self) -> list[Factor]:
        """The factors that span the grid."""
        return [self.factors[name] for name in grid_axes({f.name: f.codes for f in self.varying})]

    @cached_property
    def n_cells(self) -> int:
        return prod(len(axis.levels) for axis in self.axes)

    @cached_property
    def is_grid(self) -> bool:
        drawn = not all(axis.stepped for axis in self.axes) or (len(self.axes) == 1 < len(self.varying))
        return self.n_runs >= GRID_FILL * self.n_cells and not drawn

    @cached_property
    def is_planned(self) -> bool:
        """Whether it is a grid, or else built by hand, by changing one setting of an earlier run."""
        if self.is_grid or len(self.axes) < 2:
            return self.is_grid
        return bool((n_directions(np.array([axis.codes for axis in self.axes])) > 0).mean() >= 0.8)

    @cached_property
    def nestings(self) -> list[tuple[Factor, Factor]]:
        """The pairs (inner, outer) where each level of the inner factor has only one level of the outer."""
        plain = [factor for factor in self.varying if factor.name not in self.conditions]
        return [pair for pair in permutations(plain, 2) if _is_nested(*pair)]

    @cached_property
    def conditions(self) -> dict[str, runs.Condition]:
        return runs.conditions(self.settings, list(self.factors))


def _is_nested(inner: Factor, outer: Factor) -> bool:
    if len(inner.levels) <= len(outer.levels) or not runs.determines(inner.codes, outer.codes):
        return False
    if not inner.numeric or len(inner.levels) <= 2 * len(inner.codes) / 3:
        return True
    # Values that are new in each run are nested in anything, which matters only if their ranges lie apart.
    changes = np.count_nonzero(np.diff(outer.codes[np.argsort(inner.codes)]))
    return not outer.numeric and changes == len(outer.levels) - 1 and len(inner.levels) >= 6


def cross(first: Ints, second: Ints) -> Ints:
    """The number of rows at each pair of levels: (levels of `first`, levels of `second`)."""
    shape = runs.n_levels(first), runs.n_levels(second)
    return np.bincount(first * shape[1] + second, minlength=prod(shape)).reshape(shape)
