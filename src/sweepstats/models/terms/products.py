"""Terms that let an effect differ: with another factor, or between a few fixed groups."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from sweepstats.arrays import Floats
from sweepstats.formula.coding import Part
from sweepstats.formula.layout import Column
from sweepstats.formula.syntax import Node
from sweepstats.models.grouping import Grouping
from sweepstats.models.terms.base import FactorTerm, Held, Term


@dataclass(frozen=True, eq=False)
class Interaction(Term):
    """The products of two factors' slopes or labels. They are centred, so main effects stay averages."""

    first: FactorTerm
    second: FactorTerm

    @property
    def pair(self) -> tuple[str, str]:
        return self.first.factor, self.second.factor

    @cached_property
    def columns(self) -> tuple[Column, ...]:
        return _crossed(*(term.columns[: _width(term)] for term in (self.first, self.second)))

    def basis(self, data: pd.DataFrame) -> Floats:
        return self.averaged({term.factor: term.basis(data) for term in (self.first, self.second)})

    def averaged(self, held: Held) -> Floats:
        return product(*(term.leading(term.averaged(held)) for term in (self.first, self.second)))

    def describe(self) -> list[str]:
        first, second = (
            [f"{term.factor} {unit}" for unit in term.describe()[: _width(term)]]
            for term in (self.first, self.second)
        )
        return [f"{one}, and {other}" for one in first for other in second]


@dataclass(frozen=True, eq=False)
class GroupDeviations(Term):
    """Each fixed group's difference from the average group: in its level, or in the effect of `term`."""

    group: Grouping
    term: FactorTerm | None = None

    @cached_property
    def columns(self) -> tuple[Column, ...]:
        node = Node("name", self.group.name)
        parts = [Part(node, level, "the mean of all levels") for level in self.group.levels[:-1]]
        own = tuple(Column(part.name, (part,)) for part in parts)
        return own if self.term is None else _crossed(self.term.columns, own)

    @cached_property
    def coding(self) -> Floats:
        """(levels + 1, levels - 1), as R's `contr.sum`. The last row is for a group that was not fitted."""
        size = self.group.n_levels - 1
        return np.vstack([np.eye(size), -np.ones(size), np.zeros(size)])

    def basis(self, data: pd.DataFrame) -> Floats:
        deviations = self.coding[self.group.locate(data)]
        return deviations if self.term is None else product(self.term.basis(data), deviations)

    def averaged(self, held: Held) -> Floats:
        deviations = held.get(self.group.name, self.coding[-1:])
        return deviations if self.term is None else product(self.term.averaged(held), deviations)

    def describe(self) -> list[str]:
        return [f"difference from the average {self.group.name}"] * len(self.columns)


def product(first: Floats, second: Floats) -> Floats:
    """(rows, j) and (rows, k) -> (rows, j * k). Either may have just one row."""
    both = first[:, :, None] * second[:, None]
    return both.reshape(len(both), first.shape[1] * second.shape[1])


def _width(term: FactorTerm) -> int:
    return term.leading(term.average).shape[1]


def _crossed(first: tuple[Column, ...], second: tuple[Column, ...]) -> tuple[Column, ...]:
    return tuple(Column(f"{a.name}:{b.name}", a.parts + b.parts) for a in first for b in second)
