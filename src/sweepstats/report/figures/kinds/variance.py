"""How much of the scores' variance each factor explains, and the spread that none of them does."""

import numpy as np
import pandas as pd

from sweepstats import wording
from sweepstats.report.figures.chart import Axis, Chart, Panel
from sweepstats.report.figures.kind import Kind, Offer, View
from sweepstats.report.figures.marks import Label, boxes, floats
from sweepstats.report.figures.settings import factors_note
from sweepstats.report.figures.style import BLUE, GREY
from sweepstats.tables.models import FACTOR_TESTS, VARIANCE

MOST_ROWS = 15


def _shares(view: View) -> pd.Series:
    return view.rows(FACTOR_TESTS).set_index("factor")["variance_share"].dropna()


def _spreads(view: View) -> pd.Series:
    """Slopes' standard deviations are left out: they are in other units."""
    rows = view.rows(VARIANCE)
    spreads = rows[rows["term"].fillna("").isin(["Intercept", ""])].set_index("group")["std_dev"].dropna()
    return spreads if len(spreads) > 1 else spreads[:0]


def _offers(view: View) -> list[Offer]:
    if (shares := _shares(view)).empty:
        return []
    caption = f"Each factor's share of the variance in {view.roles.response}"
    caption += (
        ", and below, the spread that no factor explains, by its source." if len(_spreads(view)) else "."
    )
    return [Offer(caption + factors_note(len(shares), MOST_ROWS))]


def _chart(view: View) -> Chart:
    shares, spreads = _shares(view).nlargest(MOST_ROWS), _spreads(view).nlargest(MOST_ROWS)
    texts = ["<0.1%" if 0 < share < 0.0005 else f"{share:.1%}" for share in shares]
    panels = [_bars(shares, texts, BLUE, "share of the variance", percent=True)]
    if len(spreads):
        texts = [wording.number(spread if spread > 1e-4 * spreads.max() else 0) for spread in spreads]
        panels.append(_bars(spreads, texts, GREY, "standard deviation"))
    return Chart(panels, across=1)


def _bars(values: pd.Series, texts: list[str], colour: str, label: str, percent: bool = False) -> Panel:
    lengths, at = floats(values), np.arange(len(values))
    longest = lengths.max() or 1.0
    labels = [
        Label(x + 0.02 * longest, float(y), text) for x, y, text in zip(lengths, at, texts, strict=True)
    ]
    x = Axis(label, limits=(0, 1.3 * longest), percent=percent)
    return Panel(
        [boxes(0, lengths, at - 0.33, at + 0.33, colour), *labels], x, Axis(names=values.index.tolist())
    )


KIND = Kind("variance", _offers, _chart)
