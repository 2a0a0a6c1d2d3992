"""How a change in the response is printed, the same way in every sentence and table."""

from math import exp, inf, isfinite, isnan, nan
from typing import NamedTuple

from sweepstats import wording
from sweepstats.report import labels, numbers
from sweepstats.report.document import Name, Text, join, say
from sweepstats.tables.answers import EFFECTS, GROUP_CHANGES
from sweepstats.tables.results import Results, Row, once
from sweepstats.tables.selection import BEST
from sweepstats.tables.verdicts import Verdict

CLEAR_ON_AVERAGE = (Verdict.CLEAR, Verdict.SCORED_GROUPS)
MATTERS = (*CLEAR_ON_AVERAGE, Verdict.SOME_GROUPS)


class Change(NamedTuple):
    """In the model's units. `name` is what its macros are named after."""

    value: float
    low: float = nan
    high: float = nan
    name: Name = ()


def general(model: Results, effect: Row) -> Change:
    return Change(*numbers.band(effect), (*model.key, effect.factor))


def scored(model: Results, effect: Row) -> Change:
    """The change on just the groups that were scored."""
    if not has_two_scopes(effect):
        return general(model, effect)
    name = (*model.key, effect.factor, "fixed")
    return Change(effect.fixed_estimate, effect.fixed_conf_low, effect.fixed_conf_high, name)


def has_two_scopes(effect: Row) -> bool:
    """Without groups, or with too few to stand for others, the two scopes are one."""
    fixed = effect.fixed_estimate, effect.fixed_conf_low, effect.fixed_conf_high
    return not any(map(isnan, fixed)) and fixed != numbers.band(effect)


@once
def _magnitude(model: Results) -> float:
    return numbers.magnitude(map(numbers.band, model.records(EFFECTS)))


def shown(model: Results, change: Change, quantity: str = "effect") -> numbers.Estimate:
    """With its sign, and rounded as the model's other changes are."""
    name = (*change.name, quantity) if change.name else ()
    return numbers.estimate(change.value, change.low, change.high, name, _magnitude(model))


def brief(model: Results, effect: Row, change: Change) -> Text:
    """`−1.80 [−4.60, 1.00]`, or `×1.20 [1.10, 1.31]`."""
    return say("×{}" if effect.is_log_ratio else "{}", amount(model, effect, change))


def amount(model: Results, effect: Row, change: Change) -> Text:
    """What follows `changed by` or `multiplied by`."""
    return (_ratio(change) if effect.is_log_ratio else shown(model, change)).full


def value(model: Results, effect: Row, change: Change) -> Text:
    """The same, rounded alike, without its interval."""
    return say("×{}", _ratio(change).value) if effect.is_log_ratio else shown(model, change).value


def moved(model: Results, effect: Row, change: Change, clear: bool) -> Text:
    """`lowered accuracy by 1.80 [1.20, 2.40]`. A change that is not clear keeps its sign."""
    unit, response = effect.response_unit, labels.response(model)
    if effect.is_log_ratio:
        odds = "the odds of " if unit == "log odds" else ""
        return say("multiplied {}{} by {}", odds, response, _ratio(change).full)
    if not clear:
        return join([f"changed {response} by", shown(model, change).full, unit])
    return join([f"{verb(change.value)} {response} by", size(model, effect, change), unit])


def size(model: Results, effect: Row, change: Change) -> Text:
    """A clear change without its sign, which the sentence's verb gives."""
    if effect.is_log_ratio:
        return _ratio(change).full
    if change.value < 0:
        change = Change(-change.value, -change.high, -change.low, change.name)
    return shown(model, change, "size").full


def verb(change: float) -> str:
    return "raised" if change > 0 else "lowered"


def detectable(effect: Row, name: Name = ()) -> Text:
    if effect.is_log_ratio:
        return say("a factor of {}", numbers.number(_exp(effect.detectable), name))
    return join([numbers.number(effect.detectable, name, 2), effect.response_unit])


def ends(results: Results, row: Row) -> tuple[str, str]:
    """The two levels that a change is between."""
    return labels.level(results, row.factor, row.from_level), labels.level(results, row.factor, row.to_level)


def by_group(model: Results, factor: str) -> list[Row]:
    """The factor's change in each group, the largest first."""
    return _by_factor(model).get(factor, [])


@once
def _by_factor(model: Results) -> dict[str, list[Row]]:
    found: dict[str, list[Row]] = {}
    known = (row for row in model.records(GROUP_CHANGES) if isfinite(row.estimate))
    for row in sorted(known, key=lambda row: -abs(row.estimate)):
        found.setdefault(row.factor, []).append(row)
    return found


def scored_groups(model: Results, factor: str) -> str:
    """`the 6 languages scored`."""
    rows, (one, many) = by_group(model, factor), labels.group_noun(model)
    counted = (len(rows),) in model.values(BEST, "n_groups")
    return f"the {wording.count(len(rows), one, many) if counted else many} scored"


def _ratio(change: Change) -> numbers.Estimate:
    value, low, high = map(_exp, change[:3])
    return numbers.estimate(value, low, high, (*change.name, "ratio") if change.name else ())


def _exp(logarithm: float) -> float:
    return inf if logarithm > 700 else exp(logarithm)
