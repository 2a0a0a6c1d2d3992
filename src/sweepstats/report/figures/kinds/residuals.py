"""The usual residual plots, in one figure."""

import numpy as np
import pandas as pd

from sweepstats.report.figures.chart import Axis, Chart, Panel
from sweepstats.report.figures.kind import Kind, Offer, View
from sweepstats.report.figures.labels import fit_label
from sweepstats.report.figures.marks import Cloud, Line, Mark, Rule, band, floats, segments
from sweepstats.report.figures.style import BLUE, GREY, RED
from sweepstats.tables.checks import AUTOCORRELATION, RESIDUAL_TRENDS, RESIDUALS

_HEIGHT = 80
_ALL_SHOWN = 500
"""Fewer rows than this are never a sample."""


def _offers(view: View) -> list[Offer]:
    if not (shown := len(view.rows(RESIDUALS))):
        return []
    caption = (
        "Standardized residuals. Where the model suits the data, the red lines are flat, the Q-Q points "
        "follow the diagonal, and the autocorrelations do not rise above the band."
    )
    if _ALL_SHOWN < shown < view.rows(RESIDUALS)["position"].max():
        caption += " The dots are a sample that includes the extremes; the lines use all scores."
    return [Offer(caption, 2)]


def _chart(view: View) -> Chart:
    rows, trends = view.rows(RESIDUALS), view.rows(RESIDUAL_TRENDS)
    residual, quantile = floats(rows["residual"]), floats(rows["quantile"])
    fitted, up, zero = Axis(fit_label(view, "fitted ", link=False)), Axis("residual"), Rule(y=[0])
    ends = [quantile.min(), quantile.max()]
    level: list[Mark] = [zero, Cloud(rows["fitted"], residual), Line(trends["fitted"], trends["mean"], RED)]
    normal: list[Mark] = [Line(ends, ends, GREY, 0.6), Cloud(quantile, residual, BLUE)]
    spread: list[Mark] = [
        Cloud(rows["fitted"], np.sqrt(np.abs(residual))),
        Line(trends["fitted"], trends["root_size"], RED),
    ]
    panels = [
        Panel(level, fitted, up, "Residuals against fitted", _HEIGHT),
        Panel(normal, Axis("normal quantile"), up, "Q-Q", _HEIGHT),
        Panel(spread, fitted, Axis("√|residual|", limits=(0, None)), "Scale-location", _HEIGHT),
        Panel([zero, Cloud(rows["leverage"].round(6), residual)], Axis("leverage"), up, "Influence", _HEIGHT),
        Panel([zero, Cloud(rows["position"], residual)], Axis("position"), up, "In order", _HEIGHT),
    ]
    if len(lags := view.rows(AUTOCORRELATION)):
        panels.append(_autocorrelation(lags))
    return Chart(panels, across=3)


def _autocorrelation(rows: pd.DataFrame) -> Panel:
    lag, bound = floats(rows["lag"]), floats(rows["bound"])
    chance = band(np.c_[lag - 0.5, lag + 0.5].ravel(), -bound.repeat(2), bound.repeat(2), BLUE)
    marks: list[Mark] = [chance, Rule(y=[0]), segments(lag, 0, lag, rows["correlation"], width=2)]
    x = Axis("lag", levels=lag.tolist() if len(lag) < 8 else ())
    return Panel(marks, x, Axis("correlation"), "Autocorrelation", _HEIGHT)


KIND = Kind("residuals", _offers, _chart)
