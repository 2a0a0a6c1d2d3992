"""Parallel coordinates: each configuration as a line through its settings and its score."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from sweepstats.arrays import Floats
from sweepstats.report.figures import configurations, marks
from sweepstats.report.figures.factors import FactorAxis, factors_note, leading_factors
from sweepstats.report.figures.kind import FigureSpec, Kind, View, cut_note
from sweepstats.report.figures.labels import ranking_label
from sweepstats.report.figures.marks import floats
from sweepstats.report.figures.style import BLUE, GREY, RED, Style
from sweepstats.tables.selection import LEADERBOARD

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from sweepstats.report.figures.canvas import Canvas


MOST_AXES, MOST_LINES, MOST_BEST = 10, 400, 10


def _best(count: int) -> int:
    return int(np.clip(count // 5, 1, MOST_BEST))


def _specs(view: View) -> list[FigureSpec]:
    total, factors = len(configurations.ranked(view)), len(configurations.swept(view))
    caption = (
        f"Parallel coordinates: each line is a configuration, through its {view.response} and its settings. "
        "Where the best lines gather, the setting matters."
        + cut_note(MOST_LINES, total, "configurations", "that include the best and span the ranking")
        + factors_note(factors, MOST_AXES)
    )
    if configurations.trained_range(view):
        caption += " Scores far worse than the rest are drawn at the end of their axis."
    return [FigureSpec(caption)] if factors > 1 and total > 3 else []


def _draw(view: View, canvas: Canvas) -> None:
    rows = configurations.ranked(view)
    best = _best(len(rows))
    shown = np.r_[:best, np.linspace(best, len(rows) - 1, min(len(rows), MOST_LINES) - best).round()].astype(
        int
    )
    scores = np.clip(floats(rows["estimate"]), *configurations.trained_range(view) or (-np.inf, np.inf))
    scales = [(FactorAxis(ranking_label(view), scores.tolist(), round_ticks=True), scores)]
    for factor in leading_factors(view, configurations.swept(view), MOST_AXES):
        data = configurations.along(view, factor)
        axis = FactorAxis.of(view, factor, data, "estimate")
        scales.append((axis, axis.place(data)))

    ax, rulers = canvas.rulers([axis.label for axis, _ in scales], [axis.level_names for axis, _ in scales])
    shares = np.column_stack(
        [_shares(canvas, own, *scale) for own, scale in zip(rulers, scales, strict=True)]
    )
    shares = shares[shown]
    # Lines through the same levels would hide one another.
    few = np.array([axis.categorical or len(set(axis.values)) <= 10 for axis, _ in scales[1:]])
    shares[:, 1:] += few * marks.jitter(len(shares), 0.015)[:, None]
    depth = ax.get_yticks()
    lines = [(line[known], depth[known]) for line, known in zip(shares, np.isfinite(shares), strict=True)]
    marks.strokes(ax, lines[:1], color=RED, lw=1.3, zorder=3, label="the best")
    marks.strokes(ax, lines[1:best], color=BLUE, lw=0.7, zorder=2.5, label=f"the next {best - 1}")
    alpha = float(np.clip(12 / len(lines), 0.12, 0.5))
    canvas.many_lines(ax, lines[best:], color=GREY, lw=0.4, alpha=alpha, rasterized=len(lines) > 60)
    marks.key(ax, "the rest", Style(GREY, ""), ls="-", lw=0.5)
    canvas.name_points(
        ax, shares[:, 0], np.zeros(len(shown)), configurations.describe(view, rows.iloc[shown])
    )


def _shares(canvas: Canvas, own: Axes, axis: FactorAxis, values: Floats) -> Floats:
    """Set up one coordinate's own axis, and give each value's share of its length."""
    axis.apply(canvas, own)
    own.set_xlabel("")
    if not axis.categorical:
        own.update_datalim([(min(axis.values), 0), (max(axis.values), 0)])
        own.autoscale_view()
    scale = own.xaxis.get_transform().transform
    start, end = scale(np.array(own.get_xlim()))
    return (scale(values) - start) / (end - start)


KIND = Kind("parallel", _specs, _draw, LEADERBOARD, supplementary=True)
