"""Minimize the deviance for a batch of responses, and check that each has converged."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sweepstats.arrays import Bools, Floats, Ints
from sweepstats.models.mixed.descent import MOST_ROUNDING, StepControl, descend
from sweepstats.models.mixed.likelihood import Evaluation, Likelihood, Point, take
from sweepstats.models.mixed.local_optima import imbalance, other_minima
from sweepstats.models.mixed.products import Responses
from sweepstats.models.mixed.steps import PsdConstraint, inverse_curvature, propose, psd_constraints

_ACCEPTED_GAIN = 1e-5  # of deviance
_EXACT_FIT_ROUNDING = 1e-5  # of the deviance
_EXACT = StepControl(goal=1e-9)
_ROUGH = StepControl(goal=3e-6, exact=False)
_CAUTIOUS = StepControl(goal=1e-4, damping=1.0)  # full steps would return to the optimum already found
_RESTARTS = (0.0, 0.03, 30.0, 1000.0)
_SCAN_FROM, _RESTART_FROM = 4.5, 16  # imbalance
_MOST_SCANS = 10


class Optimum(NamedTuple):
    """gain: the expected fall in deviance from one more step.

    uncertainty: R with 2RR' the covariance of γ, (batch, m, m).
    """

    evaluation: Evaluation
    gain: Floats
    converged: Bools
    singular: Bools
    uncertainty: Floats

    @property
    def exact_fit(self) -> Bools:
        """Where the search failed as the residual variance ran to zero."""
        rounding = self.evaluation.point.rounding
        return ~self.converged & ~((rounding > 0) & (rounding < _EXACT_FIT_ROUNDING))


@dataclass(frozen=True)
class DevianceSearch:
    likelihood: Likelihood

    @cached_property
    def constraints(self) -> list[PsdConstraint]:
        return psd_constraints(self.likelihood.products.structure)

    @cached_property
    def identity(self) -> Floats:
        """The γ at which every term varies as much as the residual."""
        structure = self.likelihood.products.structure
        return structure.gamma([None] * len(structure.terms))

    @cached_property
    def imbalance(self) -> float:
        return imbalance(self.likelihood.products)

    @property
    def costly(self) -> bool:
        return self.likelihood.products.structure.costly

    @property
    def wide(self) -> bool:
        return self.likelihood.products.structure.wide

    def minimize(self, responses: Responses, start: Floats | None = None) -> Optimum:
        """start: (m,). The search restarts where it fails to converge or may have another optimum."""
        starts = np.tile(self.identity if start is None else start, (len(responses.square), 1))
        optimum = self._finish(responses, self._descend(responses, starts, _ROUGH if self.costly else _EXACT))
        unbalanced = start is None and self.imbalance > _RESTART_FROM and not self.wide
        degenerate = ~(responses.square > 0) | (optimum.exact_fit & (self.imbalance < np.inf))
        retried = np.flatnonzero((~optimum.converged | unbalanced) & ~degenerate)
        if len(retried):
            starts = np.outer(np.repeat(_RESTARTS, len(retried)), self.identity)
            optimum = self._restart(responses, optimum, np.tile(retried, len(_RESTARTS)), starts)
        for _ in range(_MOST_SCANS if self.imbalance > _SCAN_FROM else 0):
            current = optimum
            optimum = self._restart(responses, current, *other_minima(self.likelihood, current.evaluation))
            if optimum is current:
                break
        return optimum

    def _descend(self, responses: Responses, start: Floats | Point, control: StepControl) -> Floats:
        return descend(self.likelihood, self.constraints, responses, start, control)

    def _finish(self, responses: Responses, gamma: Floats) -> Optimum:
        """Check convergence, after exact Newton steps if the deviance can still fall."""
        optimum = self.check_convergence(responses, gamma)
        point = optimum.evaluation.point
        if ((optimum.gain > _ROUGH.goal) & np.isfinite(point.deviance)).any():
            return self.check_convergence(responses, self._descend(responses, point, _EXACT))
        return optimum

    def _restart(self, responses: Responses, current: Optimum, members: Ints, starts: Floats) -> Optimum:
        """Search again from each start, for that member of the batch, and keep any better optimum.

        With about as many effects as rows, the likelihood can rise without end as the residual variance
        goes to zero. Any proper local optimum is preferred to that limit.
        """
        point = current.evaluation.point
        gamma, best = point.gamma.copy(), point.deviance + np.where(current.converged, -1, 1) * _CAUTIOUS.goal
        best[current.exact_fit] = np.inf
        control = replace(_CAUTIOUS, exact=not (self.costly and current.converged.all()))
        together = len(gamma) if self.wide else max(len(gamma), len(_RESTARTS))
        for first in range(0, len(members), together):
            own = members[first : first + together]
            some = take(responses, own)
            found = self._descend(some, starts[first : first + together], control)
            ends = self.check_convergence(some, found)
            optimal = (ends.gain < 100 * _CAUTIOUS.goal) & ~ends.exact_fit
            deviances = np.where(optimal, ends.evaluation.point.deviance, np.inf)
            for member, end, deviance in zip(own, found, deviances, strict=True):
                if deviance < best[member]:
                    gamma[member], best[member] = end, deviance
        if np.array_equal(gamma, point.gamma):
            return current
        return self._finish(responses, self._descend(responses, gamma, _ROUGH if self.costly else _EXACT))

    def check_convergence(self, responses: Responses, gamma: Floats) -> Optimum:
        """Converged means: no feasible step lowers the deviance, and no curvature is negative."""
        evaluation = self.likelihood.evaluate(gamma, responses)
        sound = np.isfinite(evaluation.point.deviance)
        point = evaluation.point if sound.all() else Point(*map(np.nan_to_num, evaluation.point))
        undamped = np.zeros(len(gamma))
        step, local, curved = propose(self.constraints, point, sound, undamped, self.likelihood.profiling)
        gain = step.gain - 10 * point.rounding
        upward = (curved.values > -1e-3).all(axis=1)
        converged = sound & (gain < _ACCEPTED_GAIN) & upward & (point.rounding < MOST_ROUNDING)
        singular = (local.freedom == 0).any(axis=1)
        return Optimum(evaluation, gain, converged, singular, inverse_curvature(local, curved))
