"""Responses drawn from a fitted model, and the model refitted to each."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

import numpy as np

from sweepstats.arrays import Floats
from sweepstats.errors import FitError, SweepError
from sweepstats.models.estimates import Refits

if TYPE_CHECKING:
    from sweepstats.models.base import Fit, Progress

MAX_DRAWS = 1_000_000


def check_draws(n: int, seed: int) -> None:
    if (
        not all(isinstance(number, int | np.integer) for number in (n, seed))
        or seed < 0
        or not 0 < n <= MAX_DRAWS
    ):
        raise SweepError(f"`n` must be a whole number from 1 to {MAX_DRAWS:,}, and `seed` one from 0 up.")


def group_part(fit: Fit, effects: Sequence[Floats]) -> Floats:
    """What each row gets from its levels' effects, given as (levels, effects) for each random block."""
    total = np.zeros(fit.n_obs)
    for block, effect in zip(fit.random, effects, strict=False):
        total += np.einsum("ij,ij->i", block.values, effect[block.grouping.codes])
    return total


def simulate(fit: Fit, n: int, seed: int, first: int) -> Iterator[tuple[Floats, list[Floats]]]:
    """Each response, with the group effects behind it. It depends only on the seed and its own number."""
    problem, fixed = fit.problem, fit.x @ fit.beta + fit.offset
    spectra = map(np.linalg.eigh, fit.estimates.covariances)
    roots = [axes * np.sqrt(np.maximum(sizes, 0)) for sizes, axes in spectra]
    for at in range(first, first + n):
        rng = np.random.default_rng([seed, at])
        effects = [
            rng.normal(size=(block.grouping.n_levels, len(root))) @ root.T
            for block, root in zip(fit.random, roots, strict=False)
        ]
        mean = problem.link.mean(fixed + group_part(fit, effects))
        yield problem.distribution.draw(rng, mean, problem.size, fit.dispersion), effects


def refit_each(fit: Fit, n: int, seed: int, first: int, progress: Progress) -> Refits:
    def blanks(*likes: Floats | float) -> tuple[Floats, ...]:
        return tuple(np.full((n, *np.shape(like)), np.nan) for like in likes)

    own = fit.estimates
    beta, dispersion = blanks(own.beta, own.dispersion)
    refits = Refits(beta, dispersion, blanks(*own.covariances), blanks(*own.modes), blanks(*own.modes))
    tables = (beta, dispersion, *refits.covariances, *refits.modes, *refits.simulated)
    for at, (response, effects) in enumerate(simulate(fit, n, seed, first)):
        with suppress(FitError):
            found = fit.solve(fit.problem.with_response(response)).estimates
            row: tuple[Floats | float, ...] = (
                found.beta,
                found.dispersion,
                *found.covariances,
                *found.modes,
                *effects,
            )
            for table, value in zip(tables, row, strict=True):
                table[at] = value
        if progress:
            progress(at + 1)
    return refits
