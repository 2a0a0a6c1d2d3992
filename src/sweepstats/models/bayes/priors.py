"""Weak priors that follow the data's units, after rstanarm's. The sampler sees no units."""

from dataclasses import dataclass

import numpy as np

from sweepstats.arrays import Floats
from sweepstats.config.families import Bayes
from sweepstats.models import mixed
from sweepstats.models.bayes.geometry import Standardized, spread, term_axes
from sweepstats.models.problem import Problem
from sweepstats.wording import number


@dataclass(frozen=True)
class Units:
    """The coefficients are `centre + back @ standardized ones`, whose prior is N(0, prior_scale²) each."""

    centre: Floats
    back: Floats
    effects: tuple[Floats, ...]
    """(k,) for each random term: the mean of the exponential prior on each of its standard deviations."""
    noise: float
    """The same for the noise."""
    has_intercept: bool

    def coefficient_priors(self, prior_scale: float) -> list[str]:
        priors = [
            f"Normal({number(mean)}, {number(prior_scale * size)})"
            for mean, size in zip(self.centre, self.back.diagonal(), strict=True)
        ]
        if self.has_intercept:
            priors[0] += " at the terms' means"
        return priors


def exponential(mean: float) -> str:
    return f"Exponential(mean {number(mean)})"


def standardize(problem: Problem, options: Bayes) -> tuple[Standardized, Units]:
    family, x, y, size = problem.options.family, problem.x, problem.y, problem.size
    has_intercept = problem.spec.has_intercept
    means = x.mean(axis=0) * has_intercept
    means[0] = 0
    back = np.diag(1 / spread(x - means))
    back[0] -= means * back.diagonal()
    level = problem.link.apply(problem.distribution.start(y, size).mean()) - problem.offset.mean()
    level, unit, noise, offset = level * has_intercept, 1.0, 1.0, problem.offset + level * has_intercept
    if family == "gaussian":
        unit = float(spread(y - offset))
        noise, y, offset, size = unit * np.sqrt(size.mean()), (y - offset) / unit, 0 * y, size / size.mean()
    x, noise_sd = x @ back, options.noise_sd and options.noise_sd / noise
    precision = _precision(problem, x, y, size, noise_sd)
    information, rotation = np.linalg.eigh(x.T @ (x * precision[:, None]))
    terms = term_axes(x, problem.random_terms, precision)
    effects = tuple(unit / spread(term.values) for term in problem.random_terms)
    return (
        Standardized(x, y, offset, size, terms, information.clip(0), rotation, noise_sd),
        Units(level * np.eye(len(back))[0], unit * back, effects, noise, has_intercept),
    )


def _precision(problem: Problem, x: Floats, y: Floats, size: Floats, noise_sd: float | None) -> Floats:
    """Roughly how much each row says about its linear predictor. It only guides the sampler's steps."""
    family = problem.options.family
    if family in ("gaussian", "gamma"):
        linear = problem.link.apply(y)
        return size / (noise_sd or mixed.solve(x, problem.random_terms, linear, size).sigma) ** 2
    mean = problem.distribution.start(y, size)
    slope = problem.link.slope(problem.link.apply(mean))
    return size * slope**2 / problem.distribution.variance(mean, 0.25)
