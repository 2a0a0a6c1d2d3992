"""The best configurations with their intervals, and the baselines."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from sweepstats import wording
from sweepstats.arrays import Floats
from sweepstats.report.figures import configurations, marks
from sweepstats.report.figures.factors import by_importance
from sweepstats.report.figures.kind import FigureSpec, Kind, View, cut_note
from sweepstats.report.figures.labels import ranking_label
from sweepstats.report.figures.marks import floats
from sweepstats.report.figures.style import FAINT, INK, MAIN, RED, Style
from sweepstats.tables.selection import BASELINES, BEST, LEADERBOARD

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from sweepstats.report.figures.canvas import Canvas


MOST_ROWS, MOST_BASELINES = 10, 8
_CHARACTER = 4.5
"""A digit's width in points."""
_CELL_SHARE, _TABLE_SHARE = 0.25, 0.66
"""The most of the figure's width that one of several settings may take, and that all may."""
_CORRECTED, _BASELINE = Style(RED, "D"), Style(INK, "s")


def _corrected(view: View) -> pd.DataFrame:
    """With no estimate of the noise, there is no correction."""
    return view.rows(BEST).dropna(subset=["estimate", "conf_low"])


def _specs(view: View) -> list[FigureSpec]:
    rows = configurations.ranked(view)
    if len(rows) < 2 or not configurations.swept(view):
        return []
    which = f"The {MOST_ROWS} best of {len(rows):,}" if len(rows) > MOST_ROWS else f"All {len(rows)}"
    caption = f"{which} configurations by {view.response}"
    caption += ", with 95% intervals." if rows["conf_low"].notna().any() else "."
    if (tied := rows["tied"].sum()) > 1 and rows["conf_low"].notna().any():
        caption += f" Filled markers are the best and those that cannot be told from it, {tied:,} in all."
    if view.rows(BEST)["rescaled"].any():
        caption += " Each group's scores are mapped to the average group's scale."
    if len(_corrected(view)):
        caption += " The diamond is the best one's score, corrected for having been picked."
    if len(view.rows(BASELINES)):
        caption += " The shaded rows are baselines."
    caption += _columns(view)[1]
    return [
        FigureSpec(
            caption + cut_note(MOST_BASELINES, len(view.rows(BASELINES)), "baselines", "named first"),
            main=True,
        )
    ]


def _draw(view: View, canvas: Canvas) -> None:
    rows, best = configurations.ranked(view).head(MOST_ROWS), _corrected(view)
    baselines = view.rows(BASELINES).dropna(subset="baseline_score").head(MOST_BASELINES)
    columns = _columns(view)[0]
    room = (_CELL_SHARE if len(columns) > 2 else _TABLE_SHARE / 1.3 / len(columns)) * canvas.width
    table: list[Sequence[str] | str] = [
        [canvas.wrap(cell, room) for cell in row] for row in zip(*columns.values(), strict=True)
    ]
    ranks = rows["rank"].astype(str).tolist()
    if len(best):
        table.insert(1, "corrected")
        ranks.insert(1, "")
    at = np.append(0, np.arange(1, len(rows)) + len(best))
    ax = canvas.table(
        [view.names.column(factor) for factor in columns],
        [*table, *map(view.names.column, baselines["baseline"])],
        ranks + [""] * len(baselines),
    )

    tied = rows["tied"].to_numpy(dtype=bool, na_value=False)
    marks.intervals(ax, rows, at, MAIN, tied)
    marks.intervals(ax, best, np.ones(len(best)), _CORRECTED)
    canvas.name_points(ax, floats(rows["estimate"]), floats(at), configurations.describe(view, rows))
    if len(baselines):
        ax.axhspan(len(table) - 0.5, len(table) + len(baselines), color=FAINT, lw=0, zorder=0)
        _baselines(ax, floats(baselines["baseline_score"]), len(table))
    if rows["conf_low"].notna().any():
        marks.fill_keys(ax, tied, "best or tied", "clearly worse", MAIN)
    ax.set_xlabel(ranking_label(view))


def _baselines(ax: Axes, scores: Floats, first_row: int) -> None:
    """One so far off that it would squeeze the intervals together is written at the edge of the axis."""
    low, high = ax.get_xlim()
    for row, score in enumerate(scores, first_row):
        if low - (high - low) <= score <= high + (high - low):
            marks.dots(ax, [score], [row], _BASELINE)
            continue
        label = f"← {wording.number(score)}" if score < low else f"{wording.number(score)} →"
        x, side = (0.03, "left") if score < low else (1, "right")
        ax.text(x, row, label, ha=side, va="center_baseline", transform=ax.get_yaxis_transform())


def _columns(view: View) -> tuple[dict[str, list[str]], str]:
    """The printed levels of as many factors as the width has room for, and a note on the others.

    The method is kept first, then the factors that tell the rows apart, the most important first.
    """
    rows, width = configurations.ranked(view), 72 * view.width
    every = configurations.settings(view, rows)
    levels = {factor: _levels(view, every[factor]) for factor in configurations.swept(view)}
    same = {factor for factor, own in levels.items() if len(set(own)) == 1}
    ranked = sorted(by_importance(view, levels), key=lambda name: (name != view.roles.method, name in same))
    longest = np.array([max(2, *map(len, levels[name])) for name in ranked])
    needs = np.cumsum(np.minimum(_CHARACTER * longest, _CELL_SHARE * width) + 7)
    shown = ranked[: max(1, int((needs <= _TABLE_SHARE * width).sum()))]
    shared = {name: levels[name][0] for name in levels if name in same and name not in shown}
    note = f" All of these have {view.names.settings(shared, shared)}." if shared else ""
    if hidden := [view.names.column(name) for name in levels if name not in (*shown, *same)]:
        note += f" There is no room for {wording.listing(hidden)}."
    return {name: own for name, own in levels.items() if name in shown}, note


def _levels(view: View, column: pd.Series) -> list[str]:
    """Of the rows that are shown. Sampled values are rounded to three digits."""
    values = column.head(MOST_ROWS)
    if column.nunique() > MOST_ROWS and values.dtype.kind == "f" and (values.dropna() % 1 != 0).any():
        values = values.map(lambda value: float(f"{value:.3g}"))
    return ["–" if pd.isna(value) else view.names.level(str(column.name), value) for value in values.tolist()]


KIND = Kind("leaderboard", _specs, _draw, LEADERBOARD)
