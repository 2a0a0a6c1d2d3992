"""Whether one factor's effect depends on another: lines that are not parallel."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pandas as pd

from sweepstats.report.figures.factors import FactorAxis, factor_panels
from sweepstats.report.figures.kind import FigureSpec, Kind, View, cut_note, split
from sweepstats.report.figures.labels import response_label
from sweepstats.report.figures.style import ordered_styles
from sweepstats.tables.answers import CELL_MEANS, INTERACTIONS
from sweepstats.tables.verdicts import Verdict

if TYPE_CHECKING:
    from sweepstats.report.figures.canvas import Canvas


MOST_PANELS, MOST_LINES = 4, 8
_LEGEND = 70.0


def _pairs(view: View) -> pd.DataFrame:
    """Those whose interaction is clear, or else all, the strongest evidence first."""
    drawn = view.rows(CELL_MEANS)[["factor", "other"]].drop_duplicates()
    tests = view.rows(INTERACTIONS)[["factor", "other", "p_value", "verdict"]]
    tests = pd.concat([tests, tests.rename(columns={"factor": "other", "other": "factor"})])
    pairs = drawn.merge(tests, how="left").sort_values("p_value", kind="stable")
    clear = pairs["verdict"] == Verdict.CLEAR
    return pairs[clear] if clear.any() else pairs


def _specs(view: View) -> list[FigureSpec]:
    pairs = _pairs(view)
    clear = bool((pairs["verdict"] == Verdict.CLEAR).any())
    caption = f"Average {view.response} by two factors, adjusted for the others. "
    caption += "Parallel lines mean no interaction. "
    caption += "Each pair here clearly interacts." if clear else "No pair here clearly interacts."
    caption += cut_note(MOST_PANELS, len(pairs), "pairs", "with the strongest evidence")
    return [FigureSpec(caption, main=clear)] if len(pairs) else []


def _draw(view: View, canvas: Canvas) -> None:
    means = view.rows(CELL_MEANS)
    pairs = list(_pairs(view).head(MOST_PANELS)[["factor", "other"]].itertuples(index=False))
    cells = [means[(means["factor"] == factor) & (means["other"] == other)] for factor, other in pairs]
    axes = [FactorAxis.of(view, factor, own, "score") for (factor, _), own in zip(pairs, cells, strict=True)]
    panels = factor_panels(
        canvas, axes, response_label(view), share=False, narrowest=110, right=_LEGEND, height=80
    )
    for panel, (_, other), own in zip(panels, pairs, cells, strict=True):
        lines = split(own, "other_level")
        shown = dict(list(lines.items())[:MOST_LINES])
        for (level, rows), style in zip(shown.items(), ordered_styles(len(shown)), strict=True):
            panel.line(
                rows,
                "score",
                color=style.colour,
                marker=style.marker,
                ms=3,
                lw=0.9,
                label=view.names.level(other, level),
            )
        cut = f" ({len(shown)} of {len(lines)})" if len(shown) < len(lines) else ""
        canvas.side_legend(panel.ax, view.names.column(other) + cut)


KIND = Kind("interactions", _specs, _draw, CELL_MEANS)
