"""Whether numbers look measured, drawn at random or chosen by a person, and whether scores have a trend."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from sweepstats.arrays import Floats, Ints
from sweepstats.ingest.values import is_numeric

_KOLMOGOROV = 1.63
"""The 1% point of the Kolmogorov distribution."""
_MOST_LABELS = 30


def looks_measured(values: Floats | Sequence[float]) -> bool:
    """Measurements seldom repeat and are seldom round. Random searches draw such numbers too."""
    numbers = np.asarray(values, dtype=float)
    numbers = numbers[np.isfinite(numbers)]
    levels = np.unique(numbers)
    if len(levels) <= min(len(numbers) / 2, 20) or is_counter(levels):
        return False
    return not are_round(levels)


def looks_typed(values: Floats) -> bool:
    """Whether the numbers are round, evenly spaced, or few and short."""
    numbers = values[np.isfinite(values)].astype(float)
    levels = np.unique(numbers)
    if not is_odd(levels):
        return True
    if looks_measured(numbers):
        return False
    digits = 4 if len(levels) <= 10 else 3
    return all((level % 1 == 0 and level < 1e6) or float(f"{level:.{digits}g}") == level for level in levels)


def is_odd(values: Floats) -> bool:
    """Whether the numbers are neither round nor evenly spaced."""
    levels = np.unique(values[np.isfinite(values)]).astype(float)
    steps = np.diff(levels)
    return not (
        (len(steps) > 3 and np.ptp(steps) < 1e-6 * steps[0]) or is_counter(levels) or are_round(levels)
    )


def looks_planned(values: Floats) -> bool:
    """Whether the levels occur about equally often, and are round and recur or are spread evenly."""
    levels, counts = np.unique(values[np.isfinite(values)].astype(float), return_counts=True)
    if len(levels) < 2 or counts.max() > 2 * counts.min():
        return False
    gaps = [np.diff(levels), *([np.diff(np.log(levels))] if levels[0] > 0 else [])]
    is_even = len(levels) >= 8 and any(own.max() < 2 * own.min() for own in gaps)
    return is_even or (counts.min() > 1 and are_round(levels))


def is_a_ladder(values: Floats) -> bool:
    """Whether the levels are round and far from 1, like 1e-4 and 1e-3 or 2e9 and 5e9."""
    levels = np.unique(values[np.isfinite(values) & (values > 0)]).astype(float)
    return len(levels) > 1 and bool(levels[0] <= 1e-3 or levels[0] >= 1e3) and are_round(levels)


def are_round(levels: Floats) -> bool:
    """Whether most levels are like 0.3, 15, 64, 768 or 12,000."""
    sizes = np.abs(levels[(np.abs(levels) > 1e-300) & np.isfinite(levels)])
    leading = sizes / 10 ** np.floor(np.log10(sizes))
    is_round = np.isclose(2 * leading, np.rint(2 * leading)) | (np.log2(sizes) % 1 == 0)
    is_round |= (sizes >= 96) & (sizes % np.where(sizes < 1e5, 32, 65_536) == 0) | (sizes % 1000 == 0)
    return not len(sizes) or bool(is_round.mean() >= 0.7)


def is_counter(levels: Floats) -> bool:
    """Whether sorted distinct numbers count up by one from 0 or 1."""
    return len(levels) > 1 and levels[0] in (0, 1) and bool((np.diff(levels) == 1).all())


def is_worded(labels: pd.Series, share: float = 1 / 3) -> bool:
    """Whether a person named the runs, as in `no_dropout`. Names that differ only in numbers may be ids."""
    levels = labels.dropna().drop_duplicates()
    return levels.str.replace(r"\de|[\d\s._-]", "", regex=True).nunique() >= max(2, share * len(levels))


def _scales(values: pd.Series) -> list[Floats]:
    """The distinct values, and their logs."""
    levels = np.unique(values[np.isfinite(values)]).astype(float)
    return [] if len(levels) < 3 else [levels, np.log(levels)] if levels[0] > 0 else [levels]


def is_uniform(values: pd.Series) -> bool:
    """Whether the distinct values could be uniform or log-uniform draws, by the Kolmogorov-Smirnov test."""
    with np.errstate(all="ignore"):
        distances = [
            np.abs((own - own[0]) / np.ptp(own) - np.linspace(0, 1, len(own))).max()
            * min(len(own), 100) ** 0.5
            for own in _scales(values)  # at most 100 count, as no sampler is exactly uniform
        ]
    return bool(min(distances, default=0) < _KOLMOGOROV)


def is_flat(values: pd.Series) -> bool:
    """Whether they, or their logs, are likelier under a uniform distribution than under a normal one."""
    with np.errstate(all="ignore"):
        return any(
            np.ptp(own) * (len(own) + 1) / (len(own) - 1) < own.std() * np.sqrt(2 * np.pi * np.e)
            for own in _scales(values)
        )


def is_predictable(values: pd.Series, predictors: Sequence[Floats]) -> bool:
    """Whether a regression explains over half of the variance of the ranks. Each predictor is a `basis`."""
    used = (np.isfinite(values) & ~values.duplicated()).to_numpy()
    ranks = values[used].rank().to_numpy()
    design = np.column_stack([np.ones(len(ranks)), *(own[used] for own in predictors)])
    if len(ranks) < 6:
        return False
    slopes, _, rank, _ = np.linalg.lstsq(design, ranks)
    total, residual = len(ranks) * ranks.var(), float(np.square(ranks - design @ slopes).sum())
    df = len(ranks) - int(rank)
    return _is_significant(total - residual, rank - 1, residual, df) and residual / df < ranks.var() / 2


def has_trend(scores: pd.Series, run: Ints, steps: pd.Series, least: float = 0) -> bool:
    """Whether the scores within runs change along the steps, by at least this share of their variance."""
    table = pd.DataFrame({"score": scores.rank(), "step": steps.rank(), "run": run}).dropna()
    centred = table[["score", "step"]] - table.groupby("run").transform("mean")
    score, step = centred["score"].to_numpy(), centred["step"].to_numpy()
    if not step.any():
        return False
    explained = (score @ step) ** 2 / (step @ step)
    if explained < least * (score @ score):
        return False
    return _is_significant(explained, 1, score @ score - explained, len(table) - table["run"].nunique() - 1)


def basis(values: pd.Series) -> Floats:
    if is_numeric(values):
        return values.rank(pct=True).fillna(0.5).to_numpy()
    codes, levels = pd.factorize(values)
    return (codes[:, None] == np.arange(1, len(levels) if len(levels) <= _MOST_LABELS else 0)).astype(float)


def _is_significant(explained: float, df: int, residual: float, residual_df: int) -> bool:
    """The F test at the 1% level."""
    from scipy.special import fdtrc

    if min(df, residual_df) < 1 or explained <= 0:
        return False
    return residual <= 0 or bool(fdtrc(df, residual_df, explained / df / (residual / residual_df)) < 0.01)
