"""Responses drawn from a fitted model, and the model refitted to each."""

from __future__ import annotations

from collections.abc import Sequence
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


def simulate(fit: Fit, n: int, seed: int, first: int) -> Floats:
    check_draws(n, seed)
    problem, fixed = fit.problem, fit.x @ fit.beta + fit.offset
    roots = [
        axes * np.sqrt(np.maximum(sizes, 0)) for sizes, axes in map(np.linalg.eigh, fit.estimates.covariances)
    ]
    responses = np.empty((n, fit.n_obs))
    for at in range(n):
        rng = np.random.default_rng([seed, first + at])
        effects = [
            rng.normal(size=(block.grouping.n_levels, len(root))) @ root.T
            for block, root in zip(fit.random, roots, strict=False)
        ]
        mean = problem.link.mean(fixed + group_part(fit, effects))
        responses[at] = problem.distribution.draw(rng, mean, problem.size, fit.dispersion)
    return responses


def refit_each(fit: Fit, n: int, seed: int, first: int, progress: Progress) -> Refits:
    def blank(like: Floats | float) -> Floats:
        return np.full((n, *np.shape(like)), np.nan)

    own = fit.estimates
    refits = Refits(
        blank(own.beta), blank(0), tuple(map(blank, own.covariances)), tuple(map(blank, own.modes))
    )
    for at in range(n):
        with suppress(FitError):
            found = fit.solve(fit.problem.with_response(fit.simulate(1, seed, first + at)[0])).estimates
            refits.beta[at], refits.dispersion[at] = found.beta, found.dispersion
            for into, value in zip(
                refits.covariances + refits.modes, found.covariances + found.modes, strict=True
            ):
                into[at] = value
        if progress:
            progress(at + 1)
    return refits
