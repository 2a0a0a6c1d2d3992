"""The leaderboard's configurations as data: under the surrogate's lines, and named under the pointer."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from sweepstats import wording
from sweepstats.arrays import Floats
from sweepstats.report.figures.kind import View
from sweepstats.report.figures.marks import floats
from sweepstats.tables.selection import LEADERBOARD

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from sweepstats.report.figures.canvas import Canvas

MOST_NAMED = 150


def ranked(view: View) -> pd.DataFrame:
    """The configurations that have a score, best first."""
    return view.rows(LEADERBOARD).dropna(subset="estimate")


def swept(view: View) -> list[str]:
    """The factors that vary on the leaderboard."""
    rows = ranked(view)
    return [name for name in view.roles.factors if name in rows and rows[name].nunique(dropna=False) > 1]


def along(view: View, factor: str) -> pd.DataFrame:
    """Each configuration's `level`, `value` and `estimate`, as the tables of curves have them."""
    rows = ranked(view)
    column = rows[factor]
    value = floats(column) if column.dtype.kind in "fiu" else np.nan
    level = column.map(wording.level, na_action="ignore")
    return pd.DataFrame({"level": level, "value": value, "estimate": rows["estimate"]})


def name_points(view: View, canvas: Canvas, ax: Axes, x: Floats, y: Floats, rows: pd.DataFrame) -> None:
    """Name the first of the leaderboard's `rows`, which are at `x` and `y`."""
    factors = [name for name in view.roles.factors if name in rows]
    texts = [
        f"{row['rank']}. {view.names.settings(row, factors)}: {wording.number(row['estimate'], 4)}"
        for row in rows.head(MOST_NAMED).to_dict("records")
    ]
    canvas.name_points(ax, x[:MOST_NAMED], y[:MOST_NAMED], texts)
