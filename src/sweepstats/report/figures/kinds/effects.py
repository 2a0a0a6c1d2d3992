"""What each factor did: its fitted curve and band, over the data."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from sweepstats.report.figures import configurations, marks
from sweepstats.report.figures.factors import FactorAxis, factor_panels, factors_note, leading_factors
from sweepstats.report.figures.kind import FigureSpec, Kind, View, split
from sweepstats.report.figures.labels import response_label
from sweepstats.tables.answers import CURVES, POINTS

if TYPE_CHECKING:
    from sweepstats.report.figures.canvas import Canvas


def _overall(rows: pd.DataFrame) -> pd.DataFrame:
    return rows[rows["group"].fillna("") == ""]


def _curves(view: View) -> pd.DataFrame:
    return _overall(view.rows(CURVES)).dropna(subset="estimate")


def _specs(view: View) -> list[FigureSpec]:
    factors = _curves(view)["factor"].nunique()
    scored = f" and over each {view.names.column(view.roles.groups[0])} scored" if view.roles.groups else ""
    caption = (
        f"Fitted {view.response} by each factor, averaged over the others{scored}, with 95% intervals for "
        "the change from the sweep's average. Each dot is a configuration that trained, with the other "
        f"factors' fitted effects taken out.{factors_note(factors)}"
    )
    return [FigureSpec(caption, main=True)] if factors else []


def _draw(view: View, canvas: Canvas) -> None:
    curves, points = split(_curves(view), "factor"), _overall(view.rows(POINTS))
    ranked = configurations.ranked(view)
    texts = dict(zip(ranked["settings"], configurations.describe(view, ranked), strict=False))
    data = {factor: points[points["factor"] == factor] for factor in leading_factors(view, curves)}
    axes = [FactorAxis.fitted(view, factor, curves[factor], own) for factor, own in data.items()]
    for panel, (factor, own) in zip(
        factor_panels(canvas, axes, response_label(view)), data.items(), strict=True
    ):
        x, y = panel.xy(panel.factor.scatter(own), own["score"])
        marks.cloud(panel.ax, x, y)
        named = np.flatnonzero(own["settings"].isin(texts))
        canvas.name_points(panel.ax, x[named], y[named], own["settings"].iloc[named].map(texts).tolist())
        panel.fitted(curves[factor])


KIND = Kind("effects", _specs, _draw, CURVES)
