"""Minimize the Laplace deviance, with the engine's steps over covariance matrices."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from sweepstats.arrays import Floats
from sweepstats.models.mixed.laplace import Laplace, LaplaceState
from sweepstats.models.mixed.likelihood import Point
from sweepstats.models.mixed.steps import PsdConstraint, inverse_curvature, propose, psd_constraints
from sweepstats.models.mixed.terms import packing

_MAX_STEPS = 100
_LAST_GAIN, _ACCEPTED_GAIN = 1e-8, 1e-4
_NEAR = 0.3
_DIFFERENCE_STEP = 1e-4
"""The step of the finite differences, in standard errors."""
_MOST_DIFFERENCED = 30
"""With more fixed effects, their own block of the Hessian stays the linear model's."""


@dataclass(frozen=True)
class LaplaceStep:
    """vcov: (p, p), of the standardized β, allowing for the other parameters' uncertainty."""

    target: Floats
    gain: float
    length: float
    vcov: Floats
    singular: bool


@dataclass(frozen=True)
class LaplaceSearch:
    model: Laplace

    @cached_property
    def constraints(self) -> list[PsdConstraint]:
        """A dispersion is one more variance, which may end at zero."""
        structure = self.model.structure
        found = psd_constraints(structure)
        if self.model.distribution.has_dispersion:
            index, levels = np.array([[structure.n_parameters]]), np.sqrt([[structure.n_rows]])
            found.append(replace(found[0], form=packing(1), index=index, levels=levels, negligible=0.0))
        return found

    def minimize(self, beta: Floats, dispersion: float) -> tuple[LaplaceState, LaplaceStep] | None:
        """From a fit without random terms. None if no optimum was found."""
        with np.errstate(all="ignore"):
            for share in (1.0, 0.01):
                if (start := self._start(beta, dispersion, share)) is None:
                    continue
                state = self._descend(start)
                step = self._step(state, self._hessian(state), 0)
                if step.gain < _ACCEPTED_GAIN and np.linalg.eigvalsh(step.vcov)[0] > 0:
                    return state, step
        return None

    def _start(self, beta: Floats, dispersion: float, share: float) -> LaplaceState | None:
        """The terms share the variance that the scores show on the link's scale."""
        model = self.model
        base = model.x @ beta + model.offset
        seen = model.link.apply(model.distribution.start(model.y, model.size))
        seen = np.where(np.isfinite(seen), seen, base)
        spread = np.average((seen - base) ** 2, weights=model.rows(base, dispersion).expected)
        gamma = np.empty(model.structure.n_parameters)
        for constraint in psd_constraints(model.structure):
            gamma[constraint.index] = constraint.form.pack(np.eye(k := len(constraint.form.index)) / k)
        gamma *= share * spread / len(model.structure.terms)
        standardized = np.linalg.solve(model.structure.fixed_basis, beta)
        parameters = np.r_[standardized, gamma, [dispersion / 2] * model.distribution.has_dispersion]
        return model.evaluate(parameters, base)

    def _descend(self, state: LaplaceState) -> LaplaceState:
        """Fisher scoring from afar, then Newton steps, with the Hessian measured whenever they are slow."""
        near, damping, last = False, 0.0, np.inf
        correction = np.zeros_like(state.hessian)
        for turn in range(_MAX_STEPS):
            step = self._step(state, state.hessian + correction if near else state.information, damping)
            if step.gain < _LAST_GAIN or damping > 1e6:
                break
            if near and turn > 5 and step.gain > last / 4:
                correction = self._hessian(state) - state.hessian
                step, last = self._step(state, state.hessian + correction, damping), np.inf
            else:
                last = step.gain if near else np.inf
            trial = self.model.evaluate(step.target, state.eta)
            if trial is not None and trial.deviance <= state.deviance + 1e-12 * abs(state.deviance):
                state, near, damping = trial, step.length < _NEAR, damping / 8 * (damping > 1e-3)
            else:
                damping = max(5 * damping, 0.2)
        return state

    def _step(self, state: LaplaceState, hessian: Floats, damping: float) -> LaplaceStep:
        """β is eliminated from the Newton equations, and the engine steps over the variances."""
        p = self.model.x.shape[1]
        own = hessian[:p, :p] if np.linalg.eigvalsh(hessian[:p, :p])[0] > 0 else state.information[:p, :p]
        inverse = np.linalg.inv(own) / (1 + damping)
        alone, tied = -inverse @ state.gradient[:p], -inverse @ hessian[:p, p:]
        gradient, reduced = (
            state.gradient[p:] + alone @ hessian[:p, p:],
            hessian[p:, p:] + hessian[p:, :p] @ tied,
        )
        given = {"gamma": state.parameters[p:], "traces": state.traces, "gradient": gradient}
        given |= {"information": reduced, "hessian": reduced}
        point = Point(*(given.get(name, np.zeros(()))[None] for name in Point._fields))
        step, local, curved = propose(self.constraints, point, np.array([True]), np.array([damping]), 0.0)
        beta = state.parameters[:p] + alone + tied @ (step.target[0] - state.parameters[p:])
        carried = tied @ inverse_curvature(local, curved)[0]
        gain = step.gain[0] - alone @ state.gradient[:p] * (1 + damping) / 2
        held = (local.freedom[0, : self.model.structure.n_parameters] == 0).any()
        return LaplaceStep(
            np.r_[beta, step.target[0]], gain, step.length[0], 2 * (inverse + carried @ carried.T), held
        )

    def _hessian(self, state: LaplaceState) -> Floats:
        """By differences of the exact gradient."""
        p, directions = self.model.x.shape[1], np.array(list(self._directions(state)))
        lengths = np.sqrt(np.vecdot(directions @ state.information, directions))
        directions *= _DIFFERENCE_STEP / np.maximum(lengths, 1e-6)[:, None]
        changes, first = directions @ state.information, 0 if p <= _MOST_DIFFERENCED else p
        for at in range(first, len(directions)):
            if (moved := self.model.evaluate(state.parameters + directions[at], state.eta)) is not None:
                changes[at] = moved.gradient - state.gradient
        hessian = np.linalg.solve(directions, changes)
        hessian[:first, first:] = hessian[first:, :first].T
        return (hessian + hessian.T) / 2

    def _directions(self, state: LaplaceState) -> Iterator[Floats]:
        """A basis of the parameters, each of which keeps every covariance matrix valid."""
        p, unit = self.model.x.shape[1], np.eye(len(state.parameters))
        yield from unit[:p]
        for constraint in self.constraints:
            for index in constraint.index:
                sizes, axes = np.linalg.eigh(constraint.form.unpack(state.traces[index]))
                axes = axes / np.sqrt(np.maximum(sizes, 1e-8 * sizes[-1] + 1e-100))
                for along in (axes[:, constraint.form.rows] + axes[:, constraint.form.columns]).T:
                    yield constraint.form.pack(np.outer(along, along)) @ unit[p + index]
