"""The best configuration against each baseline, paired by group and seed."""

from typing import Any

import numpy as np
import pandas as pd

from sweepstats.design.design import FEWEST_RANDOM_LEVELS, Design
from sweepstats.selection.differences import UNKNOWN, Error, verdicts
from sweepstats.selection.noise import Noise
from sweepstats.selection.scores import Scores, codes_of
from sweepstats.selection.winner import Winner


def baseline_scores(design: Design, scores: Scores, rows: pd.DataFrame) -> pd.DataFrame:
    """A baseline's `score` and `merit` with the design's `group` and `replicate`, on the design's groups."""
    roles = design.roles
    score = rows[roles.response].to_numpy(dtype=float, na_value=np.nan)
    group = codes_of(rows, design, roles.groups, design.group)
    if roles.replicate:
        replicate = codes_of(rows, design, (roles.replicate,), design.replicate)
    else:
        replicate = pd.Series(group).groupby(group).cumcount().to_numpy()
    spread = rows[roles.spread].to_numpy(dtype=float, na_value=np.nan) if roles.spread in rows else np.nan
    found = pd.DataFrame({"group": group, "replicate": replicate, "score": score, "spread": spread})
    found = found[(group < len(scores.covered)) & np.isfinite(score)]
    return found.assign(
        merit=scores.intercepts[found["group"]]
        + scores.slopes[found["group"]] * scores.units.merit(found["score"])
    )


def rows_of(scores: Scores, configuration: int) -> pd.DataFrame:
    own = scores.configuration == configuration
    return pd.DataFrame({name: getattr(scores, name)[own] for name in ("group", "replicate", "merit")})


def compare(scores: Scores, winner: Winner, baseline: pd.DataFrame, within: Noise | None) -> dict[str, Any]:
    """A row of the baselines table. within: the noise on just the groups that were scored."""
    best = rows_of(scores, winner.configuration)
    by_group = [side.groupby("group")["merit"].mean() for side in (best, baseline)]
    differences = (by_group[0] - by_group[1]).dropna()
    if differences.empty:
        return {"verdict": verdicts(np.array(np.nan), np.array(np.nan))[0]}
    best, baseline = (side[side["group"].isin(differences.index)] for side in (best, baseline))
    scored = _seed_error(scores, winner, best, baseline, within)
    error = scored
    if len(differences) >= FEWEST_RANDOM_LEVELS or np.isnan(scored.variance):
        error = Error.of_mean(differences.to_numpy()).at_least(scored)
    gain = float(differences.mean())
    units, other = scores.units, winner.observed - gain
    ends = units.difference(
        [winner.observed - winner.allowance, winner.observed], other, [-error.margin, error.margin]
    )
    # The pick can only have flattered the best, so it weakens a gain and leaves a loss as it is.
    tested = max(gain - winner.allowance, 0.0) if gain > 0 else gain
    return {
        "estimate": float(units.difference(winner.observed, other)),
        "corrected": float(units.difference(winner.estimate, other)),
        "conf_low": ends.min(),
        "conf_high": ends.max(),
        "p_value": float(error.p_value(tested)),
        "verdict": verdicts(error.p_value(tested), scored.p_value(tested))[0],
        "baseline_score": float(units.score(other)),
    }


def _seed_error(
    scores: Scores, winner: Winner, best: pd.DataFrame, baseline: pd.DataFrame, within: Noise | None
) -> Error:
    if within is None:
        return UNKNOWN
    keys = ["group", "replicate"]
    if scores.seed_effect.any():
        pairs = best.groupby(keys)["merit"].mean() - baseline.groupby(keys)["merit"].mean()
        by_seed = pairs.groupby("replicate").mean().to_numpy()
        if len(by_seed) > 1 and pairs.notna().all():
            return Error.of_mean(by_seed * np.sqrt(scores.overlap))
    variance, df = within.variance[winner.configuration], within.df[winner.configuration]
    # A baseline is taken to be no steadier than the best, unless enough of its own seeds show it.
    borrowed = Error.of(variance * len(best) / len(baseline), df)
    centred = baseline["merit"] - baseline.groupby("group")["merit"].transform("mean")
    own = Error.of_mean(centred.groupby(baseline["replicate"]).mean().to_numpy())
    other = own if own.df >= FEWEST_RANDOM_LEVELS - 1 else own.at_least(borrowed)
    return Error.of(variance + 2 * within.shared, df) + other
