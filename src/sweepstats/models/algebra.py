"""Least squares on columns that may be dependent, or in very different units."""

import numpy as np
from scipy import sparse

from sweepstats.arrays import Floats
from sweepstats.models.matrices import Matrix, clear_root, gram, inverse


def rank_of(matrix: Matrix) -> int:
    products = gram(matrix)
    sizes = np.sqrt(np.where(products.diagonal() > 0, products.diagonal(), np.inf))
    products = products / sizes / sizes[:, None]
    if clear_root(products) is not None:
        return len(products)
    return int((np.linalg.eigvalsh(products) > 1e-11).sum())


def residual_squares(matrix: Matrix, y: Floats) -> tuple[float, int]:
    """The residual sum of squares of a least-squares fit, and its degrees of freedom."""
    if sparse.issparse(matrix):
        middle = inverse(products := gram(matrix))
        left = y - matrix @ (middle @ (y @ matrix))
        return float(left @ left), len(y) - round(np.sum(middle * products))
    unit = matrix / np.maximum(np.linalg.norm(matrix, axis=0), 1e-300)
    coefficients, _, rank, _ = np.linalg.lstsq(unit, y, rcond=1e-7)
    return float(((y - unit @ coefficients) ** 2).sum()), len(y) - int(rank)


def orthonormal(matrix: Floats, beyond: Floats | None = None) -> Floats:
    """Orthonormal columns that span the matrix, less the span of the orthonormal columns `beyond`."""
    unit = matrix / np.maximum(np.linalg.norm(matrix, axis=0), 1e-300)
    if beyond is not None:
        unit = unit - beyond @ (beyond.T @ unit)
    sizes, directions = np.linalg.eigh(unit.T @ unit)
    kept = sizes > 1e-11 * max(1, unit.shape[1])
    return unit @ (directions[:, kept] / np.sqrt(sizes[kept]))
