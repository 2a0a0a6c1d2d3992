"""The numbers that get a LaTeX macro whether or not a sentence or a table shows them."""

from collections.abc import Iterator

from sweepstats.report import analyses, numbers
from sweepstats.report.document import Span, Text, text
from sweepstats.report.prose import changes
from sweepstats.report.sheets import selection
from sweepstats.tables.answers import EFFECTS
from sweepstats.tables.models import COEFFICIENTS, GROUP_EFFECTS
from sweepstats.tables.results import POOLED, Results, Row
from sweepstats.tables.surrogate import OPTIMA

_MOST_ROWS = 600


def quantities(whole: Results) -> Iterator[Span]:
    for model in whole.main_models():
        for effect in model.records(EFFECTS):
            if effect.shape != "inseparable":
                yield from text(*_of_effect(model, effect))
        for row in model.records(OPTIMA):
            if not row.given:
                yield from text(*selection.optimum(model, row, (*model.key[:2], row.factor, "optimum")))
    for analysis in whole.analyses():
        for model in (model for task in analyses.detailed(analysis) for model in task.fitted()):
            yield from text(*_of_terms(model))


def _of_effect(model: Results, effect: Row) -> Iterator[Text]:
    general, scored = changes.general(model, effect), changes.scored(model, effect)
    for change, p in ((general, effect.p_value), (scored, effect.fixed_p_value)):
        yield from changes.shown(model, change)
        yield numbers.p_value(p, (*change.name, "p"))
    yield from numbers.estimate(effect.slope, effect.slope_low, effect.slope_high, (*general.name, "slope"))
    if effect.verdict in changes.CLEAR_ON_AVERAGE:
        yield changes.size(model, effect, general)
        yield numbers.number(abs(effect.slope), (*general.name, "size", "per unit"))
    else:
        yield changes.detectable(effect, (*general.name, "detectable"))


def _of_terms(model: Results) -> Iterator[Text]:
    """Each coefficient's test statistic, and each group's slopes from its own scores."""
    for row in model.records(COEFFICIENTS)[:_MOST_ROWS]:
        name = (*model.key, COEFFICIENTS.name, row.term)
        yield numbers.number(row.statistic, (*name, "statistic"))
        yield numbers.p_value(row.design_p_value, (*name, "design_p_value"))
    for row in model.records(GROUP_EFFECTS)[:_MOST_ROWS] if model.key[2] == POOLED else ():
        name = (*model.key, row.term, "for", row.group, row.level)
        yield from numbers.estimate(row.own_estimate, row.own_conf_low, row.own_conf_high, name)
