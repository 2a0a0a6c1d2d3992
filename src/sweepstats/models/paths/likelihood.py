"""What the normal likelihood says about a fitted path model: standard errors and fit indices.

semopy's own indices use another baseline model and another log-likelihood, so these follow lavaan's.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc

from sweepstats.arrays import Floats
from sweepstats.errors import FitError
from sweepstats.models.paths.structure import Structure


@dataclass(frozen=True)
class Indices:
    chi_squared: float
    df: int
    p_value: float
    cfi: float
    tli: float
    rmsea: float
    srmr: float


def implied(arrows: Floats, errors: Floats) -> Floats:
    """The covariances (v, v) of all variables under the model."""
    reach = np.linalg.inv(np.eye(len(arrows)) - arrows)
    return reach @ errors @ reach.T


def arrow_covariance(structure: Structure, arrows: Floats, errors: Floats, n: int) -> Floats:
    """The covariance of the estimated arrows, from the expected information of n independent rows."""
    seen = slice(structure.n_observed)
    reach, whole = np.linalg.inv(np.eye(len(arrows)) - arrows)[seen], implied(arrows, errors)[seen]
    halves = [np.outer(reach[:, to], whole[:, source]) for to, source in structure.arrows]
    halves += [np.outer(reach[:, first], reach[:, second]) for first, second in structure.spreads]
    whiten = np.linalg.inv(np.linalg.cholesky(whole[:, seen]))
    changes = np.array([(whiten @ (half + half.T) @ whiten.T).ravel() for half in halves])
    sizes = np.linalg.norm(changes, axis=1, keepdims=True)
    if not sizes.all() or np.linalg.matrix_rank(changes / sizes, tol=1e-7) < len(changes):
        raise FitError(
            "These data cannot tell the path model's parameters apart. Give each latent factor three "
            "indicators that go together, or remove a path or a ~~ line."
        )
    count = len(structure.arrows)
    return np.linalg.inv(n / 2 * changes @ changes.T)[:count, :count]


def log_likelihood(structure: Structure, moments: Floats, model: Floats, n: int) -> float:
    """Of the explained variables, for the given ones as they are. Both matrices are (observed, observed)."""
    given = moments[np.ix_(structure.given, structure.given)]
    return _normal(moments, model, n) - _normal(given, given, n)


def fit_indices(structure: Structure, moments: Floats, model: Floats, n: int) -> Indices:
    size, given = structure.n_observed, np.ix_(structure.given, structure.given)
    baseline = np.diag(np.diag(moments))
    baseline[given] = moments[given]
    best = _normal(moments, moments, n)
    misfit, worst = (max(2 * (best - _normal(moments, matrix, n)), 0) for matrix in (model, baseline))
    free = (size * (size + 1) - len(structure.given) * (len(structure.given) + 1)) // 2
    df = free - len(structure.arrows) - len(structure.spreads)
    worst_df = free - (size - len(structure.given))
    spread = np.sqrt(np.diag(moments))
    residuals = ((moments - model) / np.outer(spread, spread))[np.tril_indices(size)]
    srmr = float(np.sqrt(np.mean(residuals**2)))
    if df == 0:
        return Indices(0.0, 0, np.nan, 1.0, 1.0, 0.0, srmr)
    excess = max(misfit - df, 0)
    cfi = 1 - excess / max(worst - worst_df, excess) if excess else 1.0
    tli = 1 - (misfit / df - 1) / (worst / worst_df - 1)
    return Indices(misfit, df, float(chdtrc(df, misfit)), cfi, tli, float(np.sqrt(excess / df / n)), srmr)


def _normal(moments: Floats, model: Floats, n: int) -> float:
    spread = np.linalg.slogdet(2 * np.pi * model)[1]
    return float(-n / 2 * (spread + np.trace(np.linalg.solve(model, moments))))
