"""R² and the intraclass correlation, after Nakagawa and Schielzeth, with Johnson's random slopes.

The intervals need no refits: each variance is drawn from its pivot, and the ratios follow.
"""

import numpy as np
import pandas as pd

from sweepstats.arrays import Floats
from sweepstats.inference.diagnostics.components import Component, components
from sweepstats.inference.diagnostics.working import WorkingModel
from sweepstats.models.matrices import centred_gram
from sweepstats.tables.checks import FIT_QUALITY

_DRAWS = 2000
_LATENT_NOISE = {"logit": np.pi**2 / 3, "probit": 1.0, "cloglog": np.pi**2 / 6}


def fit_quality(model: WorkingModel) -> pd.DataFrame:
    """Each variance below is (1 + draws,): the estimate, and then the draws."""
    if (model.fit.hidden & ~model.fit.problem.aliasing.hidden).any():  # a coefficient is infinite
        return FIT_QUALITY.frame()
    rng = np.random.default_rng(model.seed)
    noise = _noise(model, rng)
    fixed = _fixed(model, rng)
    by_grouping: dict[str, Floats] = {block.grouping.name: np.zeros(1 + _DRAWS) for block in model.fit.random}
    for component in components(model.fit):
        by_grouping[component.grouping] += _random(component, rng)
    random = sum(by_grouping.values())
    total = fixed + random + noise

    ratios = {"R²": fixed / total}
    if model.mixed:
        ratios = {"marginal R²": fixed / total, "conditional R²": 1 - noise / total}
        ratios["ICC"] = random / (random + noise)
    if len(by_grouping) > 1:
        ratios |= {f"ICC of {name}": variance / (random + noise) for name, variance in by_grouping.items()}
    return FIT_QUALITY.frame(_row(measure, ratio) for measure, ratio in ratios.items())


def _row(measure: str, ratio: Floats) -> dict[str, object]:
    """A variance estimated at zero has no pivot here, so a ratio of zero gets no interval."""
    low, high = np.quantile(ratio[1:], [0.025, 0.975]) if ratio.any() else (np.nan, np.nan)
    bounds = {"conf_low": np.minimum(low, ratio[0]), "conf_high": np.maximum(high, ratio[0])}
    return {"measure": measure, "estimate": ratio[0], **bounds}


def _fixed(model: WorkingModel, rng: np.random.Generator) -> Floats:
    """The variance of the fixed part. Its root is nearly normal, once the errors' own share is taken out."""
    least_squares = model.family == "gaussian" and not model.mixed
    shares = model.weights / model.weights.sum() if least_squares else np.full(model.n, 1 / model.n)
    spread, vcov = centred_gram(model.x, shares) * model.n / (model.n - 1), model.fit.estimates.vcov
    slope = spread @ model.beta
    variance = float(model.beta @ slope)
    if variance <= 1e-24 * np.mean(model.fit.linear_predictor**2):
        return np.zeros(1 + _DRAWS)
    errors = np.sqrt(max(float(slope @ vcov @ slope), 0) / variance)
    centre = np.sqrt(max(variance - np.sum(spread * vcov) + errors**2, 0))
    df = np.clip(model.fit.uncertainty(slope[None], "satterthwaite")[1][0], 1, 1e6)
    return np.r_[variance, np.maximum(centre + errors * rng.standard_t(df, _DRAWS), 0) ** 2]


def _random(component: Component, rng: np.random.Generator) -> Floats:
    """The levels' raw variance is a scaled χ², and holds the noise in their means as well."""
    levels = component.free_levels
    raw = component.variance * levels / max(component.df, 1e-12)
    draws = raw * levels / rng.chisquare(levels, _DRAWS) - (raw - component.variance)
    return np.r_[component.variance, np.maximum(draws, 0)]


def _noise(model: WorkingModel, rng: np.random.Generator) -> Floats:
    """On the link's scale. Without random terms, it makes the Gaussian R² the usual one."""
    fit, variances = model.fit, 1 / model.weights
    if model.family == "gaussian":
        variance = variances.mean() if model.mixed else 1 / model.weights.mean()
        estimate = variance if model.mixed else variance * model.df / (model.n - 1)
        return np.r_[estimate, variance * model.df / rng.chisquare(max(model.df, 1), _DRAWS)]
    if model.binary and fit.link in _LATENT_NOISE:
        variance = _LATENT_NOISE[fit.link]
    elif fit.link == "log":  # the lognormal approximation, at the mean score
        mean = np.array([model.y.mean()])
        variance = np.log1p(
            fit.problem.distribution.variance(mean, fit.dispersion)[0]
            / mean[0] ** 2
            / fit.problem.size.mean()
        )
    else:  # the delta method
        variance = 1 / model.weights.mean()
    return np.full(1 + _DRAWS, variance)
