"""What a user's formula adds to the answers, and where it disagrees with the design's model."""

from math import isnan

from sweepstats import wording
from sweepstats.report import numbers
from sweepstats.report.document import Name, Text, join, say, strong, text
from sweepstats.report.numbers import LEVEL
from sweepstats.report.study import Model, Row
from sweepstats.tables.answers import EFFECTS
from sweepstats.tables.models import COEFFICIENTS, FACTOR_TESTS


def dissent(model: Model, effect: Row) -> Text:
    """Where a user's formula says otherwise than the conclusion, or than the sound test of its own terms."""
    if model.fit.model in ("multivariate", "path"):
        return ()  # Their tests of a factor span other responses too, so they answer another question.
    name = (*model.key, effect.factor)
    for test in model.rows(FACTOR_TESTS):
        if test.factor != effect.factor or isnan(test.p_value) or isnan(effect.p_value):
            continue
        if (test.p_value < LEVEL) != (effect.p_value < LEVEL):
            return _overruled(test.p_value, (*name, "formula", "p"))
        if disagree(test):
            return say(
                "The formula's own terms for it are {} once the test allows for how the runs were made "
                "({}, against {} as written).",
                "clear" if test.design_p_value < LEVEL else "not clear",
                numbers.p_phrase(test.design_p_value, (*name, "design", "p")),
                numbers.p_phrase(test.p_value, (*name, "formula", "p")),
            )
    return ()


def _overruled(p: float, name: Name) -> Text:
    return say(
        "The formula as written {} ({}); "
        "the conclusion follows the test that allows for how the runs were made.",
        "calls this effect clear" if p < LEVEL else "finds no clear effect",
        numbers.p_phrase(p, name),
    )


def disagree(test: Row) -> bool:
    known = not isnan(test.p_value) and not isnan(test.design_p_value)
    return known and (test.p_value < LEVEL) != (test.design_p_value < LEVEL)


def trusted(term: Row) -> tuple[float, float, float]:
    """A coefficient's interval and p-value: the design-based ones where there are any."""
    if isnan(term.design_p_value) or isnan(term.design_conf_low):
        return (
            term.conf_low,
            term.conf_high,
            term.p_value if isnan(term.design_p_value) else term.design_p_value,
        )
    return term.design_conf_low, term.design_conf_high, term.design_p_value


def other_terms(model: Model, most: int = 6) -> list[Text]:
    """The terms that no factor's headline covers, such as a formula's covariates and interactions."""
    effects = model.rows(EFFECTS)
    if effects and model.fit.automatic:
        return []
    covered = {"", *(effect.factor for effect in effects)}
    terms = [term for term in model.rows(COEFFICIENTS) if term.factor not in covered]
    terms.sort(key=lambda term: term.factor in model.roles.groups)
    paragraphs = [_coefficient(model, term) for term in terms[:most]]
    if len(terms) > most:
        paragraphs.append(text(f"The model's table has {wording.count(len(terms) - most, 'more term')}."))
    return paragraphs


def _coefficient(model: Model, term: Row) -> Text:
    if isnan(term.estimate):
        return join([say("The effect of {} could not be estimated.", strong(term.term)), term.note])
    name = (*model.key, term.term, "answer")
    low, high, p = trusted(term)
    size = numbers.estimate(term.estimate, low, high, name)
    opening = say("The coefficient of {}{} is", strong(term.term), f" ({term.unit})" if term.unit else "")
    # The design's interval comes from a fit of its own, so it need not be centred on this estimate.
    amount = (
        numbers.amount(size, "", p, name)
        if isnan(term.design_conf_low)
        else say(
            "{}; allowing for how the runs were made, its 95% interval is {} ({})",
            size.value,
            size.interval,
            numbers.p_phrase(p, (*name, "p")),
        )
    )
    return join(
        [
            say("{} {}.", opening, amount),
            "That is no clear effect, nor proof that there is none." if p >= LEVEL else "",
            _overruled(term.p_value, (*name, "formula", "p")) if disagree(term) else "",
        ]
    )
