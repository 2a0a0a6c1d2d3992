"""A factor whose levels are labels."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from sweepstats.arrays import Floats, Ints
from sweepstats.design import runs
from sweepstats.errors import SweepError, suggest
from sweepstats.formula.coding import Part
from sweepstats.formula.layout import Column
from sweepstats.formula.syntax import Node
from sweepstats.models.terms.base import FactorTerm


@dataclass(frozen=True, eq=False)
class Categorical(FactorTerm):
    """One column for each level but the first: its difference from that one."""

    comparable: tuple[Any, ...] | None = None
    """Where some levels are confounded with another factor, the levels that can still be compared."""

    @cached_property
    def labels(self) -> list[str]:
        return [runs.label(level) for level in self.levels]

    @cached_property
    def columns(self) -> tuple[Column, ...]:
        node, first = Node("name", self.factor), self.labels[0]
        return tuple(Column(f"{self.factor}[{name}]", (Part(node, name, first),)) for name in self.labels[1:])

    def describe(self) -> list[str]:
        return [f"{name} vs {self.labels[0]}" for name in self.labels[1:]]

    def codes(self, values: ArrayLike) -> Ints:
        """Each value's position among the levels; -1 where the factor does not apply."""
        if isinstance(values, list):
            numbers, found = np.arange(len(values)), values
        else:
            numbers, found = runs.levels(values if isinstance(values, pd.Series) else pd.Series(values))
        known = {name: position for position, name in enumerate(self.labels)}
        for value in found:
            if (name := runs.label(value)) not in known and not (self.condition and pd.isna(value)):
                raise SweepError(f'"{self.factor}" was never run at "{name}". {suggest(name, known)}')
        return np.array([known.get(runs.label(value), -1) for value in found], dtype=np.intp)[numbers]

    def encode(self, values: ArrayLike) -> Floats:
        codes = self.codes(values)[:, None]
        indicators = (codes == np.arange(1, len(self.levels))).astype(float)
        return (indicators - 1 / len(self.levels)) * (codes >= 0) if self.condition else indicators

    def grid(self) -> list[Any]:
        return list(self.comparable or self.levels)

    @property
    def average(self) -> Floats:
        """As in emmeans, labels are weighted equally."""
        return np.full((1, len(self.levels) - 1), 0 if self.condition else 1 / len(self.levels))

    def leading(self, columns: Floats) -> Floats:
        return columns - self.average
