"""Starting values from an earlier fit, whose rows, fixed effects and random terms may all differ."""

import zlib
from collections.abc import Sequence
from typing import Protocol

from sweepstats.arrays import Floats
from sweepstats.models.mixed.terms import RandomTerm

_SAMPLED_ROWS = 1000


class EarlierFit(Protocol):
    """keys: `term_keys` of its terms. covariances: (k, k) for each. sigma: the residual's deviation."""

    @property
    def keys(self) -> tuple[str | int, ...]: ...
    @property
    def covariances(self) -> tuple[Floats, ...]: ...
    @property
    def sigma(self) -> float: ...
    @property
    def converged(self) -> bool: ...


def term_keys(terms: Sequence[RandomTerm]) -> tuple[str | int, ...]:
    """Each term's name or, without one, a checksum of some of its rows."""
    keys = []
    for term in terms:
        rows = slice(None, None, 1 + len(term.codes) // _SAMPLED_ROWS)
        keys.append(term.name or zlib.crc32(term.codes[rows].tobytes() + term.values[rows].tobytes()))
    return tuple(keys)


def matching_covariances(terms: Sequence[RandomTerm], earlier: EarlierFit | None) -> list[Floats | None]:
    """Each term's covariance in the earlier fit, over its residual variance; None for a new term.

    Terms are matched by their keys. If none has a name or a match, as on other rows, they go by position.
    """
    if earlier is None or not earlier.converged:
        return [None] * len(terms)
    known = dict(zip(earlier.keys, earlier.covariances, strict=True))
    found = [known.get(key) for key in term_keys(terms)]
    unnamed = not any(term.name for term in terms)
    if unnamed and len(terms) == len(earlier.keys) and all(covariance is None for covariance in found):
        found = list(earlier.covariances)
    return [
        None if covariance is None or len(covariance) != term.k else covariance / earlier.sigma**2
        for term, covariance in zip(terms, found, strict=True)
    ]
