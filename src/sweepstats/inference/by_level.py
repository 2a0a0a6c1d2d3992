"""Least squares within each group or fold, which shows how much a contrast varies between them."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from sweepstats.arrays import Floats, Ints
from sweepstats.design import runs
from sweepstats.models.matrices import Matrix, gram, scaled

_RIDGE = 1e-10
_PROBES = 2


@dataclass(frozen=True)
class ByLevel:
    """beta: (levels, p). unseen: (probes, levels, p), random changes that a level's scores cannot detect.

    Both are for the columns at `places`, divided by `sizes`. exact: whether no level leaves a residual.
    """

    places: Ints
    sizes: Floats
    beta: Floats
    unseen: Floats
    exact: bool

    @classmethod
    def of(cls, x: Matrix, places: Ints, y: Floats, weights: Floats, codes: Ints) -> Self:
        """All levels are solved as one sparse, block-diagonal system. A tiny ridge makes it regular."""
        # With the fullest columns last, the factors stay sparse.
        places = places[np.argsort((x != 0).sum(axis=0)[places], kind="stable")]
        own, y = scaled(x[:, places], np.sqrt(weights)), y * np.sqrt(weights)
        n_levels, p = runs.n_levels(codes), len(places)
        sizes = np.sqrt((own * own).sum(axis=0) / n_levels)
        sizes[sizes == 0] = 1
        blocks, products = _by_blocks(own @ sparse.diags_array(1 / sizes), codes)
        products = sparse.csc_array(products + _RIDGE * sparse.eye_array(n_levels * p))
        solve = splu(products, permc_spec="NATURAL", diag_pivot_thresh=0, panel_size=1).solve
        beta, unseen = (
            np.zeros(n_levels * p),
            np.random.default_rng(0).standard_normal((n_levels * p, _PROBES)),
        )
        for _ in range(2):
            beta, unseen = beta + solve(blocks.T @ (y - blocks @ beta)), _RIDGE * solve(unseen)
        exact = np.linalg.norm(y - blocks @ beta) <= 1e-9 * np.linalg.norm(y)
        unseen = unseen.T.reshape(_PROBES, n_levels, p)
        return cls(places, sizes, beta.reshape(n_levels, p), unseen, bool(exact))

    def contrasts(self, rows: Floats) -> Floats:
        """(levels, len(rows)); NaN where a level's scores cannot give the contrast."""
        unit = rows[:, self.places] / self.sizes
        missed = np.abs(self.unseen @ unit.T).max(axis=0)
        return np.where(missed <= 1e-5 * np.linalg.norm(unit, axis=1), self.beta @ unit.T, np.nan)


def _by_blocks(x: Matrix, codes: Ints) -> tuple[Matrix, Matrix]:
    """x with a set of columns for each level, and its cross-products."""
    (n, p), n_levels = x.shape, runs.n_levels(codes)
    if sparse.issparse(x):
        x = sparse.csr_array(x)
        columns = x.indices + p * np.repeat(codes, np.diff(x.indptr))
        blocks = sparse.csr_array((x.data, columns, x.indptr), (n, n_levels * p))
        return blocks, blocks.T @ blocks
    x = np.ascontiguousarray(x)
    products = np.array([gram(x[rows]) for rows in runs.members(codes)])
    blocks = sparse.bsr_array((x[:, None], codes, np.arange(n + 1)), (n, n_levels * p)).tocsr()
    return blocks, sparse.bsr_array((products, np.arange(n_levels), np.arange(n_levels + 1)))


def moments(values: Floats) -> tuple[Floats, Floats, Floats]:
    """The count, mean and variance of each column's known values."""
    count = np.isfinite(values).sum(axis=0).astype(float)
    mean = np.nansum(values, axis=0) / np.maximum(count, 1)
    return count, mean, np.nansum((values - mean) ** 2, axis=0) / np.maximum(count - 1, 1)
