"""Minimize the deviance for a batch of responses, and give one verdict on each."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sweepstats.arrays import Bools, Floats
from sweepstats.models.mixed.likelihood import Evaluation, Likelihood, Point, take
from sweepstats.models.mixed.products import Responses
from sweepstats.models.mixed.steps import Cone, cones, inverse_curvature, propose

MAX_STEPS = 150
_LAST_GAIN = 1e-6  # a Newton step that promises less than this ends within about its square
_ACCEPTED_GAIN = 1e-5
_NEAR = 0.3  # after a step this short, the observed Hessian is a better guide than the expected one
_RESTARTS = (1e-3, 30.0, 1.0)


class Optimum(NamedTuple):
    """uncertainty: R with 2RR' the covariance of the estimated γ, (batch, m, m)."""

    evaluation: Evaluation
    converged: Bools
    singular: Bools
    uncertainty: Floats


@dataclass(frozen=True)
class Search:
    likelihood: Likelihood

    @cached_property
    def shapes(self) -> list[Cone]:
        return cones(self.likelihood.products.structure)

    @cached_property
    def identity(self) -> Floats:
        """The γ at which every term varies as much as the residual."""
        gamma = np.empty(self.likelihood.products.structure.n_parameters)
        for cone in self.shapes:
            k = len(cone.form.index)
            gamma[cone.index] = cone.form.pack(np.eye(k) / k)
        return gamma

    def minimize(self, responses: Responses, start: Floats | None = None) -> Optimum:
        """start: (m,). Whatever fails the verdict is searched again from other starts."""
        batch = len(responses.square)
        gamma = self.descend(responses, np.tile(self.identity if start is None else start, (batch, 1)))
        optimum = self.judge(responses, gamma)
        doubted = np.flatnonzero(~optimum.converged)
        if not len(doubted):
            return optimum
        starts = np.array([size * self.identity for size in _RESTARTS])
        best = optimum.evaluation.point.deviance[doubted] + _ACCEPTED_GAIN
        some, gamma = take(responses, doubted), gamma.copy()
        for restart in starts:
            found = self.descend(some, np.tile(restart, (len(doubted), 1)))
            deviance = self.likelihood.evaluate(found, some).point.deviance
            better = deviance < best
            gamma[doubted[better]], best[better] = found[better], deviance[better]
        return self.judge(responses, gamma)

    def descend(self, responses: Responses, start: Floats) -> Floats:
        """Damped steps from `start`, (batch, m). Members leave the batch as they finish."""
        found, active = start.copy(), np.arange(len(start))
        point = self.likelihood.evaluate(start, responses).point
        observed, damping = np.zeros(len(start), bool), np.zeros(len(start))
        going = np.isfinite(point.deviance)
        for _ in range(MAX_STEPS):
            if not going.all():
                active, observed, damping = active[going], observed[going], damping[going]
                point, responses = take(point, going), take(responses, going)
            if not len(active):
                break
            step = propose(self.shapes, point, observed, damping, self.likelihood.profiling)[0]
            arrived = step.gain < _LAST_GAIN * np.where(observed, 1, 1e-4) + point.rounding
            found[active] = np.where(arrived[:, None], step.target, point.gamma)
            if (going := ~arrived & (damping < 1e6)).any() and not going.all():
                active, observed, damping = active[going], observed[going], damping[going]
                point, responses, step = take(point, going), take(responses, going), take(step, going)
                going = going[going]
            elif not going.any():
                break
            trial = self.likelihood.evaluate(step.target, responses).point
            better = trial.deviance <= point.deviance + point.rounding
            point = trial if better.all() else _choose(better, trial, point)
            observed = better & (step.length < _NEAR)
            damping = np.where(better, damping / 8 * (damping > 1e-3), np.maximum(5 * damping, 0.2))
        return found

    def judge(self, responses: Responses, gamma: Floats) -> Optimum:
        """Converged means: no step inside or along the boundary gains, and no direction curves down."""
        evaluation = self.likelihood.evaluate(gamma, responses)
        sound = np.isfinite(evaluation.point.deviance)
        point = evaluation.point if sound.all() else Point(*map(np.nan_to_num, evaluation.point))
        step, local, bend = propose(
            self.shapes, point, sound, np.zeros(len(gamma)), self.likelihood.profiling
        )
        converged = (
            sound & (step.gain < _ACCEPTED_GAIN + 10 * point.rounding) & (bend.values > -1e-3).all(axis=1)
        )
        singular = (local.freedom == 0).any(axis=1)
        return Optimum(
            evaluation, converged & (point.rounding < 0.05), singular, inverse_curvature(local, bend)
        )


def _choose(first: Bools, a: Point, b: Point) -> Point:
    for kept, other in zip(a, b, strict=True):
        kept[~first] = other[~first]
    return a
