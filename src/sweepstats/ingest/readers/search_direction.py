"""Whether a search was maximizing or minimizing, from what its sampler did."""

import numpy as np
import pandas as pd

from sweepstats.arrays import Floats
from sweepstats.ingest.vocabulary import Goal

_STARTUP = 10
"""Optuna's samplers draw this many trials at random before they adapt."""
_DECISIVE, _DECISIVE_PULL = 3.0, 4.0
"""The z scores that settle it. The pull's is higher, as its null rests on the ranges that were seen."""
_MOST_TRIALS, _MOST_SETTINGS, _DRAWS = 100, 50, 200
_FEW_LEVELS = 6


def search_direction(scores: pd.Series, settings: pd.DataFrame) -> Goal | None:
    """`scores` and `settings` are those of the complete trials, in order. The signs must not disagree.

    Pruned trials say nothing: their value is the last one reported, which may be another quantity.
    """
    signs = [_drift(scores), _pull(scores, settings)]
    goals = set(filter(None, signs))
    return goals.pop() if len(goals) == 1 else None


def _drift(scores: pd.Series) -> Goal | None:
    """A rank test of a gain that starts after the random trials and levels off."""
    if len(scores) <= _STARTUP or scores.nunique() < 2:
        return None
    progress = 1 - _STARTUP / np.maximum(np.arange(1, len(scores) + 1), _STARTUP)
    return _side(np.corrcoef(scores.rank(), progress)[0, 1] * np.sqrt(len(scores) - 1), _DECISIVE)


def _side(z: float, decisive: float) -> Goal | None:
    return None if abs(z) < decisive else "max" if z > 0 else "min"


def _pull(scores: pd.Series, settings: pd.DataFrame) -> Goal | None:
    """Whether new trials lie nearer to the highest tenth of the earlier ones or to the lowest.

    Each is ranked among random draws by the difference of the two distances, which is uniform if the sampler
    does not adapt. A search with no continuous setting may be a grid, whose order pulls as well.
    """
    values = scores.to_numpy(float)[:_MOST_TRIALS]
    settings = settings.iloc[:_MOST_TRIALS, :_MOST_SETTINGS]
    if len(values) <= _STARTUP or not (settings.nunique() > len(values) / 2).any():
        return None
    rng = np.random.default_rng(0)
    axes = [_axis(own, rng) for _, own in settings.items() if own.nunique() > 1]
    trials, draws = (np.column_stack(own) for own in zip(*axes, strict=True))
    ranks = []
    for at in range(_STARTUP, len(values)):
        points, tenth = np.vstack([trials[at], draws]), -(-at // 10)
        order = np.lexsort((rng.random(at), values[:at]))
        low, high = (
            np.abs(points[:, None] - trials[own]).sum(axis=-1).min(axis=1)
            for own in (order[:tenth], order[-tenth:])
        )
        ranks.append(np.sign((low - high)[0] - (low - high)[1:]).mean())
    return _side(np.sum(ranks) * np.sqrt(3 / len(ranks)), _DECISIVE_PULL)


def _axis(values: pd.Series, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """A setting from 0 to 1, on the scale that the random trials were likelier drawn on; and such draws."""
    numbers = pd.to_numeric(values, errors="coerce").to_numpy(float)
    if not np.isfinite(numbers).all() or values.nunique() <= _FEW_LEVELS:
        codes = pd.factorize(values if np.isnan(numbers).any() else numbers, True, False)[0]
        return codes / max(codes.max(), 1), rng.integers(codes.max() + 1, size=_DRAWS) / max(codes.max(), 1)
    if numbers.min() > 0:
        logs = np.log(numbers)
        numbers = logs if logs[:_STARTUP].mean() + np.log(np.ptp(logs)) < np.log(np.ptp(numbers)) else numbers
    return (numbers - numbers.min()) / np.ptp(numbers), rng.random(_DRAWS)
