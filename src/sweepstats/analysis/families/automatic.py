"""The model that each family gets from the design when the analysis has no formula."""

from dataclasses import replace

import numpy as np
import pandas as pd

from sweepstats.analysis.families.job import Job, Model
from sweepstats.design import runs
from sweepstats.design.automatic import factors
from sweepstats.design.automatic.balance import standardize
from sweepstats.design.automatic.draft import Draft
from sweepstats.design.automatic.encoding import Curve
from sweepstats.design.automatic.fixed_part import enter
from sweepstats.design.automatic.groups import Grouping, Groups, choose_groups
from sweepstats.design.automatic.new_rows import matching_rows, prepare_rows
from sweepstats.design.automatic.plan import Plan, plan_model
from sweepstats.errors import FitError
from sweepstats.formula.names import quote
from sweepstats.formula.parse import parse


def planned(job: Job, plan: Plan | None = None) -> Model:
    """The automatic model itself."""
    plan = plan or job.plan
    if not plan.fixed.effects:
        raise FitError(next(iter(plan.fixed.unresolved.values()), "No factor varies in these rows."))
    options = replace(job.options, weights=plan.weights)
    model = Model.of_effects(plan.formula, plan.frame, options, plan.fixed.effects, plan.fixed.unresolved)
    return replace(model, notes=_in_deviations([job.roles.response] * bool(plan.standardized), plan.groups))


def with_responses(job: Job) -> Model:
    """The automatic model's terms for each response. Only weights that the user gave apply to them all."""
    responses = list(job.spec.responses)
    plan = plan_model(job.data.dropna(subset=responses), job.roles, job.scales, job.spec)
    scores = {name: _comparable(plan.data[name], plan.groups) for name in responses}
    model = planned(job, plan)
    left = parse(f"cbind({', '.join(map(quote, responses))}) ~ 1").responses
    return replace(
        model,
        formula=replace(model.formula, responses=left, text=""),
        frame=model.frame.assign(**scores),
        options=model.options if job.spec.weights else job.options,
        notes=_in_deviations(
            [name for name in responses if not scores[name].equals(plan.data[name])], plan.groups
        ),
    )


def with_blank_rows(job: Job, using: tuple[str, ...]) -> Model:
    """The automatic model of the scored rows, on a frame that has the unscored ones too."""
    plan = job.plan
    blank = job.data[job.data[job.roles.response].isna()]
    for name, effect in plan.fixed.effects.items():
        if effect.labelled:
            blank = blank[runs.among(blank[name], effect.encoding.levels)]
    extra, data = prepare_rows(plan, blank), pd.concat([plan.data, blank])
    if plan.weights and job.spec.weights:
        extra[plan.weights] = blank[job.spec.weights]
    elif plan.weights:
        alike = matching_rows(plan.data, blank, tuple(group.name for group in plan.groups.given))
        extra[plan.weights] = np.where(alike < 0, np.nan, plan.frame[plan.weights].to_numpy()[alike])
    frame = pd.concat([plan.frame, extra])
    for name, sources in plan.sources.items():
        if not isinstance(
            plan.frame[name].dtype, pd.CategoricalDtype
        ):  # Runs with no score need numbers too.
            frame[name] = runs.codes(data, sources) if sources else np.arange(len(data))
    given = [name for name in (*using, job.spec.trials) if name and name not in plan.fixed.effects]
    return replace(planned(job, plan), frame=frame.assign(**{name: data[name] for name in given}))


def every_factor(job: Job) -> tuple[Model, list[str]]:
    """For the elastic net: all factors, however few the runs, and the groups, which it must not shrink."""
    data, roles = job.data.dropna(subset=job.roles.response), job.roles
    draft, run = Draft(set(data.columns)), Grouping((), runs.codes(data, roles.factors))
    groups, settings = choose_groups(data, roles.groups, draft), runs.distinct(data, roles.factors)
    conditions, effects = factors.find_conditions(settings), {}
    for name, encoding in factors.straight_terms(settings, job.scales, conditions, draft).items():
        if isinstance(encoding, Curve) and len(encoding.levels) > 2:
            encoding = encoding.bent(settings[name], 2)
        effects[name] = enter(encoding, settings[name], run, conditions.get(name), draft)
    kept = [group.name for group in groups.given]
    scores = (
        _comparable(data[roles.response], groups) if job.spec.family == "gaussian" else data[roles.response]
    )
    text = _additive(
        quote(roles.response), [*(c for effect in effects.values() for c in effect.columns), *kept]
    )
    model = Model.of_effects(
        text, data.assign(**draft.columns, **{roles.response: scores}), job.options, effects, {}
    )
    notes = _in_deviations([] if scores.equals(data[roles.response]) else [roles.response], groups)
    named = job.spec.penalty.unpenalized if job.spec.penalty else ()
    return replace(model, notes=notes), [
        *kept,
        *(c for name in named if name in effects for c in effects[name].columns),
    ]


def for_outcomes(job: Job) -> Model:
    """For the multinomial: the design's factors, a few groups as terms, the commonest outcome first."""
    data, roles = job.data.dropna(subset=job.roles.response), job.roles
    counts = data[roles.response].value_counts().sort_index().sort_values(ascending=False, kind="stable")
    usual = data.assign(**{roles.response: data[roles.response].isin(counts.index[:1]).astype(float)})
    plan = plan_model(usual, roles, job.scales, job.spec.model_copy(update={"family": "binomial"}))
    columns = [column for effect in plan.fixed.effects.values() for column in effect.columns]
    columns += [plan.groups.fixed.name] if plan.groups.fixed else []
    outcome = pd.Series(pd.Categorical(data[roles.response], categories=counts.index), index=data.index)
    frame = data.assign(**{**plan.frame, roles.response: outcome})
    text = _additive(quote(roles.response), columns)
    return Model.of_effects(text, frame, job.options, plan.fixed.effects, plan.fixed.unresolved)


def _additive(left: str, columns: list[str]) -> str:
    if not columns:
        raise FitError("No factor varies in these rows, or there are too few runs to test any.")
    return f"{left} ~ {' + '.join(map(quote, columns))}"


def _comparable(scores: pd.Series, groups: Groups) -> pd.Series:
    """In each group's standard deviations, where the groups' scales differ widely."""
    found = scores.dtype.kind in "iuf" and standardize(
        scores.to_numpy(dtype=float), groups.finest, str(scores.name)
    )
    return (
        (scores - found.centres[groups.finest.codes]) / found.spreads[groups.finest.codes]
        if found
        else scores
    )


def _in_deviations(responses: list[str], groups: Groups) -> tuple[str, ...]:
    return tuple(
        f"{name} is in standard deviations from the mean of its {groups.finest.name}." for name in responses
    )
