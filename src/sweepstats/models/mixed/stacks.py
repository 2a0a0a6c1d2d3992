"""Linear algebra on stacks of matrices, (..., rows, columns), from 1 x 1 to thousands wide."""

import numpy as np
from scipy.linalg import lapack

from sweepstats.arrays import Floats

_VECTORISED_UP_TO = 12  # wider matrices are quicker one LAPACK call at a time
_TRIANGULAR_FROM = 300  # from here on it pays to skip the zeros
_PANEL = 64


def times(a: Floats, b: Floats) -> Floats:
    """a @ b. NumPy's matmul is slow when the inner dimension is 1."""
    return a * b if a.shape[-1] == 1 else a @ b


def diagonal(a: Floats) -> Floats:
    """A writable view of the diagonals."""
    return np.einsum("...ii->...i", a)


def inner(a: Floats, b: Floats) -> Floats:
    """The sum of a * b over all but the batch axis. -> (batch,)"""
    if a.shape[-1] > 32 and not (a.flags.c_contiguous and b.flags.c_contiguous):
        return np.vecdot(a, b).reshape(len(a), -1).sum(axis=1)
    return np.vecdot(a.reshape(len(a), -1), b.reshape(len(b), -1))


def stacked(a: Floats) -> Floats:
    """(batch, blocks, size, v) -> (batch, blocks * size, v)"""
    return a.reshape(a.shape[0], a.shape[1] * a.shape[2], a.shape[3])


def cross(a: Floats, b: Floats) -> Floats:
    """a'b summed over blocks. (batch, blocks, size, v), (batch, blocks, size, w) -> (batch, v, w)"""
    return stacked(a).mT @ stacked(b)


def eigen(a: Floats) -> tuple[Floats, Floats]:
    """Rising eigenvalues and the eigenvectors of symmetric matrices."""
    if a.shape[-1] == 1:
        return a[..., 0], np.ones(a.shape)
    return np.linalg.eigh(a)


def inverse_root(a: Floats) -> Floats:
    """The inverse of the lower Cholesky factor; NaN where `a` is not positive definite. Overwrites `a`."""
    size = a.shape[-1]
    if size == 1:
        return a**-0.5
    flat = a.reshape(-1, size, size)
    if size <= _VECTORISED_UP_TO and len(flat) > 4 * size:
        return _eliminate_together(flat).reshape(a.shape)
    roots = np.ascontiguousarray(flat)
    for root in roots:  # LAPACK sees the transpose, and works in place
        _, failed = lapack.dpotrf(root.T, lower=False, clean=True, overwrite_a=True)
        if failed or lapack.dtrtri(root.T, lower=False, overwrite_c=True)[1]:
            root[:] = np.nan
    return roots.reshape(a.shape)


def triangle_square(lower: Floats) -> Floats:
    """lower' @ lower"""
    if lower.shape[-1] < _TRIANGULAR_FROM:
        return times(lower.mT, lower)
    squares = lower.copy()
    for square in squares.reshape(-1, *lower.shape[-2:]):
        lapack.dlauum(square.T, lower=False, overwrite_c=True)
        for first in range(0, len(square), _PANEL):  # mirror the lower half, a cache-sized part at a time
            own, later = slice(first, first + _PANEL), slice(first + _PANEL, None)
            square[own, later] = square[later, own].T
            square[own, own] += np.tril(square[own, own], -1).T
    return squares


def _eliminate_together(a: Floats) -> Floats:
    """Gaussian elimination on [a | I], each step over the whole stack. a: (stack, size, size)"""
    size = a.shape[-1]
    work = np.zeros((size, 2 * size, len(a)))
    work[:, :size] = a.transpose(1, 2, 0)
    for j in range(size):
        work[j, size + j] = 1
        live = slice(j + 1, size + j + 1)
        work[j, live] /= np.sqrt(work[j, j])
        work[j + 1 :, live] -= work[j, j + 1 : size, None] * work[j, live]
    return np.ascontiguousarray(work[:, size:].transpose(2, 0, 1))
