"""The coefficients of a generalized linear model, through statsmodels."""

import warnings
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from sweepstats.arrays import Floats, Ints
from sweepstats.design import runs
from sweepstats.errors import FitError
from sweepstats.models.distributions import LEAST_DISPERSION
from sweepstats.models.linear import conditioning
from sweepstats.models.matrices import Matrix, dense, row_codes
from sweepstats.models.problem import Problem

_MOST_DISPERSION = 1e4
_ROUNDS = 100
_MANY_ROWS = 5000
_LINKS = {"cloglog": "CLogLog", "inverse": "InversePower"}


@dataclass(frozen=True)
class Regression:
    beta: Floats
    eta: Floats
    dispersion: float = 1.0
    """The negative binomial's; no other family's estimates depend on theirs."""


def regress(problem: Problem, x: Floats, dispersion: float | None = None) -> Regression:
    """x: (rows, columns) of full rank, which need not be the problem's own. A dispersion given is held."""
    if dispersion or problem.options.family != "negative_binomial":
        return _reweighted(problem, x, dispersion or 1.0)
    found = _reweighted(problem, x, 0.1)
    for _ in range(_ROUNDS):
        dispersion = _best_dispersion(problem, problem.link.mean(found.eta))
        if abs(dispersion - found.dispersion) <= 1e-5 * dispersion + 1e-3 / x.shape[0] / problem.y.mean():
            return replace(found, dispersion=dispersion)
        found = _reweighted(problem, x, dispersion, found.eta)
    raise _failure(problem)


def deviance(problem: Problem, eta: Floats, dispersion: float) -> float:
    return float(_family(problem, dispersion).deviance(problem.y, problem.link.mean(eta), problem.size))


def _family(problem: Problem, dispersion: float) -> Any:
    from statsmodels.genmod import families

    link = getattr(families.links, _LINKS.get(problem.link.name, problem.link.name.title()))()
    if problem.options.family == "negative_binomial":
        return families.NegativeBinomial(link, alpha=dispersion, check_link=False)
    return getattr(families, problem.options.family.title())(link, check_link=False)


def _reweighted(problem: Problem, x: Floats, dispersion: float, start: Floats | None = None) -> Regression:
    from statsmodels.genmod.generalized_linear_model import GLM

    if not x.shape[1]:
        return Regression(np.zeros(0), problem.offset, dispersion)
    counts = problem.options.family not in ("gaussian", "gamma")
    first, kinds = _kinds(x, problem.offset) if counts else (np.arange(x.shape[0]),) * 2
    size, offset = np.bincount(kinds, problem.size), problem.offset[first]
    y = problem.y if len(first) == len(kinds) else np.bincount(kinds, problem.size * problem.y) / size
    back = conditioning(rows := dense(x[first]))
    columns = rows @ back
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        if start is None:
            start = _start(problem)
        family = _family(problem, dispersion)
        model = GLM(y, columns, family, offset, var_weights=size, hasconst=False)
        try:
            guess = (np.bincount(kinds, start) / np.bincount(kinds) - offset) @ columns / len(first)
            result = model.fit(guess, maxiter=_ROUNDS, scale=1.0, atol=1e-9 * counts, rtol=1e-12)
        except (ValueError, np.linalg.LinAlgError):
            raise _failure(problem) from None
        eta = (columns @ result.params + offset)[kinds]
        density = problem.distribution.log_density(
            problem.y, problem.link.mean(eta), problem.size, dispersion
        )
    steps = np.abs(np.diff(result.fit_history["deviance"][-2:]))
    if not (np.isfinite(density).all() and (result.converged or steps.max() < 1e-6)):
        raise _failure(problem)
    return Regression(back @ result.params, eta, dispersion)


def _kinds(x: Matrix, offset: Floats) -> tuple[Ints, Ints]:
    """One row of each kind, and each row's kind. Rows of one kind count as one, with their mean."""
    if (n := x.shape[0]) > _MANY_ROWS:
        kinds = runs.combine([row_codes(x)[1], np.unique(offset, return_inverse=True)[1]], n)
        if runs.n_levels(kinds) < n:
            return runs.first_rows(kinds), kinds
    return np.arange(n), np.arange(n)


def _start(problem: Problem) -> Floats:
    """Halfway to the mean, so that a projection on the columns is likely to stay in the link's range."""
    means = problem.distribution.start(problem.y, problem.size)
    eta = problem.link.apply((means + means.mean()) / 2)
    return np.where(np.isfinite(eta), eta, problem.link.apply(np.abs(means).mean(keepdims=True)))


def _best_dispersion(problem: Problem, mu: Floats) -> float:
    from scipy.optimize import minimize_scalar

    y, size = problem.y, problem.size
    if size @ ((y - mu) ** 2 - y) <= 0:  # the likelihood's slope at the Poisson
        return LEAST_DISPERSION

    def loss(log_dispersion: float) -> float:
        return -float(problem.distribution.log_density(y, mu, size, np.exp(log_dispersion)).sum())

    bounds = np.log([LEAST_DISPERSION, _MOST_DISPERSION])
    return float(np.exp(minimize_scalar(loss, bounds=bounds, options={"xatol": 1e-7}).x))


def _failure(problem: Problem) -> FitError:
    usual = problem.distribution.links[0]
    remedy = "Use fewer terms" if problem.link.name == usual else f"Use the usual {usual} link"
    return FitError(
        f"The {problem.options.family} fit with the {problem.link.name} link did not converge. "
        f"{remedy}, and look for extreme values in the predictors."
    )
