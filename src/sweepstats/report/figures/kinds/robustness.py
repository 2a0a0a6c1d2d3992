"""Each factor's headline effect, under other reasonable analyses."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pandas as pd

from sweepstats.report.figures import marks
from sweepstats.report.figures.factors import factors_note, leading_factors
from sweepstats.report.figures.kind import FigureSpec, Kind, View, split
from sweepstats.report.figures.labels import change_label, response_label
from sweepstats.report.figures.style import BLUE, GREY, PLAIN, RED, SHADES, Style
from sweepstats.tables.answers import EFFECTS
from sweepstats.tables.verdicts import ROBUSTNESS, Stability, Verdict

if TYPE_CHECKING:
    from sweepstats.report.figures.canvas import Canvas


MOST_PANELS, MOST_VARIANTS = 6, 6
_MARKS = {
    Stability.HOLDS: ("same conclusion", PLAIN, True),
    Stability.WEAKENS: ("no longer clear", Style(RED, "D"), False),
    Stability.STRENGTHENS: ("becomes clear", Style(BLUE, "s"), True),
    Stability.REVERSES: ("reverses", Style(RED, "X"), True),
    Stability.UNCHECKED: ("not checked", Style(GREY), False),
}


def _variants(view: View) -> pd.DataFrame:
    return view.rows(ROBUSTNESS).dropna(subset="estimate")


def _specs(view: View) -> list[FigureSpec]:
    factors = _variants(view)["factor"].nunique()
    caption = f"Each factor's effect on {view.response} under other reasonable analyses, with 95% intervals."
    return [FigureSpec(caption + factors_note(factors, MOST_PANELS))] if factors else []


def _draw(view: View, canvas: Canvas) -> None:
    rows = _variants(view).fillna({"verdict": Stability.UNCHECKED})
    many = rows.groupby("check")["variant"].transform("nunique")
    # Hundreds of groups left out in turn share one row, where their intervals merge.
    checks = {f"leaving out one {g}": f"leaving out one {view.names.column(g)}" for g in view.roles.groups}
    shared = rows["check"].replace(checks) + " (×" + many.astype(str) + ")"
    rows = rows.assign(row=rows["variant"].where(many <= MOST_VARIANTS, shared))
    rows = rows.assign(at=rows.groupby(["check", "row"], sort=False).ngroup())
    names = [_variant_name(view, name) for name in rows.drop_duplicates("at")["row"]]
    by_factor = split(rows, "factor")
    factors = leading_factors(view, by_factor, MOST_PANELS)
    effects = view.rows(EFFECTS).drop_duplicates("factor").set_index("factor", drop=False)

    axes = canvas.rows(names, len(factors))
    for ax, factor in zip(axes, factors, strict=True):
        ax.set_title(view.names.column(factor))
        if factor in effects.index and pd.notna((effect := effects.loc[factor])["estimate"]):
            ax.set_title(change_label(view, effect, "\n"))
            # The variants test the scope that the verdict rests on.
            scope = "fixed_" if effect["verdict"] == Verdict.SCORED_GROUPS else ""
            ax.axvspan(
                effect[f"{scope}conf_low"],
                effect[f"{scope}conf_high"],
                color=SHADES[0],
                lw=0,
                zorder=0,
                label="as reported",
            )
            ax.axvline(effect[f"{scope}estimate"], color=BLUE, lw=0.5)
        ax.use_sticky_edges = False
        marks.zero_line(ax)
        for verdict, own in split(by_factor[factor], "verdict").items():
            label, style, filled = _MARKS[Stability(verdict)]
            marks.intervals(ax, own, own["at"], style, filled)
            marks.key(ax, label, style, filled)
    canvas.label_below(response_label(view, "change in "))


def _variant_name(view: View, variant: str) -> str:
    level = variant.removeprefix("without ")
    names = (view.names.level(group, level) for group in view.roles.groups)
    return next((f"without {name}" for name in names if name != level), variant)


KIND = Kind("robustness", _specs, _draw, ROBUSTNESS, supplementary=True)
