"""Ordinary and weighted least squares."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from sweepstats.arrays import Floats
from sweepstats.models.base import Fit
from sweepstats.models.estimates import Estimates
from sweepstats.models.matrices import gram, inverse
from sweepstats.models.problem import Problem
from sweepstats.models.sandwich import with_errors

_EXACT = "The terms explain the response exactly, which leaves no noise to base a test on."


class LinearFit(Fit):
    model = "lm"

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem, _estimate(problem))
        self.method = "OLS" if problem.weights is None else "WLS"


def conditioning(x: Floats) -> Floats:
    """(p, p): `x @ it` has orthogonal columns of mean square 1, so that no result depends on units."""
    return np.linalg.inv(np.linalg.qr(x, mode="r")) * np.sqrt(len(x))


def _estimate(problem: Problem) -> Estimates:
    y = problem.y - problem.offset
    estimates, residuals = (_normal_equations if sparse.issparse(problem.x) else _least_squares)(problem, y)
    if np.abs(residuals).max() <= 1e-13 * np.abs(y).max():
        return replace(estimates, vcov=estimates.vcov * np.nan, notes=(_EXACT,))
    return with_errors(problem, estimates, residuals, problem.size)


def _normal_equations(problem: Problem, y: Floats) -> tuple[Estimates, Floats]:
    """For a sparse x, which statsmodels does not take. A second pass removes the first's rounding."""
    x, size, (n, p) = problem.x, problem.size, problem.x.shape
    unscaled, beta = inverse(gram(x, size)), np.zeros(p)
    for _ in range(2):
        beta += unscaled @ (size * (y - x @ beta) @ x)
    residuals = y - x @ beta
    squares = size @ residuals**2
    with np.errstate(divide="ignore", invalid="ignore"):
        loglik = problem.distribution.log_density(y, y - residuals, size, squares / n).sum()
    return Estimates(beta, unscaled * squares / (n - p), loglik, p + 1, n - p, squares / (n - p)), residuals


def _least_squares(problem: Problem, y: Floats) -> tuple[Estimates, Floats]:
    from statsmodels.regression.linear_model import WLS

    back = conditioning(problem.x)
    result = WLS(y, problem.x @ back, problem.size, hasconst=False).fit(method="qr")
    with np.errstate(divide="ignore"):
        loglik = result.llf
    vcov = back @ result.cov_params() @ back.T
    estimates = Estimates(back @ result.params, vcov, loglik, len(back) + 1, result.df_resid, result.scale)
    return estimates, result.resid
