"""Kenward and Roger's (1997) adjusted covariance and F test, as pbkrtest computes them.

The method does not change under linear changes of the variance parameters. Here they multiply the
V_i and the fitted V itself, in place of the residual's identity. Then the residual adds nothing to
the adjustment, and all that is needed is what the likelihood's Hessian already takes.
"""

from dataclasses import dataclass

import numpy as np

from sweepstats.arrays import Floats
from sweepstats.models.mixed.derivatives import forms, pair_forms, traces
from sweepstats.models.mixed.elimination import Elimination
from sweepstats.models.mixed.likelihood import Likelihood


@dataclass(frozen=True)
class KenwardRoger:
    """For each contrast, its adjusted variance and df."""

    variance: Floats
    df: Floats


@dataclass(frozen=True)
class JointTest:
    """A scaled F statistic and its degrees of freedom."""

    statistic: float
    df_num: int
    df: float


@dataclass(frozen=True)
class Adjustment:
    """vcov, adjusted: (p, p). slopes: (m, p, p), vcov's derivatives along uncorrelated unit parameters."""

    vcov: Floats
    adjusted: Floats
    slopes: Floats

    def single(self, contrasts: Floats) -> KenwardRoger:
        """contrasts: (rows, p). With one row, the method's df reduces to 2 / A."""
        with np.errstate(divide="ignore", invalid="ignore"):
            relative = np.vecdot(contrasts @ self.slopes, contrasts) / np.vecdot(
                contrasts @ self.vcov, contrasts
            )
            return KenwardRoger(
                np.vecdot(contrasts @ self.adjusted, contrasts), 2 / (relative**2).sum(axis=0)
            )

    def joint(self, contrasts: Floats, beta: Floats) -> JointTest:
        lengths = np.sqrt(np.vecdot(contrasts @ self.vcov, contrasts))
        contrasts = contrasts[lengths > 0] / lengths[lengths > 0, None]
        spread, axes = np.linalg.eigh(contrasts @ self.vcov @ contrasts.T)
        real = spread > 1e-12
        white, q = (axes[:, real] / np.sqrt(spread[real])).T @ contrasts, int(real.sum())
        if not q:
            return JointTest(np.nan, 0, np.nan)
        slopes = white @ self.slopes @ white.T
        df, scaling = _match_moments(q, (np.einsum("ijj->i", slopes) ** 2).sum(), (slopes**2).sum())
        wald = white @ beta @ np.linalg.solve(white @ self.adjusted @ white.T, white @ beta)
        return JointTest(float(scaling * wald / q), q, df)


def adjust(likelihood: Likelihood, gamma: Floats, variance: float) -> Adjustment:
    """gamma: (m,), and the residual variance, both from REML. All in the standardized X."""
    model = Elimination(likelihood.products, gamma[None])
    (single,), (pairs,) = traces(model, reml=True)
    scores, vcov, m, p = model.fixed_scores(), model.vcov[0], len(gamma), model.structure.n_fixed
    information, slopes = pairs, forms(model, scores)[0]
    if likelihood.variance is None:
        information = np.block([[pairs, single[:, None]], [single, likelihood.df]])
        slopes = np.concatenate([slopes, vcov[None]])
    lengths = np.sqrt(np.where(np.diag(information) > 1e-20, np.diag(information), np.inf))
    values, vectors = np.linalg.eigh(information / lengths / lengths[:, None])
    real = values > 1e-10
    root = vectors[:, real] / lengths[:, None] * np.sqrt(2 / values[real])  # the parameters' covariance
    second = pair_forms(model, scores)[1].reshape(m, p, m, p)
    adjusted = vcov + 2 * np.einsum("ij,iajb->ab", root[:m] @ root[:m].T, second)
    return Adjustment(variance * vcov, variance * adjusted, variance * np.tensordot(root.T, slopes, 1))


def _match_moments(q: int, a1: float, a2: float) -> tuple[float, float]:
    """The denominator df and the statistic's scale, in the paper's symbols."""
    if abs(a1 - q * a2) <= 1e-9 * a1:  # the F test is exact, and the general formula is 0/0 at 2 and 4 df
        return float(2 * q / a2), 1.0
    b, g = (a1 + 6 * a2) / (2 * q), ((q + 1) * a1 - (q + 4) * a2) / ((q + 2) * a2)
    c1, c2, c3 = np.array([g, q - g, q + 2 - g]) / (3 * q + 2 * (1 - g))
    with np.errstate(divide="ignore", invalid="ignore"):
        rho = ((1 - a2 / q) / (1 - c2 * b)) ** 2 * (1 + c1 * b) / (1 - c3 * b) / q
        df = float(4 + (q + 2) / (q * rho - 1))
    return df, 1.0 if abs(df - 2) < 0.01 else float(df * (1 - a2 / q) / (df - 2))
