"""Each factor's headline effect in every stratum."""

import pandas as pd

from sweepstats import wording
from sweepstats.report.figures.chart import Axis, Chart, Panel
from sweepstats.report.figures.forest import change_title, intervals
from sweepstats.report.figures.kind import Kind, Offer, View, cut_note, split
from sweepstats.report.figures.marks import Rule, floats
from sweepstats.report.figures.settings import factors_note, leading_factors, response_label
from sweepstats.report.figures.style import BLUE, Look
from sweepstats.tables.answers import EFFECTS

MOST_ROWS, MOST_PANELS = 50, 4


def _effects(view: View) -> pd.DataFrame:
    rows = view.rows(EFFECTS)
    return rows[(rows["subset"] == "all") & rows["estimate"].notna()]


def _offers(view: View) -> list[Offer]:
    rows = _effects(view)
    strata, factors = rows["stratum"].nunique(), rows["factor"].nunique()
    caption = (
        f"Each factor's effect on {view.roles.response} by {wording.listing(view.roles.per) or 'stratum'}, "
        "with 95% intervals; a filled marker has p < 0.05. Where a panel names no levels, the two that are "
        "compared differ from row to row."
        + cut_note(MOST_ROWS, strata, "strata", "that come first")
        + factors_note(factors, MOST_PANELS)
    )
    return [Offer(caption, min(factors, 2))] if strata > 1 else []


def _chart(view: View) -> Chart:
    rows = _effects(view)
    strata = pd.Index(rows["stratum"].unique()[:MOST_ROWS])
    by_factor = split(rows[rows["stratum"].isin(strata)], "factor")
    change, names = Axis(response_label(view, "change in ")), Axis(names=strata.tolist())
    panels = []
    for factor in leading_factors(view, by_factor, MOST_PANELS):
        own = by_factor[factor]
        at, clear = strata.get_indexer(own["stratum"]), floats(own["p_value"]) < 0.05
        marks = intervals(own, at, Look(BLUE), only=clear) + intervals(
            own, at, Look(BLUE, hollow=True), only=~clear
        )
        same_levels = len(own.drop_duplicates(["from_level", "to_level"])) == 1
        panels.append(
            Panel([Rule(x=[0]), *marks], change, names, change_title(own.iloc[0]) if same_levels else factor)
        )
    return Chart(panels, share_y=True)


KIND = Kind("overview", _offers, _chart, spans_strata=True)
