"""The elastic net's path, beside the held-out error that chose a point on it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from sweepstats.report.figures import marks
from sweepstats.report.figures.kind import FigureSpec, Kind, View, split
from sweepstats.report.figures.marks import floats
from sweepstats.report.figures.style import GREY, INK, PALE, nth_style
from sweepstats.tables.families import PENALTY_ERROR, PENALTY_PATH, SELECTION

if TYPE_CHECKING:
    from sweepstats.report.figures.canvas import Canvas


MOST_NAMED = 8


def _specs(view: View) -> list[FigureSpec]:
    caption = (
        "The coefficients as the penalty grows, and the error on held-out runs with its standard error. "
        "The dashed line is the chosen strength."
    )
    return [FigureSpec(caption, main=True)] if len(view.rows(PENALTY_PATH)) else []


def _draw(view: View, canvas: Canvas) -> None:
    paths = split(view.rows(PENALTY_PATH), "term")
    lines = {term: (floats(rows["strength"]), floats(rows["standardized"])) for term, rows in paths.items()}
    errors, ranked = view.rows(PENALTY_ERROR), view.rows(SELECTION).dropna(subset="estimate")
    kept = ranked.loc[ranked["estimate"] != 0, "term"]
    named = (kept if len(kept) and len(ranked) > MOST_NAMED else ranked["term"]).head(MOST_NAMED).tolist()

    path, curve = canvas.panels(2, height=100, narrowest=130)
    for at, term in enumerate(named):
        path.plot(*lines[term], color=nth_style(at).colour, label=view.names.term(term))
    others = [line for term, line in lines.items() if term not in named]
    marks.strokes(path, others, color=PALE, lw=0.7, zorder=1, label="other terms")
    path.axhline(0, color=GREY, lw=0.5)
    strength, error, margin = (floats(errors[name]) for name in ("strength", "error", "std_error"))
    curve.fill_between(strength, error - margin, error + margin, color=PALE, lw=0)
    curve.plot(strength, error, color=INK)
    for ax, label in ((path, "coefficient per SD"), (curve, "held-out deviance")):
        for chosen in errors.loc[errors["chosen"], "strength"]:
            ax.axvline(chosen, color=GREY, lw=0.6, ls="--")
        ax.set(xscale="log", xlabel="strength of the penalty", ylabel=label)


KIND = Kind("penalty", _specs, _draw, PENALTY_PATH, of_model=True)
