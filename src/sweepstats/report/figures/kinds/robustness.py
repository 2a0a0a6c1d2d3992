"""Each factor's headline effect, under other reasonable analyses."""

import numpy as np
import pandas as pd

from sweepstats.report.figures.chart import Axis, Chart, Key, Panel
from sweepstats.report.figures.forest import change_title, intervals
from sweepstats.report.figures.kind import Kind, Offer, View, split
from sweepstats.report.figures.labels import response_label
from sweepstats.report.figures.marks import Mark, Rule, boxes
from sweepstats.report.figures.settings import factors_note, leading_factors
from sweepstats.report.figures.style import BLUE, PLAIN, RED, SHADES, Look
from sweepstats.tables.answers import EFFECTS
from sweepstats.tables.verdicts import ROBUSTNESS

MOST_PANELS, MOST_VARIANTS = 8, 6
_CHANGED = Look(RED, "D")


def _variants(view: View) -> pd.DataFrame:
    rows = view.rows(ROBUSTNESS)
    return rows[rows["estimate"].notna()]


def _offers(view: View) -> list[Offer]:
    factors = _variants(view)["factor"].nunique()
    caption = (
        f"Each factor's effect on {view.roles.response} under other reasonable analyses, with 95% intervals."
        + factors_note(factors, MOST_PANELS)
    )
    return [Offer(caption, min(factors, 2))] if factors else []


def _chart(view: View) -> Chart:
    rows = _variants(view)
    many = rows.groupby("check")["variant"].transform("nunique")
    # Hundreds of groups left out in turn share one row, where their intervals merge.
    shared = rows["check"] + " (×" + many.astype(str) + ")"
    rows = rows.assign(row=rows["variant"].where(many <= MOST_VARIANTS, shared))
    rows = rows.assign(at=rows.groupby(["check", "row"], sort=False).ngroup())
    names = Axis(names=rows.drop_duplicates("at")["row"].tolist())
    by_factor = split(rows, "factor")
    effects = view.rows(EFFECTS).drop_duplicates("factor").set_index("factor", drop=False)
    change = Axis(response_label(view, "change in "))

    panels = []
    for factor in leading_factors(view, by_factor, MOST_PANELS):
        own, title = by_factor[factor], factor
        marks: list[Mark] = []
        if factor in effects.index:
            effect, title = effects.loc[factor], change_title(effects.loc[factor])
            marks.append(boxes(effect["conf_low"], effect["conf_high"], -0.5, len(names.names), SHADES[0]))
            marks.append(Rule(x=[effect["estimate"]], colour=BLUE))
        holds, at = own["survives"].to_numpy(dtype=bool, na_value=True), own["at"].to_numpy()
        marks += [
            Rule(x=[0]),
            *intervals(own, at, only=holds),
            *intervals(own, at, _CHANGED, only=np.invert(holds)),
        ]
        panels.append(Panel(marks, change, names, title))
    legend = [Key("as reported", Look(SHADES[0]), "patch"), Key("same conclusion", PLAIN)]
    changes = not rows["survives"].fillna(True).all()
    return Chart(panels, legend + [Key("another conclusion", _CHANGED)] * changes, share_y=True)


KIND = Kind("robustness", _offers, _chart)
