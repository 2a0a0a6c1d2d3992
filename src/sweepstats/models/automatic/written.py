"""The design's random terms for the fixed terms of a formula that the user wrote."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from sweepstats.arrays import Floats
from sweepstats.design import runs
from sweepstats.design.design import Design
from sweepstats.design.scales import MOST_GRID_LEVELS
from sweepstats.formula.coding import Part
from sweepstats.formula.layout import Column
from sweepstats.formula.parse import Formula
from sweepstats.formula.syntax import Node
from sweepstats.models.algebra import orthonormal, rank_of
from sweepstats.models.aliasing import find_aliasing
from sweepstats.models.automatic import random_terms
from sweepstats.models.automatic.groups import Groups, choose_groups
from sweepstats.models.automatic.random_terms import Candidate, Slope
from sweepstats.models.automatic.reasons import Reasons
from sweepstats.models.grouping import Grouping
from sweepstats.models.matrices import Matrix, beside, dense
from sweepstats.models.problem import Problem
from sweepstats.models.spec import RandomEffect
from sweepstats.models.terms.base import Computed, Term
from sweepstats.models.terms.products import GroupDeviations
from sweepstats.roles import Roles


def with_design_terms(problem: Problem, roles: Roles) -> Problem:
    """The same first columns, where each effect may differ by group and a run's scores are correlated."""
    spec, data, reasons = problem.spec, problem.data, Reasons()
    assert spec.formula
    design = Design(data, _widened(roles, spec.formula, data), {})
    groups = choose_groups(design, reasons)
    slopes = list(
        _slopes(problem.x, [spec.columns[at].data_columns for at in problem.aliasing.kept], data, groups)
    )
    few = [group for group in groups.given if group not in groups.random]
    added = _fixed_groups(problem.x, [group for group in few if group.name not in spec.predictors], slopes)
    residual = random_terms.has_residual(spec.options.family, problem.response.trials)
    offered: list[Candidate] = [(RandomEffect.intercept(group, group.name), "") for group in few]
    offered += [
        *random_terms.candidates(design, groups, slopes, residual),
        *_other_groupings(problem, design.roles),
    ]
    random = random_terms.select(offered, beside(problem.x, added), residual, reasons)
    options = replace(spec.options, reml=True, errors="model", cluster=None)
    terms = (*spec.terms, *(_given(f"deviation {at + 1}", column) for at, column in enumerate(added.T)))
    spec = replace(spec, terms=terms, random=tuple(random), options=options, groups=groups.given)
    matrix = beside(problem.matrix, added)
    return replace(
        problem, spec=spec, matrix=matrix, clusters=None, aliasing=find_aliasing(matrix, spec.columns)
    )


def _given(name: str, values: Floats) -> Term:
    """A column that is known for the fitted rows only."""
    return Computed((Column(name, (Part(Node("name", name)),)),), lambda _: values[:, None])


def _widened(roles: Roles, formula: Formula, data: pd.DataFrame) -> Roles:
    """A column that splits a run's scores in a group is one more setting or, as labels, a grouping."""
    for name in (*formula.grouping_columns, *formula.fixed_columns):
        column, cells = data[name], runs.codes(data, [*roles.factors, *roles.groups])
        if name == roles.replicate or runs.determines(cells, runs.levels(column)[0]):
            continue
        if name in formula.grouping_columns or not runs.is_numeric(column):
            roles = replace(roles, groups=(*roles.groups, name))
        elif column.nunique() <= MOST_GRID_LEVELS:
            roles = replace(roles, factors=(*roles.factors, name))
    return roles


def _slopes(
    x: Matrix, sources: Sequence[tuple[str, ...]], data: pd.DataFrame, groups: Groups
) -> Iterator[Slope]:
    """The effects that may differ by group. Of `resource:alpha`, with one resource a group, alpha's."""
    seen: set[str] = set()
    of_group = {name: _of_group(data[name], groups) for name in set().union(*sources)}
    for at, names in enumerate(sources):
        inner = [name for name in names if not of_group[name]]
        is_label = len(inner) == 1 and not runs.is_numeric(data[inner[0]])
        is_reduced = len(inner) == 1 < len(names)
        if not inner or ((is_label or is_reduced) and inner[0] in seen):
            continue
        seen |= set(inner) if len(inner) == 1 else set()
        own_column = dense(x[:, [at]])[:, 0]
        if is_label:
            yield Slope(inner[0], _given(inner[0], own_column), Grouping.of(data, inner[0]))
            continue
        if is_reduced:
            values, simpler = (
                x[:, [other for other, own in enumerate(sources) if own == names]].sum(axis=1),
                [],
            )
        else:
            values, simpler = own_column, [other for other in range(at) if set(sources[other]) <= set(names)]
        # Independent slopes suit columns that are orthogonal, wherever the user put their zero.
        below = orthonormal(
            np.column_stack([np.ones(len(data)), dense(x[:, [i for i in simpler if sources[i]]])])
        )
        values = values - below @ (values @ below)
        if values.std() > 1e-9 * np.abs(own_column).max():
            values = values / values.std()
            yield Slope(inner[0], _given(f"slope {at}", values), values)


def _of_group(column: pd.Series, groups: Groups) -> bool:
    """Whether a column describes the groups, as their resource level does."""
    codes = runs.levels(column)[0]
    return any(runs.determines(group.codes, codes) for group in groups.random)


def _fixed_groups(x: Matrix, groups: Sequence[Grouping], slopes: Sequence[Slope]) -> Floats:
    """Columns that give each of a few groups its own level and slopes. They sum to zero over the groups."""
    width = x.shape[1]
    for group in groups:
        deviations = GroupDeviations(group).coding[group.codes]
        numeric = [slope.values for slope in slopes if not isinstance(slope.values, Grouping)]
        for block in (deviations, *(deviations * values[:, None] for values in numeric)):
            wider = beside(x, block)
            if len(block) > wider.shape[1] == rank_of(wider):
                x = wider
    return dense(x[:, width:])


def _other_groupings(problem: Problem, roles: Roles) -> Iterator[Candidate]:
    """The user's random terms, but for those of the groups, which the design's replace."""
    for block in problem.spec.random:
        if set(block.grouping.columns) <= set(roles.groups):
            continue
        for name, values in zip(block.names, block.values.T, strict=True):
            centred = values - values.mean()
            slope = RandomEffect(block.grouping, _given(name, centred), centred[:, None])
            yield slope if np.ptp(values) else RandomEffect.intercept(block.grouping), ""
