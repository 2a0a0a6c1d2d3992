"""The elastic net's path, beside the held-out error that chose a point on it."""

from sweepstats.report.figures.chart import Axis, Chart, Key, Panel
from sweepstats.report.figures.kind import Kind, Offer, View, split
from sweepstats.report.figures.marks import Line, Mark, Rule, band, strokes
from sweepstats.report.figures.style import PALE, Look, nth_look
from sweepstats.tables.families import PENALTY_ERROR, PENALTY_PATH, SELECTION

MOST_NAMED = 8


def _offers(view: View) -> list[Offer]:
    caption = (
        "The coefficients as the penalty grows, and the error on held-out runs with its standard error. "
        "The dashed line is the chosen strength."
    )
    return [Offer(caption, 2)] * (len(view.rows(PENALTY_PATH)) > 0)


def _chart(view: View) -> Chart:
    lines, errors = split(view.rows(PENALTY_PATH), "term"), view.rows(PENALTY_ERROR)
    ranked = view.rows(SELECTION).dropna(subset="estimate")
    kept = ranked.loc[ranked["estimate"] != 0, "term"]
    named = (kept if len(kept) and len(ranked) > MOST_NAMED else ranked["term"]).head(MOST_NAMED).tolist()
    chosen = Rule(x=errors.loc[errors["chosen"], "strength"].tolist(), dashed=True)
    others = [(rows["strength"], rows["standardized"]) for term, rows in lines.items() if term not in named]
    marks: list[Mark] = [strokes(others, colour=PALE, width=0.7)] if others else []
    marks += [Rule(y=[0]), chosen]
    marks += [
        Line(lines[term]["strength"], lines[term]["standardized"], nth_look(at).colour)
        for at, term in enumerate(named)
    ]
    legend = [Key(term, nth_look(at), "line") for at, term in enumerate(named)]
    legend += [Key("other terms", Look(PALE), "line")] * bool(others)

    strength, error, margin = errors["strength"], errors["error"], errors["std_error"]
    curve: list[Mark] = [band(strength, error - margin, error + margin), chosen, Line(strength, error)]
    x = Axis("strength of the penalty", log=True)
    panels = [
        Panel(marks, x, Axis("coefficient per SD"), height=120),
        Panel(curve, x, Axis("held-out deviance"), height=120),
    ]
    return Chart(panels, legend, across=2)


KIND = Kind("penalty", _offers, _chart)
