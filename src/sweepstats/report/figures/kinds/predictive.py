"""The scores' distribution, beside that of data simulated from the fit."""

import numpy as np

from sweepstats.report.figures.chart import Axis, Chart, Key, Panel
from sweepstats.report.figures.kind import Kind, Offer, View
from sweepstats.report.figures.labels import fit_label
from sweepstats.report.figures.marks import Dots, Line, Mark, boxes, floats
from sweepstats.report.figures.style import BLUE, SHADES, Look
from sweepstats.tables.checks import PREDICTIVE


def _offers(view: View) -> list[Offer]:
    caption = (
        f"The distribution of {view.roles.response}, beside that of data simulated from the fit. Where the "
        "model suits the data, nearly all dots lie in the band. The end bins include all scores beyond them."
    )
    return [Offer(caption)] if len(view.rows(PREDICTIVE)) else []


def _chart(view: View) -> Chart:
    rows = view.rows(PREDICTIVE)
    left, right = floats(rows["left"]), floats(rows["right"])
    middle = (left + right) / 2
    marks: list[Mark] = [
        boxes(left, right, rows["low"], rows["high"], SHADES[1]),
        Line(np.c_[left, right].ravel(), floats(rows["simulated"]).repeat(2), BLUE, 0.8),
        Dots(middle, rows["observed"]),
    ]
    x = Axis(fit_label(view, link=False), levels=middle.tolist() if len(rows) < 6 else ())
    y = Axis("share of the scores", limits=(-0.03 * rows["high"].max(), None), percent=True)
    legend = [
        Key("real"),
        Key("simulated", Look(BLUE), "line"),
        Key("95% of simulations", Look(SHADES[1]), "patch"),
    ]
    return Chart([Panel(marks, x, y, height=95)], legend)


KIND = Kind("predictive", _offers, _chart)
