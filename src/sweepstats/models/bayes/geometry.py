"""Coordinates in which a sweep's posterior is nearly a sphere. They change no prior and no result.

The sampler crawls where an intercept trades off against its groups' effects, and where some effects are
pinned by the data while others follow their prior. So the fixed effects absorb what they can of each random
term, and what remains is rotated to axes that each get their own blend of data and prior as a step size.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sweepstats.arrays import Floats, Ints
from sweepstats.models.mixed import RandomTerm

_MOST_ROTATED = 200


class TermAxes(NamedTuple):
    """One random term with m levels and k effects, in a model with p fixed terms."""

    codes: Ints
    values: Floats
    """(n, k), each column with a root mean square of one."""
    absorbed: Floats
    """(p, m, k): the fixed effects that best imitate each random effect."""
    rotation: Floats | None
    """(m, m), orthogonal; None where there are too many levels for it to pay."""
    information: Floats
    """(m, k, k): the data's precision along each axis."""


class Standardized(NamedTuple):
    """A model of n rows and p fixed terms, in units where every coefficient has the same prior."""

    x: Floats
    y: Floats
    offset: Floats
    size: Floats
    terms: tuple[TermAxes, ...]
    information: Floats
    """(p,), with `rotation` (p, p): the eigen-decomposition of the data's precision for the coefficients."""
    rotation: Floats
    noise_sd: float | None


def term_axes(x: Floats, terms: Sequence[RandomTerm], precision: Floats) -> tuple[TermAxes, ...]:
    """x: (n, p); precision: (n,), roughly how much each row says about its linear predictor."""
    weighted = x * precision[:, None]
    inverse = np.linalg.pinv(x.T @ weighted, hermitian=True).astype(float)
    return tuple(_axes(term, weighted, inverse, precision) for term in terms)


def spread(values: Floats) -> Floats:
    """Each column's root mean square, or one where it is all zeros."""
    size = np.sqrt(np.mean(values**2, axis=0))
    return np.where(size > 0, size, 1.0)


def _axes(term: RandomTerm, weighted: Floats, inverse: Floats, precision: Floats) -> TermAxes:
    values = term.values / spread(term.values)

    def by_level(rows: Floats) -> Floats:
        return np.stack([np.bincount(term.codes, column, term.n_levels) for column in rows.T], axis=1)

    own = np.stack([by_level(values * (precision * column)[:, None]) for column in values.T], axis=-1)
    cross = np.stack([by_level(weighted * column[:, None]).T for column in values.T], axis=-1)
    absorbed = np.tensordot(inverse, cross, axes=1)
    if term.n_levels > _MOST_ROTATED:
        return TermAxes(term.codes, values, absorbed, None, own)
    left = np.diag(np.trace(own, axis1=1, axis2=2)) - np.einsum("plk,pmk->lm", cross, absorbed)
    rotation = np.linalg.eigh(left)[1]
    lost = np.einsum("pkj,pij->jki", cross.mT @ rotation, absorbed.mT @ rotation)
    return TermAxes(term.codes, values, absorbed, rotation, np.tensordot(rotation.T**2, own, axes=1) - lost)
