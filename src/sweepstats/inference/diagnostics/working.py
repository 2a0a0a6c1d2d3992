"""A fit, in the one form that all checks read whatever the kind of model."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy import sparse

from sweepstats import wording
from sweepstats.arrays import Floats, Ints
from sweepstats.design import runs
from sweepstats.inference.diagnostics.components import components
from sweepstats.inference.diagnostics.quantiles import quantile_residuals
from sweepstats.inference.diagnostics.verdicts import require
from sweepstats.models.algebra import orthonormal
from sweepstats.models.lmer import MixedFit
from sweepstats.models.matrices import Matrix, inverse_root, row_forms, scaled
from sweepstats.roles import Roles

if TYPE_CHECKING:
    from sweepstats.models.base import Fit


class WorkingModel:
    """The weighted linear model that is nearest to the fit, which for a Gaussian fit is the fit itself.

    `residuals` are on the link's scale, and `weights` are one over the variance that the model gives them.
    """

    def __init__(self, fit: Fit, roles: Roles, data: pd.DataFrame, order: str | None, seed: int) -> None:
        self.fit, self.roles, self.data, self.order, self.seed = fit, roles, data, order, seed
        self.n, self.family, self.mixed = fit.n_obs, fit.family, bool(fit.random)
        self.x, self.beta = fit.problem.x, fit.beta[fit.kept]
        self.y, self.fitted = fit.y, fit.mean
        exact = np.abs(fit.y - fit.mean).max() <= 1e-11 * np.abs(fit.y).max()
        require(not exact and fit.dispersion >= 0, "the model fits every score exactly")
        response, self.weights = fit.working()
        self.residuals = response + fit.offset - fit.linear_predictor
        self.marginal = response - self.x @ self.beta
        self.pearson = self.residuals * np.sqrt(self.weights)
        require(np.isfinite(self.pearson).all() and self.weights.all(), "some fitted values are at a bound")
        self.binary = fit.family == "binomial" and bool((fit.problem.size <= 1).all())
        self.robust, self.clustered = fit.errors != "model", fit.errors == "cluster"
        self._codes: dict[tuple[str, ...], Ints] = {}

    @cached_property
    def inverse(self) -> Floats:
        """Of X'WX."""
        root = inverse_root(self.x, self.weights)
        return root @ root.T

    @cached_property
    def projection(self) -> tuple[Matrix, Floats]:
        """Q and M, where QMQ' projects on the weighted fixed terms. Q is orthonormal unless it is sparse."""
        weighted = scaled(self.x, np.sqrt(self.weights))
        if sparse.issparse(weighted):
            return weighted, self.inverse
        basis = orthonormal(weighted)
        return basis, np.eye(basis.shape[1])

    @cached_property
    def fixed_leverage(self) -> Floats:
        return row_forms(*self.projection)

    @cached_property
    def leverage(self) -> Floats:
        """R's hatvalues. A GLMM's rows get equal shares of what its random effects take up."""
        if isinstance(self.fit, MixedFit):
            return self.fit.solution.leverage()
        taken = sum(component.df for component in components(self.fit))
        return self.fixed_leverage + (1 - self.fixed_leverage) * taken / self.n

    @cached_property
    def free(self) -> Ints:
        """The rows whose residual says something: a row with a coefficient to itself is fitted exactly."""
        return np.flatnonzero(self.leverage < 1 - 1e-8)

    @cached_property
    def df(self) -> float:
        """The residuals' degrees of freedom."""
        return round(float(self.n - self.leverage.sum()), 6)

    @cached_property
    def standardized(self) -> Floats:
        """Of variance 1 under the model."""
        return self.pearson / np.sqrt(np.maximum(1 - self.leverage, 1e-9))

    @property
    def comparable(self) -> Floats:
        """Of the free rows, to compare in size. Random effects shrink some far more than others."""
        return (self.standardized if self.mixed else self.pearson)[self.free]

    @property
    def redundancy(self) -> float:
        """Residuals about a shared random effect mirror each other, so their sizes count this many times."""
        return len(self.free) / max(self.df, 1) if self.mixed else 1.0

    @cached_property
    def normal(self) -> Floats:
        """Standard normal under the model, in any family."""
        return self.standardized if self.family == "gaussian" else quantile_residuals(self.fit, self.seed)

    @property
    def predictors(self) -> list[str]:
        return [column for column in self.fit.spec.predictors if column in self.data]

    def codes(self, *columns: str) -> Ints:
        if columns not in self._codes:
            single = len(columns) == 1
            joint = (
                runs.codes(self.data, columns) if single else runs.combine(map(self.codes, columns), self.n)
            )
            self._codes[columns] = joint
        return self._codes[columns]

    def name(self, row: int, columns: Sequence[str]) -> str:
        settings = (f"{column} = {wording.level(self.data[column].iloc[row])}" for column in columns)
        return wording.listing(settings, most=6)

    def name_score(self, row: int) -> str:
        roles = self.roles
        where = self.name(row, [*roles.groups, *filter(None, [roles.replicate]), *roles.factors])
        score = self.data[roles.response].iloc[row] if roles.response in self.data else self.y[row]
        return wording.level(score) + (f" at {where}" if where else "")

    def require_gaussian(self) -> None:
        require(
            self.family == "gaussian", f"the {self.family} family does not assume normal noise of one size"
        )
