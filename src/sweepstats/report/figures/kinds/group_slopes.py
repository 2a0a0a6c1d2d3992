"""Each group's own slope with its interval, beside the shrunken one."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pandas as pd

from sweepstats.report.figures import marks
from sweepstats.report.figures.groups import group_styles
from sweepstats.report.figures.kind import FigureSpec, Kind, View, cut_note, split
from sweepstats.report.figures.labels import fit_label, is_further_bend, short_units
from sweepstats.report.figures.style import GREY, INK, MOST_COLOURS, PLAIN, Style
from sweepstats.tables.models import COEFFICIENTS, GROUP_EFFECTS

if TYPE_CHECKING:
    from sweepstats.report.figures.canvas import Canvas


MOST_PANELS, MOST_GROUPINGS = 8, 3
_SHRUNKEN = Style(INK, "|")


def _slopes(view: View) -> dict[str, pd.DataFrame]:
    rows = view.rows(GROUP_EFFECTS)
    slopes = (rows["term"] != "Intercept") & ~is_further_bend(rows["term"])
    return split(rows[slopes & rows["own_estimate"].notna()], "group")


def _most_rows(terms: int) -> int:
    return 24 if terms <= MOST_PANELS / 2 else 12


def _specs(view: View) -> list[FigureSpec]:
    specs = []
    for group, rows in list(_slopes(view).items())[:MOST_GROUPINGS]:
        terms = rows["term"].nunique()
        caption = (
            f"Each term's coefficient for each {view.names.column(group)}, from its own scores, with 95% "
            "intervals that are not adjusted for the number of groups."
            + cut_note(_most_rows(terms), rows["level"].nunique(), "groups", "furthest from the average")
            + cut_note(MOST_PANELS, terms, "terms", "that vary the most")
        )
        specs.append(FigureSpec(caption, part=group))
    return specs


def _draw(view: View, canvas: Canvas) -> None:
    rows = _slopes(view)[view.part]
    average = rows.groupby("term")["own_estimate"].transform("mean")
    rows = rows.assign(distance=((rows["own_estimate"] - average) / rows["own_std_error"]).abs().fillna(0))
    terms = rows.groupby("term", sort=False)["distance"].mean().nlargest(MOST_PANELS).index
    rows = rows[rows["term"].isin(terms)]
    by_term = split(rows, "term")
    distances = rows.groupby("level", sort=False)["distance"].max()
    first = next(iter(by_term.values())).set_index("level")["own_estimate"]
    first = first.reindex(distances.nlargest(_most_rows(len(terms))).index)
    levels = first.sort_values(ascending=False, kind="stable").index

    styles = group_styles(view.results, view.part) if len(distances) <= MOST_COLOURS else {}
    overall = view.rows(COEFFICIENTS).drop_duplicates("term").set_index("term", drop=False)
    units = dict(zip(overall.index, short_units(view, overall), strict=True))
    axes = canvas.rows([view.names.level(view.part, level) for level in levels], len(by_term))
    for ax, (term, slopes) in zip(axes, by_term.items(), strict=True):
        slopes = slopes[slopes["level"].isin(levels)]
        at = levels.get_indexer(slopes["level"])
        colours = [styles.get(level, PLAIN).colour for level in slopes["level"]]
        marks.coloured_intervals(ax, slopes, at, colours, prefix="own_", marker="s")
        marks.dots(ax, slopes["estimate"], at, _SHRUNKEN, ms=6.5)
        marks.zero_line(ax)
        if pd.notna(mean := overall["estimate"].get(term)):
            ax.axvline(mean, color=GREY, lw=0.6, ls="--", label="average")
        ax.set_title(view.names.term(term) + (f"\n({units[term]})" if units.get(term) else ""))
    marks.key(axes[0], "own", Style(GREY, "s"))
    marks.key(axes[0], "shrunken", _SHRUNKEN, ms=6.5)
    canvas.label_below(fit_label(view, "change in "))


KIND = Kind("group_slopes", _specs, _draw, GROUP_EFFECTS, supplementary=True, of_model=True)
