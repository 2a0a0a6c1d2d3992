"""The test and the verdict for a difference between two scores."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtr, stdtrit

from sweepstats.arrays import Floats
from sweepstats.tables.verdicts import ALPHA, Verdict


@dataclass(frozen=True)
class Error:
    """An estimated variance with its degrees of freedom. Sums follow Welch and Satterthwaite."""

    variance: Floats
    df: Floats

    @classmethod
    def of(cls, variance: ArrayLike, df: ArrayLike) -> "Error":
        return cls(np.asarray(variance, dtype=float), np.maximum(np.asarray(df, dtype=float), 1))

    @classmethod
    def of_mean(cls, values: Floats) -> "Error":
        """Of the mean along the last axis, blanks aside. It is NaN with fewer than two values."""
        given = ~np.isnan(values)
        counts = given.sum(axis=-1)
        means = np.nansum(values, axis=-1) / np.maximum(counts, 1)
        squares = np.nansum((values - means[..., None]) ** 2, axis=-1)
        return cls.of(squares / np.where(counts > 1, counts * (counts - 1), np.nan), counts - 1)

    def __add__(self, other: "Error") -> "Error":
        total = self.variance + other.variance
        share = np.divide(self.variance, total, out=np.ones(np.shape(total)), where=total > 0)
        return Error(total, 1 / (share**2 / self.df + (1 - share) ** 2 / other.df))

    def __getitem__(self, index: ArrayLike) -> "Error":
        return Error(self.variance[index], self.df[index])  # type: ignore[index]

    def at_least(self, other: "Error") -> "Error":
        """Whichever is larger, or known."""
        use = (other.variance > self.variance) | np.isnan(self.variance)
        return Error(np.where(use, other.variance, self.variance), np.where(use, other.df, self.df))

    @property
    def margin(self) -> Floats:
        return stdtrit(self.df, 1 - ALPHA / 2) * np.sqrt(self.variance)

    def p_value(self, estimate: ArrayLike) -> Floats:
        return 2 * stdtr(self.df, -np.abs(estimate) / np.maximum(np.sqrt(self.variance), 1e-150))


UNKNOWN = Error.of(np.nan, 1)


def verdicts(p_value: Floats, scored_p_value: Floats) -> list[str]:
    """scored_p_value: for just the groups that were scored, or NaN."""
    cases = [np.isnan(p_value), p_value < ALPHA, scored_p_value < ALPHA]
    choices = [Verdict.UNTESTED.value, Verdict.CLEAR.value, Verdict.SCORED_GROUPS.value]
    return np.atleast_1d(np.select(cases, choices, Verdict.UNCLEAR.value)).tolist()
