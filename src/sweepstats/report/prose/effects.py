"""What one factor did in one model, in a few sentences."""

from math import isfinite, isnan
from typing import Literal

from sweepstats import wording
from sweepstats.report import numbers
from sweepstats.report.document import Name, Text, Words, join, say, strong, text
from sweepstats.report.numbers import LEVEL
from sweepstats.report.study import Model, Row
from sweepstats.tables.answers import EFFECTS, GROUP_TESTS
from sweepstats.tables.models import COEFFICIENTS, FACTOR_TESTS

Verdict = Literal["raised", "lowered", "curved", "mattered", "unclear", "inseparable", "unknown"]


def verdict(effect: Row) -> Verdict:
    """A curved effect is never `unclear`, whatever the change between its two levels."""
    if effect.shape in ("inseparable", "curved"):
        return effect.shape
    if isnan(effect.estimate) or isnan(effect.p_value):
        return "unknown"
    if effect.p_value >= LEVEL:
        return "unclear"
    if effect.shape == "categorical":
        return "mattered"
    return "raised" if effect.estimate > 0 else "lowered"


def answers(model: Model) -> list[Text]:
    """One paragraph per factor. Factors that cannot be separated share theirs."""
    effects = model.rows(EFFECTS)
    separable = [effect for effect in effects if effect.shape != "inseparable"]
    paragraphs = [
        _answer(model, effect)
        for effect in sorted(separable, key=lambda effect: verdict(effect) in ("unclear", "unknown"))
    ]
    if tied := [effect for effect in effects if effect.shape == "inseparable"]:
        names = strong(wording.listing(effect.factor for effect in tied))
        opening = say("This sweep cannot tell what {} did: no effect is credited to one factor alone.", names)
        paragraphs.append(join([opening, *dict.fromkeys(effect.note for effect in tied)]))
    return paragraphs + _from_coefficients(model)


def _answer(model: Model, effect: Row) -> Text:
    led_with_groups = verdict(effect) == "unclear" and matters_for_some(model, effect.factor)
    groups = "" if led_with_groups else by_group(model, effect.factor)
    return join([_overall(model, effect), effect.note, groups, dissent(model, effect)])


def change(model: Model, effect: Row) -> numbers.Estimate:
    name = (*model.key, effect.factor, "effect")
    return numbers.estimate(effect.estimate, effect.conf_low, effect.conf_high, name, magnitude(model))


def magnitude(model: Model) -> float:
    return numbers.magnitude((row.estimate, row.conf_low, row.conf_high) for row in model.rows(EFFECTS))


def _overall(model: Model, effect: Row) -> Text:
    name = (*model.key, effect.factor)
    factor, response, kind = strong(effect.factor), model.subject, verdict(effect)
    move = say("from {} to {}", effect.from_level, effect.to_level)
    if kind == "unknown":
        return say("The effect of {} could not be estimated.", factor)
    if kind in ("raised", "lowered"):
        sign = 1 if kind == "raised" else -1
        low, high = sorted([sign * effect.conf_low, sign * effect.conf_high])
        size = numbers.estimate(abs(effect.estimate), low, high, (*name, "size"), magnitude(model))
        amount = _amount(size, effect.response_unit, effect.p_value, name)
        return say(
            "Increasing {} {} {} {} by {}{}.", factor, move, kind, response, amount, _slope(effect, name)
        )

    amount = _amount(change(model, effect), effect.response_unit, effect.p_value, name)
    if kind == "mattered":
        return say("The choice of {} mattered: going {} changed {} by {}.", factor, move, response, amount)
    if kind == "curved":
        amount = _amount(change(model, effect), effect.response_unit, float("nan"), name)
        test = numbers.p_phrase(effect.p_value, (*name, "p"))
        curve = say("The effect of {} is curved{}", factor, say(" ({})", test) if test else "")
        ends = say(" Going {} changed {} by {}.", move, response, amount) if isfinite(effect.estimate) else ""
        return say("{}{}.{}", curve, _optimum(model, effect), ends)
    average = say("going {} changed {} by {}.", move, response, amount)
    return join([_unclear(model, effect), average, _detectable(effect, name)])


def _unclear(model: Model, effect: Row) -> Text:
    """A factor that clearly matters for some groups leads with them, not with its unclear average."""
    if matters_for_some(model, effect.factor):
        groups = by_group(model, effect.factor, say("The effect of {}", strong(effect.factor)))
        return join([groups, "On average it is not clear:"])
    return say(
        "{} had no clear effect{}:", strong(effect.factor), " on average" if model.roles.groups else ""
    )


def _amount(size: numbers.Estimate, unit: str, p: float, name: Name) -> Text:
    interval = say("95% interval {}", size.interval) if size.interval else ""
    evidence = join([interval, numbers.p_phrase(p, (*name, "p"))], "; ")
    return join([size.value, unit, say("({})", evidence) if evidence else ""])


def _slope(effect: Row, name: Name) -> Text:
    if isnan(effect.slope) or not effect.unit or f"{effect.slope:.3g}" == f"{effect.estimate:.3g}":
        return ()
    return say(", or {} {}", numbers.number(abs(effect.slope), (*name, "size", "per unit")), effect.unit)


def _optimum(model: Model, effect: Row) -> Text:
    extreme = "highest" if model.roles.goal == "max" else "lowest"
    if isnan(effect.optimum):
        return say(": {} is {} at {}, an end of the range", model.subject, extreme, effect.to_level)
    best, low, high = (
        numbers.setting(value, (*model.key, effect.factor, "optimum", *suffix))
        for value, *suffix in ((effect.optimum,), (effect.optimum_low, "low"), (effect.optimum_high, "high"))
    )
    interval = say(" (95% interval {} to {})", low, high) if low and high else ""
    return say(": {} is {} near {}{}", model.subject, extreme, best, interval)


def _detectable(effect: Row, name: Name) -> Text:
    if not isfinite(effect.detectable):
        return text("That is no proof that it has none.")
    size = join([numbers.number(effect.detectable, (*name, "detectable"), 2), effect.response_unit])
    return say("The sweep had an 80% chance to detect a change of {}; a smaller one may be there.", size)


def matters_for_some(model: Model, factor: str) -> bool:
    """Whether the groups differ, and some have a clear effect of their own."""
    return any(_which(model, test) for test in _differing(model, factor))


def by_group(model: Model, factor: str, subject: Words = "The effect") -> Text:
    """Whether the factor acts differently by group, and for which groups it clearly matters."""
    sentences = []
    for test in _differing(model, factor):
        p = numbers.p_phrase(test.p_value, (*model.key, factor, "by", test.group, "p"))
        sentences.append(say("{} differs by {} ({}){}.", subject, test.group, p, _which(model, test)))
    return join(sentences)


def _differing(model: Model, factor: str) -> list[Row]:
    return [test for test in model.rows(GROUP_TESTS) if test.factor == factor and test.p_value < LEVEL]


def _which(model: Model, test: Row) -> Text:
    own = model.group_effects.get((test.group, test.factor), [])
    clear = sorted((row for row in own if row.own_p_holm < LEVEL), key=lambda row: -abs(row.own_estimate))
    sides = {
        "raised": [row.level for row in clear if row.own_estimate > 0],
        "lowered": [row.level for row in clear if row.own_estimate < 0],
    }
    claims = [
        f"{verb} {model.subject} for every {test.group}, most for {levels[0]} and least for {levels[-1]}"
        if len(levels) == len(own)
        else f"{verb} {model.subject} for {wording.listing(levels, 6)}"
        for verb, levels in sides.items()
        if levels
    ]
    return text(f": increasing it {', and '.join(claims)}") if claims else ()


def dissent(model: Model, effect: Row) -> Text:
    """Where a user's formula says otherwise than the conclusion, or than the sound test of its own terms."""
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


def _from_coefficients(model: Model, most: int = 6) -> list[Text]:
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
        _amount(size, "", p, name)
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
