"""Find other local optima of the likelihood, by scanning the whole range of each variance.

When levels differ much in weight, the precise ones may call for a small variance and the noisy ones
for a large one, and each gives an optimum. Adding δ to the variance of one effect Z changes log |V| by
Σ log(1 + δλ) and y'Py by −Σ δt² / (1 + δλ), where λ are the eigenvalues of Z'PZ and t is Z'Py along
its eigenvectors. So one fit gives the deviance along the whole line.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from sweepstats.arrays import Floats, Ints
from sweepstats.models.mixed.blocks import EliminationBlock, TermGroup
from sweepstats.models.mixed.elimination import FactoredBlock
from sweepstats.models.mixed.likelihood import Evaluation, Likelihood
from sweepstats.models.mixed.products import Products
from sweepstats.models.mixed.stacks import eigen
from sweepstats.models.mixed.terms import packing

_GRID = np.r_[0, np.logspace(-6, 7, 40)]
_EXACT_UP_TO = 60  # levels; with more, the diagonal of Z'PZ stands in for its eigenvalues
_WITHIN = 3.0  # a minimum this much worse may be the best once the other variances adjust
_TRIED = 3
_ROWS_PER_PARAMETER = 10


class _Lines(NamedTuple):
    """One line for each principal axis of some terms. variance: (batch, lines), where the fit is.

    direction: (batch, lines, m), the change in γ per unit of δ. For log |V|, `counts` of each of
    `widths`; for y'Py, `weights` (λ) and `squares` (t²). These are (batch, lines, levels).
    """

    variance: Floats
    direction: Floats
    counts: Floats | Ints | int
    widths: Floats
    weights: Floats
    squares: Floats


def imbalance(products: Products) -> float:
    """The largest ratio between the weights of two levels of one term; inf when rows are few."""
    structure, width = products.structure, products.structure.u.shape[1]
    if structure.n_parameters and structure.n_rows < _ROWS_PER_PARAMETER * (
        structure.n_parameters + structure.n_fixed
    ):
        return np.inf
    columns = products.rows.reshape(width, -1)[np.arange(width), structure.places]
    weights = np.concatenate([products.counts[products.classes], columns]) + 1e-12
    by_term = (weights[term.effects] for term in structure.terms)
    return max(((levels.max(axis=0) / levels.min(axis=0)).max() for levels in by_term), default=1)


def other_minima(likelihood: Likelihood, at: Evaluation) -> tuple[Ints, Floats]:
    """Other local minima of the deviance along each variance: their batch members, and γ, (minima, m)."""
    depths, targets = [], []
    for lines in _all_lines(at, likelihood.reml):
        change = _GRID - lines.variance[..., None]
        profile = _profile(likelihood, at.fitted.square, lines, change[..., None])
        rightward = np.fmax.accumulate(np.where(change > 0, profile, 0), axis=2)
        leftward = np.fmax.accumulate(np.where(change < 0, profile, 0)[..., ::-1], axis=2)[..., ::-1]
        barrier = np.where(change > 0, rightward, leftward)
        profile = np.where(barrier > np.maximum(profile, 0) + 1e-3, profile, np.inf)
        depths.append(profile.min(axis=2))
        targets.append((_GRID[profile.argmin(axis=2)] - lines.variance)[..., None] * lines.direction)
    depth, target = np.concatenate(depths, axis=1), np.concatenate(targets, axis=1)
    members, minima = np.nonzero((depth < _WITHIN) & (depth.argsort(axis=1).argsort(axis=1) < _TRIED))
    return members, at.point.gamma[members] + target[members, minima]


def _profile(likelihood: Likelihood, square: Floats, lines: _Lines, change: Floats) -> Floats:
    """The deviance less the fit's. change: (batch, lines, grid, 1). -> (batch, lines, grid)"""
    log_det = (lines.counts * np.log1p(change * lines.widths[:, :, None])).sum(axis=3)
    saved = np.matvec(change / (1 + change * lines.weights[:, :, None]), lines.squares)
    if likelihood.variance is not None:
        return log_det - saved / likelihood.variance
    return log_det + likelihood.df * np.log1p(-saved / square[:, None, None])


def _all_lines(at: Evaluation, reml: bool) -> Iterator[_Lines]:
    model, scores = at.model, at.fitted.scores
    structure, products, last = model.structure, model.products, model.remainder
    both = [last] if reml else [last, last.without_fixed()]  # for y'Py, and for log |V|
    if structure.n_cells:
        weights = (products.counts * model.shrink)[:, None]
        squares = np.array([[np.bincount(products.classes, t**2)] for t in scores.cells[..., 0]])
        direction = np.tile(np.eye(1, structure.n_parameters), (len(weights), 1, 1))
        yield _Lines(model.gamma[:, :1], direction, products.sizes, weights, weights, squares)
    if model.blocks:
        for group in structure.blocks.groups:
            parts = [(model.blocks.precision, way) for way in both]
            yield _group_lines(at, structure.blocks, group, scores.blocks, parts)
    for group in structure.remainder.groups:
        yield _group_lines(
            at, structure.remainder, group, scores.remainder, [(way.precision, None) for way in both]
        )


def _group_lines(
    at: Evaluation,
    block: EliminationBlock,
    group: TermGroup,
    scores: Floats,
    parts: Sequence[tuple[Floats, FactoredBlock | None]],
) -> _Lines:
    """parts: the block's precision and, for the blocks, the remainder that comes after them."""
    gamma, form, columns = at.point.gamma, packing(group.k), group.columns
    shape = group.count, group.k, group.slots
    batch, lines, levels = len(gamma), group.count * group.k, block.n_blocks * group.slots
    variance, axes = block.principal_axes(group, gamma)
    direction = np.zeros((batch, lines, gamma.shape[1]))
    each = np.einsum(
        "zcep,cd->zcedp", form.pack(axes.mT[..., :, None] * axes.mT[..., None, :]), np.eye(group.count)
    )
    direction[..., block.parameters][..., group.parameters] = each.reshape(batch, lines, -1)

    def along_axes(rows: Floats) -> Floats:
        """(batch, blocks, size, v) -> (batch, lines, levels, v)"""
        own = rows[:, :, columns].reshape(batch, block.n_blocks, *shape, -1)
        return np.einsum("zlcasv,zcae->zcelsv", own, axes).reshape(batch, lines, levels, -1)

    spectra, t = [], along_axes(scores)
    for precision, after in parts:
        own = precision[:, :, columns, columns].reshape(batch, block.n_blocks, *shape, *shape)
        if levels > _EXACT_UP_TO:
            weights = np.einsum("zlcascbs,zcae,zcbe->zcels", own, axes, axes).reshape(batch, lines, levels)
            spectra.append((weights, t[..., 0] ** 2))
            continue
        own = np.einsum("zlcascbt,zcae,zcbe->zcelst", own, axes, axes)
        matrix = (own[..., None, :] * np.eye(block.n_blocks)[:, None, :, None]).reshape(
            batch, lines, levels, levels
        )
        if after:
            coupling = along_axes(at.model.coupling)
            matrix -= coupling @ after.posterior @ coupling.mT
        weights, vectors = eigen(np.nan_to_num(matrix))
        spectra.append((np.maximum(weights, 0), (vectors.mT @ t)[..., 0] ** 2))
    return _Lines(variance.reshape(batch, lines), direction, 1, spectra[-1][0], *spectra[0])
