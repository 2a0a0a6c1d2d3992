"""The terms and groupings of a formula, as its rows coded them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import pandas as pd

from sweepstats.arrays import Floats, Ints
from sweepstats.formula.layout import Column, GroupingLevels, Layout
from sweepstats.formula.matrices import Matrices
from sweepstats.models.grouping import Grouping
from sweepstats.models.terms.base import Term
from sweepstats.models.units import describe


@dataclass(frozen=True, eq=False)
class WrittenTerms(Term):
    """A formula's fixed part, or the left side of one of its bars."""

    layout: Layout
    matrices: Matrices
    kept: Ints | None = None
    """The columns that can be estimated."""
    units: Mapping[str, str] = field(default_factory=dict)

    @property
    def columns(self) -> tuple[Column, ...]:
        return self.layout.columns

    def basis(self, data: pd.DataFrame) -> Floats:
        return self.matrices.matrix(data, self.layout)

    def describe(self) -> list[str]:
        return describe(
            self.columns, range(len(self.columns)) if self.kept is None else self.kept, self.units
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class WrittenGrouping(Grouping):
    """The right side of a bar, which may be an expression."""

    written: GroupingLevels
    matrices: Matrices

    @cached_property
    def levels(self) -> list[str]:
        return self.written.levels

    def locate(self, new: pd.DataFrame) -> Ints:
        return self.written.locate(self.matrices.evaluate(self.written.variables, new))
