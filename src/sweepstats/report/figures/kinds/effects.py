"""What each factor did: its fitted curve and band, over the data."""

import numpy as np
import pandas as pd

from sweepstats.report.figures.chart import Axis, Chart, Panel
from sweepstats.report.figures.kind import Kind, Offer, View, columns_for, split
from sweepstats.report.figures.labels import response_label
from sweepstats.report.figures.marks import Cloud, Dots, Line, Mark, band, floats, over_data, segments
from sweepstats.report.figures.settings import Setting, factors_note, leading_factors
from sweepstats.report.figures.style import BLUE, Look
from sweepstats.tables.answers import CURVES, POINTS


def _curves(view: View) -> pd.DataFrame:
    curves = view.rows(CURVES)
    return curves[(curves["group"].fillna("") == "") & curves["estimate"].notna()]


def _offers(view: View) -> list[Offer]:
    factors = _curves(view)["factor"].nunique()
    caption = (
        f"Fitted {view.roles.response} by each factor. The 95% intervals are of the change from the sweep's "
        "average. Each dot is a run, with the other factors' fitted effects taken "
        f"out.{factors_note(factors)}"
    )
    return [Offer(caption, columns_for(factors))] if factors else []


def _chart(view: View) -> Chart:
    curves, points = split(_curves(view), "factor"), view.rows(POINTS)
    points = points[points["group"].fillna("") == ""]
    score = Axis(response_label(view))
    panels = []
    for factor in leading_factors(view, curves):
        curve, data = curves[factor], points[points["factor"] == factor]
        setting = Setting.of(view, factor, data if data["value"].notna().any() else curve)
        panels.append(Panel(_marks(setting, curve, data), setting.axis, score))
    return Chart(panels, share_y=True)


def _marks(setting: Setting, curve: pd.DataFrame, data: pd.DataFrame) -> list[Mark]:
    x, at = setting.place(curve), setting.place(data)
    low, estimate, high = (floats(curve[name]) for name in ("conf_low", "estimate", "conf_high"))
    if setting.categorical:
        spread = np.random.default_rng(0).uniform(-0.2, 0.2, len(at))
        fitted: list[Mark] = [segments(x, low, x, high, colour=BLUE), Dots(x, estimate, Look(BLUE), 4.5)]
        return [Cloud(at + spread, data["score"]), *fitted]
    return [
        band(x, low, high, BLUE),
        *over_data(Line(x, estimate, BLUE, 1.3), Cloud(at, data["score"], "#444444")),
    ]


KIND = Kind("effects", _offers, _chart)
