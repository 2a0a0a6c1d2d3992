"""Minimize the deviance for a batch of responses, and give one verdict on each."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sweepstats.arrays import Bools, Floats, Ints
from sweepstats.models.mixed.likelihood import Evaluation, Likelihood, Point, take
from sweepstats.models.mixed.products import Responses
from sweepstats.models.mixed.rivals import may_have_rivals, rivals
from sweepstats.models.mixed.steps import Cone, cones, inverse_curvature, propose

MAX_STEPS = 150
_ROUGH_STEPS = 12
# Deviance still to gain: what a search aims for, what needs no exact steps after rough ones, what passes.
_FINAL_GAIN = 1e-9
_POLISHED_GAIN = 3e-6
_ACCEPTED_GAIN = 1e-5
_MOST_ROUNDING = 0.05
_NEAR = 0.3  # after a step this short, the observed Hessian is a better guide than the expected one
_RESTARTS = (0.0, 0.03, 30.0, 1000.0)
_MOST_CHALLENGES = 10


class Optimum(NamedTuple):
    """gain: what one more step promises. uncertainty: R with 2RR' the covariance of γ, (batch, m, m)."""

    evaluation: Evaluation
    gain: Floats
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

    @cached_property
    def wary(self) -> bool:
        return may_have_rivals(self.likelihood.products)

    def minimize(self, responses: Responses, start: Floats | None = None) -> Optimum:
        """start: (m,). What fails the verdict, or may have a rival, is searched again from elsewhere."""
        structure, batch = self.likelihood.products.structure, len(responses.square)
        starts = np.tile(self.identity if start is None else start, (batch, 1))
        optimum = self._settle(responses, self.descend(responses, starts, exact=not structure.costly))
        correlated = structure.n_parameters > len(structure.terms)
        in_doubt = start is None and correlated and not structure.costly and self.wary
        doubted = np.flatnonzero((~optimum.converged | in_doubt) & (responses.square > 0))
        if len(doubted):
            starts = np.outer(np.repeat(_RESTARTS, len(doubted)), self.identity)
            optimum = self._challenge(responses, optimum, np.tile(doubted, len(_RESTARTS)), starts)
        for _ in range(_MOST_CHALLENGES * self.wary):
            holder = optimum
            optimum = self._challenge(
                responses, holder, *rivals(self.likelihood, holder.evaluation), near=True
            )
            if optimum is holder:
                break
        return optimum

    def _settle(self, responses: Responses, gamma: Floats) -> Optimum:
        """The verdict, after exact steps if approximate ones have left something to gain."""
        optimum = self.judge(responses, gamma)
        if self.likelihood.products.structure.costly and not (optimum.gain < _POLISHED_GAIN).all():
            return self.judge(responses, self.descend(responses, optimum.evaluation.point))
        return optimum

    def _challenge(
        self, responses: Responses, holder: Optimum, members: Ints, starts: Floats, near: bool = False
    ) -> Optimum:
        """Search from each start on behalf of its member, and keep whatever does better."""
        point, costly = holder.evaluation.point, self.likelihood.products.structure.costly
        gamma, best = point.gamma.copy(), point.deviance + np.where(holder.converged, -1, 1) * _ACCEPTED_GAIN
        together = len(gamma) if costly else max(len(gamma), len(_RESTARTS))
        for first in range(0, len(members), together):
            own, begin = members[first : first + together], starts[first : first + together]
            some = take(responses, own)
            found = self.descend(
                some,
                self.likelihood.evaluate(begin, some).point if near else begin,
                exact=not (costly and near),
            )
            deviances = self.likelihood.evaluate(found, some, exact=False).point.deviance
            for member, end, deviance in zip(own, found, deviances, strict=True):
                if deviance < best[member]:
                    gamma[member], best[member] = end, deviance
        return holder if np.array_equal(gamma, point.gamma) else self._settle(responses, gamma)

    def descend(self, responses: Responses, start: Floats | Point, exact: bool = True) -> Floats:
        """Damped steps from `start`: (batch, m), or a point near the minimum. Finished members drop out."""
        near = isinstance(start, Point)
        point = start if isinstance(start, Point) else self.likelihood.evaluate(start, responses, exact).point
        found, active = point.gamma.copy(), np.flatnonzero(np.isfinite(point.deviance))
        if len(active) < len(found):
            point, responses = take(point, active), take(responses, active)
        observed, damping = np.full(len(active), near), np.zeros(len(active))
        before = np.full(len(active), _FINAL_GAIN)
        for _ in range((MAX_STEPS if exact else _ROUGH_STEPS) * bool(len(active))):
            step = propose(self.shapes, point, observed, damping, self.likelihood.profiling)[0]
            if exact:  # a Newton step leaves about its own length of the error, and the gain is its square
                left = np.where(observed & (damping == 0), np.minimum(10 * step.length**2, 1), 1)
                arrived = step.gain * left < _FINAL_GAIN
            else:  # the gain falls by a steady factor
                arrived = step.gain * np.minimum(step.gain / before, 1) < _POLISHED_GAIN
            arrived = arrived & (step.gain < 1) | (step.gain < point.rounding)
            found[active] = np.where(arrived[:, None], step.target, point.gamma)
            going = ~arrived & (damping < (1e6 if exact else 2))
            if not going.any():
                break
            if not going.all():
                active, observed, damping = active[going], observed[going], damping[going]
                point, responses, step = take(point, going), take(responses, going), take(step, going)
            trial = self.likelihood.evaluate(step.target, responses, exact).point
            better = trial.deviance <= point.deviance + point.rounding
            point = trial if better.all() else _choose(better, trial, point)
            raised = np.maximum(4 * damping, np.where(observed, 0.01, 0.3))
            observed, before = (
                np.where(better, step.length < np.where(observed, 1, _NEAR), observed),
                step.gain,
            )
            damping = np.where(better, damping / 4 * (damping > 2e-3), raised)
        return found

    def judge(self, responses: Responses, gamma: Floats) -> Optimum:
        """Converged means: no step inside or along the boundary gains, and no direction curves down."""
        evaluation = self.likelihood.evaluate(gamma, responses)
        sound = np.isfinite(evaluation.point.deviance)
        point = evaluation.point if sound.all() else Point(*map(np.nan_to_num, evaluation.point))
        undamped = np.zeros(len(gamma))
        step, local, bend = propose(self.shapes, point, sound, undamped, self.likelihood.profiling)
        gain = step.gain - 10 * point.rounding
        upward = (bend.values > -1e-3).all(axis=1)
        converged = sound & (gain < _ACCEPTED_GAIN) & upward & (point.rounding < _MOST_ROUNDING)
        singular = (local.freedom == 0).any(axis=1)
        return Optimum(evaluation, gain, converged, singular, inverse_curvature(local, bend))


def _choose(first: Bools, a: Point, b: Point) -> Point:
    for kept, other in zip(a, b, strict=True):
        kept[~first] = other[~first]
    return a
