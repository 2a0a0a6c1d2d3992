"""The range of the scores: their limits, their orders of magnitude, and successes out of so many trials."""

import re

import numpy as np

from sweepstats.arrays import Floats, Ints
from sweepstats.design import runs
from sweepstats.errors import SweepError

WIDE_RATIO = 10
_PERCENTAGE = re.compile(
    r"acc(?!um|el)|percent|pct|%|f1|bleu|chrf|rouge|auc|precision|recall|exact.?match(?!es)"
    r"|(?<![a-z])(rate|em|[ul]as|[wc]er)(?![a-z])"
)
_COUNT = re.compile(r"correct|right|wrong|count|success|error|hits|wins|solved|passed|^(n|k|num)(?![a-z])")


def limits(scores: Floats) -> tuple[float, float]:
    """The limits that the scores keep to: 0, and 1 or 100. Negated scores have their negated limits."""
    low, high = np.nanmin(scores), np.nanmax(scores)
    if low >= 0:
        return 0.0, next((top for top in (1.0, 100.0) if high <= top), np.inf)
    return (-limits(-scores)[1], 0.0) if high <= 0 else (-np.inf, np.inf)


def full_marks(name: str, scores: Floats) -> float:
    """1 or 100 if the name and the values are those of a share or a percentage, and else infinity."""
    return limits(scores)[1] if _PERCENTAGE.search(name.casefold()) and np.nanmin(scores) >= 0 else np.inf


def spans_magnitudes(costs: Floats, group: Ints) -> bool:
    """Whether the typical group's positive costs differ tenfold, and their logs are the less skewed."""

    def skew(values: Floats) -> float:
        return float(abs(np.mean((values - values.mean()) ** 3)) / values.std() ** 3)

    groups = [costs[rows] for rows in runs.members(group)]
    wide = [
        own.max() >= WIDE_RATIO * own.min() and skew(np.log(own)) < skew(own)
        for own in groups
        if len(own) > 2
    ]
    return sum(wide) > len(wide) / 2


def shares(name: str, scores: Floats, trials: Floats) -> tuple[Floats, str]:
    """The scores as shares of their trials, and what they were read as."""
    known = np.isfinite(scores + trials)
    y, n = scores[known], trials[known]
    if np.allclose(y, np.rint(y), rtol=0, atol=1e-7) and (y <= n).all() and not _is_percentage(name, y, n):
        return scores / trials, "a count"
    return (scores, "a share") if y.max() <= 1 else (scores / 100, "a percentage")


def _is_percentage(name: str, y: Floats, trials: Floats) -> bool:
    """Whole numbers up to 100, out of more trials than that, can be read either way."""
    if not 1 < y.max() <= 100 < trials.min():
        return False
    if _PERCENTAGE.search(name.casefold()):
        return True
    if _COUNT.search(name.casefold()) or np.median(y) < 50 or trials.min() < 200:
        return False
    raise SweepError(
        f'"{name}" runs from {y.min():g} to {y.max():g}, with {trials.min():,.0f} or more trials. Is it a '
        f"percentage or a count? Give it as a share: {name} / 100 for a percentage, or {name} over the "
        "trials for a count."
    )
