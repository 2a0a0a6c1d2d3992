"""What the results mean: for which groups, and how much a null result rules out."""

from collections.abc import Iterator
from math import isnan
from types import SimpleNamespace

import pandas as pd

from sweepstats import wording
from sweepstats.inference.effects import POWER, effect_row
from sweepstats.inference.groups import ByGroupAnswers
from sweepstats.inference.questions.answer import Answer, p_equals
from sweepstats.tables.verdicts import Verdict

MOST_FACTORS = 6


def which_groups(groups: ByGroupAnswers) -> Iterator[Answer]:
    """The factors whose effect differs most between groups come first."""
    if groups.tests.empty:
        return
    tests = groups.tests.dropna(subset="p_value").sort_values("p_value", kind="stable")
    changes = groups.changes.dropna(subset="p_value")
    for group, rows in tests.groupby("group", sort=False):
        own = changes[changes["group"] == group]
        sentences = [
            _for_whom(test, own[own["factor"] == test.factor]) for test in rows[:MOST_FACTORS].itertuples()
        ]
        if more := len(rows) - len(sentences):
            sentences.append(f"The group_changes table has {more} more.")
        yield Answer(
            "groups",
            f"For which {group} does each factor matter?",
            " ".join(sentences),
            rows["p_value"].iloc[0],
        )


def detectable(groups: ByGroupAnswers) -> Iterator[Answer]:
    answers, unit = groups.answers, groups.answers.fit.response_unit
    rows = (SimpleNamespace(**effect_row(answers, groups, factor)) for factor in answers.headlines)
    null = [row for row in rows if row.verdict == Verdict.UNCLEAR and not isnan(row.detectable)]
    sentences = [
        f"For {row.factor}, a change of {f'{wording.number(row.detectable)} {unit}'.strip()} from "
        f"{row.from_level} to {row.to_level} (the data allow {wording.number(row.conf_low)} to "
        f"{wording.number(row.conf_high)})."
        for row in null[:MOST_FACTORS]
    ]
    if len(null) > len(sentences):
        sentences.append(f"The effects table has {len(null) - len(sentences)} more.")
    if sentences:
        yield Answer(
            "null",
            "Where no effect was found, what size could have been detected?",
            f"{' '.join(sentences)} This sweep would find an average effect of that size {POWER:.0%} of the "
            "time, and could easily miss a smaller one.",
        )


def _for_whom(test: pd.Series, changes: pd.DataFrame) -> str:
    clear = changes["level"][changes["verdict"] == Verdict.CLEAR]
    if not len(clear):
        whom = "is not clear for any one alone"
    elif len(clear) == len(changes):
        whom = f"matters for each of the {len(clear):,}"
    else:
        others = len(changes) - len(clear)
        whom = f"matters for {wording.listing(clear)}, and is not clear for the other {others:,}"
    differs = "differs between them" if test.verdict == Verdict.CLEAR else "may be the same in all"
    return f"{test.factor} {whom}; its effect {differs} ({p_equals(test.p_value)})."
