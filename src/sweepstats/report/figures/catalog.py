"""Which figures a report has. Listing them does not import matplotlib."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from sweepstats.report.figures.kind import Kind, View
from sweepstats.report.figures.kinds import (
    added_variable,
    coefficients,
    coverage,
    effects,
    group_lines,
    group_slopes,
    interactions,
    overview,
    predictive,
    residuals,
    robustness,
    variance,
)
from sweepstats.report.filenames import safe_name
from sweepstats.tables.models import FITS
from sweepstats.tables.results import Results

_ANSWERS = (overview, coverage, effects, coefficients, variance, interactions, group_lines, group_slopes)
_CHECKS = (robustness, residuals, added_variable, predictive)
KINDS = {module.KIND.name: module.KIND for module in (*_ANSWERS, *_CHECKS)}

MOST_FIGURES = 120
MOST_HEADLINES = 60
_HEADLINES = ("effects", "coefficients")


@dataclass(frozen=True)
class Figure:
    kind: str
    analysis: str
    stratum: str
    """Empty for a figure that spans the strata."""
    subset: str
    name: str
    """The file's stem."""
    caption: str
    columns: int
    """The width: one or two of a paper's columns."""
    part: str = ""


def plan(results: Results) -> list[Figure]:
    """At most MOST_FIGURES figures, in reading order.

    Where there would be more, the overviews stay, each of the first strata keeps one headline figure, and
    the rest goes to complete sets for the first strata of each analysis.
    """
    fits = results[FITS]
    fitted = fits.loc[fits["status"] == "ok", ["analysis", "stratum"]].drop_duplicates()
    turn = fitted.groupby("analysis", sort=False).cumcount().to_numpy()
    places = list(zip(fitted["analysis"], fitted["stratum"], strict=True))
    views = [View(results, *places[index]) for index in turn.argsort(kind="stable")]

    spanning = [kind for kind in KINDS.values() if kind.spans_strata]
    local = [kind for kind in KINDS.values() if not kind.spans_strata]
    leading = [KINDS[name] for name in _HEADLINES]
    chosen = {figure for name in results.roles for figure in offered(View(results, name), spanning)}
    for view in views[:MOST_HEADLINES]:
        chosen.update(list(offered(view, leading))[:1])
    for view in views:
        more = chosen.union(offered(view, local))
        if len(more) > MOST_FIGURES:
            break
        chosen = more

    analyses, kinds, strata = (
        {item: index for index, item in enumerate(items)} for items in (results.roles, KINDS, places)
    )
    return sorted(
        chosen,
        key=lambda f: (analyses[f.analysis], strata.get((f.analysis, f.stratum), -1), kinds[f.kind], f.part),
    )[:MOST_FIGURES]


def offered(view: View, kinds: Iterable[Kind]) -> Iterator[Figure]:
    for kind in kinds:
        for offer in kind.offers(view):
            name = safe_name(view.analysis, *filter(None, [view.stratum, kind.name, offer.part]))
            place = view.analysis, view.stratum, view.subset
            yield Figure(kind.name, *place, name, offer.caption, offer.columns, offer.part)
