"""Whether a problem has enough rows and variation to be fitted at all."""

import numpy as np

from sweepstats.errors import FitError
from sweepstats.models.problem import Problem
from sweepstats.wording import count, level


def check_solvable(problem: Problem) -> None:
    (rows, rank), formula = problem.x.shape, problem.spec.formula
    model = f'"{formula}"' if formula else "The model"
    noisy = problem.distribution.has_dispersion and problem.options.sigma is None
    if not rank:
        raise FitError(f"{model} has no fixed term to estimate. Keep the intercept, or add a predictor.")
    if rows < rank + noisy:
        raise FitError(
            f"{model} has {count(rank, 'coefficient')} for {count(rows, 'complete row')}, which "
            "leaves nothing to estimate the noise from. Use fewer terms, or more rows."
        )
    if np.ptp(problem.y) == 0 and np.ptp(problem.offset) == 0:
        value = (problem.response.classes or [level(problem.y[0])])[0]
        raise FitError(f'"{problem.spec.response}" is {value} in every row, so there is nothing to explain.')
    for block in problem.spec.random:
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
