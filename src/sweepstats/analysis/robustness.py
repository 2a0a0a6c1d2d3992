"""Does each conclusion survive other reasonable analyses?"""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

import pandas as pd

from sweepstats.analysis.automatic.effects import ALPHA
from sweepstats.analysis.case import Case
from sweepstats.analysis.sweep_fit import SweepFit
from sweepstats.analysis.variants import Variant, exclusions, models
from sweepstats.tables.verdicts import ROBUSTNESS

KEPT_SHARE = 0.75
"""An effect that keeps this much of its size has lost only power when scores are left out."""


def robustness(cases: Sequence[Case]) -> pd.DataFrame:
    """cases: one stratum's, the pooled one first and then its sub-grids."""
    design = cases[0].design
    if design is None or not design.headlines:
        return ROBUSTNESS.frame()
    same_scores = [*filter(None, [models.rescaled(design)]), *models.other_structures(design)]
    fewer_scores = [
        *exclusions.without_each_group(design),
        *exclusions.without_extremes(design),
        *_subgrids(design, cases[1:]),
    ]
    return ROBUSTNESS.frame(
        _row(design, name, variant, fewer)
        for name in design.headlines
        for fewer, variants in ((False, same_scores), (True, fewer_scores))
        for variant in variants
    )


def _subgrids(design: SweepFit, cases: Sequence[Case]) -> Iterator[Variant]:
    for case in cases:
        if case.design is not None:
            yield Variant("one sub-grid alone", f"{case.subset} alone", models.restated(design, case.design))


def _row(design: SweepFit, factor: str, variant: Variant, fewer: bool) -> dict[str, Any]:
    row = {"factor": factor, "check": variant.check, "variant": variant.name, "note": variant.note}
    if factor not in variant.outcomes:
        is_explained = variant.note and not variant.outcomes
        return row if is_explained else row | {"note": "These scores cannot give this effect."}
    outcome, line = variant.outcomes[factor], design.headlines[factor]
    survives = outcome.agrees(line, design.beta)
    faded = fewer and survives is False and outcome.p_value >= ALPHA
    if faded and outcome.estimate / (line.row @ design.beta) > KEPT_SHARE:
        survives = None
        row["note"] = f"{variant.note} About as large, but no longer significant.".strip()
    if variant.check == models.RANDOM and survives is False and line.test.p_value >= ALPHA:
        survives = None  # a narrower question, whose yes does not contradict the reported no
        row["note"] = "Clear for the average of these groups, which says nothing about another group."
    return row | asdict(outcome) | {"survives": survives}
