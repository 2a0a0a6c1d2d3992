"""What every term offers."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from sweepstats.arrays import Floats
from sweepstats.design.runs import Condition
from sweepstats.errors import SweepError, suggest
from sweepstats.formula.layout import INTERCEPT, Column

Held = Mapping[str, Floats]
"""Some factors' columns, each (rows, its columns), at which a model is read. The others are averaged."""


class Term(ABC):
    @property
    @abstractmethod
    def columns(self) -> tuple[Column, ...]:
        """Each column's name, and the data columns that it is made from."""

    @abstractmethod
    def basis(self, data: pd.DataFrame) -> Floats:
        """(rows, columns)"""

    @abstractmethod
    def describe(self) -> list[str]:
        """What one unit of each column's coefficient means."""

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def averaged(self, held: Held) -> Floats:
        """(1 or rows, columns): its part of a marginal mean."""
        return np.zeros((1, len(self.columns)))


class Intercept(Term):
    @property
    def columns(self) -> tuple[Column, ...]:
        return (Column(INTERCEPT, ()),)

    def basis(self, data: pd.DataFrame) -> Floats:
        return np.ones((len(data), 1))

    def describe(self) -> list[str]:
        return ["mean at the centre of the sweep, and at the first of each factor's labels"]

    def averaged(self, held: Held) -> Floats:
        return np.ones((1, 1))


@dataclass(frozen=True, eq=False)
class Computed(Term):
    """Columns that a function of the rows gives, such as an offset or one column of another term."""

    given: tuple[Column, ...]
    compute: Callable[[pd.DataFrame], Floats]

    @classmethod
    def column_of(cls, term: Term, at: int) -> "Computed":
        return cls((term.columns[at],), lambda data: term.basis(data)[:, at, None])

    @property
    def columns(self) -> tuple[Column, ...]:
        return self.given

    def basis(self, data: pd.DataFrame) -> Floats:
        return self.compute(data)

    def describe(self) -> list[str]:
        return ["per unit"] * len(self.given)


@dataclass(frozen=True, eq=False)
class FactorTerm(Term):
    """One factor's main effect. It is 0 where a conditional factor does not apply, so that no row is lost."""

    factor: str
    levels: tuple[Any, ...]
    """The values that were run, ascending."""
    condition: Condition | None

    @abstractmethod
    def encode(self, values: ArrayLike) -> Floats:
        """(len(values), columns), from values in their original units."""

    @abstractmethod
    def grid(self) -> list[Any]:
        """The values that are compared with each other."""

    @abstractmethod
    def leading(self, columns: Floats) -> Floats:
        """Of its columns, the centred ones that enter an interaction."""

    @property
    def average(self) -> Floats:
        """(1, columns): its columns while another factor is read."""
        return np.zeros((1, len(self.columns)))

    def averaged(self, held: Held) -> Floats:
        return held.get(self.factor, self.average)

    def basis(self, data: pd.DataFrame) -> Floats:
        if self.factor not in data:
            raise SweepError(
                f'The new rows have no column "{self.factor}". {suggest(self.factor, data.columns)}'
            )
        return self.encode(data[self.factor])
