"""The coefficients of the pooled fit, beside those of each complete sub-grid."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from sweepstats.report.figures import marks
from sweepstats.report.figures.kind import FigureSpec, Kind, View, cut_note, split
from sweepstats.report.figures.labels import fit_label, is_further_bend, short_units
from sweepstats.report.figures.marks import floats
from sweepstats.report.figures.style import PALE, Style, subset_style
from sweepstats.tables.models import COEFFICIENTS, FITS

if TYPE_CHECKING:
    from sweepstats.report.figures.canvas import Canvas


MOST_ROWS = 16


def _slopes(view: View) -> pd.DataFrame:
    rows = view.all_subsets(COEFFICIENTS)
    return rows[(rows["term"] != "Intercept") & ~is_further_bend(rows["term"])]


def _design_differs(rows: pd.DataFrame) -> bool:
    design, own = floats(rows["design_conf_low"]), floats(rows["conf_low"])
    return bool((np.isfinite(design) & ~np.isclose(design, own, rtol=1e-6, atol=0)).any())


def _specs(view: View) -> list[FigureSpec]:
    rows = _slopes(view)
    if not rows["estimate"].notna().any():
        return []
    caption = "Coefficients with 95% intervals"
    if rows["subset"].nunique() > 1:
        caption += ", from all runs and from each sub-grid in which every combination was run"
    caption += "."
    if _design_differs(rows):
        caption += " The pale bars allow for the shared runs and differing slopes of the design."
    if rows["verdict"].notna().any():
        caption += " A filled marker is clear by the test that allows for the design."
    if is_further_bend(view.all_subsets(COEFFICIENTS)["term"]).any():
        caption += " The terms that bend a factor's curve are left out."
    caption += cut_note(MOST_ROWS, rows["term"].nunique(), "terms", "with the clearest effects")
    return [FigureSpec(caption, main=not view.rows(FITS)["automatic"].fillna(False).any())]


def _draw(view: View, canvas: Canvas) -> None:
    rows = _slopes(view)
    clearest = rows.groupby("term", sort=False)["p_value"].min().fillna(1).nsmallest(MOST_ROWS).index
    rows = rows[rows["term"].isin(clearest)]
    subsets = sorted(rows["subset"].unique(), key=lambda name: (name != "all", name))
    estimated = rows.groupby("term")["estimate"].transform("count") > 0
    units = np.where(estimated, short_units(view, rows), "cannot be estimated")
    rows = rows.assign(
        label=[f"{view.names.term(t)}\n{u}".strip() for t, u in zip(rows["term"], units, strict=True)]
    )
    parts = marks.by_magnitude(rows, "term")
    terms = [part.drop_duplicates("term") for part in parts]
    axes = canvas.lists([own["label"].tolist() for own in terms], pitch=5.5 * (len(subsets) + 1.2), across=1)
    for ax, part, own_terms in zip(axes, parts, terms, strict=True):
        marks.zero_line(ax)
        for subset, own in split(part, "subset").items():
            at = pd.Index(own_terms["term"]).get_indexer(own["term"]) + marks.dodge(
                subsets.index(subset), len(subsets)
            )
            if _design_differs(rows):
                ax.hlines(
                    at,
                    floats(own["design_conf_low"]),
                    floats(own["design_conf_high"]),
                    color=PALE,
                    lw=4,
                    zorder=0.5,
                )
            marks.intervals(ax, own, at, subset_style(subset), marks.filled_by_verdict(own))
    axes[-1].set_xlabel(fit_label(view, "change in "))
    for subset in subsets if len(subsets) > 1 else ():
        marks.key(axes[0], "all runs" if subset == "all" else f"sub-grid {subset}", subset_style(subset))
    if _design_differs(rows):
        marks.key(axes[0], "design-based", Style(PALE, ""), ls="-", lw=4)


KIND = Kind("coefficients", _specs, _draw, COEFFICIENTS, of_model=True)
