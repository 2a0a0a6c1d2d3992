"""One Newton step over covariance matrices, which may end on their boundary.

γ is a minimum when projecting γ − gradient back to positive semi-definite matrices returns γ. That
one equation covers zero variances and ±1 correlations, and semi-smooth Newton steps on it reach the
boundary exactly. Each term is first whitened so that its expected Hessian is near the identity.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sweepstats.arrays import Bools, Floats, Ints
from sweepstats.models.mixed.likelihood import Point
from sweepstats.models.mixed.stacks import diagonal, eigen
from sweepstats.models.mixed.structure import MixedStructure
from sweepstats.models.mixed.terms import Packing, packing

_FLAT = 1e-9  # curvature below this, in whitened units, is no information
_LONGEST_STRETCH = 100


@dataclass(frozen=True)
class PsdConstraint:
    """The covariances of the terms with k effects must be positive semi-definite (PSD).

    index: (terms, packed size), into γ. levels: (terms, 1), the square roots of their numbers of levels.
    negligible: a trace this small is rounding, as for a term that the fixed effects already span.
    """

    form: Packing
    index: Ints
    levels: Floats
    negligible: float


def psd_constraints(structure: MixedStructure) -> list[PsdConstraint]:
    found = []
    for k in sorted({len(term.basis) for term in structure.terms}):
        terms = [term for term in structure.terms if len(term.basis) == k]
        index = np.array([np.arange(term.parameters.start, term.parameters.stop) for term in terms])
        levels = np.sqrt([[len(term.used)] for term in terms])
        found.append(PsdConstraint(packing(k), index, levels, 1e-13 * structure.n_rows))
    return found


class LocalCoordinates(NamedTuple):
    """Whitened coordinates x, with γ = basis @ x, in which x − gradient is diagonal for every term.

    excess: x minus the projection of x − gradient; zero at a minimum.
    freedom: that projection's slope, 1 inside the PSD cone and 0 where the boundary holds x.
    """

    basis: Floats
    position: Floats
    excess: Floats
    freedom: Floats


class Step(NamedTuple):
    """target: (batch, m). gain: the expected fall in deviance. length: the largest relative change of V."""

    target: Floats
    gain: Floats
    length: Floats


class Curvature(NamedTuple):
    """The Hessian along the boundary that holds γ: eigenvalues (batch, m), and directions in x."""

    values: Floats
    directions: Floats


def local_coordinates(constraints: list[PsdConstraint], point: Point, rate: Floats) -> LocalCoordinates:
    """rate: (batch,), the share of the gradient to step by. A variance without any effect is sent to 0."""
    batch, m = point.gamma.shape
    basis, (position, projected, freedom) = np.zeros((batch, m, m)), np.empty((3, batch, m))
    for constraint in constraints:
        form, index = constraint.form, constraint.index
        gamma, gradient = point.gamma[:, index], point.gradient[:, index] * rate[:, None, None]
        metric = point.traces[:, index]
        if form.size == 1:
            unidentified = metric < constraint.negligible
            metric = np.where(unidentified, 1, metric) / constraint.levels
            basis[:, index, index], position[:, index] = 1 / metric, gamma * metric
            moved = np.where(unidentified, -1, gamma * metric - gradient / metric)
            projected[:, index], freedom[:, index] = np.maximum(moved, 0), moved > 0
            continue
        weights, axes = eigen(form.unpack(metric))
        unidentified = weights < constraint.negligible
        weights = np.sqrt(np.where(unidentified, 1, weights) / constraint.levels)[..., None, :]
        forth, back = axes * weights, axes / weights
        white = forth.mT @ form.unpack(gamma) @ forth
        moved = white - back.mT @ form.unpack(gradient) @ back
        diagonal(moved)[unidentified] = -1e3
        values, turn = eigen(moved)
        basis[:, index[:, :, None], index[:, None, :]] = form.congruence(back @ turn)
        position[:, index] = form.pack(turn.mT @ white @ turn)
        kept, sizes = np.maximum(values, 0), np.abs(values) + 1e-300
        projected[:, index] = kept[..., form.rows] * (form.rows == form.columns)
        freedom[:, index] = (kept[..., form.rows] + kept[..., form.columns]) / (
            sizes[..., form.rows] + sizes[..., form.columns]
        )
    return LocalCoordinates(basis, position, position - projected, freedom)


def curvature(local: LocalCoordinates, hessian: Floats) -> Curvature:
    """hessian: (batch, m, m), in the local coordinates."""
    root = np.sqrt(local.freedom)
    reduced = hessian * root[:, :, None] * root[:, None, :]
    diagonal(reduced)[:] += 1 - local.freedom
    values, vectors = eigen(reduced)
    return Curvature(values, root[:, :, None] * vectors)


def inverse_curvature(local: LocalCoordinates, curved: Curvature) -> Floats:
    """R with RR' the inverse Hessian in γ, over the directions that curve upward. -> (batch, m, m)"""
    lengths = np.sqrt(np.where(curved.values > _FLAT, curved.values, np.inf))
    return local.basis @ curved.directions / lengths[:, None, :]


def propose(
    constraints: list[PsdConstraint], point: Point, observed: Bools, damping: Floats, profiling: float
) -> tuple[Step, LocalCoordinates, Curvature]:
    """A Newton step where `observed`, and otherwise a Fisher-scoring step, which is safer from afar.

    Damping turns the step toward a short projected-gradient step, which always descends.
    """
    rate = 1 / (1 + damping)
    local = local_coordinates(constraints, point, rate)
    hessian = np.where(observed[:, None, None], point.hessian, point.information) * rate[:, None, None]
    hessian = local.basis.mT @ hessian @ local.basis
    diagonal(hessian)[:] += 1 - rate[:, None]
    curved = curvature(local, hessian)
    pull = np.vecmat(np.matvec(hessian, local.excess) - local.excess, curved.directions)
    move = np.matvec(curved.directions, pull / np.maximum(np.abs(curved.values), _FLAT)) - local.excess
    # The step is linear in the variances themselves, so the ratios γ stretch as the residual's shrinks.
    residual = 1 - profiling * np.vecdot(point.traces, np.matvec(local.basis, move))
    stretch = np.where(damping > 0, 1, 1 / np.maximum(residual, 1 / _LONGEST_STRETCH))
    move += (stretch[:, None] - 1) * local.freedom * move
    reached, length = local.position + move, np.zeros(len(move))
    for constraint in constraints:
        inside = _project(constraint.form, reached[:, constraint.index])
        reached[:, constraint.index] = inside
        change = np.abs(inside - local.position[:, constraint.index]) / constraint.levels
        length = np.maximum(length, change.max(axis=(1, 2)))
    target = np.matvec(local.basis, reached)
    slope = np.abs(np.vecdot(point.gradient, np.matvec(local.basis, reached - local.position)))
    gain = (slope + np.vecdot(local.excess, local.excess) / rate) / (2 * rate)
    return Step(target, gain, length), local, curved


def secant_update(hessian: Floats, metric: Floats, move: Floats, change: Floats) -> Floats:
    """The least change to a Hessian that explains the gradient's `change` over a `move` (Powell's update).

    hessian, metric: (..., m, m). move, change: (..., m).
    """
    error, along = change - np.matvec(hessian, move), np.matvec(metric, move)
    length = np.vecdot(along, move)[..., None]
    along = along / np.where(length > 0, length, np.inf)
    half = (error - along * np.vecdot(error, move)[..., None] / 2)[..., :, None] * along[..., None, :]
    return half + half.mT


def _project(form: Packing, packed: Floats) -> Floats:
    """The nearest positive semi-definite matrices."""
    if form.size == 1:
        return np.maximum(packed, 0)
    values, vectors = eigen(form.unpack(packed))
    return form.pack(vectors * np.maximum(values, 0)[..., None, :] @ vectors.mT)
