"""One regression per task, or the task as a variable?"""

from collections.abc import Mapping
from dataclasses import asdict, replace

import numpy as np
import pandas as pd

from sweepstats import wording
from sweepstats.analysis.automatic.effects import ALPHA
from sweepstats.analysis.questions.answer import Answer, p_equals
from sweepstats.analysis.sweep_fit import fit_design
from sweepstats.arrays import Floats, Ints
from sweepstats.config.analysis import Analysis
from sweepstats.design import runs
from sweepstats.design.automatic.balance import standardize
from sweepstats.design.automatic.groups import Grouping
from sweepstats.design.scales import Scale
from sweepstats.errors import FitError
from sweepstats.models.multiplicity import holm
from sweepstats.roles import Roles
from sweepstats.tables.verdicts import QUESTIONS

ENOUGH_RUNS = 100
"""From here on, the runs alone measure the noise well, and seeds are averaged too."""


def across_tasks(
    data: pd.DataFrame, roles: Roles, scales: Mapping[str, Scale], spec: Analysis
) -> pd.DataFrame:
    """Tests whether any factor's effect differs between the strata, on each trained model's mean score."""
    task = runs.codes(data, roles.per)
    if runs.n_levels(task) < 2 or not runs.is_numeric(data[roles.response]):
        return QUESTIONS.frame()
    per = wording.listing(name for name in roles.per if data[name].nunique(dropna=False) > 1)
    try:
        answer, p_value = _compare(_means(data, roles, task, spec), roles, scales, per)
    except FitError as error:
        answer, p_value = f"Keep them apart, as it could not be tested whether they agree: {error}", np.nan
    question = f"One regression per {per}, or one for all?"
    return QUESTIONS.frame([asdict(Answer("tasks", question, answer, p_value))])


def _compare(means: pd.DataFrame, roles: Roles, scales: Mapping[str, Scale], per: str) -> tuple[str, float]:
    replicate = roles.replicate if roles.replicate in means else None
    design = fit_design(
        means,
        replace(roles, groups=roles.per[:1], per=(), replicate=replicate),
        scales,
        Analysis.model_construct(),
    )
    tests = design.group_tests().dropna(subset="p_value")
    if tests.empty:
        raise FitError("they have too few runs in common.")
    adjusted = holm(tests["p_value"])
    p_value = float(adjusted.min())
    relative = ", even with each score relative to its own spread" if design.plan.standardized else ""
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


def _means(data: pd.DataFrame, roles: Roles, task: Ints, spec: Analysis) -> pd.DataFrame:
    """One row per task, run and seed. The first `per` column numbers the tasks."""
    y = data[roles.response].to_numpy(dtype=float, na_value=np.nan)
    if spec.trials and np.nanmax(y) > 1 and (y % 1 == 0).all():
        y = y / data[spec.trials].to_numpy(dtype=float, na_value=np.nan)
    data, task, y = (values[np.isfinite(y)] for values in (data, task, y))
    columns = list(roles.factors)
    if roles.replicate and runs.n_levels(runs.codes(data, columns)) < ENOUGH_RUNS:
        columns.append(roles.replicate)
    group = Grouping((), runs.codes(data, roles.groups))
    if spread := standardize(y, group, roles.response):
        y = (y - spread.centres[group.codes]) / spread.spreads[group.codes]
    # Without groups or a seed column, repeats are the only measure of noise, and stay as they are.
    repeats = [] if roles.groups or roles.replicate else [np.arange(len(y))]
    unit = Grouping((), runs.combine([task, runs.codes(data, columns), *repeats], len(y)))
    first = runs.first_rows(unit.codes)
    means = _adjusted(y, unit, Grouping((), runs.combine([task, group.codes], len(y))))
    means += (Grouping((), task).means(y) - Grouping((), task[first]).means(means))[task[first]]
    return data[columns].take(first).assign(**{roles.per[0]: task[first], roles.response: means})


def _adjusted(y: Floats, unit: Grouping, group: Grouping) -> Floats:
    """Each unit's mean, allowing for the groups that it was not scored on, by alternating least squares."""
    means = np.zeros(unit.n_levels)
    for _ in range(10):
        means = unit.means(y - group.means(y - means[unit.codes])[group.codes])
    return means
