"""Rubin's rules, with the small-sample degrees of freedom of Barnard and Rubin, as in mice."""

from dataclasses import dataclass

import numpy as np

from sweepstats.arrays import Floats

_LEAST_SHARE = 1e-4


@dataclass(frozen=True)
class Pooled:
    estimate: Floats
    std_error: Floats
    df: Floats
    missing_information: Floats
    """The share of the information about each estimate that the blanks took away."""


def pool(estimates: Floats, variances: Floats, complete_df: Floats) -> Pooled:
    """estimates, variances: (imputations, r); complete_df: (r,), those of a fit with nothing missing."""
    count = len(estimates)
    between = (1 + 1 / count) * estimates.var(axis=0, ddof=1)
    total = variances.mean(axis=0) + between
    share = np.divide(between, total, out=np.full_like(total, np.nan), where=total > 0)
    df = _df(share, count - 1, complete_df)
    return Pooled(estimates.mean(axis=0), np.sqrt(total), df, share + (1 - share) * 2 / (df + 3))


def pool_jointly(estimates: Floats, covariances: Floats, complete_df: float) -> tuple[float, float]:
    """The F statistic (Li's D1) that q estimates are all zero, and its denominator df.

    estimates: (imputations, q); covariances: (imputations, q, q). For q = 1 it is `pool`'s t test.
    """
    count, size = estimates.shape
    mean, within = estimates.mean(axis=0), covariances.mean(axis=0)
    between = np.atleast_2d(np.cov(estimates, rowvar=False))
    increase = (1 + 1 / count) * np.trace(np.linalg.solve(within, between)) / size
    statistic = mean @ np.linalg.solve(within, mean) / size / (1 + increase)
    return float(statistic), float(_df(increase / (1 + increase), size * (count - 1), np.array(complete_df)))


def _df(share: Floats, between_df: int, complete_df: Floats) -> Floats:
    share = np.maximum(share, _LEAST_SHARE)
    observed = (1 - 2 / (complete_df + 3)) * complete_df * (1 - share)
    return 1 / (share**2 / between_df + 1 / observed)
