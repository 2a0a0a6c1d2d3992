"""Random values for blanks from a linear mixed model, so that they share their run's and group's luck."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sweepstats.arrays import Bools, Floats, Ints
from sweepstats.errors import FitError
from sweepstats.models import mixed
from sweepstats.models.identifiable import identifiable
from sweepstats.models.mixed import RandomTerm, Solution

DONORS = 5


@dataclass(frozen=True)
class Predictor:
    """A model of the known values, with the design (n, p) of all rows."""

    x: Floats
    terms: Sequence[RandomTerm]
    weights: Floats
    known: Bools
    solution: Solution

    @classmethod
    def of(
        cls, x: Floats, terms: Sequence[RandomTerm], y: Floats, weights: Floats, known: Bools
    ) -> "Predictor":
        if known.sum() < x.shape[1] + 2:
            raise FitError("too few of its values are known")
        seen = [RandomTerm(term.codes[known], term.n_levels, term.values[known]) for term in terms]
        kept = [at for at, duplicate in enumerate(identifiable(x[known], seen)) if not duplicate]
        solution = mixed.solve(x[known], [seen[at] for at in kept], y[known], weights[known])
        if not solution.converged:
            raise FitError("the model of its known values did not converge")
        return cls(x, [terms[at] for at in kept], weights, known, solution)

    @property
    def expected(self) -> Floats:
        return self.x @ self.solution.beta + self._random_part(self.solution.modes)

    def draw(self, rng: np.random.Generator) -> tuple[Floats, Floats]:
        """A plausible mean for every row, and noise about it.

        Data simulated from the model are predicted just as the real ones were. The errors of that prediction
        carry the doubt about coefficients and group effects, and the ratio of the two noise estimates the
        doubt about the noise. Without random terms this is exactly the Bayesian draw.
        """
        effects = [
            rng.multivariate_normal(
                np.zeros(len(covariance)), covariance, term.n_levels, check_valid="ignore"
            )
            for term, covariance in zip(self.terms, self.solution.covariances, strict=True)
        ]
        mean, noise = self._random_part(effects), rng.normal(0, self.solution.sigma / np.sqrt(self.weights))
        again = self.solution.refit((mean + noise)[None, self.known])
        error = mean - self.x @ again.beta[0] - self._random_part([modes[0] for modes in again.modes])
        stretch = self.solution.sigma / again.sigma[0]
        return self.expected + stretch * error, stretch * noise

    def _random_part(self, effects: Sequence[Floats]) -> Floats:
        parts = (
            np.sum(term.values * own[term.codes], axis=1)
            for term, own in zip(self.terms, effects, strict=True)
        )
        return sum(parts, np.zeros(len(self.x)))


def donors(predictors: Sequence[Predictor], rng: np.random.Generator) -> Ints:
    """Predictive mean matching: for each blank, one of the known rows with the nearest predictions."""
    from scipy.spatial import KDTree

    known = predictors[0].known
    theirs = np.column_stack([one.expected[known] for one in predictors])
    own = np.column_stack([one.draw(rng)[0][~known] for one in predictors])
    places = min(DONORS, len(theirs))
    nearest = KDTree(theirs).query(own, k=list(range(1, places + 1)))[1]
    chosen = nearest[np.arange(len(own)), rng.integers(places, size=len(own))]
    # Many rows of a grid have the same prediction, and any of them may give.
    ties = np.unique(np.round(theirs / (theirs.std() or 1), 9), axis=0, return_inverse=True)[1].ravel()
    sizes, tie = np.bincount(ties), ties[chosen]
    order = np.flatnonzero(known)[np.argsort(ties, kind="stable")]
    return order[(np.cumsum(sizes) - sizes)[tie] + rng.integers(sizes[tie])]
