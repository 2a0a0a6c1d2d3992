"""Does each conclusion survive other reasonable analyses?"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from sweepstats.inference.answers import Answers
from sweepstats.inference.headlines import Change
from sweepstats.inference.variants import Variant, claim
from sweepstats.tables.verdicts import ROBUSTNESS, Stability

KEPT_SHARE = 0.75
"""An effect that keeps this much of its size has lost only precision."""


def robustness_table(answers: Answers, variants: Sequence[Variant]) -> pd.DataFrame:
    return ROBUSTNESS.frame(
        _row(factor, claim(line), variant)
        for factor, line in answers.headlines.items()
        for variant in variants
    )


def stability(reported: Change, other: Change) -> Stability:
    if np.isnan([reported.p_value, other.p_value]).any():
        return Stability.UNCHECKED
    if reported.clear and other.clear:
        return Stability.HOLDS if reported.estimate * other.estimate > 0 else Stability.REVERSES
    return Stability.WEAKENS if reported.clear else Stability.STRENGTHENS if other.clear else Stability.HOLDS


def _row(factor: str, reported: Change, variant: Variant) -> dict[str, Any]:
    other, notes = variant.changes.get(factor, Change()), [variant.note]
    found = stability(reported, other)
    if found is Stability.UNCHECKED and (variant.changes or not variant.note):
        notes = ["These scores cannot compare the same two levels."]
    if found is Stability.WEAKENS:
        share = other.estimate / reported.estimate
        cause = "on fewer scores" if variant.fewer else "with more noise"
        notes.append(
            f"About as large, but no longer clear {cause}."
            if share > KEPT_SHARE
            else "Smaller, and no longer clear."
            if share > 0
            else "In the other direction, and not clear."
        )
    row = {"factor": factor, "check": variant.check, "variant": variant.name, "verdict": found}
    row |= {key: getattr(other, key) for key in ("estimate", "conf_low", "conf_high", "p_value")}
    survives = None if found is Stability.UNCHECKED else found is Stability.HOLDS
    return row | {"survives": survives, "note": " ".join(filter(None, notes))}
