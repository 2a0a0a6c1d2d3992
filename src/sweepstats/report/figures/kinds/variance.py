"""The spread that no factor explains, by its source."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from sweepstats import wording
from sweepstats.report.figures.kind import FigureSpec, Kind, View
from sweepstats.report.figures.marks import floats
from sweepstats.report.figures.style import SHADES
from sweepstats.tables.models import VARIANCE

if TYPE_CHECKING:
    from sweepstats.report.figures.canvas import Canvas


MOST_ROWS = 15


def _spreads(view: View) -> pd.Series:
    """Slopes' standard deviations are left out: they are in other units."""
    rows = view.rows(VARIANCE)
    return rows[rows["term"].fillna("").isin(["Intercept", ""])].set_index("group")["std_dev"].dropna()


def _specs(view: View) -> list[FigureSpec]:
    caption = f"The standard deviation of {view.response} that no factor explains, by its source."
    return [FigureSpec(caption)] if len(_spreads(view)) > 1 else []


def _draw(view: View, canvas: Canvas) -> None:
    spreads = _spreads(view).nlargest(MOST_ROWS)
    (ax,) = canvas.rows([view.names.term(source) for source in spreads.index], pitch=11)
    bars = ax.barh(np.arange(len(spreads)), floats(spreads), 0.7, color=SHADES[2])
    ax.bar_label(bars, [wording.number(sd if sd > 1e-4 * spreads.max() else 0) for sd in spreads], padding=2)
    ax.set(xlabel="standard deviation", xlim=(0, 1.25 * spreads.max() or 1))


KIND = Kind("variance", _specs, _draw, VARIANCE, supplementary=True, of_model=True)
