"""Letting a curve follow its levels where a parabola clearly fails, as at a learning rate that diverges."""

from collections.abc import Mapping

import pandas as pd

from sweepstats.arrays import Floats
from sweepstats.design.automatic.encoding import Curve, Encoding
from sweepstats.design.automatic.factors import SPARE_RUNS, misfit, rank_of, run_matrix
from sweepstats.design.automatic.groups import Grouping
from sweepstats.models.inference import f_test

MOST_KNOTS = 7
CLEAR_P = 0.001
OVERWHELMING = 5.0
"""A lone factor's levels differ beyond doubt when their spread is this many times that of a single score."""


def with_knots(
    encodings: Mapping[str, Encoding],
    settings: pd.DataFrame,
    y: Floats,
    run: Grouping,
    group: Grouping,
    checkpoint: str | None,
) -> dict[str, Encoding]:
    """A learning curve always follows its levels, as a parabola would turn its plateau into a decline."""
    found = dict(encodings)
    for name, curve in encodings.items():
        if not isinstance(curve, Curve) or not curve.n_bends or len(curve.levels) < 4:
            continue
        bent = curve.bent(settings[name], min(len(curve.levels), MOST_KNOTS) - 1)
        small, large = run_matrix(found, settings), run_matrix(found | {name: bent}, settings)
        if rank_of(large) - rank_of(small) < bent.n_bends - 1:
            continue
        if len(found) == 1 and len(large) - large.shape[1] < SPARE_RUNS:
            fails = _lone_factor_fails(small, large, y, run, group)
        else:
            fails = clearly_better(small, large, y, run, group)
        if fails or name == checkpoint:
            found[name] = bent
    return found


def clearly_better(small: Floats, large: Floats, y: Floats, run: Grouping, group: Grouping) -> bool:
    """Whether the `large` columns (runs, p) fit the runs' means over these groups better than `small`."""
    means = run.means(y - group.means(y)[group.codes])
    (before, before_df), (after, after_df) = misfit(small, means), misfit(large, means)
    return after_df >= SPARE_RUNS and _exceeds(before - after, before_df - after_df, after, after_df)


def _lone_factor_fails(small: Floats, large: Floats, y: Floats, run: Grouping, group: Grouping) -> bool:
    """Its runs are its levels, so only the scores within them can measure the noise."""
    if run.n_levels == 4 and (run * group).n_levels < len(y):
        return True  # One spare run is no measure of the noise between runs, and the seeds are one.
    centred = y - group.means(y)[group.codes]
    means, df = run.means(centred), len(y) - run.n_levels - group.n_levels + 1
    within = float(((centred - means[run.codes]) ** 2).sum())
    gain = (misfit(small, means)[0] - misfit(large, means)[0]) * len(y) / run.n_levels
    overwhelming = bool(means.var(ddof=1) * df > OVERWHELMING**2 * within)
    return overwhelming and _exceeds(gain, large.shape[1] - small.shape[1], within, df)


def _exceeds(gain: float, gain_df: int, noise: float, noise_df: int) -> bool:
    """The F test of two sums of squares."""
    if min(gain_df, noise_df) < 1 or noise <= 0:
        return False
    return f_test(gain / gain_df / (noise / noise_df), gain_df, noise_df).p_value < CLEAR_P
