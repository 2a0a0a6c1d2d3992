"""The usual residual plots, in one figure."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from sweepstats import wording
from sweepstats.report.figures import marks
from sweepstats.report.figures.kind import FigureSpec, Kind, View
from sweepstats.report.figures.labels import fit_label
from sweepstats.report.figures.marks import floats
from sweepstats.report.figures.style import GREY, INK, RED, SHADES
from sweepstats.tables.checks import AUTOCORRELATION, DIAGNOSTICS, RESIDUAL_TRENDS, RESIDUALS

if TYPE_CHECKING:
    from sweepstats.report.figures.canvas import Canvas


_ALL_SHOWN = 500
"""Fewer rows than this are never a sample."""


def _specs(view: View) -> list[FigureSpec]:
    if not (shown := len(view.rows(RESIDUALS))):
        return []
    caption = "Standardized residuals, with their local means in red, and a band for chance autocorrelation."
    if _ALL_SHOWN < shown < view.rows(RESIDUALS)["position"].max():
        caption += " The dots are a sample that includes the extremes; the lines use all scores."
    checks = view.rows(DIAGNOSTICS)
    flagged = [
        f" The checks {words} {wording.listing(found)}."
        for verdict, words in (("problem", "find a problem with"), ("note", "have a note on"))
        if (found := checks.loc[checks["verdict"] == verdict, "check"].tolist())
    ]
    if not flagged and (checks["verdict"] == "ok").any():
        flagged = [" None of the checks that could be made finds a problem."]
    return [FigureSpec(caption + "".join(flagged))]


def _draw(view: View, canvas: Canvas) -> None:
    rows, trends, lags = view.rows(RESIDUALS), view.rows(RESIDUAL_TRENDS), view.rows(AUTOCORRELATION)
    residual, quantile = floats(rows["residual"]), floats(rows["quantile"])
    fitted = fit_label(view, "fitted ", link=False)
    clouds = [
        ("Against fitted", fitted, rows["fitted"], "residual", residual),
        ("Q-Q", "normal quantile", quantile, "residual", residual),
        ("Scale-location", fitted, rows["fitted"], "√|residual|", np.sqrt(np.abs(residual))),
        ("Influence", "leverage", rows["leverage"].round(6), "residual", residual),
        ("In order", "position", rows["position"], "residual", residual),
    ]
    axes = canvas.panels(len(clouds) + (len(lags) > 0), height=75, narrowest=85)
    for ax, (title, x_label, x, y_label, y) in zip(axes, clouds, strict=False):
        marks.cloud(ax, x, y)
        ax.set(title=title, xlabel=x_label, ylabel=y_label)
    for ax in (axes[0], *axes[3:]):
        ax.axhline(0, color=GREY, lw=0.5)
    axes[0].plot(floats(trends["fitted"]), floats(trends["mean"]), color=RED)
    axes[1].axline((0, 0), slope=1, color=GREY, lw=0.6)
    axes[2].plot(floats(trends["fitted"]), floats(trends["root_size"]), color=RED)
    if len(lags):
        lag, bound = floats(lags["lag"]), floats(lags["bound"]).repeat(2)
        axes[5].fill_between(np.c_[lag - 0.5, lag + 0.5].ravel(), -bound, bound, color=SHADES[0], lw=0)
        axes[5].vlines(lag, 0, floats(lags["correlation"]), color=INK, lw=2)
        axes[5].set(title="Autocorrelation", xlabel="lag", ylabel="correlation")
        canvas.ticks(axes[5].xaxis, integer=True)


KIND = Kind("residuals", _specs, _draw, RESIDUALS, supplementary=True, of_model=True)
