"""Each factor's and pair's share of the variation that the settings cause."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from sweepstats.report.figures import marks
from sweepstats.report.figures.kind import FigureSpec, Kind, View, cut_note
from sweepstats.report.figures.marks import floats
from sweepstats.report.figures.style import INK, SHADES
from sweepstats.tables.surrogate import IMPORTANCE

if TYPE_CHECKING:
    from sweepstats.report.figures.canvas import Canvas


MOST_ROWS, LEAST_SHARE = 10, 0.01


def _shares(view: View) -> pd.DataFrame:
    """Every factor, and the pairs whose share is more than a trifle."""
    rows = view.rows(IMPORTANCE).dropna(subset="share")
    return rows[(rows["other"].fillna("") == "") | (rows["share"] >= LEAST_SHARE)]


def _specs(view: View) -> list[FigureSpec]:
    terms = len(_shares(view))
    caption = (
        f"Importance: each factor's or pair's share of the variation in {view.response} that the settings "
        "cause, over the ranges that were swept, with 95% intervals."
    )
    if terms < len(view.rows(IMPORTANCE)):
        caption += f" Pairs with less than {LEAST_SHARE:.0%} are left out."
    caption += cut_note(MOST_ROWS, terms, "terms", "with the largest shares")
    return [FigureSpec(caption, main=True)] if terms > 1 and _shares(view)["clear"].any() else []


def _draw(view: View, canvas: Canvas) -> None:
    rows = _shares(view).nlargest(MOST_ROWS, "share")
    pair, at = (rows["other"].fillna("") != "").to_numpy(), np.arange(len(rows))
    names = [
        " × ".join(map(view.names.listed, [row.factor, row.other] if paired else [row.term]))
        for row, paired in zip(rows.itertuples(), pair, strict=True)
    ]
    (ax,) = canvas.rows(names)
    ax.barh(at, floats(rows["share"]), 0.7, color=np.where(pair, SHADES[1], SHADES[2]))
    ax.hlines(at, floats(rows["conf_low"]), floats(rows["conf_high"]), color=INK)
    ends = np.fmax(floats(rows["conf_high"]), floats(rows["share"]))
    for y, (end, share) in enumerate(zip(ends, rows["share"], strict=True)):
        label = "<1%" if share < 0.005 else f"{share:.0%}"
        ax.annotate(label, (end, y), (3, 0), textcoords="offset points", va="center_baseline")
    ax.set(xlabel="share of the variation", xlim=(0, min(1.02 * ends.max(), 1)))
    ax.xaxis.set_major_formatter(marks.percent)


KIND = Kind("importance", _specs, _draw, IMPORTANCE)
