"""Generalized linear mixed models, by the Laplace approximation."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from sweepstats.arrays import Floats
from sweepstats.errors import FitError
from sweepstats.models import mixed
from sweepstats.models.estimates import Estimates
from sweepstats.models.glm import GeneralizedFit
from sweepstats.models.irls import Regression
from sweepstats.models.lmer import NO_CONVERGENCE
from sweepstats.models.matrices import row_forms
from sweepstats.models.options import Options
from sweepstats.models.problem import Problem
from sweepstats.models.separation import find_separation
from sweepstats.models.tests import Test, f_test, wald

_MANY_SCORES = 5000


class GeneralizedMixedFit(GeneralizedFit):
    """Estimates and standard errors are glmer's. Its z tests ignore how few groups and runs there are, so
    the df come from a REML fit of the nearest linear mixed model, as do the errors for `kenward-roger`.
    """

    model, method = "glmer", "Laplace"

    def uncertainty(self, rows: Floats, method: str) -> tuple[Floats, Floats]:
        free = rows @ self._free
        return np.sum(free @ self._vcov(method) * free, axis=1), self._nearest.satterthwaite(free)

    def joint(self, rows: Floats, method: str) -> Test:
        if not self.finite(rows).all():
            return super().joint(rows, method)
        free = rows @ self._free
        statistic = wald(rows @ self.estimates.beta, free @ self._vcov(method) @ free.T) / len(rows)
        return f_test(statistic, len(rows), self._nearest.satterthwaite_joint(free))

    def working_model(self) -> Problem:
        """With many scores, a term that has a level for each joins the noise, whose scale is then free."""
        problem = super().working_model()
        single = [at for at, term in enumerate(problem.random_terms) if term.n_levels == self.n_obs]
        if self.n_obs < _MANY_SCORES or not single or len(self.random) == 1:
            return problem
        variance = row_forms(self.random[single[0]].values, self.estimates.covariances[single[0]])
        others = tuple(effect for at, effect in enumerate(self.random) if at != single[0])
        spec = replace(problem.spec, random=others, options=Options())
        return replace(problem, spec=spec, weights=1 / (1 / problem.size + variance))

    def _vcov(self, method: str) -> Floats:
        return (
            self._nearest.vcov
            if method == "kenward-roger"
            else self._free.T @ self.estimates.vcov @ self._free
        )

    @cached_property
    def _free(self) -> Floats:
        """(rank, columns): picks the columns that separation leaves to estimate."""
        return np.eye(self.rank)[:, slice(None) if self.separation is None else self.separation.kept]

    @cached_property
    def _nearest(self) -> mixed.Solution:
        linear = self.working_model()
        x = linear.x if self.separation is None else linear.x[:, self.separation.kept]
        sigma = None if self.family in ("gamma", "gaussian") else linear.options.sigma
        response = linear.y - linear.x @ self.estimates.beta
        found = mixed.solve(x, linear.random_terms, response, linear.weights, sigma=sigma, start=linear.start)
        if not found.converged:
            raise FitError(NO_CONVERGENCE)
        return found

    def _estimate(self, problem: Problem, x: Floats, found: Regression) -> Estimates:
        """Under separation, the infinite part of β stays where the fit without random terms left it."""
        separation = find_separation(problem, x, found.eta)
        free = np.arange(x.shape[1]) if separation is None else separation.kept
        if not len(free):
            raise FitError(
                "The fixed terms predict every outcome perfectly (separation), which leaves nothing for "
                "random terms to explain. Fit the model without them."
            )
        held = found.eta - x[:, free] @ found.beta[free]
        continuous = problem.options.family in ("gamma", "gaussian")
        fit = mixed.solve_generalized(
            x[:, free],
            problem.random_terms,
            problem.y,
            problem.size,
            held,
            problem.distribution,
            problem.link,
            found.beta[free],
            super()._estimate(problem, x, found).dispersion if continuous else found.dispersion,
            problem.start,
            # The automatic model and refits take their errors from the working model.
            exact_errors=bool(problem.spec.formula) and problem.start is None,
        )
        if fit is None:
            raise FitError(NO_CONVERGENCE)
        self.start = self.start or fit  # A later call is for a smaller model.
        beta, vcov = found.beta.copy(), np.zeros((x.shape[1],) * 2)
        beta[free], vcov[np.ix_(free, free)] = fit.beta, fit.vcov
        return Estimates(
            beta,
            vcov,
            fit.loglik,
            fit.n_parameters + x.shape[1] - len(free),
            dispersion=fit.dispersion,
            covariances=fit.covariances,
            modes=fit.modes,
            singular=fit.singular,
            df_modes=fit.df_modes,
        )
