"""The Laplace approximation to a generalized mixed model's deviance, and its exact gradient.

As in lme4's glmer, deviance = −2 log p(y | β, b) + b'G⁻¹b + log |I + GZ'WZ| at the modes b, where W holds
the expected weights. The parameters are one vector: β of the standardized X, then γ, then any dispersion.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sweepstats.arrays import Floats
from sweepstats.models.distributions import LEAST_DISPERSION, Distribution
from sweepstats.models.links import Link
from sweepstats.models.mixed.derivatives import forms, pair_forms, traces
from sweepstats.models.mixed.elimination import Elimination, Fitted, ScoreVectors
from sweepstats.models.mixed.leverage import fitted_variances
from sweepstats.models.mixed.products import cross_products
from sweepstats.models.mixed.structure import MixedStructure

_MAX_STEPS, _MAX_HALVINGS = 60, 30
_SETTLED = 1e-10


class RowDerivatives(NamedTuple):
    """Derivatives of each row's log density in its linear predictor η, all (n,).

    expected, observed: minus the second derivative. growth: the derivative of log `expected`.
    """

    score: Floats
    expected: Floats
    observed: Floats
    growth: Floats


class Modes(NamedTuple):
    """eta: (n,). model, fitted, step: the Newton step that reached it, and `rows` where that began."""

    eta: Floats
    penalized: float
    rows: RowDerivatives
    model: Elimination
    fitted: Fitted
    step: Floats


@dataclass(frozen=True)
class LaplaceState:
    """The deviance at `parameters`. `hessian` and `information` are the nearest linear mixed model's.

    traces: for γ and the dispersion, as in `likelihood.Point`. effective: the df that the modes take.
    """

    parameters: Floats
    deviance: float
    gradient: Floats
    information: Floats
    hessian: Floats
    traces: Floats
    eta: Floats
    effects: Floats
    effective: float


@dataclass(frozen=True)
class Laplace:
    """x: (n, p), in the caller's units. y, size, offset: (n,), as `distributions` has them."""

    structure: MixedStructure
    x: Floats
    y: Floats
    size: Floats
    offset: Floats
    distribution: Distribution
    link: Link

    @cached_property
    def fixed(self) -> Floats:
        return self.x @ self.structure.fixed_basis

    def split(self, parameters: Floats) -> tuple[Floats, Floats, float]:
        beta, gamma, rest = np.split(parameters, np.cumsum([self.x.shape[1], self.structure.n_parameters]))
        return beta, gamma, float(rest[0]) + LEAST_DISPERSION if len(rest) else 1.0

    def rows(self, eta: Floats, dispersion: float) -> RowDerivatives:
        mu, slope = self.link.mean(eta), self.link.slope(eta)
        variance = self.distribution.variance(mu, dispersion)
        gain, bend = self.size * slope / variance, self.link.bend(eta)
        drift = bend - self.distribution.variance_slope(mu, dispersion) * slope / variance
        score, expected = gain * (self.y - mu), gain * slope
        if self.link.name == self.distribution.canonical:
            return RowDerivatives(score, expected, expected, bend)
        return RowDerivatives(
            score, expected, np.maximum(expected - score * drift, 1e-6 * expected), bend + drift
        )

    def evaluate(self, parameters: Floats, eta: Floats) -> LaplaceState | None:
        """eta: where to start looking for the modes. None if they cannot be found."""
        beta, gamma, dispersion = self.split(parameters)
        if (modes := self._modes(self.fixed @ beta + self.offset, gamma, dispersion, eta)) is None:
            return None
        rows, newton = modes.rows, modes.model.given_fixed()
        model = modes.model if rows.observed is rows.expected else self._factor(rows.expected, gamma)
        leverage = fitted_variances(model.given_fixed()) * rows.expected
        # The weights move with η, so the log determinant pulls on each row. The modes absorb a part of that.
        pull = leverage * rows.growth
        absorbed = newton.fit(newton.products.responses((pull / rows.observed)[None]))
        moved = self.structure.predict(absorbed.effects)[0]
        score = rows.score - rows.observed * modes.step
        both = ScoreVectors(
            *(np.concatenate(pair, -1) for pair in zip(modes.fitted.scores, absorbed.scores, strict=True))
        )
        products, expected = forms(newton, both)[0], traces(model, reml=False)
        gradient = [
            (pull - rows.observed * moved - 2 * score) @ self.fixed,
            expected.single[0] - products[:, 0, 0] + products[:, 0, 1],
        ]
        information, sizes = np.zeros((len(parameters),) * 2), expected.single[0]
        own = slice(len(beta), len(beta) + len(gamma))
        information[: own.start, : own.start] = 2 * np.linalg.inv(modes.model.vcov[0])
        information[own, own] = expected.pairs[0]
        if self.distribution.has_dispersion:
            slope, information[-1, -1] = self._dispersion(modes.eta, dispersion, leverage, moved * score)
            gradient.append([slope])
            sizes = np.append(sizes, np.sqrt(information[-1, -1] * len(eta)))
        hessian = information.copy()
        hessian[own, own] = 2 * pair_forms(modes.model, modes.fitted.scores)[1][0] - expected.pairs[0]
        deviance = modes.penalized + model.log_det(reml=False)[0] + pull @ modes.step
        whole = np.concatenate(gradient)
        if not np.isfinite(deviance + whole.sum() + hessian.sum()):
            return None
        effects = modes.fitted.effects[0]
        return LaplaceState(
            parameters, deviance, whole, information, hessian, sizes, modes.eta, effects, leverage.sum()
        )

    def _dispersion(
        self, eta: Floats, dispersion: float, leverage: Floats, shift: Floats
    ) -> tuple[float, float]:
        """The deviance's slope in the dispersion, and roughly its curvature."""
        mu, variance = self.link.mean(eta), self.distribution.variance
        share = (variance(mu, 1) - variance(mu, 0)) / variance(mu, dispersion)
        direct = self.distribution.dispersion_score(self.y, mu, self.size, dispersion).sum()
        return -2 * direct - share @ (leverage + shift), np.sum((share * (1 - leverage)) ** 2)

    def _factor(self, weights: Floats, gamma: Floats) -> Elimination:
        return Elimination(cross_products(self.structure, weights, pool=False), gamma[None])

    def _modes(self, base: Floats, gamma: Floats, dispersion: float, eta: Floats) -> Modes | None:
        """Newton steps on b, halved until they gain. b is kept as GZ'a, so its penalty is a'(η − base)."""

        def penalized(at: Floats, dual: Floats) -> float:
            density = self.distribution.log_density(self.y, self.link.mean(at), self.size, dispersion)
            return float(dual @ (at - base) - 2 * density.sum())

        known = (base, np.zeros(len(base)))
        best = np.nan_to_num(penalized(*known), nan=np.inf)
        for turn in range(_MAX_STEPS):
            rows = self.rows(eta, dispersion)
            if not (np.isfinite(rows.observed).all() and rows.observed.min() > 0):
                return None
            model = self._factor(rows.observed, gamma)
            working = eta - base + rows.score / rows.observed
            fitted = model.given_fixed().fit(model.products.responses(working[None]))
            step = base + self.structure.predict(fitted.effects)[0] - eta
            trial = (eta + step, rows.score - rows.observed * step)
            value, change = penalized(*trial), rows.observed @ step**2
            if turn and change < _SETTLED:
                return Modes(trial[0], value, rows, model, fitted, step)
            for _ in range(_MAX_HALVINGS):
                if value <= best + 1e-9 * abs(best) or (turn and change < 1e-4):
                    known, best = trial, value
                    break
                trial = ((trial[0] + known[0]) / 2, (trial[1] + known[1]) / 2)
                value = penalized(*trial)
            eta = known[0]
        return None
