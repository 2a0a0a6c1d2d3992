"""Summaries over groups that one group cannot dominate (Agarwal et al., 2021; Demšar, 2006)."""

import numpy as np
import pandas as pd

from sweepstats.arrays import Floats, Ints
from sweepstats.tables.verdicts import ALPHA

N_RESAMPLES = 2000
MOST_RESAMPLED = 20_000_000
"""Scores drawn for all methods together. Past this, there are fewer resamples, and at last no interval."""


def interquartile_mean(values: Floats) -> Floats:
    """The mean of the middle half, along the last axis."""
    cut = values.shape[-1] // 4
    return np.sort(values, axis=-1)[..., cut : values.shape[-1] - cut].mean(axis=-1)


def iqm_interval(values: Floats, group: Ints, n_resamples: int, rng: np.random.Generator) -> Floats:
    """A percentile bootstrap of the seeds within each group or, with one score each, of the groups.

    group: ascending.
    """
    if len(values) < 2 or n_resamples < 200:
        return np.full(2, np.nan)
    _, starts, counts = np.unique(group, return_index=True, return_counts=True)
    if counts.max() == 1:
        starts, counts = np.array([0]), np.array([len(values)])
    draws = rng.random((n_resamples, len(values))) * np.repeat(counts, counts)
    resampled = values[np.repeat(starts, counts) + draws.astype(np.intp)]
    return np.quantile(interquartile_mean(resampled), [ALPHA / 2, 1 - ALPHA / 2])


def probability_of_improvement(values: Floats, group: Ints, others: Floats, others_group: Ints) -> float:
    """The chance that a run beats one of the other method's on a random shared group. A draw counts half."""
    shared, size = np.intersect1d(group, others_group), len(values) + len(others)
    if not len(shared):
        return np.nan
    places = np.unique(np.r_[values, others], return_inverse=True)[1]
    keys, against = group * size + places[: len(values)], np.sort(others_group * size + places[len(values) :])
    first, last = (np.searchsorted(against, (group + step) * size) for step in (0, 1))
    beaten = (np.searchsorted(against, keys, "left") + np.searchsorted(against, keys, "right")) / 2 - first
    chances = np.bincount(group, beaten / np.maximum(last - first, 1))[shared] / np.bincount(group)[shared]
    return float(chances.mean())


def mean_ranks(by_group: Floats) -> Floats:
    """by_group: (methods, groups) of merit. Ranks among fewer methods are stretched to the full range."""
    table = pd.DataFrame(by_group)
    return ((table.rank(ascending=False) / (table.count() + 1)).mean(axis=1) * (len(table) + 1)).to_numpy()
