"""The design's terms as the estimators other than the mixed model need them."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from sweepstats.design import runs
from sweepstats.design.design import Design
from sweepstats.errors import FitError
from sweepstats.models.automatic.factors import straight_terms
from sweepstats.models.automatic.groups import choose_groups
from sweepstats.models.automatic.reasons import Reasons
from sweepstats.models.automatic.spec import auto_spec, main_effects, standardization
from sweepstats.models.options import Options
from sweepstats.models.problem import Problem, pose
from sweepstats.models.spec import ModelSpec
from sweepstats.models.terms.base import Intercept
from sweepstats.models.terms.categorical import Categorical
from sweepstats.models.terms.products import GroupDeviations
from sweepstats.models.terms.spline import Spline


def with_factors(problem: Problem) -> Problem:
    """The problem, unless too few runs have left it with no factor."""
    if not problem.spec.factors:
        raise FitError(next(iter(problem.spec.unresolved.values()), "No factor varies in these rows."))
    return problem.as_dense()


def by_response(design: Design, options: Options, responses: Sequence[str]) -> dict[str, Problem]:
    """The automatic model's terms for each response. Only weights that the user gave apply to them all."""
    main = main_effects(replace(design, data=design.data.dropna(subset=list(responses))), options)
    spec, problems = replace(auto_spec(main), noise_weights=None), {}
    for name in responses:
        own = replace(main.design, roles=replace(main.design.roles, response=name))
        transform = standardization(own, Reasons())
        problems[name] = with_factors(pose(replace(spec, response=name, transform=transform), own.data))
    return problems


def every_factor(design: Design, options: Options) -> Problem:
    """For the elastic net: all factors, however few the runs, and a term for each group."""
    design, reasons = design.take(design.data[design.roles.response].notna().to_numpy()), Reasons()
    terms = [
        term.with_df(design.settings[name], 2) if isinstance(term, Spline) and len(term.levels) > 2 else term
        for name, term in straight_terms(design, reasons).items()
    ]
    if not terms:
        raise FitError("No factor varies in these rows.")
    groups = map(GroupDeviations, choose_groups(design, reasons).given)
    transform = standardization(design, reasons) if options.family == "gaussian" else None
    spec = ModelSpec(
        design.roles.response, (Intercept(), *terms, *groups), options=options, transform=transform
    )
    return pose(replace(spec, reasons=tuple(reasons)), design.data)


def for_outcomes(design: Design, options: Options) -> Problem:
    """For the multinomial: the design's factors, a few groups as terms, and the commonest outcome first."""
    main, response = main_effects(design, options), design.roles.response
    counts = (
        main.design.data[response].value_counts().sort_index().sort_values(ascending=False, kind="stable")
    )
    data = main.design.data.assign(
        **{response: pd.Categorical(main.design.data[response], categories=counts.index)}
    )
    groups = [GroupDeviations(main.groups.fixed)] if main.groups.fixed else []
    spec = ModelSpec(
        response, (Intercept(), *main.terms.values(), *groups), options=options, unresolved=main.unresolved
    )
    return with_factors(pose(spec, data))


def with_blank_rows(problem: Problem, data: pd.DataFrame) -> pd.DataFrame:
    """The problem's rows, and those of `data` that have no score and that it could predict."""
    spec, blank = problem.spec, data[data[problem.spec.response].isna()]
    for name, term in spec.factors.items():
        if isinstance(term, Categorical) and not term.condition:
            blank = blank[runs.among(blank[name], term.levels)]
    for name in filter(None, [spec.options.weights, spec.options.trials]):
        blank = blank[blank[name] > 0]
    return pd.concat([problem.data, blank])
