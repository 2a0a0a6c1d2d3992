"""Each group's fitted line, over that group's data."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pandas as pd

from sweepstats.report.figures import marks
from sweepstats.report.figures.factors import FactorAxis, factor_panels, factors_note, leading_factors
from sweepstats.report.figures.groups import group_styles
from sweepstats.report.figures.kind import FigureSpec, Kind, View, cut_note, split
from sweepstats.report.figures.labels import response_label
from sweepstats.report.figures.style import MAIN, MOST_COLOURS
from sweepstats.tables.answers import CURVES, POINTS
from sweepstats.tables.models import GROUP_EFFECTS

if TYPE_CHECKING:
    from sweepstats.report.figures.canvas import Canvas


MOST_LINES, MOST_PANELS, MOST_GROUPINGS = 40, 8, 3
_FEW_POINTS = 150


def _curves(view: View) -> dict[str, pd.DataFrame]:
    curves = view.rows(CURVES)
    return split(curves[(curves["group"].fillna("") != "") & curves["estimate"].notna()], "group")


def _specs(view: View) -> list[FigureSpec]:
    specs, effects = [], view.rows(GROUP_EFFECTS)
    for group, curves in list(_curves(view).items())[:MOST_GROUPINGS]:
        factors, every = curves["factor"].nunique(), effects.loc[effects["group"] == group, "level"].nunique()
        caption = (
            f"Fitted {view.response} for each {view.names.column(group)}, over its mean scores with the "
            f"other factors' fitted effects taken out.{factors_note(factors, MOST_PANELS)}"
        ) + cut_note(min(curves["group_level"].nunique(), MOST_LINES), every, "groups", "in a sample")
        specs.append(FigureSpec(caption, part=group))
    return specs


def _draw(view: View, canvas: Canvas) -> None:
    curves, points = _curves(view)[view.part], view.rows(POINTS)
    levels = view.best_first(curves.groupby("group_level")["estimate"].mean()).index[:MOST_LINES].tolist()
    styles = group_styles(view.results, view.part)
    coloured = len(levels) <= MOST_COLOURS and styles.keys() >= set(levels)
    by_factor = split(curves[curves["group_level"].isin(levels)], "factor")
    points = points[(points["group"] == view.part) & points["group_level"].isin(levels)]
    data = {name: points[points["factor"] == name] for name in leading_factors(view, by_factor, MOST_PANELS)}
    axes = [FactorAxis.fitted(view, factor, by_factor[factor], own) for factor, own in data.items()]
    panels = factor_panels(canvas, axes, response_label(view), height=120)

    for panel, (factor, own) in zip(panels, data.items(), strict=True):
        scores, dashes = split(own, "group_level"), "--" if panel.factor.categorical else "-"
        for level, line in split(by_factor[factor], "group_level").items():
            style = styles[level] if coloured else MAIN
            panel.line(line, "estimate", color=style.colour, ls=dashes, lw=0.9 if coloured else 0.5)
            if coloured and level in scores:
                x, y = panel.xy(panel.factor.place(scores[level]), scores[level]["score"])
                if len(own) <= _FEW_POINTS:
                    marks.dots(panel.ax, x, y, style, ms=2.6)
                else:
                    marks.cloud(panel.ax, x, y, style.colour, among=len(own))
        if not coloured:
            marks.cloud(panel.ax, *panel.xy(panel.factor.place(own), own["score"]))
    for level in levels if coloured else ():
        marks.key(panels[0].ax, view.names.level(view.part, level), styles[level], ls="-")


KIND = Kind("group_lines", _specs, _draw, CURVES, supplementary=True)
