"""The sums and projections that several checks share."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from sweepstats.arrays import Floats, Ints
from sweepstats.models.matrices import Matrix, dense, level_sums


def means(codes: Ints, values: Matrix, weights: Floats) -> Floats:
    """The weighted mean of values (n,) or (n, k) for each code 0, 1, …"""
    if values.ndim == 2:
        return dense(level_sums(values, codes, weights)) / np.bincount(codes, weights)[:, None]
    return np.bincount(codes, weights * values) / np.bincount(codes, weights)


@dataclass(frozen=True)
class Anova:
    """Sums of squares of an explanation and of what it leaves, each with its degrees of freedom."""

    between: float
    df_between: float
    within: float
    df_within: float

    @classmethod
    def one_way(cls, codes: Ints, values: Floats, weights: Floats) -> "Anova":
        level = means(codes, values, weights)
        between = np.bincount(codes, weights) @ (level - np.average(values, weights=weights)) ** 2
        within = weights @ (values - level[codes]) ** 2
        return cls(float(between), len(level) - 1, float(within), len(values) - len(level))

    @property
    def noise(self) -> float:
        return max(self.within, 1e-15 * self.between, 1e-300) / self.df_within

    @property
    def statistic(self) -> float:
        return self.between / self.df_between / self.noise

    def p_value(self, inflation: float = 1.0) -> float:
        return float(special.fdtrc(self.df_between, self.df_within, self.statistic / inflation))

    def excess(self, inflation: float = 1.0) -> float:
        """The explained sum of squares beyond what chance would explain."""
        return max(0.0, self.between - inflation * self.df_between * self.noise)
