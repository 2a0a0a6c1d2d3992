"""Factors that decide whether a run trains, so that the runs that trained would misstate their effect."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from sweepstats.design.design import Design
from sweepstats.design.runs import label, means
from sweepstats.inference.answers import Answers
from sweepstats.models.terms.spline import Spline


def breaking_levels(design: Design) -> dict[str, list[Any]]:
    """By factor, the levels where the share that collapsed is a half or more above the safest level's."""
    found = {}
    for factor in (f for f in design.varying if f.stepped and f.name != design.roles.checkpoint):
        shares = means(factor.codes[design.configuration], design.collapsed.astype(float))
        if len(lost := np.flatnonzero(shares - shares.min() >= 0.5)):
            found[factor.name] = [factor.levels[at] for at in lost]
    return found


def misstated(design: Design, answers: Answers) -> list[str]:
    """Of the factors with a level that mostly collapsed, all but those whose curve clearly leads away.

    design: with the collapsed runs. answers: from those that trained.
    """
    found = []
    for name, levels in breaking_levels(design).items() if design.collapsed.any() else ():
        if (line := answers.headlines.get(name)) and isinstance(answers.margins.terms[name], Spline):
            better = line.end if line.general.estimate * design.direction > 0 else line.start
            if (line.general.clear or line.scored.clear) and label(better) not in map(label, levels):
                continue
        if name not in answers.fit.spec.unresolved:
            found.append(name)
    return found


def spliced(
    trained: pd.DataFrame, whole: pd.DataFrame, names: Collection[str], order: list[str]
) -> pd.DataFrame:
    """One table by factor, with the named factors' rows from the model of all runs."""
    rows = pd.concat([trained[~trained["factor"].isin(names)], whole[whole["factor"].isin(names)]])
    return rows.sort_values(
        "factor", key=lambda column: column.map(order.index), kind="stable", ignore_index=True
    )
