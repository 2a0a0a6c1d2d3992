"""Satterthwaite's degrees of freedom, as lmerTest computes them.

An estimate's variance v is itself an estimate; df = 2 v² / var(v), by the delta method with the
observed Hessian. A variance at zero, or a correlation at ±1, is held there.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from sweepstats.arrays import Floats
from sweepstats.models.mixed.columns import Matrix


class Sensitivity(NamedTuple):
    """The derivatives of β's covariance in the variance parameters, for the standardized X.

    vcov: (batch, p, p). slopes: (batch, m, p, p), its derivatives with the residual variance profiled.
    uncertainty: R with 2RR' the parameters' covariance. floor: (batch,), 1 / the residual's own df.
    """

    vcov: Floats
    slopes: Floats
    uncertainty: Floats
    floor: Floats


def single_df(sensitivity: Sensitivity, contrasts: Matrix) -> Floats:
    """contrasts: (rows, p) or (batch, rows, p). -> (batch, rows); NaN for a row of zeros."""
    variance = _quadratic_forms(contrasts, sensitivity.vcov[:, None])
    with np.errstate(divide="ignore", invalid="ignore"):
        relative = _quadratic_forms(contrasts, sensitivity.slopes) / variance
        return 1 / (sensitivity.floor[:, None] + ((sensitivity.uncertainty.mT @ relative) ** 2).sum(axis=1))


def _quadratic_forms(contrasts: Matrix, matrices: Floats) -> Floats:
    """c'Mc for each row c. matrices: (batch, m, p, p). -> (batch, m, rows)"""
    if not sparse.issparse(contrasts):
        each = contrasts[..., None, :, :]
        return np.vecdot(each @ matrices, each)
    rows = sparse.csr_array(contrasts)
    forms = [(rows * (rows @ matrix)).sum(axis=1) for matrix in matrices.reshape(-1, *matrices.shape[2:])]
    return np.reshape(forms, (*matrices.shape[:2], rows.shape[0]))


def joint_df(sensitivity: Sensitivity, contrasts: Floats) -> Floats:
    """The F test's denominator df, which matches the mean of a sum of independent t². -> (batch,)"""
    spread, axes = np.linalg.eigh(np.nan_to_num(contrasts @ sensitivity.vcov @ contrasts.T))
    rank = len(contrasts) if (spread[:, :1] > 1e-8 * spread[:, -1:]).all() else _independent(contrasts)
    real = rank > np.arange(len(contrasts))[::-1]
    each = single_df(sensitivity, axes[..., real].mT @ contrasts)
    if not real.any():
        return np.full(len(spread), np.nan)
    with np.errstate(divide="ignore", invalid="ignore"):
        matched = 2 + real.sum() / (1 / (each - 2)).sum(axis=1)
        alike = np.ptp(each, axis=1) < 1e-8
    return np.where(alike, each[:, 0], np.where((each <= 2).any(axis=1), 2, matched))


def _independent(contrasts: Floats) -> int:
    lengths = np.linalg.norm(contrasts, axis=1, keepdims=True)
    return int(np.linalg.matrix_rank(contrasts / np.where(lengths > 0, lengths, 1)))
