"""Dunn and Smyth's randomized quantile residuals, which are standard normal when the family is right."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from scipy import special

from sweepstats.arrays import Floats

if TYPE_CHECKING:
    from sweepstats.models.base import Fit


def quantile_residuals(fit: Fit, seed: int) -> Floats:
    """A count's probability is spread evenly over its step of the distribution function."""
    if fit.family == "gamma":
        shape = fit.problem.size / fit.dispersion
        probability = special.gammainc(shape, shape * fit.y / fit.mean)
    else:
        counts = np.rint(fit.y * (_trials(fit) if fit.family == "binomial" else 1))
        below = np.where(counts > 0, _at_most(fit, np.maximum(counts - 1, 0)), 0)
        probability = below + np.random.default_rng([seed, 1, 0, 1]).random(fit.n_obs) * (
            _at_most(fit, counts) - below
        )
    return special.ndtri(np.clip(probability, 1e-16, 1 - 1e-16))


def _trials(fit: Fit) -> Floats:
    return np.maximum(np.rint(fit.problem.size), 1)


def _at_most(fit: Fit, counts: Floats) -> Floats:
    if fit.family == "binomial":
        wrong = _trials(fit) - counts
        return np.where(wrong > 0, special.betaincc(counts + 1, np.maximum(wrong, 1), fit.mean), 1)
    if fit.family == "poisson" or fit.dispersion < 1e-12:
        return special.pdtr(counts, fit.mean)
    return special.betainc(1 / fit.dispersion, counts + 1, 1 / (1 + fit.dispersion * fit.mean))
