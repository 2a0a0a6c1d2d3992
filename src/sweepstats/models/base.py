"""A fitted model as users meet it: its tables, its bootstrap and its display."""

from collections.abc import Collection, Iterable
from typing import Any, Self

import pandas as pd
from scipy import sparse

from sweepstats.arrays import Floats
from sweepstats.errors import SweepError
from sweepstats.models import fixed_tables, random_tables
from sweepstats.models.bootstrap import draws
from sweepstats.models.estimated import DEFAULT_DF, Estimated, Progress
from sweepstats.models.problem import pose
from sweepstats.models.tests import df_method


class Fit(Estimated):
    """An estimator supplies `Estimates`, declares its `capabilities`, and overrides little else."""

    figure: str | None = None
    """The kind of figure that `plot` draws by default."""

    def hypotheses(self) -> dict[str, Floats]:
        """For each factor, the contrasts of all the fixed columns that are zero if it has no effect."""
        return fixed_tables.hypotheses(self.spec)

    def coefficients(self, df: str = DEFAULT_DF) -> pd.DataFrame:
        return fixed_tables.coefficients(self, df_method(df))

    def factor_tests(self, df: str = DEFAULT_DF) -> pd.DataFrame:
        return fixed_tables.factor_tests(self, df_method(df))

    def group_effects(self, groups: Collection[str] | None = None, own: bool = True) -> pd.DataFrame:
        """Each level's shrunken coefficients beside its own, for every grouping or for those named."""
        return random_tables.group_effects(self, groups, own)

    def variance(self) -> pd.DataFrame:
        return random_tables.variance(self)

    def correlations(self) -> pd.DataFrame:
        return random_tables.correlations(self)

    def extra_tables(self) -> dict[str, pd.DataFrame]:
        """The tables that only this estimator has, by name."""
        return {}

    def tables(self, groups: bool = True) -> dict[str, pd.DataFrame]:
        """Every table by name. `groups` adds the one with a row per level, which takes longest."""
        tables = {"coefficients": self.coefficients(), "factor_tests": self.factor_tests()}
        tables |= {"variance": self.variance(), "correlations": self.correlations(), **self.extra_tables()}
        return tables | ({"group_effects": self.group_effects()} if groups else {})

    def refit(self, data: pd.DataFrame) -> Self:
        """The same model on other rows."""
        return self.solve(pose(self.spec, data, compact=sparse.issparse(self.x)))

    def bootstrap(
        self, n: int = 1000, seed: int = 0, first: int = 0, progress: Progress = None
    ) -> pd.DataFrame:
        """A row per parametric refit, empty if it failed. Refit `first + i` is the same in any split."""
        return draws(self, n, seed, first, progress)

    def __repr__(self) -> str:
        shown = self.coefficients()[["term", "estimate", "std_error", "df", "p_value", "unit"]]
        heading = f"{self.model}: {self.formula}\n{self.n_obs:,} rows, {self.family}, {self.method}"
        notes = dict.fromkeys([*self.term_notes.values(), *self.notes])
        table = shown.to_string(index=False, na_rep="", float_format="{:.4g}".format)
        return "\n".join([f"{heading}, singular" if self.singular else heading, table, *notes])

    def facts(self) -> dict[str, str]:
        """What a notebook shows above the tables."""
        facts = {"formula": self.formula, "model": f"{self.model} ({self.family}, {self.method})"}
        facts |= {"rows": f"{self.n_obs:,}", "log-likelihood": f"{self.loglik:.2f}"}
        notes = list(self.notes)
        if self.singular:
            notes.append("Singular: a variance is zero, or a correlation ±1.")
        return facts | ({"notes": " ".join(notes)} if notes else {})

    def _repr_html_(self) -> str:
        from sweepstats.report.notebook import to_html

        return to_html(self.facts(), self.tables(groups=False))

    def plot(self, kind: str | None = None) -> Any:
        """A matplotlib figure: by default, the coefficients with their intervals."""
        from sweepstats.report.notebook import plot

        return plot(self.tables(groups=kind is not None), self.response, kind or self.figure)


def as_fits(given: Iterable[object]) -> tuple[Fit, ...]:
    """The fits that a user passed. What `fit_sweep` returns holds one."""
    fits = [getattr(one, "fit", one) for one in given]
    if not all(isinstance(fit, Fit) for fit in fits):
        raise SweepError("Give fitted models, as `ss.fit` and `ss.fit_sweep` return them.")
    return tuple(fit for fit in fits if isinstance(fit, Fit))
