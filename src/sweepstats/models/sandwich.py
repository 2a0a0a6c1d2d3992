"""Standard errors that do not trust the model's variance, with the defaults of R's sandwich package."""

from dataclasses import replace

import numpy as np

from sweepstats.arrays import Floats
from sweepstats.errors import FitError
from sweepstats.models.estimates import Estimates
from sweepstats.models.problem import Problem


def with_errors(problem: Problem, estimates: Estimates, residuals: Floats, weights: Floats) -> Estimates:
    """HC3 for `robust`. For `cluster`, CR1 with tests on one df fewer than there are clusters.

    `residuals` and `weights` are the working ones, on the link's scale.
    """
    if problem.options.errors == "model":
        return estimates
    q, r = np.linalg.qr(problem.x * np.sqrt(weights)[:, None])
    scores, df = q * (np.sqrt(weights) * residuals)[:, None], estimates.df
    if problem.clusters is None:
        scores /= np.maximum(1 - np.sum(q**2, axis=1), 1e-8)[:, None]
    else:
        count, (rows, rank) = int(problem.clusters.max()) + 1, q.shape
        sums = np.column_stack([np.bincount(problem.clusters, column) for column in scores.T])
        if count < 2 or np.linalg.norm(sums) <= 1e-5 * np.linalg.norm(scores):
            raise FitError(
                f"Cluster-robust errors need clusters that the model does not fit exactly, and these {count} "
                "leave nothing over. Choose a finer `cluster`, or use fewer terms."
            )
        linear = problem.options.family == "gaussian" and problem.link.name == "identity"
        scores, df = sums * np.sqrt(count / (count - 1) * ((rows - 1) / (rows - rank)) ** linear), count - 1
    influence = np.linalg.solve(r, scores.T)
    return replace(estimates, vcov=influence @ influence.T, df=float(df))
