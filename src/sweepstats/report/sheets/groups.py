"""The table of what each factor did for each group."""

from collections import defaultdict
from math import inf, isnan, nan

from sweepstats.report import numbers
from sweepstats.report.document import Cell, Column, Sheet, cell, text
from sweepstats.report.sheets.effects import caption
from sweepstats.report.study import Model, Row
from sweepstats.tables.answers import GROUP_TESTS
from sweepstats.tables.models import COEFFICIENTS, GROUP_EFFECTS

_MOST_TERMS = 16


def group_sheets(model: Model, most: int) -> list[Sheet]:
    """One table per grouping column. Past `most` levels, those with the clearest effects are shown."""
    groups: dict[str, dict[str, dict[str, Row]]] = defaultdict(lambda: defaultdict(dict))
    for row in model.rows(GROUP_EFFECTS):
        if row.group in model.roles.groups or not model.fit.automatic:
            groups[row.group][row.level][row.term] = row
    return [_sheet(model, group, levels, most) for group, levels in groups.items()]


def _sheet(model: Model, group: str, levels: dict[str, dict[str, Row]], most: int) -> Sheet:
    terms = list(dict.fromkeys(term for rows in levels.values() for term in rows))
    own = [t for t in terms if any(t in rows and not isnan(rows[t].own_estimate) for rows in levels.values())]
    slopes = [term for term in own if term != "Intercept"]
    every = slopes or terms
    terms = sorted(every, key=lambda term: term not in model.roles.factors)[:_MOST_TERMS]
    terms.sort(key=every.index)
    shown = list(levels)
    if len(shown) > most:
        shown = sorted(shown, key=lambda level: _evidence(levels[level], terms))[:most]

    units = {
        row.term: row.unit.removeprefix(f"{model.response_unit}, ").partition(":")[0]
        for row in model.rows(COEFFICIENTS)
        if row.factor
    }
    columns = [Column(f"{term}\n{units.get(term, '')}".strip()) for term in terms]
    cells = [_column(model, [levels[level].get(term) for level in shown], bool(slopes)) for term in terms]
    rows = [[cell(level), *entries] for level, *entries in zip(shown, *cells, strict=True)]
    tests = {test.factor: test.p_value for test in model.rows(GROUP_TESTS) if test.group == group}
    owners = {row.term: row.factor for row in model.rows(COEFFICIENTS)}
    factors = [owners.get(term, term) for term in terms]
    differ = [
        numbers.p_cell(tests.pop(factor, nan), (*model.key, factor, "by", group, "p")) for factor in factors
    ]
    words = (
        f"Each {group}'s slope from its own scores, with 95% intervals. "
        "Bold: p < 0.05 after Holm's adjustment for testing every one of them."
        if slopes
        else f"Each {group}'s coefficients, drawn towards the average where its own scores say little."
    )
    if len(shown) < len(levels):
        words += f" The {most} clearest of {len(levels):,}; tables/group_effects.csv has all."
    if len(terms) < len(every):
        words += f" {len(terms)} of {len(every)} terms are shown."
    if model.response_unit and model.is_its_own_design:
        words += f" Changes are in {model.response_unit}."
    footer = [[cell("They differ: p"), *differ]] if any(entry.text for entry in differ) else []
    return Sheet(
        (*model.key, "by", group),
        text(caption(model, words)),
        [Column(group, "label"), *columns],
        rows,
        footer,
    )


def _evidence(rows: dict[str, Row], terms: list[str]) -> float:
    known = (rows[term].own_p_value for term in terms if term in rows)
    return min((p for p in known if not isnan(p)), default=inf)


def _column(model: Model, rows: list[Row | None], own: bool) -> list[Cell]:
    def numbers_of(row: Row) -> tuple[float, float, float]:
        return (row.own_estimate, row.own_conf_low, row.own_conf_high) if own else (row.estimate, nan, nan)

    size = numbers.magnitude(numbers_of(row) for row in rows if row)
    return [
        numbers.estimate_cell(
            *numbers_of(row),
            row.own_p_holm if own else nan,
            (*model.key, row.term, "for", row.group, row.level),
            size,
        )
        if row
        else Cell()
        for row in rows
    ]
