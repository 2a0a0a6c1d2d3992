"""Generalized linear models: pass/fail outcomes, counts and positive amounts."""

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from sweepstats.arrays import Bools, Floats, Ints
from sweepstats.errors import FitError
from sweepstats.models.base import Fit
from sweepstats.models.distributions import LEAST_DISPERSION
from sweepstats.models.estimates import Estimates
from sweepstats.models.irls import Regression, deviance, regress
from sweepstats.models.linear import conditioning
from sweepstats.models.matrices import dense, inverse_root
from sweepstats.models.problem import Problem
from sweepstats.models.sandwich import with_errors
from sweepstats.models.separation import certain_rows, find_separation
from sweepstats.models.tests import Test, f_test
from sweepstats.tables.models import DEVIANCE
from sweepstats.wording import count, listing, number

_INFINITE = "No finite estimate: some outcomes are predicted perfectly (separation). Use the factor's test."
_NO_EXCESS = "The counts vary no more than a Poisson's, so this fit is the Poisson one."
_OVERDISPERSED = 1.2
"""The Pearson ratio past which standard errors are 10% too small."""


class GeneralizedFit(Fit):
    model, method = "glm", "ML"

    def __init__(self, problem: Problem) -> None:
        start = regress(problem, problem.x)
        self.separation = find_separation(problem, problem.x, start.eta)
        """Under separation, what can still be estimated."""
        super().__init__(problem, self._estimate(problem, problem.x, start))
        if self.separation is not None:
            self._mark_separation(
                self.kept[self.separation.hidden], int(certain_rows(problem, start.eta).sum())
            )
        if self.family == "negative_binomial" and self.dispersion <= 10 * LEAST_DISPERSION:
            self.notes += (_NO_EXCESS,)
        ratio, p_value = self._overdispersion()
        if ratio > _OVERDISPERSED and p_value < 0.05 and self.errors == "model":
            remedy = "family: negative_binomial" if self.family == "poisson" else "a random term for each row"
            self.notes += (
                f"Overdispersion: the scores vary {number(ratio, 2)} times as much as the family "
                f"allows, so the intervals are too narrow. Use {remedy}, or the automatic model.",
            )

    @property
    def df_residual(self) -> float:
        return self.n_obs - self.rank - self.estimates.df_modes

    def finite(self, rows: Floats) -> Bools:
        return super().finite(rows) if self.separation is None else self.separation.estimable(rows)

    def joint(self, rows: Floats, method: str) -> Test:
        """Under separation a Wald test finds nothing, however clear the effect: compare likelihoods."""
        if self.finite(rows).all():
            return super().joint(rows, method)
        if self.errors == "cluster":
            return Test()
        back = conditioning(dense(self.problem.x))
        x = self.problem.x @ back @ np.linalg.svd(rows @ back)[2][len(rows) :].T
        try:
            smaller = self._estimate(self.problem, x, regress(self.problem, x))
        except FitError:
            return Test()
        return f_test(max(2 * (self.loglik - smaller.loglik), 0) / len(rows), len(rows), np.inf)

    def extra_tables(self) -> dict[str, pd.DataFrame]:
        problem, (ratio, p_value) = self.problem, self._overdispersion()
        constant = np.ones((self.n_obs, int(self.spec.has_intercept)))
        row = {
            "link": self.link,
            "deviance": deviance(problem, self.linear_predictor, self.dispersion),
            "null_deviance": deviance(
                problem, regress(problem, constant, self.dispersion).eta, self.dispersion
            ),
            "df": self.df_residual,
            "pearson_chi2": self._pearson(),
            "overdispersion": ratio,
            "p_value": p_value,
            "dispersion": self.dispersion if problem.distribution.has_dispersion else None,
            "theta": 1 / self.dispersion if self.family == "negative_binomial" else None,
            "separation": self.separation is not None,
        }
        return {DEVIANCE.name: DEVIANCE.frame([row])}

    def _estimate(self, problem: Problem, x: Floats, found: Regression) -> Estimates:
        distribution, (rows, rank) = problem.distribution, x.shape
        mu, slope = problem.link.mean(found.eta), problem.link.slope(found.eta)
        dispersion = fitted = found.dispersion
        df = np.inf
        if problem.options.family in ("gaussian", "gamma"):  # two estimates of the dispersion, as in R
            df = rows - rank
            dispersion = float(problem.size @ ((problem.y - mu) ** 2 / distribution.variance(mu, 1))) / df
            fitted = deviance(problem, found.eta, 1) / rows
            if not min(dispersion, fitted) > 0:
                raise FitError("The terms explain the response exactly, so there is no noise to model.")
        weights = problem.size * slope**2 / distribution.variance(mu, dispersion)
        root = inverse_root(x, weights)
        loglik = float(distribution.log_density(problem.y, mu, problem.size, fitted).sum())
        estimates = Estimates(
            found.beta, root @ root.T, loglik, rank + distribution.has_dispersion, df, dispersion
        )
        return (
            with_errors(problem, estimates, (problem.y - mu) / slope, weights)
            if x is problem.x
            else estimates
        )

    def _mark_separation(self, infinite: Ints, rows: int) -> None:
        self.hidden[infinite] = True
        self.term_notes |= dict.fromkeys(infinite.tolist(), _INFINITE)
        self.notes += (
            f"Separation: {listing(self.terms[at] for at in infinite)} can predict {count(rows, 'outcome')} "
            "perfectly, so the best estimate is infinite and is left empty. The factor tests compare "
            "likelihoods instead. For an estimate, add runs where the outcome changes, or use `bayes`.",
        )

    def _pearson(self) -> float:
        scale = self.dispersion if self.family in ("gaussian", "gamma") else 1
        return float(np.sum(self.pearson_residuals**2)) * scale

    def _overdispersion(self) -> tuple[float, float]:
        """Pearson's χ² over its df, where the family fixes the variance and the data could contradict it."""
        single = self.family == "binomial" and np.isin(self.y, (0, 1)).all() and self.trials is None
        if self.problem.distribution.has_dispersion or single or self.df_residual < 1:
            return np.nan, np.nan
        return self._pearson() / self.df_residual, float(chdtrc(self.df_residual, self._pearson()))
