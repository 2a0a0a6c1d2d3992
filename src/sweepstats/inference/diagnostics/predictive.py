"""Does data simulated from the fit look like the real data?"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy import special

from sweepstats import wording
from sweepstats.arrays import Floats
from sweepstats.inference.diagnostics.verdicts import Check, Evidence, require, worst
from sweepstats.tables.checks import PREDICTIVE

if TYPE_CHECKING:
    from sweepstats.models.base import Fit

_MOST_DRAWS, _FEWEST_DRAWS, _BUDGET = 100, 12, 2_000_000
_MOST_ROWS, _MOST_BINS = 20_000, 24


def predictive_check(fit: Fit, seed: int = 0) -> tuple[Check, pd.DataFrame]:
    """The verdict, on whichever feature of the scores the simulations miss most, and the plot's table."""
    observed = np.asarray(fit.y, dtype=float)
    require(len(observed) >= 8, "there are too few scores")
    draws = int(np.clip(_BUDGET // len(observed), _FEWEST_DRAWS, _MOST_DRAWS))
    simulated = np.asarray(fit.draw(draws, seed), dtype=float)
    require(np.isfinite(simulated).all(), "the fit's simulated scores are not all finite")
    if len(observed) > _MOST_ROWS:
        rows = np.random.default_rng(seed).choice(len(observed), _MOST_ROWS, replace=False)
        observed, simulated = observed[rows], simulated[:, rows]
    require(np.ptp(observed), "nearly all scores are equal")
    return _judge(observed, simulated, fit.family), _histogram(observed, simulated)


def _judge(observed: Floats, simulated: Floats, family: str) -> Check:
    scores, spread = np.vstack([observed, simulated]), observed.std()
    low, high = np.quantile(scores, [0.025, 0.975], axis=1)
    gaps = np.diff(np.unique(simulated[0]))
    grain = float(gaps.min()) if gaps.size else spread
    # Each feature's values, the difference that is notable, and the least that chance moves it by.
    features = {
        "standard deviation": (scores.std(axis=1), 0.15 * spread, 1e-3 * spread),
        "lower end (2.5th percentile)": (low, 0.3 * spread, grain / 2),
        "upper end (97.5th percentile)": (high, 0.3 * spread, grain / 2),
    }
    if family != "gaussian":
        features["share of zeros"] = (scores == 0).mean(axis=1), 0.05, 1 / len(observed)
    checks = []
    for name, (values, notable, least) in features.items():
        real, usual = values[0], np.median(values[1:])
        distance = (real - usual) / max(values[1:].std(ddof=1), least, 1e-12 * spread)
        p_value = min(1.0, 2 * len(features) * special.stdtr(len(simulated) - 1, -abs(distance)))
        if values[1:].min() <= real <= values[1:].max():
            p_value = max(p_value, 2 / len(scores))
        checks.append(
            Evidence(distance, p_value, abs(real - usual), notable, 2 * notable).judge(
                fine="Scores simulated from the fit look like the real ones.",
                found=f"The real scores' {name} is {wording.number(real)}, but about {wording.number(usual)} "
                "in data simulated from the fit.",
                remedy=_REMEDIES.get(
                    family, "Look for a missing predictor or random term, or try another family."
                ),
            )
        )
    return worst(checks)


_REMEDIES = {
    "gaussian": "If the score is bounded, a count or skewed, transform it or choose another `family`.",
    "poisson": "Try `family: negative_binomial`, which allows more spread and more zeros.",
}


def _histogram(observed: Floats, simulated: Floats) -> pd.DataFrame:
    """The end bins take in whatever lies beyond them."""
    (low, high), (floor, ceiling) = (
        np.quantile(observed, [0.002, 0.998]),
        np.quantile(simulated, [0.005, 0.995]),
    )
    reach = 0.5 * (high - low) or 1.0
    low, high = min(low, max(floor, low - reach)), max(high, min(ceiling, high + reach))
    bins = int(np.clip(np.sqrt(len(observed)) * 1.5, 6, _MOST_BINS))
    edges = np.linspace(low, high, bins + 1)
    values = np.unique(observed)
    grain = np.diff(values).min()
    if np.allclose(steps := (values - values[0]) / grain, steps.round(), rtol=0, atol=1e-6):
        # Counts and shares lie on a lattice, and each bin must hold equally many of its points.
        width = grain * np.ceil((high - low + grain) / grain / bins)
        start = values[0] + grain * (np.floor((low - values[0]) / grain + 1e-6) - 0.5)
        edges = start + width * np.arange((high - start) // width + 2)
    bins = len(edges) - 1
    at = np.clip((np.vstack([observed, simulated]) - edges[0]) // (edges[1] - edges[0]), 0, bins - 1)
    shares = np.array([np.bincount(row, minlength=bins) for row in at.astype(np.intp)]) / len(observed)
    usual = dict(
        zip(("low", "simulated", "high"), np.quantile(shares[1:], [0.025, 0.5, 0.975], axis=0), strict=True)
    )
    return PREDICTIVE.frame({"left": edges[:-1], "right": edges[1:], "observed": shares[0], **usual})
