"""Each factor's headline change in each group, above its average in both scopes."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pandas as pd

from sweepstats.report.figures import marks, scopes
from sweepstats.report.figures.factors import factors_note, leading_factors
from sweepstats.report.figures.groups import group_styles
from sweepstats.report.figures.kind import FigureSpec, Kind, View, cut_note, most_rows, split
from sweepstats.report.figures.labels import change_label, response_label
from sweepstats.report.figures.style import FAINT, INK, MOST_COLOURS, PLAIN, Style
from sweepstats.tables.answers import EFFECTS, GROUP_CHANGES
from sweepstats.tables.verdicts import Verdict

if TYPE_CHECKING:
    from sweepstats.report.figures.canvas import Canvas


MOST_GROUPS, MOST_PANELS, MOST_GROUPINGS = 24, 6, 3


def _changes(view: View) -> dict[str, pd.DataFrame]:
    return split(view.rows(GROUP_CHANGES).dropna(subset="estimate"), "group")


def _most_groups(view: View, rows: pd.DataFrame) -> int:
    return min(MOST_GROUPS, max(6, most_rows(view, min(rows["factor"].nunique(), MOST_PANELS)) - 2))


def _specs(view: View) -> list[FigureSpec]:
    specs: list[FigureSpec] = []
    for group, rows in list(_changes(view).items())[:MOST_GROUPINGS]:
        caption = (
            f"The change in {view.response} between two levels of each factor, for each "
            f"{view.names.column(group)} from its own scores and then on average. The 95% intervals of the "
            "groups allow for looking at all of them. A filled marker is a clear change."
            + cut_note(
                _most_groups(view, rows), rows["level"].nunique(), "groups", "furthest from the average"
            )
            + factors_note(rows["factor"].nunique(), MOST_PANELS)
        )
        if rows["conf_low"].isna().any():
            caption += " A group with no interval has too few scores for a test."
        specs.append(FigureSpec(caption, main=not specs, part=group))
    return specs


def _draw(view: View, canvas: Canvas) -> None:
    rows, effects = _changes(view)[view.part], view.rows(EFFECTS)
    by_factor = split(rows, "factor")
    factors = leading_factors(view, by_factor, MOST_PANELS)
    levels = _levels(rows[rows["factor"].isin(factors)], _most_groups(view, rows))
    averages = [scope.name for scope in scopes.shown(effects)] if scopes.differ(effects) else ["average"]
    axes = canvas.rows([*(view.names.level(view.part, level) for level in levels), *averages], len(factors))
    styles = group_styles(view.results, view.part) if rows["level"].nunique() <= MOST_COLOURS else {}
    for ax, factor in zip(axes, factors, strict=True):
        own = by_factor[factor][by_factor[factor]["level"].isin(levels)]
        clear = (own["verdict"] == Verdict.CLEAR).to_numpy()
        colours = [styles.get(level, PLAIN).colour for level in own["level"]]
        marks.coloured_intervals(ax, own, levels.get_indexer(own["level"]), colours, clear)
        marks.zero_line(ax)
        ax.axhspan(len(levels) - 0.5, len(levels) + len(averages), color=FAINT, lw=0, zorder=0)
        effect = effects[effects["factor"] == factor]
        for at, scope in enumerate(scopes.shown(effects), len(levels)):
            marks.intervals(
                ax, effect, [at] * len(effect), Style(INK, "D"), scope.clear(effect), scope.prefix
            )
        ax.set_title(change_label(view, effect.iloc[0], "\n") if len(effect) else view.names.column(factor))
    canvas.label_below(response_label(view, "change in "))


def _levels(rows: pd.DataFrame, most: int) -> pd.Index:
    """The groups that stand out most, sorted by the factor that changes the score most."""
    gap = (rows["estimate"] - rows.groupby("factor")["estimate"].transform("mean")).abs()
    distance = (
        (gap / gap.groupby(rows["factor"]).transform("mean"))
        .fillna(0)
        .groupby(rows["level"], sort=False)
        .max()
    )
    largest = rows["estimate"].abs().groupby(rows["factor"]).mean().idxmax()
    change = rows[rows["factor"] == largest].set_index("level")["estimate"]
    return change.reindex(distance.nlargest(most).index).sort_values(ascending=False, kind="stable").index


KIND = Kind("group_changes", _specs, _draw, GROUP_CHANGES)
