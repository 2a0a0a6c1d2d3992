"""From estimates and their variances to tests and intervals."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import solve_triangular
from scipy.special import chdtrc, fdtrc, stdtr, stdtrit

from sweepstats.arrays import Floats
from sweepstats.errors import SweepError, suggest
from sweepstats.models.matrices import clear_root
from sweepstats.tables.verdicts import CONFIDENCE

DF_METHODS = ("satterthwaite", "kenward-roger")


@dataclass(frozen=True)
class Test:
    """An F test. With infinite `df` it is a Wald test, whose χ² is `statistic * df_num`."""

    __test__ = False  # not one of pytest's

    statistic: float = np.nan
    df_num: float = np.nan
    df: float = np.nan
    p_value: float = np.nan


def df_method(name: str) -> str:
    method = str(name).lower().replace("_", "-")
    if method not in DF_METHODS:
        raise SweepError(f'"{name}" is not a known method for `df`. {suggest(method, DF_METHODS)}')
    return method


def t_tests(estimate: Floats, variance: Floats, df: Floats) -> dict[str, Floats]:
    """The ESTIMATE columns. Infinite `df` gives z tests."""
    error = np.sqrt(np.maximum(variance, 0))
    with np.errstate(divide="ignore", invalid="ignore"):
        statistic = estimate / error
    margin = np.where(error == 0, 0, stdtrit(df, (1 + CONFIDENCE) / 2)) * error
    return {
        "estimate": estimate,
        "std_error": error,
        "df": df,
        "statistic": statistic,
        "p_value": 2 * stdtr(df, -np.abs(statistic)),
        "conf_low": estimate - margin,
        "conf_high": estimate + margin,
    }


def f_test(statistic: float, df_num: float, df: float) -> Test:
    p_value = chdtrc(df_num, statistic * df_num) if np.isinf(df) else fdtrc(df_num, df, statistic)
    return Test(float(statistic), float(df_num), float(df), float(p_value))


def wald(estimate: Floats, vcov: Floats) -> float:
    """estimate' vcov⁻¹ estimate, or NaN if `vcov` is singular, as it is with too few clusters."""
    if not (np.isfinite(vcov).all() and (np.diag(vcov) > 0).all()):
        return np.nan
    error = np.sqrt(np.diag(vcov))
    correlations = vcov / np.outer(error, error)
    if (root := clear_root(correlations)) is not None:
        return float(np.sum(solve_triangular(root, estimate / error, lower=True, check_finite=False) ** 2))
    sizes, axes = np.linalg.eigh(correlations)
    return float(np.sum((estimate / error @ axes) ** 2 / sizes)) if sizes[0] > 1e-14 else np.nan
