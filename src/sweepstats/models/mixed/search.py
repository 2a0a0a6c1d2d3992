"""Minimize the deviance for a batch of responses, and give one verdict on each."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sweepstats.arrays import Bools, Floats, Ints
from sweepstats.models.mixed.descent import MOST_ROUNDING, Pace, descend
from sweepstats.models.mixed.likelihood import Evaluation, Likelihood, Point, take
from sweepstats.models.mixed.products import Responses
from sweepstats.models.mixed.rivals import imbalance, rivals
from sweepstats.models.mixed.steps import Cone, cones, inverse_curvature, propose

_ACCEPTED_GAIN = 1e-5  # of deviance
_NOISELESS = 1e-5  # rounding of the deviance
_EXACT = Pace(goal=1e-9)
_ROUGH = Pace(goal=3e-6, exact=False)
_CAUTIOUS = Pace(goal=1e-4, damping=1.0)  # full steps would leap into the basin already known
_RESTARTS = (0.0, 0.03, 30.0, 1000.0)
_SCAN_FROM, _RESTART_FROM = 4.5, 16  # imbalance
_MOST_SCANS = 10


class Optimum(NamedTuple):
    """gain: what one more step promises. uncertainty: R with 2RR' the covariance of γ, (batch, m, m)."""

    evaluation: Evaluation
    gain: Floats
    converged: Bools
    singular: Bools
    uncertainty: Floats

    @property
    def noiseless(self) -> Bools:
        """Where the search failed as the residual variance ran to zero."""
        rounding = self.evaluation.point.rounding
        return ~self.converged & ~((rounding > 0) & (rounding < _NOISELESS))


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
    def imbalance(self) -> float:
        return imbalance(self.likelihood.products)

    @property
    def costly(self) -> bool:
        return self.likelihood.products.structure.costly

    def minimize(self, responses: Responses, start: Floats | None = None) -> Optimum:
        """start: (m,). What fails the verdict, or may have a rival, is searched again from elsewhere."""
        starts = np.tile(self.identity if start is None else start, (len(responses.square), 1))
        optimum = self._settle(responses, self._descend(responses, starts, _ROUGH if self.costly else _EXACT))
        lopsided = start is None and self.imbalance > _RESTART_FROM and not self.costly
        hopeless = ~(responses.square > 0) | (optimum.noiseless & (self.imbalance < np.inf))
        doubted = np.flatnonzero((~optimum.converged | lopsided) & ~hopeless)
        if len(doubted):
            starts = np.outer(np.repeat(_RESTARTS, len(doubted)), self.identity)
            optimum = self._challenge(responses, optimum, np.tile(doubted, len(_RESTARTS)), starts)
        for _ in range(_MOST_SCANS if self.imbalance > _SCAN_FROM else 0):
            holder = optimum
            optimum = self._challenge(responses, holder, *rivals(self.likelihood, holder.evaluation))
            if optimum is holder:
                break
        return optimum

    def _descend(self, responses: Responses, start: Floats | Point, pace: Pace) -> Floats:
        return descend(self.likelihood, self.shapes, responses, start, pace)

    def _settle(self, responses: Responses, gamma: Floats) -> Optimum:
        """The verdict, after exact steps if there is still something to gain."""
        optimum = self.judge(responses, gamma)
        point = optimum.evaluation.point
        if ((optimum.gain > _ROUGH.goal) & np.isfinite(point.deviance)).any():
            return self.judge(responses, self._descend(responses, point, _EXACT))
        return optimum

    def _challenge(self, responses: Responses, holder: Optimum, members: Ints, starts: Floats) -> Optimum:
        """Search from each start on behalf of its member, and keep any higher peak.

        With about as many effects as rows, the likelihood can rise without end as the residual variance
        goes to zero. That is no peak, so any true one is preferred to it.
        """
        point = holder.evaluation.point
        gamma, best = point.gamma.copy(), point.deviance + np.where(holder.converged, -1, 1) * _CAUTIOUS.goal
        best[holder.noiseless] = np.inf
        pace = replace(_CAUTIOUS, exact=not (self.costly and holder.converged.all()))
        together = len(gamma) if self.costly else max(len(gamma), len(_RESTARTS))
        for first in range(0, len(members), together):
            own = members[first : first + together]
            some = take(responses, own)
            found = self._descend(some, starts[first : first + together], pace)
            ends = self.judge(some, found)
            peak = (ends.gain < 100 * _CAUTIOUS.goal) & ~ends.noiseless
            deviances = np.where(peak, ends.evaluation.point.deviance, np.inf)
            for member, end, deviance in zip(own, found, deviances, strict=True):
                if deviance < best[member]:
                    gamma[member], best[member] = end, deviance
        if np.array_equal(gamma, point.gamma):
            return holder
        return self._settle(responses, self._descend(responses, gamma, _ROUGH if self.costly else _EXACT))

    def judge(self, responses: Responses, gamma: Floats) -> Optimum:
        """Converged means: no step inside or along the boundary gains, and no direction curves down."""
        evaluation = self.likelihood.evaluate(gamma, responses)
        sound = np.isfinite(evaluation.point.deviance)
        point = evaluation.point if sound.all() else Point(*map(np.nan_to_num, evaluation.point))
        undamped = np.zeros(len(gamma))
        step, local, bend = propose(self.shapes, point, sound, undamped, self.likelihood.profiling)
        gain = step.gain - 10 * point.rounding
        upward = (bend.values > -1e-3).all(axis=1)
        converged = sound & (gain < _ACCEPTED_GAIN) & upward & (point.rounding < MOST_ROUNDING)
        singular = (local.freedom == 0).any(axis=1)
        return Optimum(evaluation, gain, converged, singular, inverse_curvature(local, bend))
