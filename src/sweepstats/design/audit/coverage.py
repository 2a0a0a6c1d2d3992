"""The table behind the map of what was run."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from sweepstats import wording
from sweepstats.arrays import Bools, Ints
from sweepstats.design import runs
from sweepstats.design.design import Design
from sweepstats.design.subgrids import Subgrid
from sweepstats.tables.design import COVERAGE

MOST_SHOWN = 20_000


def coverage_table(design: Design, subgrids: Sequence[Subgrid]) -> pd.DataFrame:
    """The runs with scores, then the settings at which every run failed."""
    names, failed = list(design.factors), design.failed
    if not names:
        return COVERAGE.frame()
    settings = design.settings
    if len(failed) and set(names) <= set(failed.columns):
        tried = pd.concat([settings, failed[names].dropna(how="all")], ignore_index=True).infer_objects()
        settings = tried.take(np.sort(runs.first_rows(runs.codes(tried, names))))
    size = len(settings)
    n_scores = np.bincount(design.configuration, minlength=size)
    if size > MOST_SHOWN:
        shown = _sample(settings, n_scores == 0)
        settings, n_scores, size = settings.take(shown), n_scores[shown], len(shown)
    masks = [(subgrid.name, subgrid.mask(settings)) for subgrid in subgrids]
    subsets = [",".join(name for name, mask in masks if mask[run]) for run in range(size)]
    labels, values = [], []
    for name in names:
        numbers, levels = runs.levels(settings[name])
        labels.append(np.array([wording.level(level) for level in levels], dtype=object)[numbers])
        numeric = runs.is_numeric(settings[name])
        values.append(np.array(levels, dtype=float)[numbers] if numeric else np.full(size, np.nan))
    return COVERAGE.frame(
        {
            "run": np.tile(np.arange(size), len(names)),
            "factor": np.repeat(np.array(names, dtype=object), size),
            "level": np.concatenate(labels),
            "value": np.concatenate(values),
            "n_scores": np.tile(n_scores, len(names)),
            "failed": np.tile(n_scores == 0, len(names)),
            "subsets": subsets * len(names),
        }
    )


def _sample(settings: pd.DataFrame, failed: Bools) -> Ints:
    """More configurations than a map can show: a random sample, with every level and every failure."""
    firsts = [runs.first_rows(runs.codes(settings, [name])) for name in settings]
    drawn = np.random.default_rng(0).choice(len(settings), MOST_SHOWN, replace=False)
    return np.unique(np.concatenate([drawn, np.flatnonzero(failed), *firsts]))
