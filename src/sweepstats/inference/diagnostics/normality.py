"""Are the residuals near enough to normal?"""

import numpy as np
from scipy import stats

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
    statistic, p_value = stats.shapiro(residuals / residuals.std())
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
