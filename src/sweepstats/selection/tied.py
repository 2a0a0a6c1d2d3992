"""Multiple comparisons with the best (Hsu, 1984): the configurations that may be the best one."""

from functools import lru_cache

import numpy as np
from scipy.special import gammaincinv, log_ndtr, ndtr, ndtri, stdtrit

from sweepstats.arrays import Bools, Floats
from sweepstats.design import runs
from sweepstats.design.group_scales import variances_differ
from sweepstats.design.two_way import level_means
from sweepstats.selection.noise import Noise, Source, pooled
from sweepstats.selection.scores import Scores
from sweepstats.tables.verdicts import ALPHA, CONFIDENCE

N_LEADERS = 4
"""Each configuration is compared with this many of the top ones, as the very top may be the least certain."""
_NODES = np.linspace(-6, 6, 49)
_WEIGHTS = np.exp(-(_NODES**2) / 2) / np.exp(-(_NODES**2) / 2).sum()


def tied_with_best(scores: Scores, noise: Noise) -> Bools:
    """(configurations,): those that no leader beats by more than Dunnett's one-sided margin."""
    means, tied = scores.expected, np.ones(scores.n_configurations, dtype=bool)
    for leader in np.argsort(-means, kind="stable")[:N_LEADERS] if len(means) > 1 else ():
        variance, df = difference_variance(scores, noise, leader)
        tied &= means[leader] - means <= dunnett(len(means) - 1, df) * np.sqrt(variance)
    tied[np.argmax(scores.means)] = True
    return tied


def difference_variance(scores: Scores, noise: Noise, leader: int) -> tuple[Floats, float]:
    """The variance of the leader's mean less each other one, and its degrees of freedom.

    Configurations that are alike tend to suit the same groups. Where the differences from the leader vary
    more for some configurations than for others, each is judged by its own differences, group by group.
    """
    unpaired = noise.variance[leader] + noise.variance, float(noise.df[leader])
    if noise.source != Source.GROUPS:
        # Were the two equally good they would be about as noisy, and luck near a ceiling looks steady.
        as_other = noise.variance * scores.n_scores / scores.n_scores[leader]
        return np.maximum(noise.variance[leader], as_other) + noise.variance, unpaired[1]
    size, (configuration, group, means) = scores.n_configurations, scores.trained_cells
    own = np.full(len(scores.covered), np.nan)
    own[group[configuration == leader]] = means[configuration == leader]
    shared = ~np.isnan(own[group]) & (configuration != leader)
    other, differences = configuration[shared], (own[group] - means)[shared]
    counts = np.bincount(other, minlength=size)
    squares = runs.sums(other, (differences - level_means(other, differences)[other]) ** 2, size)
    known = counts > 1
    if not variances_differ(squares[known], counts[known] - 1, ALPHA):
        return unpaired
    variance, df = pooled(squares, np.maximum(counts - 1.0, 0), scores.means)
    complete = known & (counts == scores.n_groups) & (counts == scores.n_groups[leader])
    paired = variance / np.maximum(counts, 1) + 2 * noise.by_run
    # Half of each variance is the leader's own, which no pooling makes better known.
    return np.where(complete, paired, unpaired[0]), min(float(df[leader]), 4.0 * (counts.max() - 1))


def dunnett(n_others: int, df: float) -> float:
    """The one-sided critical value for comparing that many means with one, at correlation 1/2."""
    return _dunnett(n_others, round(max(df, 1.0), 1 if df < 30 else 0) if df < 2000 else 2000.0)


@lru_cache(maxsize=1024)
def _dunnett(n_others: int, df: float) -> float:
    """Quadrature over the shared mean's error and the estimated standard deviation, then Newton's method."""
    spread = np.sqrt(4 * gammaincinv(df / 2, ndtr(_NODES)) / df)[:, None]

    def normal_score(log_value: float) -> float:
        return ndtri(_WEIGHTS @ np.exp(n_others * log_ndtr(_NODES + np.exp(log_value) * spread)) @ _WEIGHTS)

    at = np.log(stdtrit(df, CONFIDENCE))
    for _ in range(30):
        here = normal_score(at)
        step = (ndtri(CONFIDENCE) - here) * 1e-5 / (normal_score(at + 1e-5) - here)
        at += np.clip(step, -0.5, 0.5)
        if abs(step) < 1e-5:
            break
    return float(np.exp(at))
