"""A model's structure, from the design or from a formula."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from sweepstats.arrays import Floats, Ints
from sweepstats.formula.layout import Column, numbered
from sweepstats.formula.parse import Formula
from sweepstats.models.grouping import ByGroup, Grouping
from sweepstats.models.mixed import RandomTerm
from sweepstats.models.options import Options
from sweepstats.models.terms.base import FactorTerm, Intercept, Term
from sweepstats.models.terms.products import GroupDeviations, Interaction


@dataclass(frozen=True, eq=False)
class RandomEffect:
    """Effects of `term` that vary together between the levels of a grouping. values: (rows, effects)."""

    grouping: Grouping
    term: Term
    values: Floats
    group: str | None = None
    """The groups between which it lets scores or effects differ; None for a term of the runs."""

    @classmethod
    def intercept(cls, grouping: Grouping, group: str | None = None) -> "RandomEffect":
        return cls(grouping, Intercept(), np.ones((len(grouping.codes), 1)), group)

    @property
    def names(self) -> list[str]:
        return self.term.names

    def arrays(self) -> RandomTerm:
        return RandomTerm(
            self.grouping.codes, self.grouping.n_levels, self.values, f"{self.names} | {self.grouping.name}"
        )

    def on(self, data: pd.DataFrame) -> "RandomEffect":
        if data is self.grouping.data:
            return self
        return replace(self, grouping=self.grouping.on(data), values=self.term.basis(data))

    def take(self, rows: Ints, data: pd.DataFrame) -> "RandomEffect":
        return replace(self, grouping=self.grouping.take(rows, data), values=self.values[rows])


@dataclass(frozen=True)
class Standardization:
    """Each score in standard deviations from the mean of its group."""

    centres: ByGroup
    spreads: ByGroup
    name = "standardized"
    unit = "standard deviations"

    def apply(self, scores: Floats, data: pd.DataFrame) -> Floats:
        return (scores - self.centres.at(data)) / self.spreads.at(data)

    def invert(self, standardized: Floats, data: pd.DataFrame) -> Floats:
        return self.centres.at(data) + self.spreads.at(data) * standardized

    def slope(self, data: pd.DataFrame, scores: Floats) -> Floats:
        return 1 / self.spreads.at(data)


@dataclass(frozen=True)
class Logarithm:
    """The log of each score. Negated costs, whose sign is -1, keep their order."""

    sign: int
    name = "log"
    unit = "log units"

    def apply(self, scores: Floats, data: pd.DataFrame) -> Floats:
        return self.sign * np.log(self.sign * scores)

    def invert(self, logs: Floats, data: pd.DataFrame) -> Floats:
        return self.sign * np.exp(self.sign * logs)

    def slope(self, data: pd.DataFrame, scores: Floats) -> Floats:
        return 1 / np.abs(scores)


Transform = Standardization | Logarithm


@dataclass(frozen=True, eq=False)
class ModelSpec:
    response: str
    terms: tuple[Term, ...]
    random: tuple[RandomEffect, ...] = ()
    options: Options = field(default_factory=Options)
    offset: Term | None = None
    formula: Formula | None = None
    """The formula that it came from. The fields below belong to a model that came from the design."""
    transform: Transform | None = None
    bounds: tuple[float, float] = (-np.inf, np.inf)
    """The limits of the score, which no mean or prediction passes."""
    noise_weights: ByGroup | None = None
    uneven_noise: bool = False
    """Whether a test of one group must not borrow the other groups' noise."""
    groups: tuple[Grouping, ...] = ()
    """The groupings that answers are given by: the random ones, then the fixed one."""
    unresolved: Mapping[str, str] = field(default_factory=dict)
    """The factors that vary but cannot be credited with an effect, each with the reason."""
    reasons: tuple[tuple[str, bool, str], ...] = ()
    """Each term that was considered, whether it was kept, and why."""

    @cached_property
    def columns(self) -> tuple[Column, ...]:
        return tuple(column for term in self.terms for column in term.columns)

    @cached_property
    def names(self) -> list[str]:
        return numbered([column.name for column in self.columns])

    @cached_property
    def places(self) -> dict[Term, Ints]:
        """The positions of each term's columns."""
        ends = np.cumsum([len(term.columns) for term in self.terms])
        return {
            term: np.arange(end - len(term.columns), end) for term, end in zip(self.terms, ends, strict=True)
        }

    @cached_property
    def factors(self) -> dict[str, FactorTerm]:
        """Each factor's main effect; none for a formula."""
        return {term.factor: term for term in self.terms if isinstance(term, FactorTerm)}

    @property
    def interactions(self) -> list[Interaction]:
        return [term for term in self.terms if isinstance(term, Interaction)]

    @property
    def deviations(self) -> list[GroupDeviations]:
        """The terms of the fixed groups, if there are any."""
        return [term for term in self.terms if isinstance(term, GroupDeviations)]

    @property
    def random_groups(self) -> list[Grouping]:
        """The groupings whose levels stand for others like them."""
        return [group for group in self.groups if any(one.group == group.name for one in self.random)]

    @property
    def has_intercept(self) -> bool:
        return bool(self.columns) and not self.columns[0].parts

    @property
    def predictors(self) -> list[str]:
        """The data columns behind the fixed terms."""
        if self.formula:
            return self.formula.fixed_columns
        return [
            *self.factors,
            *(name for term in self.deviations if not term.term for name in term.group.columns),
        ]

    def matrix(self, data: pd.DataFrame) -> Floats:
        """(rows, columns)"""
        blocks = [term.basis(data) for term in self.terms]
        return blocks[0] if len(blocks) == 1 else np.hstack(blocks)

    def offset_for(self, data: pd.DataFrame) -> Floats:
        return np.zeros(len(data)) if self.offset is None else self.offset.basis(data)[:, 0]
