"""Does the fit hang on one score or one run?"""

from dataclasses import dataclass

import numpy as np
from scipy import special

from sweepstats import wording
from sweepstats.arrays import Floats
from sweepstats.checks.runs import RunMeans
from sweepstats.checks.subject import Subject
from sweepstats.checks.verdicts import LEVEL, Check, Evidence, require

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
        suspect = self.p_values < LEVEL
        return int(np.argmax(self.cook * suspect if suspect.any() else self.cook))


def influential_run(subject: Subject) -> Check:
    """Cook's distance in the regression of the runs' mean scores."""
    runs = RunMeans.of(subject)
    require(len(runs.rows) < subject.n, "each run has one score, which the check of single scores covers")
    require(runs.df > 2, "there are too few runs for the others to predict one")
    spread = np.sqrt(runs.residuals @ runs.residuals / runs.df)
    require(spread > 1e-9, "the model fits each run's mean exactly")
    leverage = (runs.basis**2).sum(axis=1)
    standardized = runs.residuals / spread / np.sqrt(np.maximum(1 - leverage, 1e-9))
    deletion = Deletion.of(standardized, leverage, runs.basis.shape[1], runs.df)
    worst = deletion.most_influential()
    return _influence(
        deletion, worst, "run", f"The run with {subject.name(runs.rows[worst], subject.roles.factors)}"
    )


def influential_score(subject: Subject) -> Check:
    """Cook's distance. In a mixed model, the random effects are held at their estimates."""
    require(subject.df > 2, "there are too few scores")
    deletion = Deletion.of(subject.standardized, subject.fixed_leverage, subject.x.shape[1], subject.df)
    if subject.family != "gaussian":
        deletion = Deletion(deletion.studentized, deletion.cook, _tails(subject))
    worst = deletion.most_influential()
    return _influence(deletion, worst, "score", f"The score {subject.name_score(worst)}")


def _influence(deletion: Deletion, worst: int, unit: str, name: str) -> Check:
    cook = deletion.cook[worst]
    return Evidence(cook, deletion.p_values[worst], cook, _NOTABLE, _SERIOUS).judge(
        fine=f"No single {unit} that is out of line pulls the fit far.",
        found=f"{name} is far from what the others predict, and alone moves the coefficients by about "
        f"{wording.number(cook**0.5, 2)} standard errors (Cook's distance {wording.number(cook, 2)}).",
        remedy=f"Look at that {unit} for a divergence or a slip. If it is real, report the fit with and "
        "without it.",
    )


def outliers(subject: Subject) -> Check:
    """The largest studentized residual. A few far ones among very many scores do no harm."""
    require(subject.df > 2, "there are too few scores")
    require(not subject.binary, "scores that are 0 or 1 cannot lie far out")
    if subject.family == "gaussian":
        deletion = Deletion.of(subject.standardized, subject.leverage, subject.x.shape[1], subject.df)
        distances, p_values = np.abs(deletion.studentized), deletion.p_values
    else:
        distances, p_values = np.abs(subject.normal), _tails(subject)
    worst, far = int(np.argmax(distances)), p_values < LEVEL
    share = (subject.standardized[far] ** 2).sum() / (subject.standardized**2).sum()
    return Evidence(distances[worst], p_values[worst], share, 0.03, 0.25).judge(
        fine="No scores lie far enough from the fit to widen its intervals.",
        found=f"{wording.count(int(far.sum()), 'score lies', 'scores lie')} far from the fit, with "
        f"{share:.0%} of its squared error. The furthest, {subject.name_score(worst)}, is "
        f"{wording.number(distances[worst], 2)} standard deviations away.",
        remedy="Look at them for diverged runs or slips, and leave those out with `where`. The robustness "
        "table shows whether the conclusions depend on them.",
    )


def _tails(subject: Subject) -> Floats:
    return np.minimum(1, 2 * subject.n * special.ndtr(-np.abs(subject.normal)))
