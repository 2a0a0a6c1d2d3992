"""The tables that only some models have, such as a posterior, each in a section of its own."""

from functools import cache

from sweepstats.report import labels
from sweepstats.report.estimators.sections import EXTRAS, Extra
from sweepstats.tables import TABLES, answers, checks, design, models
from sweepstats.tables.results import Results
from sweepstats.tables.schema import KEY

_PLACED = (
    *(models.COEFFICIENTS, models.FACTOR_TESTS, models.GROUP_EFFECTS, models.VARIANCE, models.CORRELATIONS),
    *(models.FITS, answers.MODEL_TERMS, answers.EFFECTS, answers.MARGINAL_MEANS, answers.CONTRASTS),
    *(answers.GROUP_TESTS, answers.GROUP_CHANGES, answers.INTERACTIONS, checks.DIAGNOSTICS),
    *(checks.FIT_QUALITY, design.SUBGRIDS),
)


@cache
def _extras() -> list[Extra]:
    """The declared sections, then a plain one for each other public table of a model."""
    taken = {table.name for table in (*_PLACED, *(extra.table for extra in EXTRAS))}
    return [
        *EXTRAS,
        *(
            Extra(table, table.name.replace("_", " ").capitalize())
            for table in TABLES.values()
            if table.public and list(table.key) == KEY and table.name not in taken
        ),
    ]


def extras(results: Results) -> list[Extra]:
    """Those that have rows under the key."""
    return [extra for extra in _extras() if results.values(extra.table, "analysis")]


def summaries(model: Results) -> list[str]:
    return list(filter(None, (summary(model, extra) for extra in extras(model))))


def summary(model: Results, extra: Extra) -> str:
    return labels.renamed(model, extra.summary(model.rows(extra.table))) if extra.summary else ""
