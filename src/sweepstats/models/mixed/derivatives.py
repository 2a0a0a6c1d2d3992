"""Exact first and second derivatives with respect to γ, with no n x n matrix.

V is linear in γ, with V_i = Z E_i Z'. So log |V| has gradient tr(P V_i) and Hessian −tr(P V_i P V_j),
and y'Py has gradient −e'V_i e and Hessian 2 e'V_i P V_j e, where e = Py. Parameters of the cells and
blocks are called *early*. They reach the remainder R = [Z2 X] only through R'V1⁻¹ V_i V1⁻¹R.
"""

from typing import NamedTuple

import numpy as np

from sweepstats.arrays import Floats
from sweepstats.models.mixed.elimination import Absorbed, Elimination, Scores
from sweepstats.models.mixed.stacks import cross, inner, stacked, times


class Traces(NamedTuple):
    """single: tr(P V_i), (batch, m). pairs: tr(P V_i P V_j), (batch, m, m)."""

    single: Floats
    pairs: Floats


def forms(model: Elimination, scores: Scores) -> Floats:
    """e'V_i e for v vectors e. -> (batch, m, v, v)"""
    structure = model.structure
    parts = [structure.blocks.forms(scores.blocks), structure.remainder.forms(scores.remainder)]
    if structure.n_cells:
        parts.insert(0, (scores.cells.mT @ scores.cells)[:, None])
    return np.concatenate(parts, axis=1)


def pair_forms(model: Elimination, scores: Scores) -> tuple[Floats, Floats]:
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


def traces(model: Elimination, reml: bool) -> Traces:
    """For ML, V⁻¹ takes the place of P."""
    structure, stage = model.structure, model.structure.remainder
    last = model.remainder if reml else model.remainder.without_fixed()
    batch, m = model.gamma.shape
    result = Traces(np.empty((batch, m)), np.empty((batch, m, m)))
    early, late = slice(stage.parameters.start), stage.parameters
    if stage.n_parameters:
        result.single[:, late] = stage.traces(last.precision)
        result.pairs[:, late, late] = stage.pair_traces(last.precision, last.precision)
    if early.stop:
        reach = _early_traces(model, last, result)  # R'V1⁻¹ V_i V1⁻¹R, (batch, early, remainder, remainder)
        half = (stacked(reach) @ last.half[:, 0]).reshape(reach.shape)
        if stage.n_parameters:
            _set(result.pairs, early, late, stage.product_traces(last.residual, last.unscale.right(half)))
        whole = last.scale.transposed.left(half)
        flat = whole.reshape(batch, early.stop, -1)
        result.pairs[:, early, early] += flat @ whole.mT.reshape(flat.shape).mT
        if structure.n_cells:
            result.single[:, 0] -= np.trace(whole[:, 0], axis1=1, axis2=2)
    return result


def _early_traces(model: Elimination, last: Absorbed, result: Traces) -> Floats:
    """Fill in the terms of the early traces that hold the remainder's K at most once."""
    structure, products, stage = model.structure, model.products, model.structure.blocks
    own, reach = stage.parameters, []
    if structure.n_cells:
        left = products.counts * model.shrink
        once = products.arrow(products.over_cells(model.shrink**2))  # U'V0⁻¹ V_0 V0⁻¹U
        twice = products.arrow(products.over_cells(model.shrink**2 * left))  # with V_0 V0⁻¹ V_0
        result.single[:, 0] = left @ products.sizes
        result.pairs[:, 0, 0] = left**2 @ products.sizes - 2 * inner(last.posterior, twice.d)
        reach.append(once.d)
    if not (blocks := model.blocks):
        return reach[0]
    coupling = model.coupling
    carried = (stacked(coupling) @ last.posterior[:, 0]).reshape(coupling.shape)
    through = _block_products(carried, coupling)  # the diagonal blocks of F K F'
    result.single[:, own] = stage.traces(blocks.precision - through)
    result.pairs[:, own, own] = stage.pair_traces(blocks.precision, blocks.precision - 2 * through)
    reach.append(stage.forms(coupling))
    if structure.n_cells:
        fitted = times(blocks.whitener.mT, model.whitened)  # V1⁻¹R = V0⁻¹(R − Z1 fitted)
        slope = once.b - times(once.a, fitted)
        half = cross(fitted, once.b + slope)
        reach[0] = once.d - (half + half.mT)[:, None] / 2
        white, spent = times(blocks.whitener, slope), times(blocks.posterior, once.a)
        spread = model.block_covariance(model.block_covariance(through).mT) + blocks.posterior
        result.single[:, 0] -= np.einsum("zlii->z", spent)
        result.pairs[:, 0, 0] += inner(spent, spent.mT) - 2 * inner(spread, twice.a)
        result.pairs[:, 0, 0] += 4 * np.einsum(
            "zlii->z", model.block_covariance(_block_products(carried, twice.b))
        )
        result.pairs[:, 0, 0] += 2 * inner(last.posterior, cross(white, white))
        both = times(once.a, blocks.residual) - 2 * _block_products(slope, carried)
        both = times(blocks.residual.mT, both)
        _set(result.pairs, slice(1), own, stage.traces(both)[:, None])
    return np.concatenate(reach, axis=1)


def _block_products(a: Floats, b: Floats) -> Floats:
    """a b' within each block."""
    return np.vecdot(a, b)[..., None] if a.shape[2] == 1 else a @ b.mT


def _set(pairs: Floats, rows: slice, columns: slice, values: Floats) -> None:
    pairs[:, rows, columns], pairs[:, columns, rows] = values, values.mT
