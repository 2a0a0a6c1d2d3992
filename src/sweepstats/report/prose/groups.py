"""For which groups a factor mattered."""

from math import isfinite

from sweepstats import wording
from sweepstats.report import numbers
from sweepstats.report.document import Text, Words, join, say, text
from sweepstats.report.numbers import LEVEL
from sweepstats.report.study import Model, Row
from sweepstats.tables.answers import EFFECTS, GROUP_TESTS


def matters_for_some(model: Model, factor: str) -> bool:
    """Effects that differ between groups cannot all be zero."""
    return bool(_differing(model, factor))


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
    has_peak = any(row.factor == test.factor and isfinite(row.optimum) for row in model.rows(EFFECTS))
    opening = "as a straight line across the range, " * has_peak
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
    return text(f": {opening}increasing it {', and '.join(claims)}") if claims else ()
