"""Leverage: the diagonal of the hat matrix."""

import numpy as np
from scipy import sparse

from sweepstats.arrays import Floats
from sweepstats.models.mixed.elimination import Elimination
from sweepstats.models.mixed.stacks import stacked

_PAIRS_AT_ONCE = 200_000


def fitted_variances(model: Elimination) -> Floats:
    """The variance of each row's Xβ + Zb given the data, over the residual's, for the first γ. -> (n,)

    Times the row's weight, this is its leverage.
    """
    structure, rows, own = model.structure, model.structure.u, np.zeros(model.structure.n_rows)
    if structure.cells is not None:
        variance, cells = model.gamma[0, 0] * model.cell_shrink[0, :, 0], structure.cells.T
        own = (cells * cells) @ variance
        rows = rows - (cells * variance) @ model.products.sums
    covariance, places = _covariance(model), structure.places
    if isinstance(rows, np.ndarray):
        return own + np.vecdot((rows @ covariance)[:, places], rows)
    rows = sparse.csr_array(rows)
    lengths = np.diff(rows.indptr)
    for length in np.unique(lengths[lengths > 0]):
        alike = np.flatnonzero(lengths == length)
        for chunk in np.array_split(alike, 1 + len(alike) * int(length) ** 2 // _PAIRS_AT_ONCE):
            stored = rows.indptr[chunk, None] + np.arange(length)
            columns, values = rows.indices[stored].astype(np.intp), rows.data[stored]
            pairs = covariance.take(columns[:, :, None] * covariance.shape[1] + places[columns][:, None, :])
            own[chunk] += np.vecdot(np.matvec(pairs, values), values)
    return own


def _covariance(model: Elimination) -> Floats:
    """The effects' covariance where one row can meet it: [[a, 2b], [0, d]], (columns, size + remainder)."""
    rest = model.remainder.posterior[0, 0]
    if not model.blocks:
        return rest
    fitted = model.block_fit
    carried = (stacked(fitted) @ rest).reshape(fitted.shape)
    top = np.concatenate([model.blocks.posterior + carried @ fitted.mT, -2 * carried], axis=3)
    return np.concatenate([stacked(top)[0], np.pad(rest, ((0, 0), (model.structure.blocks.size, 0)))])
