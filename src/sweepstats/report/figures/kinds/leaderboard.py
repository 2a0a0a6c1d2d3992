"""The best configurations with their intervals, and the baselines."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from sweepstats.report.figures import configurations, marks
from sweepstats.report.figures.factors import factors_note, leading_factors
from sweepstats.report.figures.kind import FigureSpec, Kind, View, cut_note
from sweepstats.report.figures.labels import ranking_label
from sweepstats.report.figures.marks import floats
from sweepstats.report.figures.style import INK, MAIN, RED, Style
from sweepstats.tables.selection import BASELINES, BEST

if TYPE_CHECKING:
    from sweepstats.report.figures.canvas import Canvas


MOST_ROWS, MOST_FACTORS, MOST_BASELINES = 10, 6, 8
_CORRECTED, _BASELINE = Style(RED, "D"), Style(INK, "s")


def _corrected(view: View) -> pd.DataFrame:
    """With no estimate of the noise, there is no correction."""
    return view.rows(BEST).dropna(subset=["estimate", "conf_low"])


def _specs(view: View) -> list[FigureSpec]:
    rows, factors = configurations.ranked(view), configurations.swept(view)
    if len(rows) < 2:
        return []
    which = f"The {MOST_ROWS} best of {len(rows):,}" if len(rows) > MOST_ROWS else f"All {len(rows)}"
    caption = f"{which} configurations by {view.response}"
    caption += ", with 95% intervals." if rows["conf_low"].notna().any() else "."
    if (tied := rows["tied"].sum()) > 1 and rows["conf_low"].notna().any():
        caption += f" A filled marker is the best, or one of the {tied - 1:,} that cannot be told from it."
    if view.rows(BEST)["rescaled"].any():
        caption += " Each group's scores are mapped to the average group's scale."
    if len(_corrected(view)):
        caption += " The diamond is the best one's score, corrected for having been picked."
    caption += factors_note(len(factors), MOST_FACTORS)
    return [
        FigureSpec(
            caption + cut_note(MOST_BASELINES, len(view.rows(BASELINES)), "baselines", "named first"),
            main=True,
        )
    ]


def _draw(view: View, canvas: Canvas) -> None:
    rows, best = configurations.ranked(view).head(MOST_ROWS), _corrected(view)
    baselines = view.rows(BASELINES).dropna(subset="baseline_score").head(MOST_BASELINES)
    factors = leading_factors(view, configurations.swept(view), MOST_FACTORS)
    columns = [_levels(view, factor, rows) for factor in factors]
    names = [", ".join(levels) for levels in zip(*columns, strict=True)] or rows["settings"].tolist()
    names[1:1] = ["the same, corrected"] * len(best)
    at = np.append(0, np.arange(1, len(rows)) + len(best))
    (ax,) = canvas.rows([*names, *map(view.names.column, baselines["baseline"])], label_share=0.62)
    canvas.figure.suptitle(", ".join(map(view.names.column, factors)))

    tied = rows["tied"].to_numpy(dtype=bool, na_value=False)
    marks.intervals(ax, rows, at, MAIN, tied)
    marks.intervals(ax, best, np.ones(len(best)), _CORRECTED)
    canvas.name_points(ax, floats(rows["estimate"]), floats(at), configurations.describe(view, rows))
    if len(baselines):
        ax.axhspan(len(names) - 0.5, len(names) + len(baselines), color="#f0f0f0", lw=0, zorder=0)
        marks.dots(ax, baselines["baseline_score"], len(names) + np.arange(len(baselines)), _BASELINE)
    if rows["conf_low"].notna().any():
        marks.fill_keys(ax, tied, "best or tied", "clearly worse", MAIN)
    if len(baselines):
        marks.key(ax, "baseline", _BASELINE)
    ax.set_xlabel(ranking_label(view))


def _levels(view: View, factor: str, rows: pd.DataFrame) -> list[str]:
    """Sampled values are rounded, as far as keeps them apart."""
    values = configurations.settings(view, rows)[factor]
    if values.dtype.kind == "f" and (values.dropna() % 1 != 0).any():
        roundings = (values.map(lambda value, n=digits: float(f"{value:.{n}g}")) for digits in (3, 4))
        values = next((rounded for rounded in roundings if rounded.nunique() == values.nunique()), values)
    return ["–" if pd.isna(value) else view.names.level(factor, value) for value in values]


KIND = Kind("leaderboard", _specs, _draw)
