"""Which figures a report has. Listing them does not import matplotlib."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from sweepstats.report.families.kinds import KINDS as FAMILY_KINDS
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
KINDS = {module.KIND.name: module.KIND for module in (*_ANSWERS, *_CHECKS)} | {
    k.name: k for k in FAMILY_KINDS
}

MOST_FIGURES = 130
MOST_HEADLINES = 60
_HEADLINES = ("effects", "coefficients")
_OF_THE_SWEEP = ("overview", "coverage", "effects", "interactions", "group_lines", "robustness")
"""These come from the design and its automatic model, whatever an analysis's formula is."""
_SAME_SCORES = ("where", "per", "family", "link", "trials", "weights")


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

    repeats = _repeats(results)

    def figures(view: View, names: Iterable[str] = KINDS) -> list[Figure]:
        names = (name for name in names if view.analysis not in repeats or name not in _OF_THE_SWEEP)
        return list(offered(view, [KINDS[name] for name in names]))

    chosen = {figure for name in results.roles for figure in figures(View(results, name))}
    chosen.update(figure for view in views[:MOST_HEADLINES] for figure in figures(view, _HEADLINES)[:1])
    for view in views:
        if len(more := chosen.union(figures(view))) > MOST_FIGURES:
            break
        chosen = more

    analyses, kinds, strata = (
        {item: index for index, item in enumerate(items)} for items in (results.roles, KINDS, places)
    )
    return sorted(
        chosen,
        key=lambda f: (analyses[f.analysis], strata.get((f.analysis, f.stratum), -1), kinds[f.kind], f.part),
    )[:MOST_FIGURES]


def _repeats(results: Results) -> set[str]:
    """The analyses whose formula is fitted to the very scores that an automatic analysis has."""
    specs = results.provenance.get("config", {}).get("analyses", {})
    fits = results[FITS]
    automatic = set(fits.loc[fits["automatic"].fillna(False) & fits["design_formula"].notna(), "analysis"])
    scores = {
        name: [roles.response, *map(specs[name].get, _SAME_SCORES)]
        for name, roles in results.roles.items()
        if name in specs
    }
    shown = [scores[name] for name in scores if name in automatic and not specs[name].get("formula")]
    return {name for name in scores if specs[name].get("formula") and scores[name] in shown}


def offered(view: View, kinds: Iterable[Kind]) -> Iterator[Figure]:
    for kind in kinds:
        for offer in kind.offers(view) if kind.spans_strata != bool(view.stratum) else ():
            name = safe_name(view.analysis, *filter(None, [view.stratum, kind.name, offer.part]))
            place = view.analysis, view.stratum, view.subset
            yield Figure(kind.name, *place, name, offer.caption, offer.columns, offer.part)
