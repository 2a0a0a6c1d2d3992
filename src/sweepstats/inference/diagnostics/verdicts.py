"""What a check returns, and the one rule that turns a test into a verdict."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import nan
from typing import Literal, get_args

from sweepstats.errors import FitError

Verdict = Literal["problem", "note", "not checked", "ok"]

CHECK_ALPHA = 0.005
"""About ten checks run on each fit, so that sound data draws a remark in under 5% of fits."""


@dataclass(frozen=True)
class Check:
    verdict: Verdict
    message: str
    remedy: str = ""
    statistic: float = nan
    p_value: float = nan

    @property
    def gravity(self) -> int:
        """0 for the gravest verdict."""
        return get_args(Verdict).index(self.verdict)


@dataclass(frozen=True)
class Evidence:
    """A violation counts when it is both real and large: with enough scores, any trifle has a small p."""

    statistic: float
    p_value: float
    size: float
    notable: float
    serious: float

    def judge(self, *, fine: str, found: str, remedy: str) -> Check:
        if self.p_value < CHECK_ALPHA and self.size >= self.notable:
            verdict: Verdict = "problem" if self.size >= self.serious else "note"
            return Check(verdict, found, remedy, self.statistic, self.p_value)
        if self.p_value < CHECK_ALPHA:
            fine += " The test detects a departure, but it is too small to matter."
        return Check("ok", fine, "", self.statistic, self.p_value)


def worst(checks: Iterable[Check]) -> Check:
    return min(checks, key=lambda check: (check.gravity, check.p_value, -abs(check.statistic)))


def require(condition: object, otherwise: str) -> None:
    """Give up on a check. `otherwise` completes "Not checked, because …"."""
    if not condition:
        raise FitError(otherwise)
