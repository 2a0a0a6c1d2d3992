"""Which random terms a design can tell from the fixed effects, the residual and each other."""

from collections.abc import Sequence

import numpy as np

from sweepstats.arrays import Floats
from sweepstats.models.matrices import Matrix, gram, inverse
from sweepstats.models.mixed import RandomTerm

_ZERO = 1e-9
_PROBE_VALUES = 4000


def identifiable(x: Matrix, terms: Sequence[RandomTerm], residual: bool = True) -> list[str]:
    """For each term: "" to keep it, or what it duplicates: "fixed", "residual" or "earlier" terms.

    REML sees a term only through P Z Z' P, where P removes the columns of x (n, p). Its variance can be
    estimated when that matrix is no linear combination of P, which is the residual's, and of the kept terms'.
    The n-by-n matrices are compared by what they do to a few random vectors. The response plays no part.
    """
    if not terms:
        return []
    n, middle = x.shape[0], inverse(gram(x))

    def project(vectors: Floats) -> Floats:
        return vectors - (vectors @ x) @ middle @ x.T

    raw = np.random.default_rng(0).standard_normal((min(1 + _PROBE_VALUES // n, len(terms) + 2), n))
    probes = project(raw)
    noise = probes.ravel() / max(float(np.linalg.norm(probes)), _ZERO)
    kept = [noise] if residual else []
    verdicts = []
    for term in terms:
        image = project(_covariance_times(term, probes)).ravel()
        size = float(np.linalg.norm(image))
        if size**2 <= _ZERO**1.5 * (term.values**2).sum() ** 2 / n:
            verdicts.append("fixed")
            continue
        image = image / size
        if residual and 1 - (image @ noise) ** 2 < _ZERO:
            verdicts.append("residual")
            continue
        for direction in kept:
            image -= (image @ direction) * direction
        is_new = image @ image > _ZERO
        verdicts.append("" if is_new else "earlier")
        if is_new:
            kept.append(image / np.linalg.norm(image))
    return verdicts


def _covariance_times(term: RandomTerm, vectors: Floats) -> Floats:
    """Z Z' v for each row v of vectors (m, n)."""
    result = np.zeros_like(vectors)
    for values in term.values.T:
        for row, vector in zip(result, vectors, strict=True):
            row += values * np.bincount(term.codes, values * vector, term.n_levels)[term.codes]
    return result
