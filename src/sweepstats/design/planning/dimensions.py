"""A setting of the search space, as evenly spread positions and the values that they stand for."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from sweepstats.arrays import Floats
from sweepstats.config.space import Dimension

MOST_LISTED = 12
"""An even range of at most this many integers is the same as their list."""


@dataclass(frozen=True)
class Axis:
    """A position is in (0, 1). Of n configurations, each of the n equal parts of that range holds one."""

    name: str
    spec: Dimension

    @cached_property
    def levels(self) -> list[Any] | None:
        """None for a range. Numbers are in ascending order, and null is a label, as a blank means unused."""
        if self.spec.values is not None:
            values = ["None" if value is None else value for value in self.spec.values]
            return sorted(values) if self.numeric else values
        low, high = self.ends
        if self.spec.is_integer and not self.spec.log and high - low < MOST_LISTED:
            return list(range(int(low), int(high) + 1))
        return None

    @cached_property
    def numeric(self) -> bool:
        return all(type(value) in (int, float) for value in self.spec.values or ())

    @property
    def varies(self) -> bool:
        return self.levels is None or len(self.levels) > 1

    @property
    def ends(self) -> tuple[float, float]:
        return self.spec.low or 0, self.spec.high or 0

    def positions(self, size: int) -> Floats:
        """Ascending. Each level of a list is used equally often, give or take one."""
        places = (np.arange(size) + 0.5) / size
        return (np.floor(places * len(self.levels)) + 0.5) / len(self.levels) if self.levels else places

    def values(self, positions: Floats) -> np.ndarray:
        """Python objects. A range's are rounded to as few digits as keep them apart, and at least three."""
        if self.levels:
            return np.array(self.levels, dtype=object)[(positions * len(self.levels)).astype(int)]
        low, high = self.ends
        start, stop = (low - 0.5, high + 0.5) if self.spec.is_integer else (low, high)
        exact = start * (stop / start) ** positions if self.spec.log else start + (stop - start) * positions
        if self.spec.is_integer:
            return np.rint(exact).astype(int).astype(object)
        for digits in range(max(3, len(str(len(positions))) + 1), 18):
            rounded = np.array([float(f"{value:.{digits}g}") for value in exact])
            if np.abs(self.place(rounded) - positions).max() < 0.4 / len(positions):
                break
        return rounded.astype(object)

    def place(self, amounts: Floats) -> Floats:
        """A range's values as shares of the way from `low` to `high`."""
        low, high = self.ends
        return np.log(amounts / low) / np.log(high / low) if self.spec.log else (amounts - low) / (high - low)
