"""The families' figures that are rows of estimates with intervals."""

import numpy as np
import pandas as pd

from sweepstats.report.figures.chart import Axis, Chart, Key, Panel
from sweepstats.report.figures.forest import intervals
from sweepstats.report.figures.kind import Kind, Offer, View, cut_note, split
from sweepstats.report.figures.marks import Mark, Rule, floats, segments
from sweepstats.report.figures.style import BLUE, GREY, MOST_COLOURS, PLAIN, Look, nth_look
from sweepstats.tables.families import FOREST, IMPUTED, MEAN_ONLY, POSTERIOR, PREDICTION, RESPONSE_EFFECTS

MOST_TERMS = 15
_ANOTHER_AXIS = 10
_COMPLETE = Look(GREY, "s", hollow=True)


def _clearest(rows: pd.DataFrame, name: str) -> pd.DataFrame:
    """The rows of the terms whose estimates are largest for their intervals."""
    rows = rows[(rows[name] != "Intercept") & rows["estimate"].notna()]
    clarity = (
        (rows["estimate"].abs() / (rows["conf_high"] - rows["conf_low"]))
        .groupby(rows[name], sort=False)
        .max()
    )
    return rows[rows[name].isin(clarity.fillna(0).nlargest(MOST_TERMS).index)]


def _offer(rows: pd.DataFrame, name: str, caption: str) -> list[Offer]:
    total = rows.loc[rows["estimate"].notna() & (rows[name] != "Intercept"), name].nunique()
    return (
        [Offer(caption + cut_note(MOST_TERMS, total, "terms", "with the clearest effects"))] if total else []
    )


def _by_size(rows: pd.DataFrame) -> list[pd.DataFrame]:
    """Rows that can share an axis, as terms in different units may not."""
    reach = rows[["estimate", "conf_low", "conf_high"]].abs().max(axis=1).sort_values(ascending=False)
    return list(split(rows.assign(axis=(reach.shift() / reach > _ANOTHER_AXIS).cumsum()), "axis").values())


def _responses_offers(view: View) -> list[Offer]:
    rows = view.rows(RESPONSE_EFFECTS)
    caption = "Each term's effect on each response, in standard deviations of both, with 95% intervals."
    return _offer(
        rows, "term", caption + cut_note(MOST_COLOURS, rows["response"].nunique(), "responses", "first named")
    )


def _responses(view: View) -> Chart:
    rows = _clearest(view.rows(RESPONSE_EFFECTS), "term")
    terms, parts = pd.Index(rows["term"].unique()), dict(list(split(rows, "response").items())[:MOST_COLOURS])
    marks: list[Mark] = [Rule(x=[0])]
    for at, own in enumerate(parts.values()):
        shift = (at - (len(parts) - 1) / 2) / (len(parts) + 1.5)
        marks += intervals(own, terms.get_indexer(own["term"]) + shift, nth_look(at))
    height = len(terms) * 5.5 * (len(parts) + 1.5)
    panel = Panel(marks, Axis("standardized effect"), Axis(names=terms.tolist()), height=height)
    return Chart([panel], [Key(name, nth_look(at)) for at, name in enumerate(parts)])


def _posterior_offers(view: View) -> list[Offer]:
    rows = view.rows(POSTERIOR)
    return _offer(
        rows[rows["kind"].isin(["coefficient", "sd"])],
        "parameter",
        "Posterior means, with 50% and 95% intervals.",
    )


def _posterior(view: View) -> Chart:
    rows, panels = view.rows(POSTERIOR), []
    for kind, label in (("coefficient", "coefficient"), ("sd", "standard deviation")):
        for part in _by_size(_clearest(rows[rows["kind"] == kind], "parameter")):
            at = np.arange(len(part))
            inner = segments(part["inner_low"], at, part["inner_high"], at, colour=BLUE, width=3, alpha=0.6)
            labels = part["parameter"].str.replace(r"^sd\((?:Intercept \| )?(.*)\)$", r"\1", regex=True)
            names = Axis(names=labels.tolist(), notes=part["unit"].dropna().tolist())
            panels.append(Panel([Rule(x=[0]), inner, *intervals(part, at)], Axis(label), names))
    return Chart(panels, across=1)


def _imputed_offers(view: View) -> list[Offer]:
    caption = "Coefficients with 95% intervals: pooled over the imputations, and from the complete rows only."
    return _offer(view.rows(IMPUTED), "term", caption)


def _imputed(view: View) -> Chart:
    panels = []
    for rows in _by_size(_clearest(view.rows(IMPUTED), "term")):
        at = np.arange(len(rows))
        marks = [
            Rule(x=[0]),
            *intervals(rows, at - 0.15),
            *intervals(rows, at + 0.15, _COMPLETE, "complete_"),
        ]
        panels.append(
            Panel(marks, Axis("coefficient"), Axis(names=rows["term"].tolist()), height=20 * len(rows))
        )
    return Chart(panels, [Key("imputed"), Key("complete rows", _COMPLETE)], across=1)


def _prediction_offers(view: View) -> list[Offer]:
    return [Offer("Error on held-out runs, with one standard error each way.")] * (
        len(view.rows(PREDICTION)) > 0
    )


def _prediction(view: View) -> Chart:
    rows = view.rows(PREDICTION).dropna(subset="error")
    error, margin, at = rows["error"], rows["std_error"], np.arange(len(rows))
    rows = rows.assign(estimate=error, conf_low=error - margin, conf_high=error + margin)
    baseline = rows["model"].isin([FOREST, MEAN_ONLY]).to_numpy()
    marks = [Rule(x=floats(error[rows["model"] == FOREST]).tolist(), dashed=True)]
    shown = [*intervals(rows, at, PLAIN, only=~baseline), *intervals(rows, at, _COMPLETE, only=baseline)]
    x = Axis("root mean squared error", limits=(0, None))
    return Chart([Panel([*marks, *shown], x, Axis(names=rows["model"].tolist()))])


KINDS = (
    Kind("responses", _responses_offers, _responses),
    Kind("posterior", _posterior_offers, _posterior),
    Kind("imputed", _imputed_offers, _imputed),
    Kind("prediction", _prediction_offers, _prediction),
)
