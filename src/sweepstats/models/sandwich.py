"""Standard errors that do not trust the model's variance, with the defaults of R's sandwich package."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from sweepstats.arrays import Floats
from sweepstats.errors import FitError
from sweepstats.models.estimates import Estimates
from sweepstats.models.matrices import Matrix, gram, inverse, row_codes, row_forms
from sweepstats.models.problem import Problem

_ROWS_AT_ONCE = 1000


def with_errors(problem: Problem, estimates: Estimates, residuals: Floats, weights: Floats) -> Estimates:
    """HC3 for `robust`. For `cluster`, CR1 with tests on one df fewer than there are clusters.

    `residuals` and `weights` are the working ones, on the link's scale.
    """
    if problem.options.errors == "model":
        return estimates
    if sparse.issparse(x := problem.x):  # Only the automatic model's is, and that has no clusters.
        bread = inverse(gram(x, weights))
        left = np.maximum(1 - weights * row_forms(x, bread), 1e-8)
        return replace(estimates, vcov=bread @ gram(x, (weights * residuals / left) ** 2) @ bread)
    from statsmodels.stats.sandwich_covariance import cov_cluster, cov_white_simple

    q, r = np.linalg.qr(problem.x * np.sqrt(weights)[:, None])
    scores, df, identity = q * (np.sqrt(weights) * residuals)[:, None], estimates.df, np.eye(len(r))
    if problem.clusters is None:
        scores /= np.maximum(1 - np.sum(q**2, axis=1), 1e-8)[:, None]
        meat = cov_white_simple((scores, identity), use_correction=False)
    else:
        count, (rows, rank) = int(problem.clusters.max()) + 1, q.shape
        meat = cov_cluster((scores, identity), problem.clusters, use_correction=False)
        if count < 2 or np.trace(meat) <= 1e-10 * np.sum(scores**2):
            raise FitError(
                f"Cluster-robust errors need clusters that the model does not fit exactly, and these {count} "
                "leave nothing over. Choose a finer `cluster`, or use fewer terms."
            )
        linear = problem.options.family == "gaussian" and problem.link.name == "identity"
        meat, df = meat * count / (count - 1) * ((rows - 1) / (rows - rank) if linear else 1), count - 1
    bread = np.linalg.inv(r)
    return replace(estimates, vcov=bread @ meat @ bread.T, df=float(df))


def sparse_robust_df(x: Matrix, rows: Floats) -> Floats:
    """Satterthwaite's df for each contrast's sandwich variance. Equal rows of x are worked out once."""
    (first, kinds), bread = row_codes(x), inverse(gram(x))
    x, counts = x[first], np.bincount(kinds)
    leverage = np.minimum(row_forms(x, bread), 1 - 1e-9)
    shares = (x @ (bread @ rows.T)) ** 2
    weights = shares / (1 - leverage)[:, None]
    totals, crossed = weights * counts[:, None], np.zeros(len(rows))
    for start in range(0, len(first), _ROWS_AT_ONCE):
        some = slice(start, start + _ROWS_AT_ONCE)
        crossed += np.sum(totals[some] * ((x[some] @ bread @ x.T) ** 2 @ totals), axis=0)
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.maximum((counts @ shares) ** 2 / (counts * (1 - 2 * leverage) @ weights**2 + crossed), 1)
