"""The surrogate's score along each factor with the others tuned, over the configurations."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pandas as pd

from sweepstats.report.figures import configurations, marks
from sweepstats.report.figures.factors import FactorAxis, factor_panels, factors_note, leading_factors
from sweepstats.report.figures.kind import FigureSpec, Kind, View, split
from sweepstats.report.figures.labels import ranking_label
from sweepstats.tables.surrogate import SLICES

if TYPE_CHECKING:
    from sweepstats.report.figures.canvas import Canvas


def _slices(view: View) -> dict[str, pd.DataFrame]:
    found = split(view.rows(SLICES).dropna(subset="estimate"), "factor")
    return {factor: found[factor] for factor in configurations.swept(view) if factor in found}


def _specs(view: View) -> list[FigureSpec]:
    factors = len(_slices(view))
    caption = (
        f"The surrogate's {view.response} along each factor with the others tuned, and its 95% interval. "
        "Each dot is a configuration as it was run, so most lie on the worse side of the line."
    )
    if factors and configurations.trained_range(view):
        caption += " The axis leaves out the configurations that failed or scored far below the rest."
    return [FigureSpec(caption + factors_note(factors))] if factors else []


def _draw(view: View, canvas: Canvas) -> None:
    slices = _slices(view)
    data = {factor: configurations.along(view, factor) for factor in leading_factors(view, slices)}
    axes = [FactorAxis.fitted(view, factor, slices[factor], own) for factor, own in data.items()]
    limits = configurations.trained_range(view)
    texts = configurations.describe(view, configurations.ranked(view))
    for panel, (factor, own) in zip(
        factor_panels(canvas, axes, ranking_label(view)), data.items(), strict=True
    ):
        x, y = panel.xy(panel.factor.scatter(own), own["estimate"])
        marks.cloud(panel.ax, x, y)
        panel.fitted(slices[factor])
        if limits:
            panel.set_score(lim=limits)
        canvas.name_points(panel.ax, x, y, texts)


KIND = Kind("slices", _specs, _draw, SLICES, supplementary=True)
