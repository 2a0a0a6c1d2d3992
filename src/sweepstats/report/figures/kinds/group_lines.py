"""Each group's fitted line, over that group's data."""

import pandas as pd

from sweepstats.report.figures.chart import Axis, Chart, Key, Panel
from sweepstats.report.figures.groups import group_looks
from sweepstats.report.figures.kind import Kind, Offer, View, columns_for, cut_note, split
from sweepstats.report.figures.labels import response_label
from sweepstats.report.figures.marks import MOST_DOTS, Cloud, Dots, Line, Mark, floats, strokes
from sweepstats.report.figures.settings import Setting, factors_note, leading_factors
from sweepstats.report.figures.style import BLUE, MOST_COLOURS, Look
from sweepstats.tables.answers import CURVES, POINTS
from sweepstats.tables.models import GROUP_EFFECTS

MOST_LINES, MOST_PANELS, MOST_GROUPINGS = 40, 8, 3


def _curves(view: View) -> dict[str, pd.DataFrame]:
    curves = view.rows(CURVES)
    return split(curves[(curves["group"].fillna("") != "") & curves["estimate"].notna()], "group")


def _offers(view: View) -> list[Offer]:
    offers, effects = [], view.rows(GROUP_EFFECTS)
    for group, curves in list(_curves(view).items())[:MOST_GROUPINGS]:
        factors, every = curves["factor"].nunique(), effects.loc[effects["group"] == group, "level"].nunique()
        caption = (
            f"Fitted {view.roles.response} for each {group}, over its mean scores with the other factors' "
            f"fitted effects taken out.{factors_note(factors, MOST_PANELS)}"
        ) + cut_note(
            min(curves["group_level"].nunique(), MOST_LINES), every, "groups", "that make up a sample"
        )
        offers.append(Offer(caption, columns_for(factors), group))
    return offers


def _chart(view: View) -> Chart:
    curves, points = _curves(view)[view.part], view.rows(POINTS)
    means = curves.groupby("group_level")["estimate"].mean().sort_values(ascending=False, kind="stable")
    shown = means.index[:MOST_LINES].tolist()
    known = group_looks(view.results, view.part)
    coloured = len(shown) <= MOST_COLOURS and known.keys() >= set(shown)
    looks = {name: known[name] for name in shown if coloured}
    by_factor = split(curves[curves["group_level"].isin(shown)], "factor")
    points = points[(points["group"] == view.part) & points["group_level"].isin(shown)]

    score = Axis(response_label(view))
    panels = []
    for factor in leading_factors(view, by_factor, MOST_PANELS):
        curve, data = by_factor[factor], points[points["factor"] == factor]
        setting = Setting.of(view, factor, data if data["value"].notna().any() else curve)
        panels.append(Panel(_marks(setting, curve, data, looks), setting.axis, score, height=125))
    return Chart(panels, [Key(name, look, "both") for name, look in looks.items()], share_y=True)


def _marks(setting: Setting, curve: pd.DataFrame, data: pd.DataFrame, looks: dict[str, Look]) -> list[Mark]:
    x, estimate, owner = setting.place(curve), floats(curve["estimate"]), curve["group_level"].to_numpy()
    at, score, source = setting.place(data), floats(data["score"]), data["group_level"].to_numpy()
    lines = {name: (x[owner == name], estimate[owner == name]) for name in dict.fromkeys(owner)}
    if not looks:
        return [Cloud(at, score), strokes(lines.values(), colour=BLUE, width=0.5, alpha=0.7)]
    few = len(at) <= MOST_DOTS / 8
    marks: list[Mark] = []
    for name, look in looks.items():
        own = at[source == name], score[source == name]
        marks.append(Dots(*own, look, size=3.2) if few else Cloud(*own, look.colour, MOST_DOTS // len(looks)))
    width, dashed = (0.6, True) if setting.categorical else (1.0, False)
    return marks + [Line(*line, looks[name].colour, width, dashed) for name, line in lines.items()]


KIND = Kind("group_lines", _offers, _chart)
