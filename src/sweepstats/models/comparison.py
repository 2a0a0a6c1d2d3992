"""`ss.compare`: likelihood-ratio tests between models, on their common rows and by maximum likelihood."""

from collections.abc import Sequence
from contextlib import suppress
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from sweepstats.arrays import Bools, Floats
from sweepstats.errors import FitError, SweepError, located
from sweepstats.models import mixed
from sweepstats.models.base import Fit, as_fits
from sweepstats.models.estimated import Capability, check_draws
from sweepstats.models.matrices import dense
from sweepstats.models.problem import Problem, pose
from sweepstats.models.spec import RandomEffect
from sweepstats.tables.models import COMPARISONS
from sweepstats.wording import count

_CONTINUOUS = ("gaussian", "gamma")


def compare(*fits: Fit, bootstrap: int = 0, seed: int = 0) -> pd.DataFrame:
    """A row per model, smallest first, each tested against the largest model before it that it contains.

    `bootstrap` is the number of simulations behind a p-value that is also right for random terms.
    """
    fits = as_fits(fits)
    if len(fits) < 2:
        raise SweepError("Give two or more fitted models, as in compare(fit(…), fit(…)).")
    with located("The models cannot be compared"):
        for fit in fits:
            fit.require(Capability.LIKELIHOOD)
    if bootstrap:
        check_draws(bootstrap, seed)
    masks = _common_rows(fits)
    pairs = sorted(map(_comparable, fits, masks), key=lambda pair: pair[0].n_parameters)
    models = [model for model, _ in pairs]
    _check_same_response(models)
    rows = []
    for at, (model, notes) in enumerate(pairs):
        row: dict[str, Any] = {name: getattr(model, name) for name in ("n_obs", "loglik", "aic", "bic")}
        smaller = next((other for other in models[:at][::-1] if _contains(model, other)), None)
        if smaller is not None:
            row |= _test(smaller, model, notes, bootstrap, seed)
            if smaller is not models[at - 1]:
                notes.append(f"Tested against {smaller.formula}.")
        elif at:
            notes.append(
                "No smaller model here is a special case of this one, so go by AIC: lower is better."
            )
        row |= {"formula": model.formula, "n_parameters": round(model.n_parameters)}
        rows.append(row | {"note": " ".join(notes) or None})
    return COMPARISONS.frame(rows)


def _common_rows(fits: Sequence[Fit]) -> list[Bools]:
    """For each fit, which of its rows all the fits have: by index, or by position where that repeats."""
    indexes = [fit.problem.data.index for fit in fits]
    used = [fit.problem.used for fit in fits]
    if all(index.is_unique for index in indexes):
        common = reduce(pd.Index.intersection, indexes)
        masks = [index.isin(common) for index in indexes]
    elif len(set(map(len, used))) == 1:
        masks = [np.logical_and.reduce(used)[own] for own in used]
    else:
        raise SweepError("The models' rows cannot be matched, as their index repeats. Fit them to one table.")
    if not masks[0].any():
        raise FitError("The models have no row in common. Fit them to the same table.")
    return masks


def _comparable(fit: Fit, rows: Bools) -> tuple[Fit, list[str]]:
    problem, notes = fit.problem, []
    if not rows.all():
        notes.append(
            f"Refitted to the {count(int(rows.sum()), 'row')} that all the models have, of {len(rows):,}."
        )
        weights = None if problem.weights is None else problem.weights[rows]
        trials = None if problem.options.trials is None or fit.trials is None else fit.trials[rows]
        problem = pose(problem.with_options(weights=weights, trials=trials).spec, problem.data[rows])
    if fit.method == "REML":
        notes.append("Refitted by maximum likelihood (ML), as REML likelihoods cannot be compared.")
        problem = problem.with_options(reml=False)
    if not np.isfinite(fit.loglik):
        raise FitError(f'"{fit.formula}" has no finite likelihood, so it cannot be compared.')
    return fit.solve(problem) if notes else fit, notes


def _check_same_response(models: Sequence[Fit]) -> None:
    first = models[0]
    for other in models[1:]:
        if other.n_obs != first.n_obs or not np.allclose(_aligned(other, first, other.y), first.y, 1e-9, 0):
            raise FitError(
                f'"{first.formula}" and "{other.formula}" were not fitted to the same scores, so their '
                "likelihoods cannot be compared. Fit both to one table, with one response."
            )
        if (other.family in _CONTINUOUS) != (first.family in _CONTINUOUS):
            raise FitError(
                f"A {first.family} likelihood cannot be compared with a {other.family} one, as one is for "
                "counts and the other for measurements. Use the same family."
            )


def _aligned(fit: Fit, like: Fit, values: Any) -> Any:
    """`values`, one for each row of `fit`, in the order of the rows of `like`."""
    own, wanted = fit.problem.data.index, like.problem.data.index
    return values if own.equals(wanted) or not own.is_unique else values[own.get_indexer(wanted)]


def _contains(large: Fit, small: Fit) -> bool:
    """Whether `small` is `large` with some parameters fixed."""

    def spanned(columns: Floats, by: Floats) -> bool:
        basis, columns = np.linalg.qr(by)[0], _aligned(small, large, columns)
        left = np.linalg.norm(columns - basis @ (basis.T @ columns), axis=0)
        return bool(np.all(left <= 1e-7 * np.linalg.norm(columns, axis=0)))

    def inside(block: RandomEffect, other: RandomEffect) -> bool:
        pairs = _aligned(small, large, block.grouping.codes) * other.grouping.n_levels + other.grouping.codes
        same = len(pd.unique(pairs)) == block.grouping.n_levels == other.grouping.n_levels
        return same and spanned(block.values, other.values)

    shift = small.offset - _aligned(large, small, large.offset)
    return (
        small.n_parameters < large.n_parameters
        and (small.family == large.family or (small.family, large.family) == ("poisson", "negative_binomial"))
        and small.link == large.link
        and np.allclose(_aligned(small, large, small.problem.size), large.problem.size)
        and spanned(np.column_stack([dense(small.problem.x), shift]), dense(large.problem.x))
        and all(any(inside(block, other) for other in large.random) for block in small.random)
    )


def _test(small: Fit, large: Fit, notes: list[str], bootstrap: int, seed: int) -> dict[str, float]:
    statistic, df = max(2 * (large.loglik - small.loglik), 0), large.n_parameters - small.n_parameters
    test = {"statistic": statistic, "df": df, "p_value": chdtrc(df, statistic)}
    if bootstrap:
        drawn = _simulated_statistics(small, large, bootstrap, seed)
        if len(drawn):
            test["bootstrap_p_value"] = (1 + np.sum(drawn >= statistic - 1e-6)) / (1 + len(drawn))
        if len(drawn) < bootstrap:
            notes.append(f"{bootstrap - len(drawn):,} of {bootstrap:,} simulations failed.")
    elif df > large.rank - small.rank:
        notes.append("A χ² test of a variance errs on the safe side; `bootstrap` gives a sharper one.")
    if large.errors != "model":
        notes.append("This test trusts the model's own variance, not the robust errors.")
    return test


def _simulated_statistics(small: Fit, large: Fit, n: int, seed: int) -> Floats:
    """The statistic on responses drawn from the smaller model, less the refits that failed."""
    alike = np.array_equal(small.y - small.offset, large.y - large.offset)
    if alike and large.model in ("lm", "lmer"):
        drawn = mixed.bootstrap_lrt(_solution(small.problem), _solution(large.problem), n, seed).draws
        return drawn[np.isfinite(drawn)]
    statistics = []
    for at in range(n):
        y = small.draw(1, seed, at)[0]
        with suppress(FitError):
            bigger = large.solve(large.problem.with_response(_aligned(small, large, y)))
            statistics.append(2 * (bigger.loglik - small.solve(small.problem.with_response(y)).loglik))
    return np.array(statistics)


def _solution(problem: Problem) -> "mixed.Solution":
    return mixed.solve(problem.x, problem.random_terms, problem.y - problem.offset, problem.weights, False)
