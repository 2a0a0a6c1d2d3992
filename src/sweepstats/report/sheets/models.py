"""The tables of a model's coefficients, alone and side by side."""

from collections.abc import Iterator, Mapping
from itertools import islice
from math import isnan

from sweepstats.report import numbers
from sweepstats.report.document import Cell, Column, Name, Sheet, cell, text
from sweepstats.report.prose.formulas import trusted
from sweepstats.report.sheets.effects import caption
from sweepstats.report.sheets.generic import sheet
from sweepstats.report.study import Model, Row, Task
from sweepstats.tables.models import COEFFICIENTS, VARIANCE

_MODELS_PER_TABLE = 5
_MOST_TERMS = 60
_FOLDED = ("factor", "design_conf_low", "design_conf_high", "standardized")


def subsets(task: Task) -> list[Sheet]:
    """The pooled model beside its sub-grids."""
    title = f"{task.title}. " if task.title else ""
    return side_by_side((*task.key, "models"), title, {model.heading: model for model in task.models})


def side_by_side(name: Name, title: str, models: Mapping[str, Model]) -> list[Sheet]:
    """A column per model, under its key in `models`; further tables where they would not fit in one."""
    pending = iter(models.items())
    parts = iter(lambda: dict(islice(pending, _MODELS_PER_TABLE)), {})
    sheets = [
        _side_by_side((*name, str(index)) if index > 1 else name, title, part)
        for index, part in enumerate(parts, 1)
    ]
    return [found for found in sheets if found.rows]


def _side_by_side(name: Name, title: str, models: Mapping[str, Model]) -> Sheet:
    columns = [{(row.term, row.unit): row for row in model.rows(COEFFICIENTS)} for model in models.values()]
    terms = list(dict.fromkeys(term for column in columns for term in column))
    sizes = {
        term: numbers.magnitude(
            (c[term].estimate, c[term].conf_low, c[term].conf_high) for c in columns if term in c
        )
        for term in terms
    }
    rows = [
        [
            cell(*term),
            *(
                _coefficient(model, column[term], sizes[term]) if term in column else Cell()
                for model, column in zip(models.values(), columns, strict=True)
            ),
        ]
        for term in terms[:_MOST_TERMS]
    ]
    tested = [row for column in columns for row in column.values() if not isnan(trusted(row)[2])]
    by_design = any(not model.fit.automatic for model in models.values()) and any(
        not isnan(row.design_p_value) for row in tested
    )
    words = [
        f"{title}Coefficients for {next(iter(models.values())).response}",
        ", with 95% intervals." if any(entry.detail for row in rows for entry in row[1:]) else ".",
        " The intervals are those of the formula as written." * by_design,
        f" Bold: p < 0.05{' by the test that allows for how the runs were made' * by_design}."
        if tested
        else "",
        f" The first {_MOST_TERMS} of {len(terms):,} terms." if len(terms) > _MOST_TERMS else "",
    ]
    return Sheet(
        name, text(*words), [Column("Term", "label"), *map(Column, models)], rows, list(_footer(models))
    )


def _coefficient(model: Model, row: Row, size: float) -> Cell:
    if isnan(row.estimate):
        return cell("not estimable")
    name = (*model.key, COEFFICIENTS.name, row.term, "estimate")
    p = float("nan") if row.term == "Intercept" else trusted(row)[2]
    return numbers.estimate_cell(row.estimate, row.conf_low, row.conf_high, p, name, size)


def _footer(models: Mapping[str, Model]) -> Iterator[list[Cell]]:
    for label, column in (("Runs", "n_runs"), ("Scores", "n_obs")):
        counts = (numbers.whole_cell(getattr(m.fit, column), (*m.key, label)) for m in models.values())
        yield [cell(label), *counts]


def coefficients(model: Model) -> list[Sheet]:
    """Every column, also those that a family adds."""
    skipped = (*_FOLDED, "design_p_value") if model.fit.automatic else _FOLDED
    columns = [name for name in COEFFICIENTS.columns if name not in skipped]
    words = "Coefficients with 95% intervals and their tests."
    rows = model.rows(COEFFICIENTS)
    return sheet(COEFFICIENTS, rows, model.key, columns, caption(model, words), _MOST_TERMS, labels=["term"])


def variance(model: Model) -> list[Sheet]:
    words = f"How much {model.response} varies, as a standard deviation, with each source of randomness."
    columns = {"group": "Source", "term": "Varies in", "std_dev": ""}
    return sheet(VARIANCE, model.rows(VARIANCE), model.key, columns, caption(model, words))
