"""The share of each outcome across each factor's levels."""

import numpy as np
import pandas as pd

from sweepstats.report.figures.chart import Axis, Chart, Key, Panel
from sweepstats.report.figures.kind import Kind, Offer, View, columns_for, cut_note, split
from sweepstats.report.figures.marks import Dots, Line, Mark, segments
from sweepstats.report.figures.style import nth_look
from sweepstats.tables.families import OUTCOME_SHARES, OUTCOME_SHIFTS

MOST_FACTORS, MOST_LEVELS = 6, 15


def _factors(view: View) -> dict[str, pd.DataFrame]:
    rows = {
        name: own
        for name, own in split(view.rows(OUTCOME_SHARES), "factor").items()
        if own["level"].nunique() <= MOST_LEVELS
    }
    tests = view.rows(OUTCOME_SHIFTS).set_index("factor")["p_value"].reindex(rows)
    clearest = tests.fillna(1).nsmallest(MOST_FACTORS).index
    return {name: own for name, own in rows.items() if name in clearest}


def _offers(view: View) -> list[Offer]:
    if view.rows(OUTCOME_SHARES).empty or not (shown := len(_factors(view))):
        return []
    caption = "The share of each outcome at each setting: dots as counted, lines as fitted."
    caption += cut_note(shown, len(view.rows(OUTCOME_SHIFTS)), "factors", "with the clearest effects")
    return [Offer(caption, columns_for(shown + 1))]


def _chart(view: View) -> Chart:
    panels = [_panel(name, rows) for name, rows in _factors(view).items()]
    outcomes = view.rows(OUTCOME_SHARES)["outcome"].unique()
    return Chart(panels, [Key(name, nth_look(at), "both") for at, name in enumerate(outcomes)], share_y=True)


def _panel(factor: str, rows: pd.DataFrame) -> Panel:
    marks: list[Mark] = []
    for index, own in enumerate(split(rows, "outcome").values()):
        at, look, fitted = np.arange(len(own)), nth_look(index), own["estimate"]
        if own["ordered"].iloc[0]:
            marks.append(Line(at, fitted, look.colour))
        else:
            marks.append(segments(at - 0.25, fitted, at + 0.25, fitted, colour=look.colour))
        marks.append(Dots(at, own["observed"], look))
    x = Axis(factor, names=rows["level"].unique().tolist())
    return Panel(marks, x, Axis("share of the scores", limits=(-0.04, 1.04), percent=True))


KIND = Kind("outcomes", _offers, _chart)
