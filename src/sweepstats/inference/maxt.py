"""The max-t adjustment for comparing the two levels that look most different (Hothorn et al. 2008)."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np
from scipy.optimize import brentq
from scipy.special import fdtrc, ndtri, stdtr, stdtrit

from sweepstats.arrays import Floats
from sweepstats.tables.verdicts import ALPHA

MOST_LEVELS = 30
"""Past this many levels, the comparisons are taken to be equally precise, as in Tukey and Kramer's test."""
_DIRECTIONS, _BINS, _MANY_DF = 2048, 64, 1e7


@dataclass(frozen=True)
class MaxT:
    """The null distribution of the largest |t| over all pairs of levels.

    The levels' errors are a length times a direction. Along a direction, the largest |t| is the length times
    `reach`, and the squared length has an F distribution, so only the directions need to be sampled.
    """

    rank: int
    reach: Floats
    n_pairs: int

    @classmethod
    def of(cls, covariance: Floats) -> Self:
        """covariance: (levels, levels), of their estimated means."""
        size = len(covariance)
        if size > MOST_LEVELS or not np.isfinite(covariance).all():
            draws = _normals(size)
            centred = draws - draws.mean(axis=1, keepdims=True)
            return cls._binned(
                size - 1, np.ptp(draws, axis=1) / np.sqrt(2), np.linalg.norm(centred, axis=1), size
            )
        centring = np.eye(size) - 1 / size
        variances, axes = np.linalg.eigh(centring @ covariance @ centring)
        kept = variances > 1e-9 * variances[-1]
        if kept.sum() < 2:
            return cls(1, np.ones(1), 1)
        root = axes[:, kept] * np.sqrt(variances[kept]) @ axes[:, kept].T
        first, second = np.triu_indices(size, 1)
        pairs = root[first] - root[second]
        pairs /= np.maximum(np.linalg.norm(pairs, axis=1), 1e-300)[:, None]
        draws = _normals(size)
        largest, length = np.abs(draws @ pairs.T).max(axis=1), np.linalg.norm(draws @ axes[:, kept], axis=1)
        return cls._binned(int(kept.sum()), largest, length, size)

    @classmethod
    def _binned(cls, rank: int, largest: Floats, length: Floats, size: int) -> Self:
        return cls(rank, np.sort(largest / length).reshape(_BINS, -1).mean(axis=1), size * (size - 1) // 2)

    def p_value(self, statistic: Floats, df: Floats, shared: bool = True) -> Floats:
        """shared: whether all pairs rest on one estimate of the variance. If not, each t becomes a z."""
        statistic, df = np.abs(np.atleast_1d(statistic)), np.minimum(np.atleast_1d(df), _MANY_DF)
        plain = 2 * stdtr(df, -statistic)
        if not shared:
            statistic, df = -ndtri(plain / 2), np.full(len(df), _MANY_DF)
        tails = fdtrc(self.rank, df[:, None], (statistic[:, None] / self.reach) ** 2 / self.rank).mean(axis=1)
        return np.clip(tails, plain, np.minimum(plain * self.n_pairs, 1))

    def critical(self, df: float, shared: bool = True) -> float:
        """The |t| whose adjusted p-value is ALPHA."""
        low, high = -stdtrit(min(df, _MANY_DF), ALPHA / 2 / np.array([1, self.n_pairs]))
        if self.rank == 1 or not np.isfinite(high):
            return float(low)

        def excess(statistic: float) -> float:
            return float(self.p_value(np.array([statistic]), np.array([df]), shared)[0] - ALPHA)

        return float(brentq(excess, 0.999 * low, 1.001 * high))


@lru_cache(maxsize=32)
def _normals(size: int) -> Floats:
    """Fixed draws that hold each one's mirror image, so that the order of the levels changes nothing."""
    half = np.random.default_rng(size).standard_normal((_DIRECTIONS // 2, size))
    return np.vstack([half, half[:, ::-1]])
