"""The figures of the multivariate, Bayesian and imputed fits, and of the prediction check."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from sweepstats.report.figures import marks
from sweepstats.report.figures.kind import FigureSpec, Kind, View, cut_note, split
from sweepstats.report.figures.marks import floats
from sweepstats.report.figures.style import GREY, INK, MOST_COLOURS, SHADES, Style, nth_style
from sweepstats.tables.families import FOREST, IMPUTED, MEAN_ONLY, POSTERIOR, PREDICTION, RESPONSE_EFFECTS

if TYPE_CHECKING:
    from sweepstats.report.figures.canvas import Canvas


MOST_TERMS = 15
_OWN, _REFERENCE = Style(INK, "s"), Style(GREY, "D")


def _terms(rows: pd.DataFrame, name: str) -> pd.DataFrame:
    return rows[(rows[name] != "Intercept") & rows["estimate"].notna()]


def _clearest(rows: pd.DataFrame, name: str) -> pd.DataFrame:
    """The rows of the terms whose estimates are largest for their intervals."""
    rows = _terms(rows, name)
    clarity = rows["estimate"].abs() / (rows["conf_high"] - rows["conf_low"])
    clearest = clarity.groupby(rows[name], sort=False).max().fillna(0).nlargest(MOST_TERMS).index
    return rows[rows[name].isin(clearest)]


def _spec(rows: pd.DataFrame, name: str, caption: str) -> list[FigureSpec]:
    total = _terms(rows, name)[name].nunique()
    caption += cut_note(MOST_TERMS, total, "terms", "with the clearest effects")
    return [FigureSpec(caption, main=True)] if total else []


def _responses_specs(view: View) -> list[FigureSpec]:
    rows = view.rows(RESPONSE_EFFECTS)
    caption = "Each term's effect on each response, in standard deviations of both, with 95% intervals."
    return _spec(
        rows, "term", caption + cut_note(MOST_COLOURS, rows["response"].nunique(), "responses", "named first")
    )


def _responses(view: View, canvas: Canvas) -> None:
    rows = _clearest(view.rows(RESPONSE_EFFECTS), "term")
    terms, parts = pd.Index(rows["term"].unique()), list(split(rows, "response").items())[:MOST_COLOURS]
    (ax,) = canvas.rows([view.names.term(term) for term in terms], pitch=5.5 * (len(parts) + 1.2))
    for at, (response, own) in enumerate(parts):
        marks.intervals(ax, own, terms.get_indexer(own["term"]) + marks.dodge(at, len(parts)), nth_style(at))
        marks.key(ax, view.names.column(response), nth_style(at))
    marks.zero_line(ax)
    ax.set_xlabel("standardized effect")


def _posterior_specs(view: View) -> list[FigureSpec]:
    rows = view.rows(POSTERIOR)
    rows = rows[rows["kind"].isin(["coefficient", "sd"])]
    return _spec(
        rows,
        "parameter",
        "Posterior means, with 50% and 95% intervals. An open marker is not clearly different from 0.",
    )


def _posterior(view: View, canvas: Canvas) -> None:
    rows = view.rows(POSTERIOR)
    parts = [
        (label, part)
        for kind, label in (("coefficient", "coefficient"), ("sd", "standard deviation"))
        for part in marks.by_magnitude(_clearest(rows[rows["kind"] == kind], "parameter"), "parameter")
    ]
    names = []
    for _, part in parts:
        terms = part["parameter"].str.replace(r"^sd\((?:Intercept \| )?(.*)\)$", r"\1", regex=True)
        units = part["unit"].fillna("")
        names.append([f"{view.names.term(t)}\n{u}".strip() for t, u in zip(terms, units, strict=True)])
    for ax, (label, part) in zip(canvas.lists(names, across=1), parts, strict=True):
        at = np.arange(len(part))
        ax.hlines(
            at, floats(part["inner_low"]), floats(part["inner_high"]), color=SHADES[2], lw=3.5, zorder=1
        )
        marks.intervals(ax, part, at, _OWN, marks.filled_by_verdict(part) | (label != "coefficient"))
        marks.zero_line(ax)
        ax.set_xlabel(label)


def _imputed_specs(view: View) -> list[FigureSpec]:
    caption = "Coefficients with 95% intervals: pooled over the imputations, and from the complete rows only."
    return _spec(view.rows(IMPUTED), "term", caption)


def _imputed(view: View, canvas: Canvas) -> None:
    parts = marks.by_magnitude(_clearest(view.rows(IMPUTED), "term"), "term")
    axes = canvas.lists(
        [[view.names.term(term) for term in part["term"]] for part in parts], pitch=18, across=1
    )
    for ax, rows in zip(axes, parts, strict=True):
        marks.intervals(ax, rows, np.arange(len(rows)) - 0.15, _OWN)
        marks.intervals(ax, rows, np.arange(len(rows)) + 0.15, _REFERENCE, prefix="complete_")
        marks.zero_line(ax)
    axes[-1].set_xlabel("coefficient")
    marks.key(axes[0], "imputed", _OWN)
    marks.key(axes[0], "complete rows", _REFERENCE)


def _prediction_specs(view: View) -> list[FigureSpec]:
    caption = "Error on held-out runs, with one standard error each way."
    return [FigureSpec(caption, main=True)] if view.rows(PREDICTION)["error"].notna().any() else []


def _prediction(view: View, canvas: Canvas) -> None:
    rows = view.rows(PREDICTION).dropna(subset="error").sort_values("error", kind="stable")
    error, margin, at = rows["error"], rows["std_error"], np.arange(len(rows))
    rows = rows.assign(estimate=error, conf_low=error - margin, conf_high=error + margin)
    reference = rows["model"].isin([FOREST, MEAN_ONLY]).to_numpy()
    (ax,) = canvas.rows(rows["model"].tolist())
    for among, style in ((~reference, _OWN), (reference, _REFERENCE)):
        marks.intervals(ax, rows[among], at[among], style)
    for forest in error[rows["model"] == FOREST]:
        ax.axvline(forest, color=GREY, lw=0.6, ls="--")
    ax.set(xlabel="root mean squared error", xlim=(0, None))


KINDS = (
    Kind("responses", _responses_specs, _responses, RESPONSE_EFFECTS, of_model=True),
    Kind("posterior", _posterior_specs, _posterior, POSTERIOR, of_model=True),
    Kind("imputed", _imputed_specs, _imputed, IMPUTED, of_model=True),
    Kind("prediction", _prediction_specs, _prediction, PREDICTION, of_model=True),
)
