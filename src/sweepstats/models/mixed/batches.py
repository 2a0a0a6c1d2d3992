"""Fit one design to many responses, in chunks of bounded memory, and return the caller's units."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from scipy import sparse
from scipy.linalg import lu_factor, lu_solve

from sweepstats.arrays import Bools, Floats, Ints
from sweepstats.models.mixed.columns import Matrix
from sweepstats.models.mixed.derivatives import forms
from sweepstats.models.mixed.elimination import Elimination
from sweepstats.models.mixed.likelihood import Likelihood
from sweepstats.models.mixed.products import cross_products
from sweepstats.models.mixed.satterthwaite import Sensitivity, joint_df, single_df
from sweepstats.models.mixed.search import DevianceSearch, Optimum
from sweepstats.models.mixed.structure import MixedStructure

_CHUNK_ENTRIES = 400_000
_LONGEST_CHUNK = 250


@dataclass(frozen=True)
class BatchEstimates:
    """Fits of one design. Every array has a leading batch axis, and is NaN where not `converged`.

    beta: (batch, p). vcov: (batch, p, p). For each term, covariances: (batch, k, k), in the response's
    units, and modes: (batch, levels, k). sigma, loglik, singular, converged: (batch,).
    """

    beta: Floats
    vcov: Floats
    sigma: Floats
    covariances: tuple[Floats, ...]
    modes: tuple[Floats, ...]
    loglik: Floats
    singular: Bools
    converged: Bools

    @property
    def failed(self) -> int:
        return int((~self.converged).sum())


@dataclass(frozen=True)
class Bootstrap(BatchEstimates):
    """Refits to simulated responses. simulated: the true effects of each draw, shaped like `modes`."""

    simulated: tuple[Floats, ...]

    def select(self, members: slice) -> "Bootstrap":
        chosen: dict[str, Any] = {
            name: tuple(a[members] for a in value) if isinstance(value, tuple) else value[members]
            for name, value in vars(self).items()
        }
        return Bootstrap(**chosen)


@dataclass(frozen=True)
class Solutions(BatchEstimates):
    """Estimates with their small-sample tests."""

    sensitivity: Sensitivity = field(repr=False)
    fixed_basis: Matrix = field(repr=False, metadata={"shared": True})

    def satterthwaite(self, contrasts: Matrix) -> Floats:
        """(rows, p), dense or sparse -> (batch, rows)"""
        rows = contrasts if sparse.issparse(contrasts) else np.atleast_2d(contrasts)
        return single_df(self.sensitivity, rows @ self.fixed_basis)

    def satterthwaite_joint(self, contrasts: Floats) -> Floats:
        """(rows, p) -> (batch,)"""
        return joint_df(self.sensitivity, np.atleast_2d(contrasts) @ self.fixed_basis)


@dataclass(frozen=True)
class MixedProblem:
    """A design, its weights and a criterion: everything but the response.

    Inside, the weights have mean 1; `unit` is the mean of the caller's.
    """

    search: DevianceSearch
    unit: float

    @classmethod
    def of(
        cls, structure: MixedStructure, weights: Floats | None, reml: bool, sigma: float | None
    ) -> "MixedProblem":
        unit = 1.0 if weights is None else float(weights.mean())
        weights = None if weights is None else weights / unit
        offset = structure.fixed_log_det * reml - (0 if weights is None else float(np.log(weights).sum()))
        variance = None if sigma is None else sigma**2 / unit
        return cls(
            DevianceSearch(Likelihood(cross_products(structure, weights), reml, variance, offset)), unit
        )

    @property
    def likelihood(self) -> Likelihood:
        return self.search.likelihood

    @property
    def structure(self) -> MixedStructure:
        return self.likelihood.products.structure

    @property
    def chunk(self) -> int:
        """How many responses are fitted together. It depends on the design alone."""
        structure = self.structure
        early = structure.blocks.parameters.stop * structure.remainder.size**2
        entries = structure.n_entries + early + structure.n_parameters**2 + structure.n_rows // 4
        return int(np.clip(_CHUNK_ENTRIES // entries, 1, _LONGEST_CHUNK))

    def with_criterion(self, reml: bool) -> "MixedProblem":
        old = self.likelihood
        offset = old.offset + self.structure.fixed_log_det * (reml - old.reml)
        return MixedProblem(DevianceSearch(replace(old, reml=reml, offset=offset)), self.unit)

    @cached_property
    def _fixed_factor(self) -> tuple[Floats, Ints]:
        """The LU factors of X'WX."""
        products, fixed = self.likelihood.products, slice(self.structure.remainder.n_random, None)
        return lu_factor(products.arrow(products.rows[None]).d[0, 0, fixed, fixed], check_finite=False)

    def least_squares(self, y: Floats) -> tuple[Floats, Floats]:
        """The fit by X alone: coefficients for all columns of U, and residuals. y: (batch, n)"""
        u, weights = self.structure.u, self.likelihood.products.weights
        fixed, plain = slice(u.shape[1] - self.structure.n_fixed, None), np.zeros((len(y), u.shape[1]))
        sums = (u.T @ (y if weights is None else y * weights).T)[fixed]
        plain[:, fixed] = lu_solve(self._fixed_factor, sums, check_finite=False).T
        return plain, y - (u @ plain.T).T

    def optimize(self, y: Floats, start: Floats | None) -> tuple[Optimum, Floats]:
        """The optimum for each response, (batch, n), and its effects.

        The least-squares fit is taken out first, so that a large mean costs no digits.
        """
        structure, products = self.structure, self.likelihood.products
        plain, residuals = self.least_squares(y)
        responses = products.responses(residuals)
        if self.likelihood.variance is None:
            weighted = y if products.weights is None else y * products.weights
            responses.square[responses.square <= 1e-26 * np.vecdot(y, weighted)] = np.nan
        with np.errstate(all="ignore"):
            optimum = self.search.minimize(responses, start)
        effects = optimum.evaluation.fitted.effects
        effects[:, structure.n_cells :] += plain
        return optimum, effects

    def estimates(self, optimum: Optimum, effects: Floats) -> BatchEstimates:
        structure, (point, model, _) = self.structure, optimum.evaluation
        known = np.where(optimum.converged, 1, np.nan)
        variance, effects = point.variance * known, effects * known[:, None]
        scale = variance[:, None, None]
        return BatchEstimates(
            beta=structure.beta(effects),
            vcov=structure.fixed_covariance(scale * model.vcov),
            sigma=np.sqrt(variance * self.unit),
            covariances=tuple(scale * covariance for covariance in structure.covariances(point.gamma)),
            modes=tuple(structure.modes(effects)),
            loglik=-point.deviance / 2 * known,
            singular=optimum.singular & optimum.converged,
            converged=optimum.converged,
        )

    def solutions(self, optimum: Optimum, effects: Floats) -> Solutions:
        point, model, _ = optimum.evaluation
        floor = np.where(optimum.converged, self.likelihood.profiling, np.nan)
        sensitivity = Sensitivity(model.vcov.copy(), _slopes(model, point.drift), optimum.uncertainty, floor)
        estimates = vars(self.estimates(optimum, effects))
        return Solutions(**estimates, sensitivity=sensitivity, fixed_basis=self.structure.fixed_basis)

    def chunks(self, y: Floats) -> Iterator[Floats]:
        return (y[first : first + self.chunk] for first in range(0, len(y), self.chunk))


def _slopes(model: Elimination, drift: Floats) -> Floats:
    with np.errstate(all="ignore"):
        return forms(model, model.fixed_scores()) + drift[..., None, None] * model.vcov[:, None]


Joined = TypeVar("Joined", bound=BatchEstimates)


def join(parts: Sequence[Joined]) -> Joined:
    """One batch from several."""
    own = [item.name for item in fields(parts[0]) if not item.metadata.get("shared")]
    return replace(parts[0], **{name: _concatenate([getattr(part, name) for part in parts]) for name in own})


def _concatenate(values: list[Any]) -> Any:
    if not isinstance(values[0], tuple):
        return np.concatenate(values)
    joined = map(np.concatenate, zip(*values, strict=True))
    return Sensitivity(*joined) if isinstance(values[0], Sensitivity) else tuple(joined)
