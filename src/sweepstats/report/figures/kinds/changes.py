"""Each factor's headline change: on the groups that were scored, and for groups in general."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from sweepstats.report.figures import scopes
from sweepstats.report.figures.factors import factors_note, leading_factors
from sweepstats.report.figures.kind import FigureSpec, Kind, View
from sweepstats.report.figures.labels import change_label, response_label
from sweepstats.tables.answers import EFFECTS, GROUP_CHANGES

if TYPE_CHECKING:
    from sweepstats.report.figures.canvas import Canvas


MOST_ROWS = 16


def _effects(view: View) -> pd.DataFrame:
    return view.rows(EFFECTS).dropna(subset="estimate")


def _specs(view: View) -> list[FigureSpec]:
    rows = _effects(view)
    caption = f"The change in {view.response} between two levels of each factor, with 95% intervals."
    caption += scopes.caption(view, rows) + factors_note(len(rows), MOST_ROWS)
    # With several tasks or with groups, the overview or the groups' figure has these rows too.
    alone = view.results.rows(EFFECTS, view.analysis)["stratum"].nunique() == 1
    return [FigureSpec(caption, main=alone and view.rows(GROUP_CHANGES).empty)] if len(rows) else []


def _draw(view: View, canvas: Canvas) -> None:
    rows = _effects(view)
    rows = rows[rows["factor"].isin(leading_factors(view, rows["factor"].tolist(), MOST_ROWS))]
    rows = rows.sort_values("estimate", key=lambda change: -change.abs(), kind="stable")
    names = [change_label(view, row, "\n") for row in rows.itertuples()]
    (ax,) = canvas.rows(names)
    scopes.draw(ax, rows, np.arange(len(rows)), scopes.shown(rows))
    ax.set_xlabel(response_label(view, "change in "))


KIND = Kind("changes", _specs, _draw, EFFECTS)
