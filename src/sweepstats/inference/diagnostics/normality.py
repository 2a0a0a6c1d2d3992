"""Are the residuals near enough to normal?"""

import numpy as np
from numpy.polynomial.polynomial import polyval
from scipy import special

from sweepstats.arrays import Floats
from sweepstats.inference.diagnostics.verdicts import Check, Evidence, require
from sweepstats.inference.diagnostics.working import WorkingModel

_FEWEST, _MOST = 6, 5000
_MANY = 1000
"""With this many scores, the estimates are close to normal whatever the residuals are."""


def normality(model: WorkingModel) -> Check:
    """Of at most 5,000 residuals, drawn at random, which is as far as the test's p-value is known."""
    residuals = model.normal[model.free]
    require(len(residuals) >= _FEWEST and model.df > 2, "there are too few scores")
    if len(residuals) > _MOST:
        residuals = np.random.default_rng(model.seed).choice(residuals, _MOST, replace=False)
    require(np.ptp(residuals), "all residuals are equal")
    statistic, p_value = shapiro_wilk(residuals)
    centred = (residuals - residuals.mean()) / residuals.std()
    shape = "heavy-tailed" if (centred**4).mean() > 3 else "flat or two-peaked"
    shape = "skewed" if abs((centred**3).mean()) > 0.6 else shape
    kind = "residuals" if model.family == "gaussian" else "quantile residuals"
    serious = 0.2 if model.n < _MANY else 0.4
    return Evidence(statistic, p_value, 1 - statistic, 0.02, serious).judge(
        fine=f"The {kind} are close to normal.",
        found=f"The {kind} are {shape}, not normal. This matters for small sweeps and for p-values near "
        "0.05, and less as the runs grow in number.",
        remedy="See the Q-Q plot. Leave out diverged runs, analyse the logarithm of the score, or choose a "
        "`family` that suits it.",
    )


def shapiro_wilk(values: Floats) -> tuple[float, float]:
    """W and its p-value for 6 to 5,000 values, by Royston's (1995) approximations.

    SciPy has this too, but importing scipy.stats takes longer than all the fits of a usual sweep.
    """
    n = len(values)
    scores = special.ndtri((np.arange(1, n + 1) - 0.375) / (n + 0.25))
    ends = scores[-2:] / np.linalg.norm(scores) + [
        polyval(n**-0.5, [0, 0.042981, -0.293762, -1.752461, 5.682633, -3.582633]),
        polyval(n**-0.5, [0, 0.221157, -0.147981, -2.071190, 4.434685, -2.706056]),
    ]
    middle = scores[2:-2] * np.sqrt(1 - 2 * ends @ ends) / np.linalg.norm(scores[2:-2])
    weights = np.r_[-ends[::-1], middle, ends]
    statistic = min(float((weights @ np.sort(values)) ** 2 / (n * values.var())), 1 - 1e-15)

    distance = np.log1p(-statistic)
    if n < 12:
        distance = -np.log(max(0.459 * n - 2.273 - distance, 1e-300))
        mean = polyval(n, [0.544, -0.39978, 0.025054, -0.0006714])
        log_spread = polyval(n, [1.3822, -0.77857, 0.062767, -0.0020322])
    else:
        mean = polyval(np.log(n), [-1.5861, -0.31082, -0.083751, 0.0038915])
        log_spread = polyval(np.log(n), [-0.4803, -0.082676, 0.0030302])
    return statistic, float(special.ndtr((mean - distance) / np.exp(log_spread)))
