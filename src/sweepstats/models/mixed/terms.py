"""The random part of a model, as arrays."""

from dataclasses import dataclass

from sweepstats.arrays import Floats, Ints


@dataclass(frozen=True)
class RandomTerm:
    """k correlated effects for each level of a factor. codes: (n,), in [0, n_levels); values: (n, k)."""

    codes: Ints
    n_levels: int
    values: Floats
