"""Ordinary and weighted least squares."""

from dataclasses import replace

import numpy as np

from sweepstats.arrays import Floats
from sweepstats.models.base import Fit
from sweepstats.models.estimates import Estimates
from sweepstats.models.problem import Problem
from sweepstats.models.sandwich import with_errors

_EXACT = "The terms explain the response exactly, which leaves no noise to base a test on."


class LinearFit(Fit):
    model = "lm"

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem, _least_squares(problem))
        self.method = "OLS" if problem.weights is None else "WLS"


def conditioning(x: Floats) -> Floats:
    """(p, p): `x @ it` has orthogonal columns of mean square 1, so that no result depends on units."""
    return np.linalg.inv(np.linalg.qr(x, mode="r")) * np.sqrt(len(x))


def _least_squares(problem: Problem) -> Estimates:
    from statsmodels.regression.linear_model import WLS

    y, back = problem.y - problem.offset, conditioning(problem.x)
    result = WLS(y, problem.x @ back, problem.size, hasconst=False).fit(method="qr")
    with np.errstate(divide="ignore"):
        loglik = result.llf
    vcov = back @ result.cov_params() @ back.T
    estimates = Estimates(back @ result.params, vcov, loglik, len(back) + 1, result.df_resid, result.scale)
    if np.abs(result.resid).max() <= 1e-13 * np.abs(y).max():
        return replace(estimates, vcov=vcov * np.nan, notes=(_EXACT,))
    return with_errors(problem, estimates, result.resid, problem.size)
