"""Each term against the response, with the other terms taken out of both."""

from sweepstats.report.figures.chart import Axis, Chart, Panel
from sweepstats.report.figures.kind import Kind, Offer, View, columns_for, cut_note, split
from sweepstats.report.figures.labels import fit_label
from sweepstats.report.figures.marks import Cloud, Line, floats, over_data
from sweepstats.report.figures.style import BLUE
from sweepstats.tables.checks import ADDED_VARIABLE
from sweepstats.tables.models import COEFFICIENTS


def _offers(view: View) -> list[Offer]:
    terms = view.rows(ADDED_VARIABLE)["term"].nunique()
    every = view.rows(COEFFICIENTS).dropna(subset="estimate")["term"].ne("Intercept").sum()
    caption = (
        f"Added-variable plots: each term, as the model scales it, against {view.roles.response}, with the "
        "other terms and the random effects taken out. The line's slope is the coefficient."
    )
    caption += cut_note(terms, every, "terms", "with the clearest straight effects")
    return [Offer(caption, columns_for(terms))] if terms else []


def _chart(view: View) -> Chart:
    panels, response = [], Axis(f"{fit_label(view)} | others")
    for term, rows in split(view.rows(ADDED_VARIABLE), "term").items():
        ends = floats([rows["x"].min(), rows["x"].max()])
        marks = over_data(Line(ends, ends * rows["slope"].iloc[0], BLUE), Cloud(rows["x"], rows["y"]))
        panels.append(Panel(marks, Axis(f"{term}\n| others"), response, height=100))
    return Chart(panels, share_y=True)


KIND = Kind("added_variable", _offers, _chart)
