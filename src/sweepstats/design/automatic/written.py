"""The design's random terms for the fixed terms of a formula that the user wrote."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from sweepstats.arrays import Floats
from sweepstats.design import runs
from sweepstats.design.automatic import random_terms
from sweepstats.design.automatic.draft import Draft
from sweepstats.design.automatic.factors import rank_of
from sweepstats.design.automatic.groups import Grouping, Groups, choose_groups
from sweepstats.design.automatic.random_terms import Slope, Term
from sweepstats.design.scales import MOST_GRID_LEVELS
from sweepstats.formula.names import quote
from sweepstats.formula.parse import Formula
from sweepstats.models.problem import Problem
from sweepstats.roles import Roles


@dataclass(frozen=True)
class Rewritten:
    """A model of `frame` whose first coefficients are the user's estimable ones, in order and by name."""

    formula: str
    frame: pd.DataFrame
    weights: Floats | None
    trials: Floats | None
    groups: Groups
    terms: tuple[Term, ...]


def with_design_terms(problem: Problem, roles: Roles) -> Rewritten:
    """Each of the formula's effects may differ by group, and scores of one run share its luck."""
    data, x, predictors = problem.matrices.data, problem.x, problem.matrices.formula.fixed_columns
    roles = _widened(roles, problem.matrices.formula, data)
    draft = Draft({*roles.groups, roles.replicate or ""})
    groups = choose_groups(data, roles.groups, draft, roles.factors)
    columns = [problem.matrices.layout.columns[at] for at in problem.aliasing.kept]
    sources = [column.data_columns for column in columns]
    slopes = list(_slopes(x, sources, data, groups, draft))
    few = [group for group in groups.given if all(group is not other for other in groups.random)]
    x = _with_fixed_groups(x, [g for g in few if g.name not in predictors], slopes)
    residual = random_terms.has_residual(problem.options.family, problem.response.trials)
    offered = [Term(group, "", group=group) for group in few]
    offered += random_terms.candidates(data, roles, groups, slopes, residual, draft)
    terms = random_terms.select([*offered, *_other_groupings(problem, roles, draft)], x, residual, draft)
    response = draft.add("y", problem.y)
    names = [column.name for column in columns] + ["deviation"] * (x.shape[1] - len(columns))
    fixed = [quote(draft.add(names[at], values)) for at, values in enumerate(x.T) if at or sources[0]]
    offset = [f"offset({draft.add('known', problem.offset)})"] if problem.offset.any() else []
    text = f"{quote(response)} ~ {' + '.join(['0' if sources[0] else '1', *fixed, *offset])}"
    formula, frame = random_terms.complete_formula(text, terms), pd.DataFrame(draft.columns, index=data.index)
    return Rewritten(formula, frame, problem.weights, problem.response.trials, groups, tuple(terms))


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
    x: Floats, sources: Sequence[tuple[str, ...]], data: pd.DataFrame, groups: Groups, draft: Draft
) -> Iterator[Slope]:
    """The effects that may differ by group. Of `resource:alpha`, with one resource a group, alpha's."""
    seen = set()
    for at, names in enumerate(sources):
        inner = [name for name in names if not _of_group(data[name], groups)]
        is_label = len(inner) == 1 and not runs.is_numeric(data[inner[0]])
        is_reduced = len(inner) == 1 < len(names)
        if not inner or ((is_label or is_reduced) and inner[0] in seen):
            continue
        seen |= set(inner) if len(inner) == 1 else set()
        if is_label:
            codes = runs.codes(data, inner)
            yield Slope(inner[0], inner[0], Grouping((draft.add("labels", codes),), codes))
            continue
        if is_reduced:
            values = x[:, [other for other, own in enumerate(sources) if own == names]].sum(axis=1)
            simpler = []
        else:
            values, simpler = x[:, at], [other for other in range(at) if set(sources[other]) <= set(names)]
        # Independent slopes suit columns that are orthogonal, wherever the user put their zero.
        below = np.linalg.qr(np.column_stack([np.ones(len(x)), x[:, [i for i in simpler if sources[i]]]]))[0]
        values = values - below @ (values @ below)
        if values.std() > 1e-9 * np.abs(x[:, at]).max():
            values = values / values.std()
            yield Slope(inner[0], draft.add(f"slope{at}", values), values)


def _of_group(column: pd.Series, groups: Groups) -> bool:
    """Whether a column describes the groups, as their resource level does."""
    codes = runs.levels(column)[0]
    return any(len(group.columns) == 1 and runs.determines(group.codes, codes) for group in groups.random)


def _with_fixed_groups(x: Floats, groups: Sequence[Grouping], slopes: Sequence[Slope]) -> Floats:
    """Give each of a few groups its own level and slopes, which sum to zero and so leave the averages be."""
    for group in groups:
        deviations = group.deviations()
        numeric = [slope.values for slope in slopes if not isinstance(slope.values, Grouping)]
        for block in (deviations, *(deviations * values[:, None] for values in numeric)):
            wider = np.hstack([x, block])
            if len(x) > wider.shape[1] == rank_of(wider):
                x = wider
    return x


def _other_groupings(problem: Problem, roles: Roles, draft: Draft) -> Iterator[Term]:
    """The user's random terms, but for those of the groups, which the design's replace."""
    for block in problem.matrices.random:
        if not set(block.grouping.columns) <= set(roles.groups):
            codes = block.grouping.codes
            grouping = Grouping((draft.add("grouping", codes),), codes)
            for values in block.values.T:
                centred = values - values.mean()
                yield (
                    Term(grouping, "", draft.add("effect", centred), centred)
                    if np.ptp(values)
                    else Term(grouping, "")
                )
