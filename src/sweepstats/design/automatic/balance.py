"""Keeping groups with large or noisy scores from drowning out the others."""

import re
from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc, digamma, fdtrc, polygamma

from sweepstats.arrays import Floats, Ints
from sweepstats.design import runs
from sweepstats.design.automatic.factors import misfit
from sweepstats.design.automatic.groups import Grouping

WIDE_SCALES = 5.0
"""Scores are standardized when one group's spread is this many times another's."""
WIDE_NOISE = 3.0
"""Scores are weighted when one group's noise is this many times another's."""
_PERCENTAGE = re.compile(
    r"acc|f1|bleu|chrf|rouge|auc|precision|recall|exact|(?<![a-z])([ul]as|em|[wc]er)(?![a-z])"
)


@dataclass(frozen=True)
class Standardized:
    """Each group's mean and standard deviation."""

    centres: Floats
    spreads: Floats


@dataclass(frozen=True)
class Noise:
    ratio: float = 1.0
    """The noisiest group's standard deviation over the quietest's."""
    weights: Floats | None = None
    """One per row, with mean 1; None while the ratio is modest."""
    uneven: bool = False
    """Whether a test of one group must not borrow the other groups' noise."""


def standardize(y: Floats, groups: Grouping, response: str) -> Standardized | None:
    """None where the groups are on one scale, as accuracies are however little some of them vary."""
    if groups.n_levels < 2:
        return None
    centres, counts = groups.means(y), np.bincount(groups.codes)
    spreads = _moderated(np.bincount(groups.codes, (y - centres[groups.codes]) ** 2), counts - 1)
    if spreads.max() < WIDE_SCALES * spreads.min():
        return None
    sizes = np.hypot(centres, spreads)
    alike = sizes.max() < WIDE_SCALES * sizes.min() or _PERCENTAGE.search(response.casefold())
    return None if y.min() >= 0 and y.max() <= 100 and alike else Standardized(centres, spreads)


def measure_noise(y: Floats, groups: Grouping, run: Ints, x: Floats) -> Noise:
    """Compare the groups' noise: between seeds where there are any, else about each group's own fit.

    run: (n,) each row's run. x: (runs, p) the fixed columns.
    """
    if groups.n_levels < 2:
        return Noise()
    cells = Grouping((), runs.combine([groups.codes, run], len(y)))
    means, first = cells.means(y), runs.first_rows(cells.codes)
    owner = groups.codes[first]
    ends = np.cumsum(np.bincount(owner))[:-1]
    fits = [
        misfit(x[rows], own)
        for rows, own in zip(np.split(run[first], ends), np.split(means, ends), strict=True)
    ]
    between, between_df = np.array(fits).T
    within = np.bincount(groups.codes, (y - means[cells.codes]) ** 2)
    within_df = np.bincount(groups.codes) - np.bincount(owner)
    seeded = within_df.sum() >= between_df.sum() / 2 and within.any()
    spreads = _moderated(within, within_df) if seeded else _moderated(between, between_df)
    ratio = float(spreads.max() / spreads.min())
    if ratio < WIDE_NOISE:
        return Noise(ratio, None, _one_stands_out(between, between_df))
    # A group that is nearly stuck at one score is not thereby exact.
    weights = np.maximum(spreads, np.median(spreads) / 30)[groups.codes] ** -2.0
    return Noise(ratio, weights / weights.mean(), True)


def _moderated(squares: np.ndarray, df: Floats | Ints) -> Floats:
    """Each group's standard deviation, shrunk by as much as chance spreads them; all 1 if chance could."""
    known = (df > 0) & (squares > 1e-20 * squares.max())
    if known.sum() < 2 or not _differ(squares[known], df[known]):
        return np.ones(len(df))
    half = df[known] / 2
    logs = np.log(squares[known] / df[known]) - digamma(half) + np.log(half)
    chance = polygamma(1, half)
    real = max(logs.var(ddof=1) - chance.mean(), 0.0)
    spreads = np.full(len(df), np.exp(logs.mean() / 2))
    spreads[known] = np.exp((logs.mean() + (logs - logs.mean()) * real / (real + chance)) / 2)
    return spreads


def _differ(squares: Floats, df: Floats | Ints) -> bool:
    """Bartlett's test, at 0.1%, that variances differ."""
    statistic = df.sum() * np.log(squares.sum() / df.sum()) - df @ np.log(squares / df)
    correction = 1 + ((1 / df).sum() - 1 / df.sum()) / (3 * (len(df) - 1))
    return bool(chdtrc(len(df) - 1, statistic / correction) < 0.001)


def _one_stands_out(squares: Floats, df: Floats) -> bool:
    """Cochran's test, at 10%, that the largest variance is larger than the rest."""
    others, others_df = squares.sum() - squares, df.sum() - df
    usable = (df > 0) & (others_df > 0) & (others > 0)
    ratios = squares[usable] / df[usable] / (others[usable] / others_df[usable])
    return bool((fdtrc(df[usable], others_df[usable], ratios) < 0.1 / len(df)).any())
