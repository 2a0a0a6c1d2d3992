"""Whether one factor's effect depends on another: lines that are not parallel."""

import numpy as np
import pandas as pd

from sweepstats import wording
from sweepstats.report.figures.chart import Axis, Chart, Key, Panel
from sweepstats.report.figures.kind import Kind, Offer, View, columns_for, cut_note
from sweepstats.report.figures.labels import response_label
from sweepstats.report.figures.marks import Dots, Line, Mark, floats
from sweepstats.report.figures.settings import Setting
from sweepstats.report.figures.style import ordered_looks
from sweepstats.tables.answers import CELL_MEANS, INTERACTIONS

MOST_PANELS, MOST_LINES = 6, 8


def _pairs(view: View) -> pd.DataFrame:
    drawn = view.rows(CELL_MEANS)[["factor", "other"]].drop_duplicates()
    tests = view.rows(INTERACTIONS)[["factor", "other", "p_value", "p_holm"]]
    return drawn.merge(tests, how="left").sort_values("p_value", kind="stable")


def _offers(view: View) -> list[Offer]:
    pairs = len(_pairs(view))
    caption = (
        f"Mean {view.roles.response} by the levels of two factors, adjusted for the others. Parallel lines "
        "mean no interaction; p is Holm-adjusted over the pairs."
    ) + cut_note(min(pairs, MOST_PANELS), len(view.rows(INTERACTIONS)), "pairs", "with the smallest p")
    return [Offer(caption, columns_for(pairs + (pairs == 2)))] if pairs else []


def _chart(view: View) -> Chart:
    means, score = view.rows(CELL_MEANS), Axis(response_label(view))
    panels = []
    for factor, other, _, p in _pairs(view).head(MOST_PANELS).itertuples(index=False):
        cells = means[(means["factor"] == factor) & (means["other"] == other)]
        setting = Setting.of(view, factor, cells)
        x, y, line = setting.place(cells), floats(cells["score"]), cells["other_level"].to_numpy()
        levels = list(dict.fromkeys(line))[:MOST_LINES]
        marks: list[Mark] = []
        legend = [Key(level, look) for level, look in zip(levels, ordered_looks(len(levels)), strict=True)]
        for key in legend:
            on = np.flatnonzero(line == key.text)
            on = on[np.argsort(x[on], kind="stable")]
            marks += [Line(x[on], y[on], key.look.colour, 0.9), Dots(x[on], y[on], key.look)]
        shown = wording.p_value(p)
        test = "not tested" if not shown else f"p < {shown[1:]}" if shown[0] == "<" else f"p = {shown}"
        panels.append(Panel(marks, setting.axis, score, f"by {other}\n({test})", legend=legend))
    return Chart(panels, across=3, share_y=True)


KIND = Kind("interactions", _offers, _chart)
