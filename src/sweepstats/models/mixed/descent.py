"""Damped steps toward the nearest minimum, for a batch whose members drop out as they finish."""

from dataclasses import dataclass

import numpy as np

from sweepstats.arrays import Bools, Floats
from sweepstats.models.mixed.likelihood import Likelihood, Point, take
from sweepstats.models.mixed.products import Responses
from sweepstats.models.mixed.steps import PsdConstraint, Step, propose, secant_update

MAX_STEPS = 150
MOST_ROUNDING = 0.05  # of the deviance; it grows as the residual variance nears zero
_ROUGH_STEPS = 12
_NEAR = 0.3  # after a step this short, the observed Hessian is a better guide than the expected one


@dataclass(frozen=True)
class StepControl:
    """goal: the deviance that may be left to gain. exact: whether the Hessians are. damping: the first."""

    goal: float
    exact: bool = True
    damping: float = 0.0


def descend(
    likelihood: Likelihood,
    constraints: list[PsdConstraint],
    responses: Responses,
    start: Floats | Point,
    control: StepControl,
) -> Floats:
    """start: γ, (batch, m), or a point already near the minimum. -> γ"""
    point = start if isinstance(start, Point) else likelihood.evaluate(start, responses, control.exact).point
    found, active = point.gamma.copy(), np.flatnonzero(np.isfinite(point.deviance))
    if not len(active):
        return found
    if len(active) < len(found):
        point, responses = take(point, active), take(responses, active)
    observed, damping = np.full(len(active), point is start), np.full(len(active), control.damping)
    last_gain = np.full(len(active), control.goal)
    correction = np.zeros_like(point.hessian)
    for _ in range(MAX_STEPS if control.exact else _ROUGH_STEPS):
        step = propose(constraints, point, observed, damping, likelihood.profiling)[0]
        steady = np.maximum(step.gain / last_gain, 5e-4)  # approximate Hessians gain by a steady factor
        left = _left_by_newton(step, observed & (damping == 0)) if control.exact else steady
        arrived = (step.gain * np.minimum(left, 1) < control.goal) & (step.gain < 1) | (
            step.gain < point.rounding
        )
        found[active] = np.where(arrived[:, None], step.target, point.gamma)
        going = ~arrived & (damping < 1e6) & (point.rounding < MOST_ROUNDING)
        if not going.any():
            break
        if not going.all():
            active, observed = active[going], observed[going]
            damping, correction = damping[going], correction[going]
            point, responses, step = take(point, going), take(responses, going), take(step, going)
        trial = likelihood.evaluate(step.target, responses, control.exact).point
        doubt = np.where(trial.rounding < MOST_ROUNDING, -point.rounding, 1 + trial.rounding)
        better = trial.deviance + doubt <= point.deviance
        if not control.exact:
            learning = np.flatnonzero(better & observed & (step.length < _NEAR))
            correction[learning] = _corrected(
                take(point, learning), take(trial, learning), correction[learning]
            )
            trial.hessian[:] += correction
        point, last_gain = trial if better.all() else _choose(better, trial, point), step.gain
        raised = np.maximum(4 * damping, np.where(observed, 0.01, 0.3))
        damping = np.where(better, damping / 4 * (damping > 2e-3), raised)
        observed = np.where(better, step.length < np.where(observed, 1, _NEAR), observed)
    return found


def _corrected(old: Point, new: Point, correction: Floats) -> Floats:
    """What to add to approximate Hessians after this step. `old` includes the last correction."""
    hessian = (old.hessian + new.hessian + correction) / 2
    change = new.gradient - old.gradient
    return correction + secant_update(hessian, new.information, new.gamma - old.gamma, change)


def _left_by_newton(step: Step, newton: Bools) -> Floats:
    """The share of the gain that is left: a Newton step leaves about its own length of the error."""
    return np.where(newton, 10 * step.length**2, 1)


def _choose(first: Bools, a: Point, b: Point) -> Point:
    for kept, other in zip(a, b, strict=True):
        kept[~first] = other[~first]
    return a
