"""Each group's own slope with its interval, beside the shrunken one."""

import numpy as np
import pandas as pd

from sweepstats.report.figures.chart import Axis, Chart, Key, Panel
from sweepstats.report.figures.forest import intervals
from sweepstats.report.figures.groups import group_looks
from sweepstats.report.figures.kind import Kind, Offer, View, columns_for, cut_note, split
from sweepstats.report.figures.labels import fit_label, is_further_bend, short_units
from sweepstats.report.figures.marks import Dots, Mark, Rule, floats
from sweepstats.report.figures.style import GREY, INK, MOST_COLOURS, PLAIN, Look
from sweepstats.tables.models import COEFFICIENTS, GROUP_EFFECTS

MOST_PANELS, MOST_GROUPINGS = 8, 3
_SHRUNKEN = Look(INK, "|")


def _slopes(view: View) -> dict[str, pd.DataFrame]:
    rows = view.rows(GROUP_EFFECTS)
    slopes = (rows["term"] != "Intercept") & ~is_further_bend(rows["term"])
    return split(rows[slopes & rows["own_estimate"].notna()], "group")


def _most_rows(terms: int) -> int:
    return 24 if terms <= MOST_PANELS / 2 else 14


def _offers(view: View) -> list[Offer]:
    offers = []
    for group, rows in list(_slopes(view).items())[:MOST_GROUPINGS]:
        terms = rows["term"].nunique()
        caption = (
            f"The effect on {view.roles.response} for each {group}, from its own scores, with 95% intervals. "
            f"A filled marker differs from 0 after Holm's adjustment."
            + cut_note(_most_rows(terms), rows["level"].nunique(), "groups", "furthest from the average")
            + cut_note(MOST_PANELS, terms, "terms", "that vary the most")
        )
        offers.append(Offer(caption, 1 if terms == 1 else columns_for(terms + 1), group))
    return offers


def _chart(view: View) -> Chart:
    rows = _slopes(view)[view.part]
    average = rows.groupby("term")["own_estimate"].transform("mean")
    rows = rows.assign(distance=((rows["own_estimate"] - average) / rows["own_std_error"]).abs().fillna(0))
    variety = rows.groupby("term", sort=False)["distance"].mean()
    terms = (
        variety.mask(variety.index.str.endswith("^2"), variety / 2).nlargest(MOST_PANELS).index
    )  # slopes first
    rows = rows[rows["term"].isin(terms)]
    by_term = split(rows, "term")
    distances = rows.groupby("level", sort=False)["distance"].max()
    first = next(iter(by_term.values())).set_index("level")["own_estimate"]
    names = (
        first.reindex(distances.nlargest(_most_rows(len(terms))).index)
        .sort_values(ascending=False, kind="stable")
        .index
    )

    looks = group_looks(view.results, view.part) if len(distances) <= MOST_COLOURS else {}
    overall = view.rows(COEFFICIENTS).drop_duplicates("term").set_index("term", drop=False)
    units, change = (
        dict(zip(overall.index, short_units(view, overall), strict=True)),
        fit_label(view, "change in "),
    )
    panels = []
    for term, slopes in by_term.items():
        marks: list[Mark] = [Rule(x=[0]), Rule(x=[overall["estimate"].get(term, np.nan)], dashed=True)]
        marks += _marks(slopes[slopes["level"].isin(names)], names, looks)
        title = f"{term}\n({units[term]})" if units.get(term) else term
        panels.append(Panel(marks, Axis(change), Axis(names=names.tolist()), title))
    legend = [
        Key("own, Holm p < 0.05"),
        Key("own", Look(hollow=True)),
        Key("shrunken", _SHRUNKEN),
        Key("average", Look(GREY), "dashes"),
    ]
    return Chart(panels, legend, share_y=True)


def _marks(slopes: pd.DataFrame, names: pd.Index, looks: dict[str, Look]) -> list[Mark]:
    at = names.get_indexer(slopes["level"])
    clear = floats(slopes["own_p_holm"]) < 0.05
    own = [looks.get(name, PLAIN) for name in slopes["level"]]
    styles = [Look(look.colour, hollow=not filled) for look, filled in zip(own, clear, strict=True)]
    marks: list[Mark] = [Dots(slopes["estimate"], at, _SHRUNKEN, 6.5)]
    for style in dict.fromkeys(styles):
        marks += intervals(slopes, at, style, "own_", only=np.array([other == style for other in styles]))
    return marks


KIND = Kind("group_slopes", _offers, _chart)
