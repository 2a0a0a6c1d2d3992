"""What every fitted model offers. A kind of model supplies `Estimates`, and overrides little else."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from copy import copy
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from sweepstats.arrays import Bools, Floats
from sweepstats.errors import SweepError
from sweepstats.models import fixed_tables, random_tables, simulation
from sweepstats.models.estimates import Estimates, Refits
from sweepstats.models.inference import Test, df_method, f_test, t_tests, wald
from sweepstats.models.problem import Problem, prepare
from sweepstats.wording import listing

Progress = Callable[[int], None] | None
DEFAULT_DF = "satterthwaite"


class Fit:
    """`terms`, `x`, `beta` and `vcov` cover every fixed column. Those outside `kept` are zero in `beta` and
    `vcov`, so when some are aliased, ask `contrast`, which knows what is estimable.
    """

    model = ""
    """R's name for this kind of model: lm, glm, lmer, glmer, …"""
    method = ""

    def __init__(self, problem: Problem, estimates: Estimates) -> None:
        matrices, options = problem.matrices, problem.options
        self.problem, self.estimates = problem, estimates
        self.formula, self.data, self.n_obs = matrices.formula, matrices.data, len(matrices.data)
        self.family, self.link, self.errors = options.family, problem.link.name, options.errors
        self.reml = options.reml
        self.x, self.y, self.offset, self.random = matrices.x, problem.y, problem.offset, matrices.random
        self.weights, self.trials, self.cluster = problem.weights, problem.response.trials, problem.clusters
        self.terms = matrices.layout.names
        self.term_columns = {column.name: column.data_columns for column in matrices.layout.columns}
        self.term_notes, self.hidden = dict(problem.aliasing.notes), problem.aliasing.hidden.copy()
        self.factors: Mapping[str, Collection[str]] = {name: (name,) for name in self.formula.fixed_columns}
        self.kept, self.rank = problem.aliasing.kept, len(problem.aliasing.kept)
        self.beta, self.vcov = np.zeros(len(self.terms)), np.zeros((len(self.terms),) * 2)
        self.beta[self.kept], self.vcov[np.ix_(self.kept, self.kept)] = estimates.beta, estimates.vcov
        self.loglik, self.n_parameters = float(estimates.loglik), estimates.n_parameters
        self.aic = 2 * self.n_parameters - 2 * self.loglik
        self.bic = float(np.log(self.n_obs)) * self.n_parameters - 2 * self.loglik
        self.singular, self.dispersion = bool(estimates.singular), estimates.dispersion
        self.notes = tuple(filter(None, (problem.response.note, *estimates.notes)))
        self.units: Mapping[str, str] = {}

    # What a kind of model may override. `rows` are independent, estimable contrasts of the kept columns.

    def uncertainty(self, rows: Floats, method: str) -> tuple[Floats, Floats]:
        """Each contrast's variance and degrees of freedom."""
        return np.sum(rows @ self.estimates.vcov * rows, axis=1), np.full(len(rows), self.estimates.df)

    def joint(self, rows: Floats, method: str) -> Test:
        statistic = wald(rows @ self.estimates.beta, rows @ self.estimates.vcov @ rows.T)
        return f_test(statistic / len(rows), len(rows), self.estimates.df)

    def finite(self, rows: Floats) -> Bools:
        """Which contrasts have a finite estimate."""
        return np.ones(len(rows), dtype=bool)

    def hypotheses(self) -> dict[str, Floats]:
        """For each factor, the contrasts of all the fixed columns that are zero if it has no effect."""
        return {factor: fixed_tables.hypothesis(self, *names) for factor, names in self.factors.items()}

    def solve(self, problem: Problem) -> Fit:
        """The same kind of model for another problem."""
        from sweepstats.models.fitting import solve

        return solve(problem)

    def refits(self, n: int, seed: int, first: int = 0, progress: Progress = None) -> Refits:
        return simulation.refit_each(self, n, seed, first, progress)

    def extra_tables(self) -> dict[str, pd.DataFrame]:
        """The tables that only this kind of model has, by name."""
        return {}

    # Tests and tables

    def contrast(self, rows: Floats, df: str = DEFAULT_DF) -> dict[str, Floats]:
        """The estimate, test and interval of each row of `rows @ beta`; NaN where it is not estimable."""
        rows, method = self._contrasts(rows), df_method(df)
        known = self.problem.aliasing.estimable(rows) & self.finite(rows[:, self.kept])
        asked = known & rows.any(axis=1)
        variance, degrees = np.where(known, 0, np.nan), np.full(len(rows), np.nan)
        if asked.any():
            variance[asked], degrees[asked] = self.uncertainty(rows[asked][:, self.kept], method)
        return t_tests(np.where(known, rows @ self.beta, np.nan), variance, degrees)

    def joint_test(self, rows: Floats, df: str = DEFAULT_DF) -> Test:
        """The test that all of `rows @ beta` is zero, or as much of it as is estimable."""
        testable = self.problem.aliasing.testable(self._contrasts(rows))
        return self.joint(testable, df_method(df)) if len(testable) else Test()

    def _contrasts(self, rows: Floats) -> Floats:
        rows = np.atleast_2d(np.asarray(rows, dtype=float))
        if rows.shape[1:] != (len(self.terms),):
            raise SweepError(f"A contrast needs one number for each term: {listing(self.terms)}.")
        return rows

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

    def tables(self, groups: bool = True) -> dict[str, pd.DataFrame]:
        """Every table by name. `groups` adds the one with a row per level, which takes longest."""
        tables = {"coefficients": self.coefficients(), "factor_tests": self.factor_tests()}
        tables |= {"variance": self.variance(), "correlations": self.correlations(), **self.extra_tables()}
        return tables | ({"group_effects": self.group_effects()} if groups else {})

    def with_units(self, units: Mapping[str, str]) -> Self:
        """A copy whose tables say that one step of each column is, say, "per doubling"."""
        other = copy(self)
        other.units = {**self.units, **units}
        return other

    # Predictions

    @cached_property
    def linear_predictor(self) -> Floats:
        """On the link's scale, with the offset and the group effects."""
        return self.x @ self.beta + self.offset + simulation.group_part(self, self.estimates.modes)

    @cached_property
    def fitted(self) -> Floats:
        return self.problem.link.mean(self.linear_predictor)

    @property
    def residuals(self) -> Floats:
        return self.y - self.fitted

    @property
    def pearson_residuals(self) -> Floats:
        """Residuals over the standard deviation that the model gives each row."""
        variance = self.problem.distribution.variance(self.fitted, self.dispersion)
        return self.residuals * np.sqrt(self.problem.size / variance)

    def working(self) -> tuple[Floats, Floats]:
        """The response, less the offset, and the weights of the linear model that is nearest to this one."""
        slope = self.problem.link.slope(self.linear_predictor)
        variance = self.problem.distribution.variance(self.fitted, self.dispersion or 1.0)
        response = self.linear_predictor - self.offset + self.residuals / slope
        return response, self.problem.size * slope**2 / variance

    def matrix(self, new: pd.DataFrame) -> Floats:
        """(rows, terms): the fixed columns for new rows."""
        return self.problem.matrices.matrix(new)

    def predict(self, new: pd.DataFrame | None = None, groups: bool = True) -> Floats:
        """The expected response. A group that was not fitted, or any without `groups`, counts as average.

        NaN for a row with a blank, and for one whose settings the fitted rows cannot speak for.
        """
        new, matrices = self.data if new is None else new, self.problem.matrices
        if not isinstance(new, pd.DataFrame):
            raise SweepError("Give the rows to predict as a pandas DataFrame.")
        x = matrices.matrix(new)
        eta = np.where(self.problem.aliasing.estimable(x), x @ self.beta, np.nan) + matrices.offset_for(new)
        for block, mode in zip(self.random if groups else (), self.estimates.modes, strict=False):
            codes = block.grouping.locate(matrices.evaluate(block.grouping.variables, new))
            eta[codes >= 0] += np.sum(
                matrices.matrix(new[codes >= 0], block.layout) * mode[codes[codes >= 0]], 1
            )
        return self.problem.link.mean(eta)

    # Other data

    def refit(self, data: pd.DataFrame) -> Fit:
        return self.solve(prepare(self.formula, data, self.problem.options)).with_units(self.units)

    def simulate(self, n: int = 1, seed: int = 0, first: int = 0) -> Floats:
        """(n, rows): responses drawn from the model, each with new group effects."""
        simulation.check_draws(n, seed)
        return np.array([response for response, _ in simulation.simulate(self, n, seed, first)])

    def bootstrap(
        self, n: int = 1000, seed: int = 0, first: int = 0, progress: Progress = None
    ) -> pd.DataFrame:
        """A row per parametric refit, empty if it failed. Refit `first + i` is the same in any split."""
        from sweepstats.models.bootstrap import draws

        return draws(self, n, seed, first, progress)

    # Display

    def __repr__(self) -> str:
        shown = self.coefficients()[["term", "estimate", "std_error", "df", "p_value", "unit"]]
        heading = f"{self.model}: {self.formula}\n{self.n_obs:,} rows, {self.family}, {self.method}"
        notes = dict.fromkeys([*self.term_notes.values(), *self.notes])
        table = shown.to_string(index=False, na_rep="", float_format="{:.4g}".format)
        return "\n".join([heading + ", singular" * self.singular, table, *notes])

    def _repr_html_(self) -> str:
        from sweepstats.report.notebook import to_html

        facts = {"formula": str(self.formula), "model": f"{self.model} ({self.family}, {self.method})"}
        facts |= {"rows": f"{self.n_obs:,}", "log-likelihood": f"{self.loglik:.2f}"}
        notes = [*self.notes, *["Singular: a variance is zero, or a correlation ±1."] * self.singular]
        return to_html(facts | ({"notes": " ".join(notes)} if notes else {}), self.tables(groups=False))

    def plot(self, kind: str | None = None) -> Any:
        """A matplotlib figure: by default, the coefficients with their intervals."""
        from sweepstats.report.notebook import plot

        return plot(self.tables(groups=kind is not None), self.formula.response, kind)
