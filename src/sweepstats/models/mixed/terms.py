"""The random part of a model as arrays, and the packing of its covariances into one vector.

A symmetric k x k matrix is packed as its lower triangle with the off-diagonal entries times √2, so
that dot products of packed vectors equal traces of matrix products.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from sweepstats.arrays import Floats, Ints


@dataclass(frozen=True)
class RandomTerm:
    """k correlated effects for each level of a factor. codes: (n,), in [0, n_levels); values: (n, k).

    A `name` lets a warm start recognize the term in a fit to other rows.
    """

    codes: Ints
    n_levels: int
    values: Floats
    name: str = ""

    @property
    def k(self) -> int:
        return self.values.shape[1]


@dataclass(frozen=True)
class Packing:
    """rows, columns, weights: (size,), for each packed entry. index, shares: (k, k), the way back.

    patterns: (size, k * k), the flattened matrix that each packed entry stands for.
    """

    size: int
    rows: Ints
    columns: Ints
    weights: Floats
    index: Ints
    shares: Floats
    patterns: Floats

    def pack(self, matrices: Floats) -> Floats:
        """(..., k, k) -> (..., size)"""
        return matrices[..., self.rows, self.columns] * self.weights

    def unpack(self, packed: Floats) -> Floats:
        """(..., size) -> (..., k, k)"""
        return packed[..., self.index] * self.shares

    def congruence(self, basis: Floats) -> Floats:
        """The map X -> basis X basis' on packed vectors. (..., k, k) -> (..., size, size)"""
        upper, lower = basis[..., self.rows, :], basis[..., self.columns, :]
        both = upper[..., self.rows] * lower[..., self.columns]
        both += upper[..., self.columns] * lower[..., self.rows]
        return both * (self.weights[:, None] * self.weights / 2)


@cache
def packing(k: int) -> Packing:
    rows, columns = np.tril_indices(k)
    weights = np.where(rows == columns, 1.0, np.sqrt(2))
    index = np.empty((k, k), np.intp)
    index[rows, columns] = index[columns, rows] = np.arange(len(rows))
    patterns = (index.ravel() == np.arange(len(rows))[:, None]) / weights[:, None]
    return Packing(len(rows), rows, columns, weights, index, 1 / weights[index], patterns)
