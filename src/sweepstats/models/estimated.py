"""A fitted model as numbers: its estimates, contrasts, tests and predictions."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from enum import Enum
from functools import cached_property
from typing import ClassVar, Self

import numpy as np
import pandas as pd

from sweepstats.arrays import Bools, Floats
from sweepstats.errors import FitError, SweepError
from sweepstats.models.estimates import Estimates, Refits
from sweepstats.models.lme4 import Lme4Model, as_lme4
from sweepstats.models.matrices import compact
from sweepstats.models.mixed.warm_start import EarlierFit
from sweepstats.models.options import Options
from sweepstats.models.problem import Problem
from sweepstats.models.response import Response
from sweepstats.models.solvable import check_solvable
from sweepstats.models.tests import Test, df_method, f_test, t_tests, wald
from sweepstats.wording import listing

Progress = Callable[[int], None] | None
DEFAULT_DF = "satterthwaite"
MAX_DRAWS = 1_000_000


class Capability(Enum):
    """What an estimator may offer. Each value completes "it has no …"."""

    CONTRASTS = "single set of coefficients to compare"
    INTERVALS = "standard errors"
    RESIDUALS = "single set of residuals"
    SIMULATION = "single score to simulate"
    PREDICTION = "predictions of a single score"
    LIKELIHOOD = "likelihood that refits could maximize"


class Estimated:
    """`terms`, `x`, `beta` and `vcov` cover every fixed column. Those outside `kept` are zero in `beta` and
    `vcov`, so when some are aliased, ask `contrast`, which knows what is estimable.

    `y` and `mean` are on the model's scale. `fitted`, `residuals`, `predict` and `simulate` undo the model's
    transform of the response.
    """

    model = ""
    """R's name for this kind of model: lm, glm, lmer, glmer, …"""
    method = ""
    start: EarlierFit | None = None
    """A mixed model's variances, from which its refits search."""
    capabilities: ClassVar[frozenset[Capability]] = frozenset(Capability)

    def __init__(self, problem: Problem, estimates: Estimates) -> None:
        spec, options = problem.spec, problem.options
        self.problem, self.spec, self.estimates = problem, spec, estimates
        self.response, self.data, self.n_obs = spec.response, problem.data, len(problem.data)
        self.family, self.link, self.errors = options.family, problem.link.name, options.errors
        self.reml = options.reml
        self.x, self.y, self.offset, self.random = problem.matrix, problem.y, problem.offset, spec.random
        self.weights, self.trials, self.cluster = problem.weights, problem.response.trials, problem.clusters
        self.terms = spec.names
        self.term_notes, self.hidden = dict(problem.aliasing.notes), problem.aliasing.hidden.copy()
        for at, column in enumerate(spec.columns if spec.unresolved else ()):
            for factor in spec.unresolved.keys() & set(column.data_columns):
                self.hidden[at], self.term_notes[at] = True, spec.unresolved[factor]
        self.kept, self.rank = problem.aliasing.kept, len(problem.aliasing.kept)
        self.beta, self.vcov = np.zeros(len(self.terms)), np.zeros((len(self.terms),) * 2)
        self.beta[self.kept], self.vcov[np.ix_(self.kept, self.kept)] = estimates.beta, estimates.vcov
        self.loglik, self.n_parameters = float(estimates.loglik), estimates.n_parameters
        self.aic = 2 * self.n_parameters - 2 * self.loglik
        self.bic = float(np.log(self.n_obs)) * self.n_parameters - 2 * self.loglik
        self.singular, self.dispersion = bool(estimates.singular), estimates.dispersion
        self.notes = tuple(filter(None, (problem.response.note, *estimates.notes)))

    @cached_property
    def plan(self) -> Lme4Model:
        """A model that came from the design, as lme4 takes it."""
        return as_lme4(self.problem)

    @cached_property
    def formula(self) -> str:
        return str(self.spec.formula) if self.spec.formula else self.plan.formula

    @property
    def response_unit(self) -> str:
        """The unit of the coefficients, where it is not the response's own."""
        return self.spec.transform.unit if self.spec.transform else self.problem.link.scale

    def require(self, *needs: Capability) -> None:
        for need in needs:
            if need not in self.capabilities:
                raise FitError(f"a {self.model} model has no {need.value}.")

    # What an estimator may override. `rows` are independent, estimable contrasts of the kept columns.

    def uncertainty(self, rows: Floats, method: str) -> tuple[Floats, Floats]:
        """Each contrast's variance and degrees of freedom."""
        return np.sum(compact(rows) @ self.estimates.vcov * rows, axis=1), np.full(
            len(rows), self.estimates.df
        )

    def joint(self, rows: Floats, method: str) -> Test:
        few = compact(rows)
        statistic = wald(rows @ self.estimates.beta, few @ self.estimates.vcov @ few.T)
        return f_test(statistic / len(rows), len(rows), self.estimates.df)

    def finite(self, rows: Floats) -> Bools:
        """Which contrasts have a finite estimate."""
        return np.ones(len(rows), dtype=bool)

    def solve(self, problem: Problem) -> Self:
        """The same estimator on another problem."""
        check_solvable(problem)
        return type(self)(problem)  # type: ignore[call-arg]

    def refits(self, n: int, seed: int, first: int = 0, progress: Progress = None) -> Refits:
        """The estimates from each of `simulate(n, seed, first)`."""
        self.require(Capability.LIKELIHOOD)
        own = self.estimates
        likes = (own.beta, np.array(own.dispersion), *own.covariances, *own.modes, *own.modes)
        tables = [np.full((n, *np.shape(like)), np.nan) for like in likes]
        for at, (response, effects) in enumerate(self._draws(n, seed, first)):
            with suppress(FitError):
                found = self.solve(replace(self.problem.with_response(response), start=self.start)).estimates
                row = (found.beta, found.dispersion, *found.covariances, *found.modes, *effects)
                for table, value in zip(tables, row, strict=True):
                    table[at] = value
            if progress:
                progress(at + 1)
        size = len(own.modes)
        return Refits(tables[0], tables[1], *(tuple(tables[2 + k * size :][:size]) for k in range(3)))

    # Tests

    def contrast(self, rows: Floats, df: str = DEFAULT_DF) -> dict[str, Floats]:
        """The estimate, test and interval of each row of `rows @ beta`; NaN where it is not estimable."""
        self.require(Capability.CONTRASTS)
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
        if rows.shape[1:] != (len(self.spec.columns),):
            raise SweepError(f"A contrast needs one number for each term: {listing(self.spec.names)}.")
        return rows

    # The model's scale

    def random_part(self, effects: Sequence[Floats]) -> Floats:
        """What each row gets from its levels' effects, given as (levels, effects) for each random term."""
        total = np.zeros(self.n_obs)
        for block, effect in zip(self.random, effects, strict=False):
            total += np.einsum("ij,ij->i", block.values, effect[block.grouping.codes])
        return total

    @cached_property
    def linear_predictor(self) -> Floats:
        """On the link's scale, with the offset and the random effects."""
        return self.x @ self.beta + self.offset + self.random_part(self.estimates.modes)

    @cached_property
    def mean(self) -> Floats:
        """The expected value of `y`."""
        return self.problem.link.mean(self.linear_predictor)

    @property
    def pearson_residuals(self) -> Floats:
        """Residuals over the standard deviation that the model gives each row."""
        variance = self.problem.distribution.variance(self.mean, self.dispersion)
        return (self.y - self.mean) * np.sqrt(self.problem.size / np.where(variance > 0, variance, np.inf))

    def working(self) -> tuple[Floats, Floats]:
        """The working response, less the offset, and the working weights."""
        if self.family == "gaussian" and self.link == "identity":
            return self.y - self.offset, self.problem.size / (self.dispersion or 1.0)
        slope = self.problem.link.slope(self.linear_predictor)
        variance = self.problem.distribution.variance(self.mean, self.dispersion or 1.0)
        response = self.linear_predictor - self.offset + (self.y - self.mean) / slope
        return response, self.problem.size * slope**2 / variance

    def working_model(self) -> Problem:
        """The linear mixed model that is nearest to this one, which refits in a fraction of the time."""
        self.require(Capability.RESIDUALS)
        if self.family == "gaussian" and self.link == "identity":
            return replace(self.problem, start=self.start)
        response, weights = self.working()
        problem = replace(self.problem, spec=replace(self.spec, options=Options(sigma=1.0)), start=self.start)
        return replace(problem, response=Response(response), weights=weights, offset=0 * response)

    def draw(self, n: int, seed: int, first: int = 0) -> Floats:
        """(n, rows): values of `y` drawn from the model, each with new random effects."""
        return np.array([response for response, _ in self._draws(n, seed, first)])

    def _draws(self, n: int, seed: int, first: int) -> Iterator[tuple[Floats, list[Floats]]]:
        """Each response, with the effects behind it. It depends only on the seed and its own number."""
        problem, fixed = self.problem, self.x @ self.beta + self.offset
        spectra = map(np.linalg.eigh, self.estimates.covariances)
        roots = [axes * np.sqrt(np.maximum(sizes, 0)) for sizes, axes in spectra]
        for at in range(first, first + n):
            rng = np.random.default_rng([seed, at])
            effects = [
                rng.normal(size=(block.grouping.n_levels, len(root))) @ root.T
                for block, root in zip(self.random, roots, strict=False)
            ]
            mean = problem.link.mean(fixed + self.random_part(effects))
            yield problem.distribution.draw(rng, mean, problem.size, self.dispersion), effects

    # The response's own units

    @property
    def observed(self) -> Floats:
        return self._restore(self.y, self.data)

    @cached_property
    def fitted(self) -> Floats:
        return np.clip(self._restore(self.mean, self.data), *self.spec.bounds)

    @property
    def residuals(self) -> Floats:
        return self.observed - self.fitted

    def matrix(self, new: pd.DataFrame) -> Floats:
        """(rows, terms): the fixed columns for new rows."""
        return self.spec.matrix(new)

    def predict(self, new: pd.DataFrame | None = None, groups: bool = True) -> Floats:
        """The expected response. A group that was not fitted, or any without `groups`, counts as average.

        NaN for a row with a blank, and for one whose settings the fitted rows cannot speak for.
        """
        new = self.data if new is None else new
        if not isinstance(new, pd.DataFrame):
            raise SweepError("Give the rows to predict as a pandas DataFrame.")
        if not groups:
            new = new.drop(
                columns=[name for group in self.spec.groups for name in group.columns], errors="ignore"
            )
        x = self.matrix(new)
        eta = np.where(self.problem.aliasing.estimable(x), x @ self.beta, np.nan) + self.spec.offset_for(new)
        for block, mode in zip(self.random if groups else (), self.estimates.modes, strict=False):
            codes = block.grouping.locate(new)
            eta[codes >= 0] += np.sum(block.term.basis(new[codes >= 0]) * mode[codes[codes >= 0]], axis=1)
        return np.clip(self._restore(self.problem.link.mean(eta), new), *self.spec.bounds)

    def simulate(self, n: int = 1, seed: int = 0, first: int = 0) -> Floats:
        """(n, rows): responses drawn from the model."""
        self.require(Capability.SIMULATION)
        check_draws(n, seed)
        return self._restore(self.draw(n, seed, first), self.data)

    def _restore(self, values: Floats, data: pd.DataFrame) -> Floats:
        return self.spec.transform.invert(values, data) if self.spec.transform else values


def check_draws(n: int, seed: int) -> None:
    if (
        not all(isinstance(number, int | np.integer) for number in (n, seed))
        or seed < 0
        or not 0 < n <= MAX_DRAWS
    ):
        raise SweepError(f"`n` must be a whole number from 1 to {MAX_DRAWS:,}, and `seed` one from 0 up.")
