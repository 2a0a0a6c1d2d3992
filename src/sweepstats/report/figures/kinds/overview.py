"""Each factor's headline change in every stratum."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from sweepstats import wording
from sweepstats.report.figures import scopes
from sweepstats.report.figures.factors import factors_note, leading_factors
from sweepstats.report.figures.kind import FigureSpec, Kind, View, most_rows, split
from sweepstats.report.figures.labels import change_label, response_label
from sweepstats.report.figures.style import GREY, INK, PALE, SHADES
from sweepstats.tables.answers import EFFECTS
from sweepstats.tables.verdicts import Verdict

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from sweepstats.report.figures.canvas import Canvas


MOST_NAMED, MOST_PANELS = 24, 6
_PITCH = 15.0


def _effects(view: View) -> pd.DataFrame:
    rows = view.rows(EFFECTS)
    return rows[(rows["subset"] == "all") & rows["estimate"].notna()]


def _most_panels(view: View, strata: int) -> int:
    fitting = (
        n for n in range(MOST_PANELS, 2, -1) if strata > MOST_NAMED or strata <= most_rows(view, n, _PITCH)
    )
    return next(fitting, 2)


def _specs(view: View) -> list[FigureSpec]:
    rows = _effects(view)
    strata, per = rows["stratum"].nunique(), wording.listing(map(view.names.column, view.roles.per))
    caption = (
        f"The change in {view.response} between two levels of each factor, by {per}, with 95% intervals."
    )
    if strata > MOST_NAMED:
        caption += f" The {strata:,} tasks are sorted by that change in each panel."
    else:
        caption += scopes.caption(view, rows)
    caption += factors_note(rows["factor"].nunique(), _most_panels(view, strata))
    return [FigureSpec(caption, main=True)] if strata > 1 else []


def _draw(view: View, canvas: Canvas) -> None:
    rows = _effects(view)
    units = rows.groupby("stratum", sort=False)["response_unit"].first().fillna("")
    by_factor = split(rows, "factor")
    shown = [by_factor[factor] for factor in leading_factors(view, by_factor, _most_panels(view, len(units)))]
    change = response_label(view, "change in ")
    if len(units) > MOST_NAMED:
        axes = canvas.panels(len(shown), share_y=True)
        for ax, own in zip(axes, shown, strict=True):
            _sorted_tasks(ax, own)
            ax.set_ylabel(change)
    else:
        names = [view.names.stratum(view.roles.per, stratum) for stratum in units.index]
        if units.nunique() > 1:
            names = [f"{name} ({unit})" if unit else name for name, unit in zip(names, units, strict=True)]
        axes = canvas.rows(names, len(shown), pitch=_PITCH if scopes.differ(rows) else 10)
        for ax, own in zip(axes, shown, strict=True):
            scopes.draw(ax, own, units.index.get_indexer(own["stratum"]), scopes.shown(rows))
        canvas.label_below(change)
    for ax, own in zip(axes, shown, strict=True):
        if len(own.drop_duplicates(["from_level", "to_level"])) == 1:
            ax.set_title(change_label(view, own.iloc[0], "\n"))
        else:
            ax.set_title(f"{view.names.column(own['factor'].iloc[0])}\n(levels differ by task)")


def _sorted_tasks(ax: Axes, rows: pd.DataFrame) -> None:
    rows = rows.sort_values("estimate", kind="stable")
    at, clear = np.arange(1, len(rows) + 1), (rows["verdict"] == Verdict.CLEAR).to_numpy()
    for among, label, colour in ((~clear, "not clear", PALE), (clear, "clear", SHADES[2])):
        if among.any():
            own = rows[among]
            ax.vlines(
                at[among],
                own["conf_low"],
                own["conf_high"],
                color=colour,
                lw=0.6,
                label=label,
                rasterized=True,
            )
    ax.axhline(0, color=GREY, lw=0.5)
    ax.plot(at, rows["estimate"], color=INK, label="estimate")
    ax.set_xlabel("tasks")


KIND = Kind("overview", _specs, _draw, EFFECTS, spans_strata=True)
