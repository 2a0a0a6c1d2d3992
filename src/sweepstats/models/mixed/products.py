"""Weighted cross-products, formed once so that an evaluation does not depend on the number of rows.

Cell c has weight n_c = Z0'WZ0 and sums u_c = Z0'WU. Integrating out the cells' effects, of relative
variance γ0, leaves S = U'WU − Σ_c γ0 f_c u_c u_c', with f_c = 1 / (1 + γ0 n_c). Cells of equal
weight share f_c, so their outer products are pooled in advance.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from sweepstats.arrays import Floats, Ints
from sweepstats.models.mixed.structure import Matrix, Structure

_POOL_UP_TO = 30_000_000  # numbers kept, unless the cross-products themselves take more
_DENSE_POOL_UP_TO = 200_000


class Arrow(NamedTuple):
    """A symmetric matrix over the columns of U: [[a, b], [b', d]] with `a` block-diagonal.

    a: (batch, blocks, size, size), b: (batch, blocks, size, remainder), d: (batch, 1, remainder, remainder).
    """

    a: Floats
    b: Floats
    d: Floats


class Responses(NamedTuple):
    """For each response: y'Wy (batch,), U'Wy (batch, columns), Z0'Wy (batch, cells)."""

    square: Floats
    columns: Floats
    cells: Floats


@dataclass(frozen=True)
class Products:
    """rows: U'WU, flat. sums: u, (cells, columns), and `sums_t` its transpose.

    counts: the distinct n_c; `classes` gives each cell's and `sizes` how many cells have each.
    pooled: (counts, entries), or None where the cells are too many and too unlike to pool.
    """

    structure: Structure
    weights: Floats | None
    rows: Floats
    sums: Matrix
    sums_t: Matrix
    counts: Floats
    classes: Ints
    sizes: Ints
    pooled: Matrix | None

    def responses(self, y: Floats) -> Responses:
        """y: (batch, n)"""
        weighted = y if self.weights is None else y * self.weights
        cells = self.structure.cells
        by_cell = np.empty((len(y), 0)) if cells is None else (cells @ weighted.T).T
        return Responses(np.vecdot(y, weighted), (self.structure.u.T @ weighted.T).T, by_cell)

    def over_cells(self, factors: Floats) -> Floats:
        """Σ_c factor_c u_c u_c', flat. (batch, counts) -> (batch, entries)"""
        if isinstance(self.pooled, np.ndarray):
            return factors @ self.pooled
        if self.pooled is not None:
            return np.stack([self.pooled.T @ factor for factor in factors])
        return np.stack(
            [_flat_products(self.structure, self.sums, factor[self.classes]) for factor in factors]
        )

    def arrow(self, flat: Floats) -> Arrow:
        blocks, width = self.structure.blocks, self.structure.remainder.size
        shape, blocked = (len(flat), blocks.n_blocks, blocks.size), self.structure.n_blocked
        first, second = blocked * blocks.size, blocked * (blocks.size + width)
        return Arrow(
            flat[:, :first].reshape(*shape, blocks.size),
            flat[:, first:second].reshape(*shape, width),
            flat[:, second:].reshape(len(flat), 1, width, width),
        )


def cross_products(structure: Structure, weights: Floats | None = None, pool: bool = True) -> Products:
    """weights: (n,), positive. Pooling pays from the second evaluation with the same weights."""
    rows = _flat_products(structure, structure.u, weights)
    if structure.cells is None:
        none, nowhere = np.empty((0, structure.u.shape[1])), np.empty(0, np.intp)
        return Products(structure, weights, rows, none, none.T, np.empty(0), nowhere, nowhere, None)
    cells = structure.cells
    weighted = cells if weights is None else _scale_rows(cells.T, weights).T
    sums = (weighted.tocsr() if sparse.issparse(weighted) else weighted) @ structure.u
    counts = (cells * cells if isinstance(cells, np.ndarray) else cells.power(2)) @ (
        np.ones(structure.n_rows) if weights is None else weights
    )
    counts, classes, sizes = np.unique(counts, return_inverse=True, return_counts=True)
    pooled = _pool(structure, sums, classes, len(counts)) if pool else None
    return Products(structure, weights, rows, sums, sums.T, counts, classes, sizes, pooled)


def _scale_rows(matrix: Matrix, factors: Floats) -> Matrix:
    if isinstance(matrix, np.ndarray):
        return matrix * factors[:, None]
    data = matrix.data * factors.repeat(np.diff(matrix.indptr))
    return sparse.csr_array((data, matrix.indices, matrix.indptr), shape=matrix.shape)


def _flat_products(structure: Structure, matrix: Matrix, weights: Floats | None) -> Floats:
    """matrix' diag(weights) matrix, as the entries of an Arrow."""
    weighted = matrix if weights is None else _scale_rows(matrix, weights)
    if isinstance(matrix, np.ndarray):
        product, blocked = weighted.T @ matrix, structure.n_blocked
        own = np.arange(blocked).reshape(structure.blocks.n_blocks, structure.blocks.size, 1)
        return np.concatenate([product[own, own.mT].ravel(), product[:, blocked:].ravel()])
    product = weighted.T.tocsr() @ matrix
    flat = np.zeros(structure.n_entries + 1)
    flat[_entries(structure, np.arange(matrix.shape[1]), product)] = product.data
    return flat[:-1]


def _entries(structure: Structure, rows: Ints, product: sparse.csr_array) -> Ints:
    """Where each stored number of `product` lies in a flat Arrow; one past the end for those of b'."""
    blocked, size, width = structure.n_blocked, structure.blocks.size, structure.remainder.size
    lengths, columns = np.diff(product.indptr), product.indices
    entries = (blocked * size + rows * width - blocked).repeat(lengths) + columns
    if blocked:
        left = np.flatnonzero(columns < blocked)
        row = rows.repeat(lengths)[left]
        entries[left] = np.where(row < blocked, row * size + columns[left] % size, structure.n_entries)
    return entries


def _pool(structure: Structure, sums: Matrix, classes: Ints, n_classes: int) -> Matrix | None:
    """Σ u_c u_c' over the cells of each class. -> (classes, entries)"""
    n_entries, width = structure.n_entries, sums.shape[1]
    if isinstance(sums, np.ndarray) and n_classes * n_entries <= _DENSE_POOL_UP_TO:
        return np.stack([_flat_products(structure, sums[classes == c], None) for c in range(n_classes)])
    sums = sparse.csr_array(sums)
    lengths = np.diff(sums.indptr)
    kept = np.minimum(np.bincount(classes, lengths.astype(float) ** 2), n_entries).sum()
    if kept > max(_POOL_UP_TO, 4 * n_entries):
        return None
    keys = (classes * width).repeat(lengths) + sums.indices  # each class gets its own copy of the columns
    pairs = np.arange(n_classes * width) if n_classes * width <= len(keys) else None
    if pairs is None:
        pairs, keys = np.unique(keys, return_inverse=True)
    apart = sparse.csr_array(
        (sums.data, keys.astype(sums.indices.dtype), sums.indptr), (len(lengths), len(pairs))
    )
    product = apart.T.tocsr() @ sums
    entries = _entries(structure, pairs % width, product)
    spare = entries == n_entries
    entries[spare], product.data[spare] = 0, 0
    starts = product.indptr[np.searchsorted(pairs, np.arange(n_classes + 1) * width)]
    pooled = sparse.csr_array((product.data, entries.astype(starts.dtype), starts), (n_classes, n_entries))
    return pooled.toarray() if n_classes * n_entries <= max(_DENSE_POOL_UP_TO, 5 * len(entries)) else pooled
