"""How one factor's values become columns of the model."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from sweepstats import wording
from sweepstats.arrays import Floats, Ints
from sweepstats.design import runs
from sweepstats.design.scales import Scale
from sweepstats.errors import SweepError, suggest


@dataclass(frozen=True)
class Encoding(ABC):
    """A factor's terms. They are 0 where a conditional factor does not apply, so that no row is lost."""

    factor: str
    levels: tuple[Any, ...]
    """The values that were run, ascending; NaN comes last where a blank is a level of its own."""

    @property
    @abstractmethod
    def terms(self) -> list[str]: ...

    @abstractmethod
    def columns(self, values: ArrayLike) -> Floats:
        """(len(values), len(terms)), from values in their original units."""


@dataclass(frozen=True)
class Labels(Encoding):
    """One term for each level but the first: its difference from that one."""

    conditional: bool = False

    @property
    def names(self) -> list[str]:
        return [label(level) for level in self.levels]

    @property
    def terms(self) -> list[str]:
        return [f"{self.factor}[{name}]" for name in self.names[1:]]

    def codes(self, values: ArrayLike) -> Ints:
        """Each value's position among the levels; -1 where the factor does not apply."""
        numbers, found = runs.levels(pd.Series(values))
        known = {name: position for position, name in enumerate(self.names)}
        for value in found:
            if label(value) not in known and not (self.conditional and pd.isna(value)):
                raise SweepError(
                    f'"{self.factor}" was never run at "{label(value)}". {suggest(label(value), known)}'
                )
        return np.array([known.get(label(value), -1) for value in found], dtype=np.intp)[numbers]

    def columns(self, values: ArrayLike) -> Floats:
        codes = self.codes(values)[:, None]
        return ((codes == np.arange(1, len(self.levels))) - 1 / len(self.levels)) * (codes >= 0)


@dataclass(frozen=True)
class Curve(Encoding):
    """A centred slope, then bends that are orthogonal to it over the runs, then a step for each level apart.

    The first bend alone makes a parabola. With `knots`, the curve is straight between them.
    """

    scale: Scale
    centre: float
    spread: float
    apart: tuple[float, ...] = ()
    """Values that are no amount: a blank that nothing explains, or a 0 that switches other factors off."""
    bends: Floats | None = None
    """(degree + 1, degree - 1): each bend as a combination of the powers 0 to degree."""
    knots: Floats | None = None

    @classmethod
    def straight(cls, values: pd.Series, scale: Scale, apart: Sequence[float]) -> "Curve":
        """values: one per run."""
        amounts = values[values.notna() & ~runs.among(values, apart)].to_numpy(dtype=float)
        scaled = scale.apply(amounts)
        levels = tuple(np.unique(amounts).tolist())
        return cls(str(values.name), levels, scale, scaled.mean(), scaled.std() or 1.0, tuple(apart))

    def bent(self, values: ArrayLike, degree: int) -> "Curve":
        """This factor with `degree - 1` bends, each of variance 1 over the runs. values: one per run."""
        position = self._position(values)
        position = position[np.isfinite(position)]
        distinct = np.unique(position)
        knots = distinct[np.linspace(0, len(distinct) - 1, degree + 1).round().astype(int)]
        curve = replace(self, knots=knots if degree > 2 else None)
        triangle = np.linalg.qr(curve._powers(position, degree)).R
        mix = np.linalg.inv(triangle) * np.sign(triangle.diagonal()) * np.sqrt(len(position))
        return replace(curve, bends=mix[:, 2:])

    @property
    def n_bends(self) -> int:
        return 0 if self.bends is None else self.bends.shape[1]

    @property
    def terms(self) -> list[str]:
        powers = [f"{self.factor}^{power}" for power in range(2, 2 + self.n_bends)]
        return [self.factor, *powers, *(f"{self.factor}[{label(value)}]" for value in self.apart)]

    def columns(self, values: ArrayLike) -> Floats:
        amounts, position = self._amounts(values), self._position(values)
        parts = [position[:, None] * self.spread]
        if self.bends is not None:
            parts.append(self._powers(position, self.n_bends + 1) @ self.bends)
        steps = [np.isnan(amounts) if np.isnan(value) else amounts == value for value in self.apart]
        return np.column_stack([np.where(np.isnan(position)[:, None], 0.0, np.hstack(parts)), *steps])

    def grid(self, size: int) -> Floats:
        """About `size` values across the range, evenly spaced on the factor's scale, and every knot."""
        low, high = self.scale.apply([self.levels[0], self.levels[-1]])
        scaled = np.linspace(low, high, size)
        return np.union1d(self.scale.invert(scaled[1:-1]), self.knot_values())

    def knot_values(self) -> Floats:
        """The levels at which the curve has a corner or an end."""
        levels = np.array(self.levels)
        if self.knots is None:
            return levels[[0, -1]]
        return levels[np.abs(self._position(levels) - self.knots[:, None]).argmin(axis=1)]

    def _amounts(self, values: ArrayLike) -> Floats:
        try:
            return np.asarray(values, dtype=float)
        except (TypeError, ValueError):
            raise SweepError(f'"{self.factor}" must hold numbers, as it did in the sweep.') from None

    def _position(self, values: ArrayLike) -> Floats:
        """In standard deviations from the centre; NaN where the value is no amount."""
        amounts = self._amounts(values)
        amounts = np.where(np.isin(amounts, self.apart), np.nan, amounts)
        scaled = self.scale.apply(amounts)
        if (outside := amounts[~np.isnan(amounts) & ~np.isfinite(scaled)]).size:
            raise SweepError(
                f'"{self.factor}" cannot be {label(outside[0])} on its scale ({self.scale.unit}).'
            )
        return (scaled - self.centre) / self.spread

    def _powers(self, position: Floats, degree: int) -> Floats:
        powers = np.vander(position, degree + 1, increasing=True)
        if self.knots is not None:
            for power in range(2, degree + 1):
                powers[:, power] = np.interp(position, self.knots, self.knots**power)
        return powers


def label(value: object) -> str:
    """A level as text, such that distinct numbers stay distinct."""
    if isinstance(value, str | bool | np.bool_):
        return str(value)
    if pd.isna(value):
        return "blank"
    is_exact = not isinstance(value, float) or value.is_integer() or float(f"{value:.6g}") == value
    return wording.level(value) if is_exact else str(value)
