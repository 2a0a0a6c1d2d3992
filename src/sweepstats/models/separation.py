"""Separation: terms that predict some outcomes perfectly, so that their best estimates are infinite."""

import numpy as np

from sweepstats.arrays import Bools, Floats
from sweepstats.models.aliasing import Aliasing, find_aliasing
from sweepstats.models.matrices import dense, row_codes
from sweepstats.models.problem import Problem

_NEGLIGIBLE = 1e-6


def certain_rows(problem: Problem, eta: Floats) -> Bools:
    """The rows at the edge of the response's range that a converged fit predicts without error."""
    if problem.options.family in ("gaussian", "gamma"):
        return np.zeros(len(eta), dtype=bool)
    edge = (problem.y == 0) | ((problem.y == 1) & (problem.options.family == "binomial"))
    return edge & (problem.size * np.abs(problem.y - problem.link.mean(eta)) < _NEGLIGIBLE)


def find_separation(problem: Problem, x: Floats, eta: Floats) -> Aliasing | None:
    """What the other rows can estimate, if that is not everything: the rest only moves the certain rows."""
    certain = certain_rows(problem, eta)
    if not certain.any():
        return None
    width, uncertain = x.shape[1], x[~certain]
    others = np.vstack(
        [dense(uncertain[row_codes(uncertain)[0]] if uncertain.shape[0] else uncertain), np.zeros(width)]
    )
    left = find_aliasing(others)
    return left if len(left.kept) < width else None
