"""The tables that say whether a conclusion depends on a choice of the analyst."""

from enum import StrEnum
from math import isnan, nan

from sweepstats.tables.schema import FLAG, REAL, TEXT, Table

ALPHA = 0.05
CONFIDENCE = 1 - ALPHA


class Verdict(StrEnum):
    """What a claim's evidence amounts to. It is decided once, and all text and marks read it."""

    CLEAR = "clear"
    """The interval excludes 0. With five or more groups, it holds for groups in general."""
    SCORED_GROUPS = "clear on the scored groups"
    """Clear on average over the groups that were scored, but not for groups in general."""
    SOME_GROUPS = "clear for some groups"
    """No clear average, but a clear change in the groups that `group_changes` marks."""
    UNCLEAR = "unclear"
    UNTESTED = "not tested"
    """The row's note says why."""


def verdict(p_value: float, fixed_p_value: float = nan) -> Verdict:
    """From the p-value for groups in general, and that for the groups that were scored."""
    if p_value < ALPHA:
        return Verdict.CLEAR
    if fixed_p_value < ALPHA:
        return Verdict.SCORED_GROUPS
    return Verdict.UNTESTED if isnan(p_value) else Verdict.UNCLEAR


class Stability(StrEnum):
    """What becomes of an effect's verdict under another reasonable analysis."""

    HOLDS = "holds"
    WEAKENS = "weakens"
    """It was clear, and here it is not."""
    STRENGTHENS = "strengthens"
    """It was not clear, and here it is."""
    REVERSES = "reverses"
    """It is clear here in the other direction."""
    UNCHECKED = "not checked"


QUESTIONS = Table(
    "questions",
    "The usual modelling questions, answered from these data. Topic is `split`, `tasks`, `scale`, "
    "`random`, `groups` or `null`; the stratum is `all` where the answer spans the strata.",
    {"topic": TEXT, "question": TEXT, "answer": TEXT, "p_value": REAL},
    key=("analysis", "stratum"),
)
ROBUSTNESS = Table(
    "robustness",
    "Each factor's headline effect under other reasonable analyses.",
    {"factor": TEXT, "check": TEXT, "variant": TEXT, "estimate": REAL, "conf_low": REAL, "conf_high": REAL}
    | {"p_value": REAL, "survives": FLAG, "note": TEXT, "verdict": TEXT},
    key=("analysis", "stratum"),
)
