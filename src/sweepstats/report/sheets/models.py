"""The tables of a model's coefficients, alone and side by side."""

from collections.abc import Iterator, Mapping
from itertools import islice
from math import isnan

from sweepstats.report import estimators, labels, numbers
from sweepstats.report.document import Block, Cell, Column, Name, Sheet, cell, paragraphs, text
from sweepstats.report.prose.formulas import is_disputed
from sweepstats.report.sheets.generic import sheet
from sweepstats.tables.answers import EFFECTS
from sweepstats.tables.models import COEFFICIENTS, VARIANCE
from sweepstats.tables.results import POOLED, Results, Row
from sweepstats.tables.verdicts import Verdict

_MODELS_PER_TABLE = 6
_MOST_TERMS = 60
_DISPUTED = "‡"


def subsets(task: Results) -> list[Sheet]:
    """The pooled model beside its sub-grids."""
    models = {"All runs" if m.key[2] == POOLED else f"Sub-grid {m.key[2]}": m for m in task.fitted()}
    return side_by_side((*task.key, "models"), labels.title(task), models)


def side_by_side(name: Name, title: str, models: Mapping[str, Results]) -> list[Sheet]:
    """A column per model, under its key in `models`; further tables where they would not fit in one."""
    pending = iter(models.items())
    parts = iter(lambda: dict(islice(pending, _MODELS_PER_TABLE)), {})
    sheets = [
        _side_by_side((*name, str(index)) if index > 1 else name, title, part)
        for index, part in enumerate(parts, 1)
    ]
    return [found for found in sheets if found.rows]


def _side_by_side(name: Name, title: str, models: Mapping[str, Results]) -> Sheet:
    first = next(iter(models.values()))
    columns = [{(row.term, row.unit): row for row in m.records(COEFFICIENTS)} for m in models.values()]
    alike = len(set(map(_response_unit, models.values()))) == 1
    terms = list(dict.fromkeys(term for column in columns for term in column))
    rows = []
    for term, unit in terms[:_MOST_TERMS]:
        found = [column.get((term, unit)) for column in columns]
        size = numbers.magnitude(numbers.band(row) for row in found if row)
        entries = (
            _estimate(m, row, size) if row else Cell() for m, row in zip(models.values(), found, strict=True)
        )
        rows.append(
            [
                cell(
                    labels.renamed(first, term), _unit(first, unit) if alike else labels.renamed(first, unit)
                ),
                *entries,
            ]
        )
    every = [row for column in columns for row in column.values()]
    words = [
        f"{title}. Coefficients" if title else "Coefficients",
        f" for {labels.response(first)}{_in_units(first) if alike else ''}",
        ", with 95% intervals." if any(not isnan(row.conf_low) for row in every) else ".",
        _marks(every),
        f" The first {_MOST_TERMS} of {len(terms):,} terms." if len(terms) > _MOST_TERMS else "",
    ]
    return Sheet(
        name, text(*words), [Column("Term", "label"), *map(Column, models)], rows, list(_footer(models))
    )


def _estimate(model: Results, row: Row, size: float = 0.0) -> Cell:
    if isnan(row.estimate):
        return cell("not estimable")
    shown = numbers.estimate(*numbers.band(row), (*model.key, COEFFICIENTS.name, row.term, "estimate"), size)
    if _is_claim(row) and is_disputed(row):
        return Cell(text(shown.value, _DISPUTED), shown.brackets, row.estimate)
    return numbers.estimate_cell(shown, row.estimate, _is_claim(row) and row.verdict == Verdict.CLEAR)


def _response_unit(model: Results) -> str:
    """The automatic model's, which then starts the unit of each of its terms."""
    effect = model.first(EFFECTS)
    return effect.response_unit if effect and model.fit.automatic else ""


def _in_units(model: Results) -> str:
    return f" (in {_response_unit(model)})" if _response_unit(model) else ""


def _unit(model: Results, unit: str) -> str:
    return labels.renamed(model, unit.removeprefix(f"{_response_unit(model)}, "))


def _is_claim(row: Row) -> bool:
    return row.term != "Intercept"


def _marks(rows: list[Row]) -> str:
    claims = list(filter(_is_claim, rows))
    words = " Bold: clear." if any(row.verdict == Verdict.CLEAR for row in claims) else ""
    if any(map(is_disputed, claims)):
        words += (
            f" {_DISPUTED} The interval is the formula's own; the test that allows for how the "
            "runs were made, which decides what is clear, disagrees with it."
        )
    return words


def _footer(models: Mapping[str, Results]) -> Iterator[list[Cell]]:
    for label, column, macro in (("Configurations", "n_runs", "Runs"), ("Scores", "n_obs", "Scores")):
        counts = (numbers.whole_cell(getattr(m.fit, column), (*m.key, macro)) for m in models.values())
        yield [cell(label), *counts]


def coefficients(model: Results) -> list[Sheet]:
    """Narrow enough for one column of a paper. A standard error has its df under it."""
    found = model.records(COEFFICIENTS)
    columns = [Column("Term", "label"), Column("Estimate"), Column("SE\ndf"), Column("p"), Column("Ratio")]
    rows = []
    for row in found[:_MOST_TERMS]:
        name = (*model.key, COEFFICIENTS.name, row.term)
        df = numbers.tenths(row.df, (*name, "df")) if row.df < float("inf") else ()
        ratio = numbers.estimate(row.ratio, row.ratio_low, row.ratio_high, (*name, "ratio"))
        rows.append(
            [
                cell(labels.renamed(model, row.term), _unit(model, row.unit)),
                _estimate(model, row),
                Cell(numbers.number(row.std_error, (*name, "std_error")), df, row.std_error),
                numbers.p_cell(row.p_value, (*name, "p_value")),
                numbers.estimate_cell(ratio, row.ratio),
            ]
        )
    used = [at for at in range(len(columns)) if any(row[at].text for row in rows)]
    notes = list(
        dict.fromkeys(f" {labels.renamed(model, row.note).replace('`', '')}" for row in found if row.note)
    )[:2]
    words = [
        labels.titled(model, f"Coefficients{_in_units(model)}, with 95% intervals and their tests."),
        _marks(found),
        *notes,
    ]
    if len(found) > _MOST_TERMS:
        words.append(f" The first {_MOST_TERMS} of {len(found):,} terms; tables/coefficients.csv has all.")
    kept = [[row[at] for at in used] for row in rows]
    return (
        [Sheet((*model.key, COEFFICIENTS.name), text(*words), [columns[at] for at in used], kept)]
        if rows
        else []
    )


def variance(model: Results) -> list[Sheet]:
    words = (
        f"How much {labels.response(model)} varies with each source of randomness, as a standard deviation."
    )
    return sheet(model, VARIANCE, {"group": "Source", "term": "Varies in", "std_dev": "SD"}, words)


def further(model: Results, extra: estimators.Extra) -> list[Block]:
    """A table that only some estimators have, under its summary."""
    return [*paragraphs([estimators.summary(model, extra)]), *sheet(model, extra.table, extra.columns)]
