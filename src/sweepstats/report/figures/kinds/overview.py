"""Each factor's headline effect in every stratum."""

import pandas as pd

from sweepstats import wording
from sweepstats.report.figures.chart import Axis, Chart, Panel
from sweepstats.report.figures.forest import change_title, intervals
from sweepstats.report.figures.kind import Kind, Offer, View, cut_note, split
from sweepstats.report.figures.labels import response_label
from sweepstats.report.figures.marks import Rule, floats
from sweepstats.report.figures.settings import factors_note, leading_factors
from sweepstats.report.figures.style import BLUE, Look
from sweepstats.tables.answers import CONTRASTS, EFFECTS

MOST_ROWS, MOST_PANELS = 50, 4
_PAIR = ["from_level", "to_level"]


def _effects(view: View) -> pd.DataFrame:
    rows = view.rows(EFFECTS)
    return rows[(rows["subset"] == "all") & rows["estimate"].notna()]


def _offers(view: View) -> list[Offer]:
    rows = _effects(view)
    strata, factors = rows["stratum"].nunique(), rows["factor"].nunique()
    caption = (
        f"Each factor's effect on {view.roles.response} by {wording.listing(view.roles.per) or 'stratum'}, "
        "with 95% intervals. A marker is filled where the interval leaves out 0."
        + cut_note(MOST_ROWS, strata, "strata", "that come first")
        + factors_note(factors, MOST_PANELS)
    )
    return [Offer(caption, min(factors, 2))] if strata > 1 else []


def _chart(view: View) -> Chart:
    rows = _effects(view)
    strata = pd.Index(rows["stratum"].unique()[:MOST_ROWS])
    by_factor = split(rows[rows["stratum"].isin(strata)], "factor")
    units = rows.groupby("stratum")["response_unit"].first().reindex(strata).fillna("")
    mixed = units.nunique() > 1
    names = Axis(names=[f"{name} ({unit})" if unit and mixed else name for name, unit in units.items()])
    contrasts = view.rows(CONTRASTS).rename(columns={"versus": "from_level", "level": "to_level"})
    contrasts = contrasts[(contrasts["subset"] == "all") & contrasts["stratum"].isin(strata)].dropna(
        subset="estimate"
    )
    panels = []
    for factor in leading_factors(view, by_factor, MOST_PANELS):
        own = _same_levels(by_factor[factor], contrasts[contrasts["factor"] == factor])
        at, clear = strata.get_indexer(own["stratum"]), floats(own["conf_low"] * own["conf_high"]) > 0
        marks = [Rule(x=[0]), *intervals(own, at, Look(BLUE), only=clear)]
        marks += intervals(own, at, Look(BLUE, hollow=True), only=~clear)
        title = (
            change_title(own.iloc[0])
            if len(own.drop_duplicates(_PAIR)) == 1
            else f"{factor}\n(levels differ by row)"
        )
        panels.append(Panel(marks, Axis(response_label(view, "change in ")), names, title))
    return Chart(panels, share_y=True)


def _same_levels(headlines: pd.DataFrame, contrasts: pd.DataFrame) -> pd.DataFrame:
    """Rows can only be compared over one pair of levels: the furthest apart of those that all strata have."""
    everywhere = [rows for _, rows in contrasts.groupby(_PAIR, sort=False) if len(rows) >= len(headlines)]
    if not everywhere or len(headlines.drop_duplicates(_PAIR)) == 1:
        return headlines
    return max(everywhere, key=lambda rows: rows["estimate"].abs().mean())


KIND = Kind("overview", _offers, _chart, spans_strata=True)
