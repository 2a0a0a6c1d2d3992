"""The sections of the tables that the report has no fixed place for, such as those of a model family."""

from functools import cache
from math import isnan

import pandas as pd

from sweepstats.report import families
from sweepstats.report.document import Block, Paragraph, plain, text
from sweepstats.report.extras import Extra
from sweepstats.report.numbers import LEVEL, p_phrase
from sweepstats.report.sheets.generic import sheet
from sweepstats.report.study import Model, Study
from sweepstats.tables import TABLES, answers, checks, design, models, verdicts
from sweepstats.tables.schema import KEY

_PLACED = (
    *(models.COEFFICIENTS, models.FACTOR_TESTS, models.GROUP_EFFECTS, models.VARIANCE, models.CORRELATIONS),
    *(models.FITS, answers.MODEL_TERMS, answers.EFFECTS, answers.MARGINAL_MEANS, answers.CONTRASTS),
    *(answers.GROUP_TESTS, answers.INTERACTIONS, checks.DIAGNOSTICS, checks.FIT_QUALITY, design.SUBGRIDS),
    verdicts.ROBUSTNESS,
)


def _comparisons(rows: pd.DataFrame) -> str:
    tests = zip(rows["formula"], rows["bootstrap_p_value"].fillna(rows["p_value"]), strict=True)
    return " ".join(
        f"{formula} is {'' if p < LEVEL else 'not '}clearly better than the smaller model "
        f"({plain(p_phrase(p))})."
        for formula, p in tests
        if not isnan(p)
    )


_OWN = (
    Extra(models.COMPARISONS, "Model comparison", summary=_comparisons),
    Extra(
        models.INTERVALS,
        "Bootstrap intervals",
        method="Bootstrap intervals come from refitting the model to scores simulated from it.",
    ),
)


@cache
def extras() -> list[Extra]:
    """The declared sections, then a plain one for each other public table of a model."""
    declared = [*_OWN, *families.EXTRAS]
    taken = {table.name for table in (*_PLACED, *(extra.table for extra in declared))}
    return declared + [
        Extra(table, table.name.replace("_", " ").capitalize())
        for table in TABLES.values()
        if table.public and list(table.key) == KEY and table.name not in taken
    ]


def extras_of(model: Model) -> list[Extra]:
    return [extra for extra in extras() if model.rows(extra.table)]


def summaries(model: Model) -> list[str]:
    return list(filter(None, (_summary(model, extra) for extra in extras_of(model))))


def methods(study: Study) -> list[str]:
    return list(dict.fromkeys(extra.method for extra in extras() if extra.method and study.rows(extra.table)))


def extra_blocks(model: Model, extra: Extra) -> list[Block]:
    summary = _summary(model, extra)
    opening = [Paragraph(text(summary))] if summary else []
    return [*opening, *sheet(extra.table, model.rows(extra.table), model.key, extra.columns)]


def _summary(model: Model, extra: Extra) -> str:
    return extra.summary(model.task.study.results.rows(extra.table, *model.key)) if extra.summary else ""
