"""The configurations that no other beats on every response."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from sweepstats import wording
from sweepstats.report.figures import configurations, marks
from sweepstats.report.figures.kind import FigureSpec, Kind, View, cut_note, split
from sweepstats.report.figures.marks import floats
from sweepstats.report.figures.style import BLUE
from sweepstats.tables.selection import PARETO

if TYPE_CHECKING:
    from sweepstats.report.figures.canvas import Canvas


MOST_RESPONSES = 5


def _responses(view: View) -> dict[str, pd.DataFrame]:
    return split(view.rows(PARETO).dropna(subset="estimate"), "response")


def _limits(view: View, response: str) -> tuple[float, float] | None:
    analyses = (name for name, roles in view.results.roles.items() if roles.response == response)
    own = next(analyses, None)
    return configurations.trained_range(View(view.results, own, view.stratum)) if own else None


def _specs(view: View) -> list[FigureSpec]:
    responses = list(_responses(view))
    if len(responses) < 2:
        return []
    first, *others = map(view.names.column, responses[:MOST_RESPONSES])
    caption = (
        f"Each configuration's {first} against its {wording.listing(others)}. The Pareto front holds those "
        "that no other matches on every response and beats on one, going by the estimates."
    )
    if any(_limits(view, response) for response in responses[:MOST_RESPONSES]):
        caption += " The axes leave out scores far worse than the rest."
    return [
        FigureSpec(caption + cut_note(MOST_RESPONSES, len(responses), "responses", "named first"), main=True)
    ]


def _draw(view: View, canvas: Canvas) -> None:
    first, *others = list(_responses(view).values())[:MOST_RESPONSES]
    first = first.sort_values("on_front", ascending=False, kind="stable")
    front, y = first["on_front"].to_numpy(dtype=bool, na_value=False), floats(first["estimate"])
    axes = canvas.panels(len(others), share_y=True, narrowest=95)
    for ax, other in zip(axes, others, strict=True):
        x = floats(first["configuration"].map(other.set_index("configuration")["estimate"]))
        marks.cloud(ax, x[~front], y[~front])
        # With two responses the front is a staircase. With more, it is not a line in any one panel.
        order = np.argsort(x[front] if other["goal"].iloc[0] == "min" else -x[front], kind="stable")
        line = "-" if len(others) == 1 else ""
        ax.plot(
            x[front][order], y[front][order], f"o{line}", color=BLUE, ds="steps-post", label="Pareto front"
        )
        for side, rows in (("x", other), ("y", first)):
            better = "higher" if rows["goal"].iloc[0] == "max" else "lower"
            label = f"{view.names.column(rows['response'].iloc[0])} ({better} is better)"
            limits = _limits(view, rows["response"].iloc[0])
            wide = (
                not limits and better == "lower" and rows["estimate"].max() > 50 * rows["estimate"].min() > 0
            )
            ax.set(**{f"{side}label": label, f"{side}scale": "log" if wide else "linear"})
            if limits:
                ax.set(**{f"{side}lim": limits})
        canvas.name_points(ax, x, y, configurations.describe(view, first))


KIND = Kind("pareto", _specs, _draw, PARETO)
