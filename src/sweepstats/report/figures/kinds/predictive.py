"""The scores' distribution, beside that of data simulated from the fit."""

from __future__ import annotations

from typing import TYPE_CHECKING

from sweepstats.report.figures import marks
from sweepstats.report.figures.kind import FigureSpec, Kind, View
from sweepstats.report.figures.labels import fit_label
from sweepstats.report.figures.marks import floats
from sweepstats.report.figures.style import BLUE, SHADES
from sweepstats.tables.checks import DIAGNOSTICS, PREDICTIVE

if TYPE_CHECKING:
    from sweepstats.report.figures.canvas import Canvas


def _specs(view: View) -> list[FigureSpec]:
    caption = (
        f"The distribution of {view.response}, beside that of data simulated from the fit. The end bins "
        "include all scores beyond them."
    )
    checks = view.rows(DIAGNOSTICS)
    messages = checks.loc[checks["check"] == "simulated scores", "message"]
    return [FigureSpec(" ".join([caption, *messages]))] if len(view.rows(PREDICTIVE)) else []


def _draw(view: View, canvas: Canvas) -> None:
    rows = view.rows(PREDICTIVE)
    edges = floats(rows[["left", "right"]]).ravel()
    middle = (edges[::2] + edges[1::2]) / 2
    low, simulated, high = (floats(rows[name]).repeat(2) for name in ("low", "simulated", "high"))
    (ax,) = canvas.panels(height=95)
    marks.dots(ax, middle, rows["observed"], label="real")
    ax.plot(edges, simulated, color=BLUE, lw=0.8, label="simulated")
    ax.fill_between(edges, low, high, color=SHADES[1], lw=0, label="95% of simulations")
    ax.set(xlabel=fit_label(view, link=False), ylabel="share of the scores")
    ax.yaxis.set_major_formatter(marks.percent)
    canvas.ticks(ax.xaxis, middle.tolist() if len(rows) < 6 else ())


KIND = Kind("predictive", _specs, _draw, PREDICTIVE, supplementary=True, of_model=True)
