"""Integrate out the random effects at given γ, one elimination block at a time, for a batch.

In units of the residual variance, V0 = W⁻¹ + γ0 Z0 Z0' is the covariance of y given the cells alone,
V1 = V0 + Z1 G1 Z1' adds the blocks, and V adds the remainder. P is V⁻¹ with X projected out.
"""

from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sweepstats.arrays import Floats
from sweepstats.models.mixed.blocks import CovarianceFactor, EliminationBlock
from sweepstats.models.mixed.products import Products, Responses
from sweepstats.models.mixed.stacks import (
    cross,
    diagonal,
    inner,
    inverse_root,
    stacked,
    times,
    triangle_square,
)


@dataclass(frozen=True)
class FactoredBlock:
    """One elimination block, whose columns Z have cross-products S and effects of covariance G = ΛΛ'.

    scaled: Λ'SΛ. root: the inverse Cholesky factor of C = Λ'SΛ + I, without the I for fixed effects.
    Every matrix here is (batch, blocks, size, size).
    """

    n_random: int
    scale: CovarianceFactor
    unscale: CovarianceFactor
    scaled: Floats
    root: Floats

    @cached_property
    def log_det(self) -> Floats:
        """log |C|, (batch,)"""
        return -2 * np.log(diagonal(self.root)).sum(axis=(1, 2))

    @cached_property
    def whitener(self) -> Floats:
        """R with R'R = K."""
        return self.scale.transposed.right(self.root)

    @cached_property
    def inverse(self) -> Floats:
        return triangle_square(self.root)

    @cached_property
    def half(self) -> Floats:
        return self.scale.left(self.inverse)

    @cached_property
    def posterior(self) -> Floats:
        """K = ΛC⁻¹Λ', the effects' covariance given the data."""
        return self.scale.transposed.around(self.inverse)

    @cached_property
    def residual(self) -> Floats:
        """N = I − KS: the block's own random columns have residuals ZN."""
        return self.unscale.right(self.half)

    @cached_property
    def precision(self) -> Floats:
        """M = S − SKS, over the random columns. Taken from I − C⁻¹, which needs no further product."""
        shrunk = -self.inverse
        own, near_zero = diagonal(shrunk), np.vecdot(self.inverse, self.scaled)  # equal, but for cancellation
        own[:] = np.where(own > -0.5, 1 + own, near_zero)
        return self.unscale.around(shrunk, overwrite=True)

    def without_fixed(self) -> "FactoredBlock":
        """The same block as if the fixed effects were known, which is how ML sees it."""
        root = self.root.copy()
        root[..., self.n_random :, :] = 0
        return FactoredBlock(self.n_random, self.scale, self.unscale, self.scaled, root)


def absorb(block: EliminationBlock, products: Floats, gamma: Floats) -> FactoredBlock:
    scale, unscale = block.roots(gamma)
    scaled = scale.around(products)
    penalized = scaled.copy()
    diagonal(penalized)[..., : block.n_random] += 1
    return FactoredBlock(block.n_random, scale, unscale, scaled, inverse_root(penalized))


class ScoreVectors(NamedTuple):
    """Z'e for v vectors e: (batch, cells, v), (batch, blocks, size, v), (batch, 1, remainder, v)."""

    cells: Floats
    blocks: Floats
    remainder: Floats


class Fitted(NamedTuple):
    """square: y'Py, (batch,). effects: the modes and β, (batch, effects). scores: Z'Py."""

    square: Floats
    effects: Floats
    scores: ScoreVectors


class Elimination:
    """The factored model. gamma: (batch, parameters).

    shrink: f for each distinct cell weight, (batch, counts). blocks: None where there are none.
    border: Z1'V0⁻¹[Z2 X], and `whitened` is the blocks' whitener times it.
    """

    def __init__(self, products: Products, gamma: Floats) -> None:
        self.products, self.structure, self.gamma = products, products.structure, gamma
        self.shrink = 1 / (1 + gamma[:, :1] * products.counts)
        own, self.border, rest = products.arrow(products.without_cells(gamma[:, :1], self.shrink))
        self.blocks: FactoredBlock | None = None
        if self.structure.n_blocked:
            self.blocks = absorb(self.structure.blocks, own, gamma)
            self.whitened = times(self.blocks.whitener, self.border)
            rest = rest - cross(self.whitened, self.whitened)[:, None]
        self.remainder = absorb(self.structure.remainder, rest, gamma)

    def given_fixed(self) -> "Elimination":
        """The same model with β held at zero, so that only the random effects are fitted."""
        model = copy(self)
        model.remainder = self.remainder.without_fixed()
        return model

    def log_det(self, reml: bool) -> Floats:
        """log |V| + log |W|, and for REML also log |X'V⁻¹X| of the standardized X. -> (batch,)"""
        roots = diagonal(self.remainder.root)[:, 0, : None if reml else self.remainder.n_random]
        total = -2 * np.log(roots).sum(axis=1) - np.log(self.shrink) @ self.products.sizes
        return total + self.blocks.log_det if self.blocks else total

    @cached_property
    def cell_shrink(self) -> Floats:
        """f for each cell, (batch, cells, 1)"""
        return self.shrink.take(self.products.classes, axis=1)[..., None]

    @cached_property
    def coupling(self) -> Floats:
        """F = Z1'V1⁻¹[Z2 X], (batch, blocks, size, remainder)"""
        return times(self.blocks.residual.mT, self.border) if self.blocks else self.border

    @cached_property
    def block_fit(self) -> Floats:
        """The blocks' effects fitted to each column of [Z2 X], shaped like `coupling`."""
        return times(self.blocks.whitener.mT, self.whitened) if self.blocks else self.border

    def to_columns(self, by_cell: Floats) -> Floats:
        """u' @ by_cell. (batch, cells, v) -> (batch, columns of U, v)"""
        return _apply(self.products.sums_t, by_cell)

    def to_cells(self, by_column: Floats) -> Floats:
        return _apply(self.products.sums, by_column)

    def fit(self, responses: Responses) -> Fitted:
        """The penalized least-squares fit of one response for each γ."""
        square, columns, cells = responses.square, responses.columns[..., None], responses.cells[..., None]
        if self.structure.n_cells:
            modes = self.gamma[:, :1, None] * self.cell_shrink * cells
            square, columns = square - inner(modes, cells), columns - self.to_columns(modes)
        first, rest = self.structure.split(columns)
        if self.blocks:
            white = times(self.blocks.whitener, first)
            square, rest = square - inner(white, white), rest - cross(self.whitened, white)[:, None]
        last = self.remainder
        white_rest = last.root @ last.scale.transposed.left(rest)
        spherical = last.root.mT @ white_rest
        effects, rest_scores = last.scale.left(spherical)[:, 0], last.unscale.transposed.left(spherical)
        if self.blocks:
            white = white - (stacked(self.whitened) @ effects).reshape(white.shape)
            spherical = times(self.blocks.root.mT, white)
            first = self.blocks.unscale.transposed.left(spherical)
            effects = np.concatenate([stacked(self.blocks.scale.left(spherical)), effects], axis=1)
        if self.structure.n_cells:
            cells = self.cell_shrink * (cells - self.to_cells(effects))
            effects = np.concatenate([self.gamma[:, :1, None] * cells, effects], axis=1)
        return Fitted(
            square - inner(white_rest, white_rest), effects[..., 0], ScoreVectors(cells, first, rest_scores)
        )

    @property
    def vcov(self) -> Floats:
        """Φ = (X'V⁻¹X)⁻¹ of the standardized X, (batch, p, p)"""
        fixed = slice(self.remainder.n_random, None)
        return self.remainder.inverse[:, 0, fixed, fixed]

    def fixed_scores(self) -> ScoreVectors:
        """Z'V⁻¹XΦ, from which Φ's derivatives follow."""
        last, fixed = self.remainder, slice(self.remainder.n_random, None)
        effects = last.half[:, 0, :, fixed]
        first = cells = np.empty((len(effects), 0, 0, effects.shape[2]))
        if self.blocks:
            first = (stacked(self.coupling) @ effects).reshape(*self.coupling.shape[:3], -1)
            effects = np.concatenate([-stacked(self.block_covariance(first)), effects], axis=1)
        if self.structure.n_cells:
            cells = self.cell_shrink * self.to_cells(effects)
        return ScoreVectors(cells, first, -last.unscale.transposed.left(last.inverse[..., fixed]))

    def block_covariance(self, a: Floats) -> Floats:
        """G1 @ a"""
        assert self.blocks
        return self.blocks.scale.left(self.blocks.scale.transposed.left(a))


def _apply(matrix: Floats, vectors: Floats) -> Floats:
    """matrix @ vectors for a dense or sparse matrix. vectors: (batch, columns, v)"""
    batch, columns, v = vectors.shape
    product = matrix @ vectors.transpose(1, 0, 2).reshape(columns, batch * v)
    return np.ascontiguousarray(product.reshape(-1, batch, v).transpose(1, 0, 2))
