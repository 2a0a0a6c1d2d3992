"""The configurations that no other beats on both of two responses."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from sweepstats.arrays import Floats, Ints
from sweepstats.report.figures import configurations, marks
from sweepstats.report.figures.kind import FigureSpec, Kind, View
from sweepstats.report.figures.labels import ranking_label
from sweepstats.report.figures.marks import floats
from sweepstats.report.figures.style import BLUE

if TYPE_CHECKING:
    from sweepstats.report.figures.canvas import Canvas


MOST_PARTNERS = 3


def _both(view: View, other: View) -> pd.DataFrame:
    theirs = configurations.ranked(other).drop_duplicates("settings").set_index("settings")["estimate"]
    rows = configurations.ranked(view)
    return rows.assign(**{_OTHER: rows["settings"].map(theirs)}).dropna(subset=_OTHER)


_OTHER = "other estimate"


def _specs(view: View) -> list[FigureSpec]:
    analyses = list(view.results.roles)
    first = {view.results.roles[name].response: name for name in reversed(analyses)}
    if view.analysis not in first.values():
        return []
    later = [name for name in analyses[analyses.index(view.analysis) + 1 :] if name in first.values()]
    specs: list[FigureSpec] = []
    for other in (View(view.results, name, view.stratum) for name in later[:MOST_PARTNERS]):
        if len(rows := _both(view, other)) > 2:
            caption = (
                f"{view.response} against {other.response} for {len(rows):,} configurations. The line joins "
                "the Pareto front: those that no other configuration beats on both, by their estimates."
            )
            specs.append(FigureSpec(caption, main=view.analysis == analyses[0], part=other.analysis))
    return specs


def _draw(view: View, canvas: Canvas) -> None:
    other = View(view.results, view.part, view.stratum)
    rows = _both(view, other)
    x, y = floats(rows[_OTHER]), floats(rows["estimate"])
    front = pareto_front(*(v if one.roles.goal == "max" else -v for v, one in ((x, other), (y, view))))
    (ax,) = canvas.panels(height=min(0.6 * canvas.width, 190))
    marks.cloud(ax, x, y)
    ax.plot(x[front], y[front], "o-", color=BLUE, drawstyle="steps-post", label="Pareto front")
    for side, one, values in (("x", other, x), ("y", view, y)):
        better = "higher" if one.roles.goal == "max" else "lower"
        ax.set(**{f"{side}label": f"{ranking_label(one)}, {better} is better"})
        if values.min() > 0 and one.roles.goal == "min" and values.max() > 50 * values.min():
            ax.set(**{f"{side}scale": "log"})
    order = np.r_[front, np.setdiff1d(np.arange(len(rows)), front)]
    configurations.name_points(view, canvas, ax, x[order], y[order], rows.iloc[order])


def pareto_front(first: Floats, second: Floats) -> Ints:
    """The positions of the points that none exceeds in both values, by falling `first`."""
    order = np.lexsort((-second, -first))
    so_far = np.maximum.accumulate(second[order])
    return order[np.append(True, so_far[1:] > so_far[:-1])]


KIND = Kind("pareto", _specs, _draw)
