"""`ss.fit`: a formula and a table, to the kind of model that they call for."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from sweepstats.errors import FitError, SweepError
from sweepstats.formula.parse import Formula, parse
from sweepstats.models.base import Fit
from sweepstats.models.linear import LinearFit
from sweepstats.models.lmer import MixedFit
from sweepstats.models.problem import Options, PerRow, Problem, prepare
from sweepstats.wording import count, level


def fit(
    formula: str | Formula,
    data: pd.DataFrame,
    family: str = "gaussian",
    reml: bool = True,
    weights: PerRow = None,
    trials: PerRow = None,
    link: str | None = None,
    errors: str = "model",
    cluster: str | Sequence[str] | None = None,
) -> Fit:
    """Fit an lme4 formula as R's lm, glm, lmer or glmer would. Rows with a blank in it are left out.

    family: gaussian, binomial, poisson, negative_binomial, gamma or multinomial.
    reml: fit a linear mixed model by REML, not by maximum likelihood.
    weights: each row's precision, as a column's name or an array.
    trials: for the binomial, the attempts behind each score: a column's name, an array or one number.
    link: when it is not the family's usual one.
    errors: `model`, or without random terms `robust` or `cluster`.
    cluster: the columns that define a cluster; by default, the predictors.
    """
    if not isinstance(formula, str | Formula) or not isinstance(data, pd.DataFrame):
        raise SweepError('Give a formula and then a pandas DataFrame, as in fit("score ~ lr", data).')
    formula = parse(formula) if isinstance(formula, str) else formula
    options = Options(family, reml, weights, trials, link, errors, cluster)
    if family == "gaussian" and len(formula.responses) > 1:
        from sweepstats.models.multivariate import MultivariateFit

        return MultivariateFit(formula, data, options)
    return solve(prepare(formula, data, options))


def solve(problem: Problem) -> Fit:
    check_solvable(problem)
    if problem.options.family == "gaussian" and problem.link.name == "identity":
        return MixedFit(problem) if problem.random_terms else LinearFit(problem)
    if problem.options.family == "multinomial":
        from sweepstats.models.multinomial import MultinomialFit

        return MultinomialFit(problem)
    if problem.random_terms:
        from sweepstats.models.glmer import GeneralizedMixedFit

        return GeneralizedMixedFit(problem)
    from sweepstats.models.glm import GeneralizedFit

    return GeneralizedFit(problem)


def check_solvable(problem: Problem) -> None:
    formula, (rows, rank) = problem.matrices.formula, problem.x.shape
    noisy = problem.distribution.has_dispersion
    if not rank:
        raise FitError(f'"{formula}" has no fixed term to estimate. Keep the intercept, or add a predictor.')
    if rows < rank + noisy:
        raise FitError(
            f'"{formula}" has {count(rank, "coefficient")} for {count(rows, "complete row")}, which '
            "leaves nothing to estimate the noise from. Use fewer terms, or more rows."
        )
    if np.ptp(problem.y) == 0 and np.ptp(problem.offset) == 0:
        value = (problem.response.classes or [level(problem.y[0])])[0]
        raise FitError(f'"{formula.response}" is {value} in every row, so there is nothing to explain.')
    for block in problem.matrices.random:
        name, levels, effects = block.grouping.name, block.grouping.n_levels, block.values.shape[1]
        if levels < 2:
            raise FitError(
                f'"{name}" has one level in these rows, so it cannot be a grouping. Remove its term.'
            )
        if noisy and levels * effects >= rows:
            raise FitError(
                f'The random term for "{name}" has {levels * effects:,} effects for {rows:,} rows, '
                f"so it cannot be told from the noise. Remove {'it' if effects == 1 else 'its slopes'}."
            )
