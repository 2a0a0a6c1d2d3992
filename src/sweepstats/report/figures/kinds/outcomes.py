"""The share of each outcome across each factor's levels."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pandas as pd

from sweepstats.report.figures import marks
from sweepstats.report.figures.factors import FactorAxis, factor_panels
from sweepstats.report.figures.kind import FigureSpec, Kind, View, cut_note, split
from sweepstats.report.figures.style import nth_style
from sweepstats.tables.families import OUTCOME_SHARES, OUTCOME_SHIFTS

if TYPE_CHECKING:
    from sweepstats.report.figures.canvas import Canvas


MOST_FACTORS, MOST_LEVELS = 6, 15


def _factors(view: View) -> dict[str, pd.DataFrame]:
    shares = split(view.rows(OUTCOME_SHARES), "factor")
    rows = {name: own for name, own in shares.items() if own["level"].nunique() <= MOST_LEVELS}
    tests = view.rows(OUTCOME_SHIFTS).set_index("factor")["p_value"].reindex(rows)
    clearest = tests.fillna(1).nsmallest(MOST_FACTORS).index
    return {name: own for name, own in rows.items() if name in clearest}


def _specs(view: View) -> list[FigureSpec]:
    if view.rows(OUTCOME_SHARES).empty or not (shown := len(_factors(view))):
        return []
    caption = "The share of each outcome at each setting: dots as counted, lines as fitted."
    caption += cut_note(shown, len(view.rows(OUTCOME_SHIFTS)), "factors", "with the clearest effects")
    return [FigureSpec(caption, main=True)]


def _draw(view: View, canvas: Canvas) -> None:
    factors = _factors(view)
    styles = {name: nth_style(at) for at, name in enumerate(view.rows(OUTCOME_SHARES)["outcome"].unique())}
    axes = [FactorAxis.labels(view, name, rows["level"].unique()) for name, rows in factors.items()]
    panels = factor_panels(canvas, axes, "share of the scores")
    for panel, rows in zip(panels, factors.values(), strict=True):
        for outcome, own in split(rows, "outcome").items():
            at, style = panel.factor.place(own), styles[outcome]
            if own["ordered"].iloc[0]:
                panel.line(own, "estimate", color=style.colour)
            else:
                steps = (
                    panel.xy([x - 0.3, x + 0.3], [y, y]) for x, y in zip(at, own["estimate"], strict=True)
                )
                marks.strokes(panel.ax, steps, color=style.colour)
            marks.dots(panel.ax, *panel.xy(at, own["observed"]), style)
        panel.set_score(lim=(-0.04, 1.04))
        panel.percent()
    for outcome, style in styles.items():
        marks.key(panels[0].ax, view.names.level(view.roles.response, outcome), style, ls="-")


KIND = Kind("outcomes", _specs, _draw, OUTCOME_SHARES, of_model=True)
