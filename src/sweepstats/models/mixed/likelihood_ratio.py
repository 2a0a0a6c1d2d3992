"""The parametric bootstrap of a likelihood ratio, for random terms, where χ² does not hold."""

from dataclasses import dataclass

import numpy as np

from sweepstats.arrays import Floats
from sweepstats.models.mixed.solution import Progress, Solution

_TIE = 1e-6  # a statistic this near the observed one counts as reaching it; many are exactly zero


@dataclass(frozen=True)
class LikelihoodRatio:
    """statistic: twice the gain in log likelihood. draws: the same under the smaller model; NaN if failed."""

    statistic: float
    draws: Floats

    @property
    def failed(self) -> int:
        return int(np.isnan(self.draws).sum())

    @property
    def p_value(self) -> float:
        reached = int((self.draws >= self.statistic - _TIE).sum())
        return (1 + reached) / (1 + len(self.draws) - self.failed)


def bootstrap_lrt(
    small: Solution, large: Solution, n: int, seed: int, first: int = 0, progress: Progress | None = None
) -> LikelihoodRatio:
    """Simulate from `small`, and refit both. They share rows, weights and criterion; for REML also x."""
    draws: list[float] = []
    for y, _, wanted in small.draws(n, seed, first):
        gain = _logliks(large, y) - _logliks(small, y)
        draws.extend(np.maximum(2 * gain[wanted], 0))
        if progress:
            progress(len(draws))
    return LikelihoodRatio(max(2 * (large.loglik - small.loglik), 0.0), np.array(draws))


def _logliks(fit: Solution, y: Floats) -> Floats:
    optima = (fit.problem.optimize(part, fit.gamma)[0] for part in fit.problem.chunks(y))
    return np.concatenate([np.where(o.converged, -o.evaluation.point.deviance / 2, np.nan) for o in optima])
