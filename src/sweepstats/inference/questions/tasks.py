"""One regression per task, or the task as a variable?"""

from dataclasses import asdict, replace

import numpy as np
import pandas as pd

from sweepstats import wording
from sweepstats.design import runs
from sweepstats.design.design import Design
from sweepstats.design.group_scales import group_scales
from sweepstats.design.two_way import column_effects
from sweepstats.errors import FitError
from sweepstats.inference.automatic import fit_automatic
from sweepstats.inference.groups import ByGroupAnswers
from sweepstats.inference.questions.answer import Answer, p_equals
from sweepstats.models.multiplicity import holm
from sweepstats.models.options import Options
from sweepstats.tables.verdicts import ALPHA, QUESTIONS

ENOUGH_RUNS = 100
"""From here on, the runs alone measure the noise well, and seeds are averaged too."""


def across_tasks(design: Design) -> pd.DataFrame:
    """Tests whether any factor's effect differs between the strata, on each trained model's mean score."""
    per = wording.listing(name for name in design.roles.per if design.data[name].nunique(dropna=False) > 1)
    try:
        answer, p_value = _compare(_means(design), per)
    except FitError as error:
        answer, p_value = f"Keep them apart, as it could not be tested whether they agree: {error}", np.nan
    question = f"One regression per {per}, or one for all?"
    return QUESTIONS.frame([asdict(Answer("tasks", question, answer, p_value))])


def _compare(means: Design, per: str) -> tuple[str, float]:
    answers = fit_automatic(means, Options()).answers
    tests = ByGroupAnswers(answers).tests.dropna(subset="p_value")
    if tests.empty:
        raise FitError("they have too few runs in common.")
    adjusted = holm(tests["p_value"])
    p_value = float(adjusted.min())
    relative = ", even in relative terms" if answers.fit.spec.transform else ""
    if p_value < ALPHA:
        differing = wording.listing(tests["factor"][adjusted < ALPHA], most=5)
        return (
            f"Keep them apart. The effect of {differing} differs by {per} ({p_equals(p_value)}){relative}, "
            "so one shared estimate would describe none of them.",
            p_value,
        )
    return (
        f"One for all would do. No factor's effect differs clearly by {per} ({p_equals(p_value)}). Add an "
        "analysis with `per: []` to get one estimate from all scores.",
        p_value,
    )


def _means(design: Design) -> Design:
    """One row per task, configuration and seed that trained. The first `per` column numbers the tasks."""
    roles = design.roles
    pooled = replace(design, roles=replace(roles, groups=(*roles.per, *roles.groups), per=())).trained
    within, task = replace(pooled, roles=roles), runs.codes(pooled.data, roles.per)
    y = scales.apply(within.score, within.group) if (scales := group_scales(within)) else within.score
    seeds = pooled.n_configurations < ENOUGH_RUNS
    unit = runs.combine([task, pooled.configuration, *([pooled.replicate] if seeds else [])], len(y))
    first = runs.first_rows(unit)
    means = runs.means(
        unit, y - column_effects(unit, pooled.group, y, runs.n_levels(pooled.group))[pooled.group]
    )
    replicate = roles.replicate if seeds else None
    data = pooled.data[[*roles.factors, *filter(None, [replicate])]].take(first)
    data = data.assign(**{roles.per[0]: task[first], roles.response: means})
    return Design(
        data, replace(roles, groups=roles.per[:1], per=(), replicate=replicate, spread=None), design.scales
    )
