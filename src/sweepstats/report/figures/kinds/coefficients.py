"""The coefficients of the pooled fit, beside those of each complete sub-grid."""

import numpy as np
import pandas as pd

from sweepstats.report.figures.chart import Axis, Chart, Key, Panel
from sweepstats.report.figures.forest import intervals
from sweepstats.report.figures.kind import Kind, Offer, View, cut_note, split
from sweepstats.report.figures.labels import fit_label, is_further_bend, short_units
from sweepstats.report.figures.marks import Mark, Rule, floats, segments
from sweepstats.report.figures.style import PALE, Look, subset_look
from sweepstats.tables.models import COEFFICIENTS

MOST_ROWS = 16
_FITS_ONE_COLUMN = 26
"""Characters in a row's label."""
_ANOTHER_AXIS = 30
"""Terms get separate axes where one's interval reaches this many times as far as the next's."""


def _slopes(view: View) -> pd.DataFrame:
    rows = view.all_subsets(COEFFICIENTS)
    return rows[(rows["term"] != "Intercept") & ~is_further_bend(rows["term"])]


def _design_differs(rows: pd.DataFrame) -> bool:
    design, own = floats(rows["design_conf_low"]), floats(rows["conf_low"])
    return bool((np.isfinite(design) & ~np.isclose(design, own, rtol=1e-6, atol=0)).any())


def _offers(view: View) -> list[Offer]:
    rows = _slopes(view)
    if not rows["estimate"].notna().any():
        return []
    caption = "Coefficients with 95% intervals"
    caption += ": all runs pooled, beside each complete sub-grid." if rows["subset"].nunique() > 1 else "."
    if _design_differs(rows):
        caption += " The pale bars allow for the shared runs and differing slopes of the design."
    if is_further_bend(view.all_subsets(COEFFICIENTS)["term"]).any():
        caption += " Bends past a parabola are left out."
    caption += cut_note(MOST_ROWS, rows["term"].nunique(), "terms", "with the clearest effects")
    longest = max(map(len, [*rows["term"], *short_units(view, rows)]))
    return [Offer(caption, 1 if longest <= _FITS_ONE_COLUMN else 2)]


def _chart(view: View) -> Chart:
    rows = _slopes(view)
    clearest = rows.groupby("term", sort=False)["p_value"].min().fillna(1).nsmallest(MOST_ROWS).index
    rows = rows[rows["term"].isin(clearest)]
    subsets = sorted(rows["subset"].unique(), key=lambda name: (name != "all", name))
    design = _design_differs(rows)
    rows, label = rows.assign(unit=short_units(view, rows)), fit_label(view, "change in ")
    panels = [_panel(part, subsets, design, label) for part in _by_size(rows)]
    legend = [Key("pooled" if name == "all" else f"sub-grid {name}", subset_look(name)) for name in subsets]
    legend = legend if len(subsets) > 1 else [Key("as written", shape="both")] * design
    return Chart(panels, legend + [Key("design-based", Look(PALE), "patch")] * design, across=1)


def _by_size(rows: pd.DataFrame) -> list[pd.DataFrame]:
    """Unscaled factors can have coefficients of 1e-5 and of 10, which no one axis can show."""
    reach = rows[["estimate", "conf_low", "conf_high"]].abs().max(axis=1).groupby(rows["term"]).max()
    reach = reach[reach > 0].sort_values(ascending=False)
    axis = (reach.shift() / reach > _ANOTHER_AXIS).cumsum()
    return list(split(rows.assign(axis=rows["term"].map(axis).fillna(0)), "axis").values())


def _panel(rows: pd.DataFrame, subsets: list[str], design: bool, label: str) -> Panel:
    terms = rows.drop_duplicates("term")
    names = pd.Index(terms["term"])
    estimated = names.isin(rows.loc[rows["estimate"].notna(), "term"])
    notes = np.where(estimated, terms["unit"], "cannot be estimated").tolist()
    marks: list[Mark] = [Rule(x=[0])]
    for subset, own in split(rows, "subset").items():
        shift = (subsets.index(subset) - (len(subsets) - 1) / 2) / (len(subsets) + 1.5)
        at = names.get_indexer(own["term"]) + shift
        if design:
            low, high = own["design_conf_low"], own["design_conf_high"]
            marks.insert(0, segments(low, at, high, at, colour=PALE, width=4))
        marks += intervals(own, at, subset_look(subset))
    height = len(names) * max(20 if any(notes) else 12, 5.5 * (len(subsets) + 1.5))
    return Panel(marks, Axis(label), Axis(names=names.tolist(), notes=notes), height=height)


KIND = Kind("coefficients", _offers, _chart)
