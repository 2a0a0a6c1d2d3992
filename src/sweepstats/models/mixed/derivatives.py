"""Exact first and second derivatives with respect to γ, with no n x n matrix.

V is linear in γ, with V_i = Z E_i Z'. So log |V| has gradient tr(P V_i) and Hessian −tr(P V_i P V_j),
and y'Py has gradient −e'V_i e and Hessian 2 e'V_i P V_j e, where e = Py. Parameters of the cells and
blocks are called *early*. They affect the remainder R = [Z2 X] only through R'V1⁻¹ V_i V1⁻¹R.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from sweepstats.arrays import Floats
from sweepstats.models.mixed.elimination import Elimination, FactoredBlock, ScoreVectors
from sweepstats.models.mixed.products import Arrow
from sweepstats.models.mixed.stacks import cross, inner, stacked, times


class Traces(NamedTuple):
    """single: tr(P V_i), (batch, m). pairs: tr(P V_i P V_j), (batch, m, m)."""

    single: Floats
    pairs: Floats


def forms(model: Elimination, scores: ScoreVectors) -> Floats:
    """e'V_i e for v vectors e. -> (batch, m, v, v)"""
    structure = model.structure
    parts = [structure.blocks.forms(scores.blocks), structure.remainder.forms(scores.remainder)]
    if structure.n_cells:
        parts.insert(0, (scores.cells.mT @ scores.cells)[:, None])
    return np.concatenate(parts, axis=1)


def cross_forms(model: Elimination, one: ScoreVectors, others: ScoreVectors) -> Floats:
    """e'V_i f for one vector e and v vectors f. -> (batch, m, v)"""
    structure = model.structure
    parts = [one.cells.mT @ others.cells] if structure.n_cells else []
    if structure.n_blocked:
        parts.append(cross(structure.blocks.spread(one.blocks), others.blocks))
    parts.append(cross(structure.remainder.spread(one.remainder), others.remainder))
    return np.concatenate(parts, axis=1)


def pair_forms(model: Elimination, scores: ScoreVectors) -> tuple[Floats, Floats]:
    """e'V_i e, (batch, m * v, v), and e'V_i P V_j e, (batch, m * v, m * v), for v vectors e."""
    structure, last = model.structure, model.remainder
    batch, v = len(model.gamma), scores.remainder.shape[3]
    cell, early = slice(structure.blocks.parameters.start * v), slice(structure.blocks.parameters.stop * v)
    block, late = slice(cell.stop, early.stop), slice(early.stop, None)
    single = np.empty((batch, structure.n_parameters * v, v))
    pairs = np.empty((batch, structure.n_parameters * v, structure.n_parameters * v))
    reach = np.empty((batch, 1, structure.remainder.size, early.stop))  # R'V1⁻¹ V_i e
    if structure.n_cells:
        shrunk = model.cell_shrink * scores.cells
        first, reach[..., cell] = structure.split(model.to_columns(shrunk))
        counts = model.products.counts.take(model.products.classes)[:, None]
        single[:, cell], pairs[:, cell, cell] = (
            scores.cells.mT @ scores.cells,
            shrunk.mT @ (counts * scores.cells),
        )
    if model.blocks:
        spread = structure.blocks.spread(scores.blocks)
        single[:, block] = cross(spread, scores.blocks)
        pairs[:, block, block] = cross(spread, times(model.blocks.precision, spread))
        reach[:, 0, :, block] = cross(model.coupling, spread)
        if structure.n_cells:
            white = times(model.blocks.whitener, first)
            pairs[:, cell, cell] -= cross(white, white)
            _set(pairs, cell, block, cross(times(model.blocks.residual.mT, first), spread))
            reach[:, 0, :, cell] -= cross(model.whitened, white)
    if early.stop:
        white = last.root @ last.scale.transposed.left(reach)
        pairs[:, early, early] -= cross(white, white)
    if structure.remainder.n_parameters:
        spread = structure.remainder.spread(scores.remainder)
        single[:, late] = cross(spread, scores.remainder)
        pairs[:, late, late] = cross(spread, last.precision @ spread)
        if early.stop:
            _set(pairs, early, late, cross(last.unscale.transposed.left(last.root.mT @ white), spread))
    return single, pairs


def traces(model: Elimination, reml: bool, exact: bool = True) -> Traces:
    """For ML, V⁻¹ takes the place of P.

    Unless `exact`, the pairs with an early parameter are approximate, which saves two thirds of the
    work: between two early ones V1⁻¹ stands in for one P, and between an early and a late one they are 0.
    """
    part = model.structure.remainder
    last = model.remainder if reml else model.remainder.without_fixed()
    batch, m = model.gamma.shape
    result = Traces(np.empty((batch, m)), np.zeros((batch, m, m)))
    early, late = slice(part.parameters.start), part.parameters
    if part.n_parameters:
        result.single[:, late] = part.traces(last.precision)
        result.pairs[:, late, late] = part.pair_traces(last.precision, last.precision)
    if not early.stop:
        return result
    parts = _EarlyParts(model, last)
    parts.fill(result, exact)
    if exact:
        reach = parts.reach()
        half = (stacked(reach) @ last.half[:, 0]).reshape(reach.shape)
        if part.n_parameters:
            _set(result.pairs, early, late, part.product_traces(last.residual, last.unscale.right(half)))
        whole = last.scale.transposed.left(half)
        flat = whole.reshape(batch, early.stop, -1)
        result.pairs[:, early, early] += flat @ whole.mT.reshape(flat.shape).mT
    return result


class _EarlyParts:
    """What the early traces share. K is the remainder's posterior, F the blocks' coupling to it.

    carried: FK. through: the diagonal blocks of FKF'. once: U'V0⁻¹ V_0 V0⁻¹U.
    """

    def __init__(self, model: Elimination, last: FactoredBlock) -> None:
        self.model, self.posterior = model, last.posterior
        if model.blocks:
            self.carried = (stacked(model.coupling) @ last.posterior[:, 0]).reshape(model.coupling.shape)
            self.through = _block_products(self.carried, model.coupling)

    def fill(self, result: Traces, exact: bool) -> None:
        """The single traces, and the terms of the pairs that hold K at most once."""
        model, blocks, part = self.model, self.model.blocks, self.model.structure.blocks
        own, share = part.parameters, 1 + exact
        if blocks:
            result.single[:, own] = part.traces(blocks.precision - self.through)
            result.pairs[:, own, own] = part.pair_traces(
                blocks.precision, blocks.precision - share * self.through
            )
        if not model.structure.n_cells:
            return
        products, left = model.products, model.products.counts * model.shrink
        if blocks or products.pooled is None:
            explained, mixed = self._explained(self.once)
        else:
            explained = self._explained_by(model.shrink**2)
        result.single[:, 0] = left @ products.sizes - explained
        result.pairs[:, 0, 0] = left**2 @ products.sizes
        if exact:
            result.pairs[:, 0, 0] -= 2 * self._explained_by(model.shrink**2 * left)
        else:
            result.pairs[:, 0, 0] *= result.single[:, 0] / (left @ products.sizes)
        if blocks:
            crossed = mixed.mT - times(self.once.a, model.block_covariance(self.through))
            both = times(blocks.residual.mT, times(self.once.a, blocks.residual) - share * crossed)
            _set(result.pairs, slice(1), own, part.traces(both)[:, None])
            if exact:
                spent, white = times(blocks.posterior, self.once.a), times(blocks.whitener, self._slope)
                result.pairs[:, 0, 0] += inner(spent, spent.mT) + 2 * inner(
                    self.posterior, cross(white, white)
                )

    @cached_property
    def once(self) -> Arrow:
        return self.model.products.arrow(self.model.products.over_cells(self.model.shrink**2))

    def _explained_by(self, factors: Floats) -> Floats:
        """`_explained` of Σ_c factor_c u_c u_c', which pooled cells without blocks need not form."""
        products = self.model.products
        if self.model.blocks or products.pooled is None:
            return self._explained(products.arrow(products.over_cells(factors)))[0]
        return np.vecdot(factors, self._by_class)

    @cached_property
    def _by_class(self) -> Floats:
        """Σ u_c'K u_c over the cells of each weight, (batch, counts)"""
        return (self.model.products.pooled @ self.posterior.reshape(len(self.posterior), -1).T).T

    def _explained(self, products: Arrow) -> tuple[Floats, Floats]:
        """The trace of `products` times the posterior of all effects, and the diagonal blocks of FKb'."""
        total, model = inner(self.posterior, products.d), self.model
        if not model.blocks:
            return total, products.a
        mixed = _block_products(self.carried, products.b)
        total += inner(self._block_posterior, products.a) - 2 * np.einsum(
            "zlii->z", model.block_covariance(mixed)
        )
        return total, mixed

    @cached_property
    def _block_posterior(self) -> Floats:
        model = self.model
        assert model.blocks
        return model.blocks.posterior + model.block_covariance(model.block_covariance(self.through).mT)

    @cached_property
    def _slope(self) -> Floats:
        """Z1'V0⁻¹ V_0 V1⁻¹R"""
        return self.once.b - times(self.once.a, self.model.block_fit)

    def reach(self) -> Floats:
        """R'V1⁻¹ V_i V1⁻¹R, (batch, early parameters, remainder, remainder)"""
        model = self.model
        if not model.blocks:
            return self.once.d
        forms = model.structure.blocks.forms(model.coupling)
        if not model.structure.n_cells:
            return forms
        half = cross(model.block_fit, self.once.b + self._slope)
        return np.concatenate([self.once.d - (half + half.mT)[:, None] / 2, forms], axis=1)


def _block_products(a: Floats, b: Floats) -> Floats:
    """a b' within each block."""
    return np.vecdot(a, b)[..., None] if a.shape[2] == 1 else a @ b.mT


def _set(pairs: Floats, rows: slice, columns: slice, values: Floats) -> None:
    pairs[:, rows, columns], pairs[:, columns, rows] = values, values.mT
