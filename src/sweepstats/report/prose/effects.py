"""What one factor did in one model, in a few sentences."""

from math import exp, inf, isfinite, isnan, nan
from typing import Literal

from sweepstats import wording
from sweepstats.report import numbers
from sweepstats.report.document import Name, Text, join, say, strong, text
from sweepstats.report.numbers import LEVEL
from sweepstats.report.prose.formulas import dissent, other_terms
from sweepstats.report.prose.groups import by_group, matters_for_some
from sweepstats.report.study import Model, Row
from sweepstats.tables.answers import EFFECTS

Verdict = Literal["raised", "lowered", "curved", "mattered", "unclear", "inseparable", "unknown"]
CLEAR = ("raised", "lowered", "curved", "mattered")
_RATIOS = {"log of the mean": "", "log odds": "the odds of "}


def verdict(effect: Row) -> Verdict:
    """A curved effect is never `unclear`, whatever the change between its two levels."""
    if effect.shape in ("inseparable", "curved"):
        return effect.shape
    if isnan(effect.estimate) or isnan(effect.p_value):
        return "mattered" if effect.p_value < LEVEL else "unknown"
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
    return paragraphs + other_terms(model)


def _answer(model: Model, effect: Row) -> Text:
    led_with_groups = verdict(effect) == "unclear" and matters_for_some(model, effect.factor)
    groups = "" if led_with_groups else by_group(model, effect.factor)
    return join([_overall(model, effect), effect.note, groups, dissent(model, effect)])


def change(model: Model, effect: Row) -> numbers.Estimate:
    name = (*model.key, effect.factor, "effect")
    return numbers.estimate(effect.estimate, effect.conf_low, effect.conf_high, name, magnitude(model))


def magnitude(model: Model) -> float:
    return numbers.magnitude((row.estimate, row.conf_low, row.conf_high) for row in model.rows(EFFECTS))


def moved(model: Model, effect: Row, p: float = nan) -> Text:
    """`changed accuracy by 2.1 (95% interval …)`. A change in a logarithm reads better as a ratio."""
    name, unit = (*model.key, effect.factor), effect.response_unit
    if unit not in _RATIOS:
        return say("changed {} by {}", model.subject, numbers.amount(change(model, effect), unit, p, name))
    ratio, low, high = map(_ratio, (effect.estimate, effect.conf_low, effect.conf_high))
    amount = numbers.amount(numbers.estimate(ratio, low, high, (*name, "ratio")), "", p, name)
    return say("multiplied {}{} by {}", _RATIOS[unit], model.subject, amount)


def detectable(effect: Row, name: Name = ()) -> Text:
    if effect.response_unit in _RATIOS:
        return say("a factor of {}", numbers.number(_ratio(effect.detectable), name))
    return join([numbers.number(effect.detectable, name, 2), effect.response_unit])


def _ratio(logarithm: float) -> float:
    return inf if logarithm > 700 else exp(logarithm)


def _overall(model: Model, effect: Row) -> Text:
    name, factor, kind = (*model.key, effect.factor), strong(effect.factor), verdict(effect)
    move, test = (
        f"from {effect.from_level} to {effect.to_level}",
        numbers.p_phrase(effect.p_value, (*name, "p")),
    )
    if kind == "unknown":
        return say("The effect of {} could not be estimated.", factor)
    if kind == "curved":
        doubt = ", though its average is uncertain" * (effect.p_value >= LEVEL)
        curve = say("The effect of {} is curved{}{}", factor, doubt, say(" ({})", test) if test else "")
        ends = say(" Going {} {}.", move, moved(model, effect)) if isfinite(effect.estimate) else ""
        return say("{}{}.{}", curve, _optimum(model, effect), ends)
    if isnan(effect.estimate):
        return say("{} mattered ({}), but the size of its effect has no finite estimate.", factor, test)
    result = moved(model, effect, effect.p_value)
    if kind == "unclear":
        return say("{} going {} {}. {}", _unclear(model, effect), move, result, _missed(effect, name))
    if kind == "mattered":
        return say("The choice of {} mattered: going {} {}.", factor, move, result)
    if effect.response_unit not in _RATIOS:
        low, high = sorted(
            bound if kind == "raised" else -bound for bound in (effect.conf_low, effect.conf_high)
        )
        size = numbers.estimate(abs(effect.estimate), low, high, (*name, "size"), magnitude(model))
        amount = numbers.amount(size, effect.response_unit, effect.p_value, name)
        result = say("{} {} by {}{}", kind, model.subject, amount, _slope(effect, name))
    return say("Increasing {} {} {}.", factor, move, result)


def _unclear(model: Model, effect: Row) -> Text:
    """A factor that clearly matters for some groups leads with them, not with its unclear average."""
    if matters_for_some(model, effect.factor):
        groups = by_group(model, effect.factor, say("The effect of {}", strong(effect.factor)))
        return join([groups, "On average it is not clear:"])
    return say(
        "{} had no clear effect{}:", strong(effect.factor), " on average" if model.roles.groups else ""
    )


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


def _missed(effect: Row, name: Name) -> Text:
    if not isfinite(effect.detectable):
        return text("That is no proof that it has none.")
    size = detectable(effect, (*name, "detectable"))
    return say("The sweep had an 80% chance to detect a change of {}; a smaller one may be there.", size)
