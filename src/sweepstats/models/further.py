"""What the further families share: where they depart from an ordinary fit, they say so."""

from collections.abc import Collection, Mapping, Sequence
from copy import copy
from dataclasses import asdict
from types import MappingProxyType
from typing import Any, NoReturn, Self

import numpy as np
import pandas as pd
from scipy.linalg import block_diag

from sweepstats.arrays import Floats, Ints
from sweepstats.errors import FitError
from sweepstats.formula import values
from sweepstats.formula.layout import group_columns
from sweepstats.models.base import DEFAULT_DF, Fit, Progress
from sweepstats.models.estimates import Estimates, Refits
from sweepstats.models.inference import Test
from sweepstats.models.problem import Problem
from sweepstats.tables.models import FACTOR_TESTS

Columns = str | Sequence[str] | None


class FurtherFit(Fit):
    owners: Mapping[str, str] = MappingProxyType({})
    """The factor behind each column that was made from one, as the column of its curvature is."""
    unresolved: Mapping[str, str] = MappingProxyType({})
    """The factors that cannot be credited with an effect, each with the reason."""
    figure: str | None = None
    """The kind of figure that `plot` draws by default."""

    def with_factors(self, owners: Mapping[str, str], unresolved: Mapping[str, str]) -> Self:
        other = copy(self)
        other.owners, other.unresolved = owners, unresolved
        other.hidden, other.term_notes = self.hidden.copy(), dict(self.term_notes)
        for at, column in enumerate(self.problem.matrices.layout.columns):
            for factor in {owners.get(name, name) for name in column.data_columns} & unresolved.keys():
                other.hidden[at], other.term_notes[at] = True, unresolved[factor]
        return other

    def hypotheses(self) -> dict[str, Floats]:
        """With `owners`, as in the automatic model: each factor's terms, less their products with groups."""
        if not self.owners:
            return super().hypotheses()
        sources = [column.data_columns for column in self.problem.matrices.layout.columns]
        factors = np.array([self.owners.get(own[0]) if len(own) == 1 else None for own in sources])
        return {
            factor: np.eye(len(sources))[(factors == factor) & (factor not in self.unresolved)]
            for factor in dict.fromkeys(self.owners.values())
        }

    def coefficients(self, df: str = DEFAULT_DF) -> pd.DataFrame:
        table = super().coefficients(df)
        return table.assign(factor=table["factor"].replace(dict(self.owners)))

    def group_effects(self, groups: Collection[str] | None = None, own: bool = False) -> pd.DataFrame:
        """Each level's shrunken coefficients."""
        return super().group_effects(groups, own=False)

    def plot(self, kind: str | None = None) -> Any:
        return super().plot(kind or self.figure)

    def refits(self, n: int, seed: int, first: int = 0, progress: Progress = None) -> Refits:
        self.lacks("parametric bootstrap")

    def lacks(self, what: str) -> NoReturn:
        raise FitError(f"A {self.model} model has no {what}.")


class StackedFit(FurtherFit):
    """The same terms for each of several outcomes. `parts` has each outcome's own fit."""

    def __init__(self, problem: Problem, estimates: Estimates, parts: Mapping[str, Fit]) -> None:
        super().__init__(problem, estimates)
        self.parts = dict(parts)
        self.term_columns = {
            f"{name}: {term}": columns for name in parts for term, columns in self.term_columns.items()
        }
        self.terms = list(self.term_columns)
        self.beta = np.concatenate([part.beta for part in parts.values()])
        own = block_diag(*(np.ones_like(part.vcov) for part in parts.values())) > 0
        self.vcov = np.where(own, block_diag(*(part.vcov for part in parts.values())), np.nan)

    def coefficients(self, df: str = DEFAULT_DF) -> pd.DataFrame:
        table = self._stacked("coefficients", "term", df=df)
        return table.assign(factor=table["factor"].replace(dict(self.owners)))

    def group_effects(self, groups: Collection[str] | None = None, own: bool = False) -> pd.DataFrame:
        return self._stacked("group_effects", "term", groups=groups)

    def variance(self) -> pd.DataFrame:
        return self._stacked("variance", "group")

    def correlations(self) -> pd.DataFrame:
        return self._stacked("correlations", "group")

    def contrast(self, rows: Floats, df: str = DEFAULT_DF) -> dict[str, Floats]:
        self.lacks("contrasts as a whole: ask one of its `parts`")

    def joint_test(self, rows: Floats, df: str = DEFAULT_DF) -> Test:
        """The test that these contrasts of one outcome's terms are zero for every outcome."""
        testable = self.problem.aliasing.testable(next(iter(self.parts.values()))._contrasts(rows))
        return self.joint(testable, df) if len(testable) else Test()

    def factor_tests(self, df: str = DEFAULT_DF) -> pd.DataFrame:
        """For each factor, the test that it has no effect on any outcome."""
        return FACTOR_TESTS.frame(
            {"factor": factor, **asdict(self.joint_test(rows))} for factor, rows in self.hypotheses().items()
        )

    def simulate(self, n: int = 1, seed: int = 0, first: int = 0) -> Floats:
        self.lacks("single score to simulate")

    def _stacked(self, table: str, label: str, **options: object) -> pd.DataFrame:
        frames = []
        for name, part in self.parts.items():
            part = part.with_units(self.units)
            part.hidden, part.term_notes = self.hidden, self.term_notes
            frame = getattr(part, table)(**options)
            frames.append(frame.assign(**{label: f"{name}: " + frame[label]}))
        return pd.concat(frames, ignore_index=True)


def names(columns: Columns) -> list[str]:
    return [columns] if isinstance(columns, str) else list(columns or ())


def unit_codes(data: pd.DataFrame, columns: Columns, option: str = "run") -> Ints:
    """Each row's combination of the columns, where a blank is a level. With none, each row is its own."""
    if not (wanted := names(columns)):
        return np.arange(len(data))
    values.require(data, wanted, f"In `{option}`")
    numbered = pd.DataFrame({name: pd.factorize(data[name], sort=True)[0] for name in wanted})
    return group_columns(numbered, wanted).codes
