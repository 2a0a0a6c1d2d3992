"""Each group's coefficients: shrunken towards the average, and from its own scores."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sweepstats.analysis.automatic.margins import Margins, stacked
from sweepstats.arrays import Floats
from sweepstats.design.automatic.draft import categorical
from sweepstats.design.automatic.encoding import Curve
from sweepstats.design.automatic.groups import Grouping
from sweepstats.design.automatic.plan import Plan
from sweepstats.design.automatic.random_terms import Term
from sweepstats.models.group_slopes import OwnSlopes, Scores, own_slopes
from sweepstats.models.mixed import RandomTerm
from sweepstats.tables.answers import GROUP_TESTS
from sweepstats.tables.models import GROUP_EFFECTS

RUNS_PER_TERM = 5


@dataclass(frozen=True)
class Own:
    """One grouping's own slopes. `places` are the positions of their terms among the fit's coefficients."""

    places: list[int]
    slopes: OwnSlopes


def reported_groups(plan: Plan) -> list[Grouping]:
    groups = plan.groups
    given = [group for group in groups.given if any(group is other for other in groups.random)]
    return [*given, *([groups.fixed] if groups.fixed else [])]


def shrunken(margins: Margins, group: Grouping) -> Floats:
    """(levels, coefficients): the fit's coefficients as they are for each level of the group."""
    if group is margins.plan.groups.fixed:
        return _of_fixed(margins, group)
    fit = margins.fit
    table = np.tile(fit.beta, (group.n_levels, 1))
    sources = {columns: at for at, columns in enumerate(fit.term_columns.values())}
    for block, modes in zip(fit.random, fit.estimates.modes, strict=True):
        by, members = block.grouping.columns, block.grouping.members
        if by == [group.name]:
            table[:, sources[block.layout.columns[0].data_columns]] += modes[:, 0]
        elif len(by) == 2 and by[0] == group.name and by[1] in margins.places:
            cells = np.zeros((group.n_levels, len(margins.places[by[1]]) + 1))
            cells[members[:, 0], members[:, 1]] = modes[:, 0]
            table[:, 0] += cells[:, 0]
            table[:, margins.places[by[1]]] += cells[:, 1:] - cells[:, :1]
    return table


def fit_own(margins: Margins, group: Grouping, bent: Collection[str]) -> Own:
    """With few runs, a group gets a straight line of its own for each factor but the `bent` ones."""
    plan, fit, places = margins.plan, margins.fit, [0]
    plentiful = len(plan.fixed.settings) >= RUNS_PER_TERM * len(margins.main_places)
    for name, effect in plan.fixed.effects.items():
        own = margins.places[name]
        if isinstance(effect.encoding, Curve) and name not in bent and not plentiful:
            own = [own[0], *own[1 + effect.encoding.n_bends :]]
        places += own
    fixed = plan.groups.fixed
    shared = [] if fixed is None or fixed is group else margins.involving(fixed.name)
    places = [at for at in places if not at or group.varies_within(fit.x[:, at])]
    y, weights = fit.working()
    scores = Scores(
        y, group.codes, fit.x[:, places], fit.x[:, shared], other_terms(plan.terms, group), weights
    )
    return Own(places, own_slopes(scores, pool_noise=not plan.noise.uneven))


def other_terms(terms: Sequence[Term], group: Grouping) -> list[RandomTerm]:
    """The random terms that stay when a group's coefficients become its own."""
    return [term.arrays() for term in terms if term.group is not group]


def group_effects(margins: Margins, groups: Sequence[Grouping], owns: Mapping[str, Own]) -> pd.DataFrame:
    hidden = [at for name, own in margins.places.items() if name not in margins.effects for at in own]
    shown, tables = margins.main_places, []
    for group in groups:
        columns = {"estimate": shrunken(margins, group)}
        if own := owns.get(group.name):
            for name, values in own.slopes.columns().items():
                columns[name] = np.full_like(columns["estimate"], np.nan)
                columns[name][:, own.places] = values
        for values in columns.values():
            values[:, hidden] = np.nan
        terms = np.repeat(np.array(margins.fit.terms)[shown], group.n_levels)
        names = {"group": group.name, "level": np.tile(group.labels, len(shown)), "term": terms}
        tables.append(
            pd.DataFrame(names | {name: table[:, shown].T.ravel() for name, table in columns.items()})
        )
    return GROUP_EFFECTS.frame(stacked(tables))


def group_tests(margins: Margins, owns: Mapping[str, Own]) -> pd.DataFrame:
    rows = []
    for name, own in owns.items():
        for factor in margins.effects:
            if terms := [own.places.index(at) for at in margins.places[factor] if at in own.places]:
                rows.append({"group": name, "factor": factor, **own.slopes.differ(terms)})
    return GROUP_TESTS.frame(rows)


def _of_fixed(margins: Margins, group: Grouping) -> Floats:
    """Read the coefficients off predictions: with every term at 0, then with each in turn at 1."""
    places = margins.main_places
    steps = np.tile(np.eye(len(margins.fit.terms))[places], (group.n_levels, 1))
    frame = {group.name: categorical(np.repeat(np.arange(group.n_levels), len(places)), group.labels)}
    for name, effect in margins.plan.fixed.effects.items():
        own = steps[:, margins.places[name]]
        if labels := effect.labelled:
            frame[name] = categorical((own @ np.arange(1, len(labels.levels))).astype(np.intp), labels.names)
        else:
            frame |= dict(zip(effect.columns, own.T, strict=True))
    predicted = (margins.fit.matrix(pd.DataFrame(frame)) @ margins.fit.beta).reshape(group.n_levels, -1)
    predicted[:, 1:] -= predicted[:, :1]
    table = np.zeros((group.n_levels, len(margins.fit.terms)))
    table[:, places] = predicted
    return table
