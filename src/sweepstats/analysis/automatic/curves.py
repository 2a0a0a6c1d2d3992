"""What the figures draw: each factor's fitted curve, overall and by group, and the scores around it."""

from typing import Any

import numpy as np
import pandas as pd

from sweepstats.analysis.automatic.by_group import reported_groups, shrunken
from sweepstats.analysis.automatic.margins import Margins, level_columns, stacked
from sweepstats.analysis.case import Tables
from sweepstats.arrays import Floats, Ints
from sweepstats.design import runs
from sweepstats.design.automatic.encoding import Curve
from sweepstats.design.automatic.groups import Grouping
from sweepstats.models.simulation import group_part
from sweepstats.tables.answers import CURVES, POINTS

CURVE_POINTS = 25
MOST_GROUPS = 40
MOST_POINTS = 1200
_OVERALL = {"group": "", "group_level": ""}


def leftovers(margins: Margins) -> Floats:
    """Each score less the fitted effects of the factors and of its groups. A run's own luck stays in."""
    fit = margins.fit
    of_groups = {term.grouping.columns for term in margins.plan.terms if term.group}
    modes = [
        modes * (tuple(block.grouping.columns) in of_groups)
        for block, modes in zip(fit.random, fit.estimates.modes, strict=True)
    ]
    return fit.working()[0] - fit.x @ fit.beta - group_part(fit, modes)


def curve_tables(margins: Margins, left: Floats) -> Tables:
    """left: `leftovers`."""
    plan, curves, points = margins.plan, [], []
    groups = [(group, shrunken(margins, group)) for group in reported_groups(plan)]
    by_run = plan.fixed.run.means(left)
    for name, effect in margins.effects.items():
        encoding = effect.encoding
        values: Any = encoding.grid(CURVE_POINTS) if isinstance(encoding, Curve) else list(encoding.levels)
        rows, axis = margins.rows(name, values), pd.DataFrame(level_columns(encoding, values))
        level_of_run = pd.Index(encoding.levels).get_indexer(plan.fixed.settings[name])
        at_levels = margins.rows(name, list(encoding.levels))
        levels = pd.DataFrame(level_columns(encoding, encoding.levels))
        # The band is for the change from the average run: the groups' mean level is far less certain.
        centre = at_levels[level_of_run[level_of_run >= 0]].mean(axis=0)
        change, base = margins.estimate(rows - centre), centre @ margins.fit.beta
        band = {key: base + change[key] for key in ("estimate", "conf_low", "conf_high")}
        curves.append(axis.assign(**_OVERALL, **band))
        shown = _thinned(np.flatnonzero(level_of_run >= 0), MOST_POINTS)
        scores = (at_levels @ margins.fit.beta)[level_of_run[shown]] + by_run[shown]
        points.append(levels.take(level_of_run[shown]).assign(**_OVERALL, score=scores))
        for group, table in groups:
            members = _thinned(np.arange(group.n_levels), MOST_GROUPS)
            lines = axis.take(np.tile(np.arange(len(axis)), len(members)))
            names = _names(group, np.repeat(members, len(axis)))
            curves.append(lines.assign(**names, estimate=(table[members] @ rows.T).ravel()))
            member, level, means = _cell_means(group, members, level_of_run[plan.fixed.run.codes], left)
            scores = np.einsum("ij,ij->i", table[member], at_levels[level]) + means
            points.append(levels.take(level).assign(**_names(group, member), score=scores))
    return {CURVES.name: CURVES.frame(stacked(curves)), POINTS.name: POINTS.frame(stacked(points))}


def _cell_means(group: Grouping, members: Ints, level: Ints, left: Floats) -> tuple[Ints, Ints, Floats]:
    """The group, level and mean of each combination that is drawn. level: (n,), -1 for a row that is not."""
    rows = np.flatnonzero((level >= 0) & np.isin(group.codes, members))
    cells = Grouping((), runs.combine([group.codes[rows], level[rows]], len(rows)))
    shown = _thinned(np.arange(cells.n_levels), MOST_POINTS)
    first = rows[runs.first_rows(cells.codes)[shown]]
    return group.codes[first], level[first], cells.means(left[rows])[shown]


def _names(group: Grouping, members: Ints) -> dict[str, Any]:
    return {"group": group.name, "group_level": np.array(group.labels)[members]}


def _thinned(positions: Ints, most: int) -> Ints:
    return positions[np.linspace(0, len(positions) - 1, min(len(positions), most)).round().astype(int)]
