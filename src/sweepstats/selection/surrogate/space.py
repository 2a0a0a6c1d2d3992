"""The configurations that could be run: their coordinates, and which factors cannot be set apart."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import prod

import numpy as np
import pandas as pd

from sweepstats.arrays import Bools, Floats
from sweepstats.design import runs
from sweepstats.design.design import Design, Factor
from sweepstats.design.estimability import alias_sets, joined
from sweepstats.design.scales import MOST_GRID_LEVELS
from sweepstats.errors import SweepError
from sweepstats.selection.surrogate.axes import N_GRID, Axis, axis_of

MOST_OPTIONS = 2000


@dataclass(frozen=True)
class Block:
    """Axes that must be set together. options: (choices, columns), their valid coordinates."""

    columns: list[int]
    options: Floats


class Space:
    """The axes are in the order of their names, so that the order of the columns changes no answer."""

    def __init__(self, design: Design) -> None:
        self.design = design
        found = (
            axis_of(design.factors[name], name in design.conditions, design.is_grid)
            for name in sorted(design.factors)
        )
        self.axes: list[Axis] = [axis for axis in found if axis]
        self.column = {axis.name: j for j, axis in enumerate(self.axes)}

    def encode(self, settings: pd.DataFrame) -> Floats:
        """(rows, axes). A setting that does not apply is ignored, and an unknown one has its mean effect."""
        points = np.full((len(settings), len(self.axes)), np.nan)
        for j, axis in enumerate(self.axes):
            if axis.name in settings:
                points[:, j] = axis.encode(settings[axis.name])
            elif axis.name not in self.design.conditions:
                raise SweepError(f'The new rows have no column "{axis.name}", which is one of the factors.')
        return self.masked(points)

    def masked(self, points: Floats) -> Floats:
        """The points, with each setting blank where it does not apply."""
        points = points.copy()
        for child, applies in self._applies(points):
            points[~applies, child] = np.nan
        return points

    def decode(self, points: Floats) -> pd.DataFrame:
        """Every factor's value, in the sweep's own columns and types."""
        design = self.design
        values = {
            name: self.axes[self.column[name]].decode(points[:, self.column[name]])
            if name in self.column
            else [factor.levels[0]] * len(points)
            for name, factor in design.factors.items()
        }
        settings = pd.DataFrame(values).astype(design.settings.dtypes)
        for name, condition in design.conditions.items():
            if name not in self.column:
                settings[name] = settings[name].where(
                    runs.among(settings[condition.parent], condition.levels)
                )
        return settings

    @cached_property
    def points(self) -> Floats:
        """The design's configurations."""
        return self.encode(self.design.settings)

    @cached_property
    def parents(self) -> dict[int, tuple[int, Floats]]:
        """Each conditional axis's parent, and the coordinates there at which it applies. Parents first."""
        conditions = [c for c in self.design.conditions.values() if {c.factor, c.parent} <= set(self.column)]
        conditions.sort(key=lambda c: (self.design.settings[c.factor].isna().sum(), c.factor))
        found = {}
        for condition in conditions:
            parent = self.column[condition.parent]
            found[self.column[condition.factor]] = (
                parent,
                self.axes[parent].encode(pd.Series(condition.levels)),
            )
        return found

    @cached_property
    def aliases(self) -> list[list[int]]:
        """The sets of axes whose effects the runs cannot separate."""
        design = self.design
        sets = alias_sets(design.settings, design.roles.factors, design.scales)
        return [found for names in sets if len(found := self._columns(names)) > 1]

    @cached_property
    def blocks(self) -> list[Block]:
        """Any one option of each block makes a valid point. Tied and nested factors stay as they were run."""
        names = list(self.column)
        nested = [(inner.name, outer.name) for inner, outer in self.design.nestings if _chosen(inner, outer)]
        units = joined(
            [*((name,) for name in names), *([names[j] for j in s] for s in self.aliases), *nested]
        )
        families = [(names[child], names[parent]) for child, (parent, _) in self.parents.items()]
        tied = sorted(filter(None, map(self._columns, units)))
        blocks = sorted(filter(None, map(self._columns, joined([*units, *families]))))
        return [self._block(columns, [unit for unit in tied if unit[0] in columns]) for columns in blocks]

    def levels(self, j: int) -> Floats:
        """The coordinates at which an axis is looked at."""
        block = next(block for block in self.blocks if j in block.columns)
        found = np.unique(block.options[:, block.columns.index(j)])
        found = found[~np.isnan(found)]
        if self.design.factors[self.axes[j].name].numeric and len(found) > 2 * N_GRID:
            return found[np.linspace(0, len(found) - 1, N_GRID).round().astype(int)]
        return found

    def sample(self, size: int, rng: np.random.Generator) -> Floats:
        """Valid points: all of them if there are at most `size`, else that many at random."""
        return _combine(self.blocks, len(self.axes), size, rng)

    def _columns(self, names: Sequence[str]) -> list[int]:
        return sorted(self.column[name] for name in names if name in self.column)

    def _applies(self, points: Floats) -> list[tuple[int, Bools]]:
        found: dict[int, Bools] = {}
        for child, (parent, active) in self.parents.items():
            found[child] = np.isin(points[:, parent], active) & found.get(parent, True)
        return list(found.items())

    def _block(self, columns: list[int], units: list[list[int]]) -> Block:
        parts = [
            Block(
                unit, self.axes[unit[0]].grid[:, None] if len(unit) == 1 else distinct(self.points[:, unit])
            )
            for unit in units
        ]
        if len(parts) == 1 and len(columns) == 1:
            return parts[0]
        points = _combine(parts, len(self.axes), MOST_OPTIONS, np.random.default_rng(0))
        valid = np.ones(len(points), dtype=bool)
        for child, applies in self._applies(points):
            if child in columns:
                valid &= ~applies | ~np.isnan(points[:, child])
        return Block(columns, distinct(self.masked(points[valid])[:, columns]))


def distinct(points: Floats) -> Floats:
    """The different rows, sorted."""
    unique = np.unique(np.nan_to_num(points, nan=np.inf), axis=0)
    return np.where(np.isinf(unique), np.nan, unique)


def _chosen(inner: Factor, outer: Factor) -> bool:
    """Whether the inner factor's values were chosen for the outer one's, and not just drawn with them."""
    if not inner.numeric or len(inner.levels) <= MOST_GRID_LEVELS:
        return True
    return np.count_nonzero(np.diff(outer.codes[np.argsort(inner.codes)])) < len(outer.levels)


def _combine(blocks: Sequence[Block], width: int, most: int, rng: np.random.Generator) -> Floats:
    sizes = [len(block.options) for block in blocks]
    if prod(sizes) <= most:
        picks = list(np.indices(sizes).reshape(len(sizes), -1))
    else:
        picks = [rng.permutation(max(most, size))[:most] % size for size in sizes]
    points = np.full((len(picks[0]), width), np.nan)
    for block, rows in zip(blocks, picks, strict=True):
        points[:, block.columns] = block.options[rows]
    return points
