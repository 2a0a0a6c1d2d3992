"""Each term against the response, with the other terms taken out of both."""

from __future__ import annotations

from typing import TYPE_CHECKING

from sweepstats.report.figures import marks
from sweepstats.report.figures.kind import FigureSpec, Kind, View, cut_note, split
from sweepstats.report.figures.labels import fit_label
from sweepstats.report.figures.marks import floats
from sweepstats.report.figures.style import BLUE
from sweepstats.tables.checks import ADDED_VARIABLE
from sweepstats.tables.models import COEFFICIENTS

if TYPE_CHECKING:
    from sweepstats.report.figures.canvas import Canvas


def _specs(view: View) -> list[FigureSpec]:
    terms = view.rows(ADDED_VARIABLE)["term"].nunique()
    every = view.rows(COEFFICIENTS).dropna(subset="estimate")["term"].ne("Intercept").sum()
    caption = (
        f"Added-variable plots: each term, as the model scales it, against {view.response}, with the "
        "other terms and the random effects taken out. The line's slope is the coefficient."
    )
    caption += cut_note(terms, every, "terms", "with the clearest straight effects")
    return [FigureSpec(caption)] if terms else []


def _draw(view: View, canvas: Canvas) -> None:
    terms = split(view.rows(ADDED_VARIABLE), "term")
    for ax, (term, rows) in zip(canvas.panels(len(terms), share_y=True), terms.items(), strict=True):
        ends = floats([rows["x"].min(), rows["x"].max()])
        marks.cloud(ax, rows["x"], rows["y"])
        ax.plot(ends, ends * rows["slope"].iloc[0], color=BLUE)
        ax.set(xlabel=f"{view.names.term(term)}\n| others", ylabel=f"{fit_label(view)} | others")


KIND = Kind("added_variable", _specs, _draw, ADDED_VARIABLE, supplementary=True, of_model=True)
