"""The multinomial logit on arrays. For c outcomes and p terms, it has d = (c - 1) p parameters."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from sweepstats.arrays import Floats, Ints
from sweepstats.errors import FitError

PRIOR_SD = 2.5
_FLAT = 1e-4


@dataclass(frozen=True)
class Maximum:
    beta: Floats
    """(c - 1, p)"""
    information: Floats
    """(d, d)"""
    loglik: float
    separated: bool
    """Whether the likelihood had no maximum, so that a weak prior was added."""


@dataclass(frozen=True)
class Uncertainty:
    """The covariance (d, d) of the parameters: one part from the runs, and one from the groups."""

    runs: Floats
    runs_df: float = np.inf
    groups: Floats | None = None
    groups_df: float = np.inf

    @property
    def vcov(self) -> Floats:
        return self.runs if self.groups is None else self.runs + self.groups

    def df(self, rows: Floats) -> Floats:
        """Satterthwaite's for each row (r, d)."""
        if self.groups is None:
            return np.full(len(rows), self.runs_df)
        runs, groups = (np.sum(rows @ part * rows, axis=1) for part in (self.runs, self.groups))
        return (runs + groups) ** 2 / (runs**2 / self.runs_df + groups**2 / self.groups_df)


def probabilities(x: Floats, beta: Floats) -> Floats:
    """(n, c)"""
    return softmax(np.column_stack([np.zeros(len(x)), x @ beta.T]), axis=1)


def maximize(x: Floats, y: Ints) -> Maximum:
    """x: (n, p), with orthogonal columns of mean square one."""
    from scipy.optimize import minimize
    from statsmodels.discrete.discrete_model import MNLogit

    model = MNLogit(y, x, check_rank=False)
    size = x.shape[1] * int(y.max())
    for prior in (0, PRIOR_SD**-2):
        with np.errstate(all="ignore"):
            found = minimize(
                lambda beta, prior: prior * beta @ beta / 2 - model.loglike(beta),
                np.zeros(size),
                args=(prior,),
                method="trust-exact",
                jac=lambda beta, prior: prior * beta - model.score(beta),
                hess=lambda beta, prior: prior * np.eye(size) - model.hessian(beta),
                options={"gtol": 1e-7, "maxiter": 100, "max_trust_radius": 10},
            )
        if np.abs(found.jac).max() < 1e-6 * len(y) and np.linalg.eigvalsh(found.hess)[0] > _FLAT:
            return Maximum(found.x.reshape(-1, x.shape[1]), found.hess, model.loglike(found.x), prior > 0)
    raise FitError("The multinomial model did not converge. Merge rare outcomes, or use fewer terms.")


def clustered(x: Floats, y: Ints, best: Maximum, runs: Ints, groups: Ints | None = None) -> Uncertainty:
    """From leaving out each run in turn, plus what leaving out each group adds. Never below the model's own.

    The usual sandwich is too small with the few runs of a sweep; this one-step jackknife is not.
    """
    fitted, root = probabilities(x, best.beta)[:, 1:], np.linalg.inv(np.linalg.cholesky(best.information))
    scores = _by_outcome((y[:, None] == np.arange(1, fitted.shape[1] + 1)) - fitted, x) @ root.T
    identity = np.eye(len(root))

    def jackknife(codes: Ints) -> Floats:
        steps = []
        for rows in np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))[:-1]):
            sizes, axes = np.linalg.eigh(identity - root @ _information(x[rows], fitted[rows]) @ root.T)
            steps.append(axes @ (scores[rows].sum(axis=0) @ axes / np.maximum(sizes, 0.05)))
        return (1 - 1 / len(steps)) * np.transpose(steps) @ steps

    def beyond(matrix: Floats, floor: Floats) -> Floats:
        sizes, axes = np.linalg.eigh(matrix - floor)
        return axes * sizes.clip(0) @ axes.T

    by_run = root.T @ (identity + beyond(jackknife(runs), identity)) @ root
    first = np.unique(runs, return_index=True)[1]
    runs_df = len(first) - int(np.sum(np.abs(x - x[first][runs]).max(axis=0) < 1e-9))
    if runs_df < 1:
        raise FitError(
            f"{len(first)} runs leave nothing to estimate their noise from. Use fewer terms, or more runs."
        )
    if groups is None:
        return Uncertainty(by_run, runs_df)
    cells = np.unique(runs * (groups.max() + 1) + groups, return_inverse=True)[1]
    sums = np.array([np.bincount(cells, column) for column in scores.T], dtype=float).T
    return Uncertainty(
        by_run, runs_df, root.T @ beyond(jackknife(groups), sums.T @ sums) @ root, groups.max()
    )


def _by_outcome(values: Floats, x: Floats) -> Floats:
    return (values[:, :, None] * x[:, None]).reshape(len(x), -1)


def _information(x: Floats, fitted: Floats) -> Floats:
    weighted, outcomes = _by_outcome(fitted, x), fitted.shape[1]
    own = np.tile(weighted.T @ x, outcomes) * np.kron(np.eye(outcomes), np.ones((x.shape[1],) * 2))
    return own - weighted.T @ weighted
