"""Does the fit hang on one score or one run?"""

from dataclasses import dataclass

import numpy as np
from scipy import special

from sweepstats import wording
from sweepstats.arrays import Floats
from sweepstats.inference.diagnostics.runs import RunMeans
from sweepstats.inference.diagnostics.verdicts import CHECK_ALPHA, Check, Evidence, require
from sweepstats.inference.diagnostics.working import WorkingModel

_NOTABLE, _SERIOUS = 0.25, 0.7
"""Cook's distance: the square of how many standard errors the coefficients move, on average."""


@dataclass(frozen=True)
class Deletion:
    """What leaving out each unit in turn would show."""

    studentized: Floats
    """Against the fit to the other units."""
    cook: Floats
    p_values: Floats
    """Of the studentized residuals, Bonferroni-adjusted."""

    @classmethod
    def of(cls, standardized: Floats, leverage: Floats, rank: int, df: float) -> "Deletion":
        squares = standardized**2
        studentized = standardized * np.sqrt((df - 1) / np.maximum(df - squares, 1e-12))
        cook = squares * leverage / np.maximum(1 - leverage, 1e-12) / max(rank, 1)
        p_values = np.ones(len(cook))
        far = np.abs(studentized) > 2
        p_values[far] = np.minimum(1, 2 * len(cook) * special.stdtr(df - 1, -np.abs(studentized[far])))
        return cls(studentized, cook, p_values)

    def most_influential(self) -> int:
        """The worst of those that are also out of line, if any is: a sound unit may weigh a lot."""
        suspect = self.p_values < CHECK_ALPHA
        return int(np.argmax(self.cook * suspect if suspect.any() else self.cook))


def influential_run(model: WorkingModel) -> Check:
    """Cook's distance in the regression of the runs' mean scores."""
    runs = RunMeans.of(model)
    require(len(runs.rows) < model.n, "each run has one score, which the check of single scores covers")
    require(runs.df > 2, "there are too few runs for the others to predict one")
    spread = np.sqrt(runs.residuals @ runs.residuals / runs.df)
    require(spread > 1e-9, "the model fits each run's mean exactly")
    leverage = (runs.basis**2).sum(axis=1)
    standardized = runs.residuals / spread / np.sqrt(np.maximum(1 - leverage, 1e-9))
    deletion = Deletion.of(standardized, leverage, runs.basis.shape[1], runs.df)
    worst = deletion.most_influential()
    return _influence(
        deletion, worst, "run", f"The run with {model.name(runs.rows[worst], model.roles.factors)}"
    )


def influential_score(model: WorkingModel) -> Check:
    """Cook's distance. In a mixed model, the random effects are held at their estimates."""
    require(model.df > 2, "there are too few scores")
    deletion = Deletion.of(model.standardized, model.fixed_leverage, model.x.shape[1], model.df)
    if model.family != "gaussian":
        deletion = Deletion(deletion.studentized, deletion.cook, _tails(model))
    worst = deletion.most_influential()
    return _influence(deletion, worst, "score", f"The score {model.name_score(worst)}")


def _influence(deletion: Deletion, worst: int, unit: str, name: str) -> Check:
    cook = deletion.cook[worst]
    return Evidence(cook, deletion.p_values[worst], cook, _NOTABLE, _SERIOUS).judge(
        fine=f"No single {unit} that is out of line pulls the fit far.",
        found=f"{name} is far from what the others predict, and alone moves the coefficients by about "
        f"{wording.number(cook**0.5, 2)} standard errors (Cook's distance {wording.number(cook, 2)}).",
        remedy=f"Look at that {unit} for a divergence or a slip. If it is real, report the fit with and "
        "without it.",
    )


def outliers(model: WorkingModel) -> Check:
    """The largest studentized residual. A few far ones among very many scores do no harm."""
    require(model.df > 2, "there are too few scores")
    require(not model.binary, "scores that are 0 or 1 cannot lie far out")
    if model.family == "gaussian":
        deletion = Deletion.of(model.standardized, model.leverage, model.x.shape[1], model.df)
        distances, p_values = np.abs(deletion.studentized), deletion.p_values
    else:
        distances, p_values = np.abs(model.normal), _tails(model)
    worst, far = int(np.argmax(distances)), p_values < CHECK_ALPHA
    share = (model.standardized[far] ** 2).sum() / (model.standardized**2).sum()
    return Evidence(distances[worst], p_values[worst], share, 0.03, 0.25).judge(
        fine="No scores lie far enough from the fit to widen its intervals.",
        found=f"{wording.count(int(far.sum()), 'score lies', 'scores lie')} far from the fit, with "
        f"{share:.0%} of its squared error. The furthest, {model.name_score(worst)}, is "
        f"{wording.number(distances[worst], 2)} standard deviations away.",
        remedy="Look at them for diverged runs or slips, and leave those out with `where`. The robustness "
        "table shows whether the conclusions depend on them.",
    )


def _tails(model: WorkingModel) -> Floats:
    return np.minimum(1, 2 * model.n * special.ndtr(-np.abs(model.normal)))
