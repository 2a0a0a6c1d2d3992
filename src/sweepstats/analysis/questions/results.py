"""What the results mean: for which groups, and how much a null result rules out."""

from collections.abc import Iterator

import pandas as pd

from sweepstats import wording
from sweepstats.analysis.automatic.effects import ALPHA, POWER
from sweepstats.analysis.questions.answer import Answer, p_equals
from sweepstats.analysis.sweep_fit import SweepFit

MOST_FACTORS = 6


def which_groups(design: SweepFit) -> Iterator[Answer]:
    """From each group's own slopes, the factors whose effect differs most between groups first."""
    tests = design.group_tests().dropna(subset="p_value").sort_values("p_value", kind="stable")
    if tests.empty:
        return
    own = design.group_effects().dropna(subset="own_p_holm")
    for group, rows in tests.groupby("group", sort=False):
        shown = rows[:MOST_FACTORS]
        sentences = [
            _for_whom(design, factor, p_value, own[own["group"] == group])
            for factor, p_value in zip(shown["factor"], shown["p_value"], strict=True)
        ]
        if more := len(rows) - len(shown):
            sentences.append(f"The group_effects table has {more} more.")
        answer = " ".join(sentences)
        yield Answer("groups", f"For which {group} does each factor matter?", answer, rows["p_value"].iloc[0])


def detectable(design: SweepFit) -> Iterator[Answer]:
    effects = design.effects()
    null = effects[effects["p_value"] >= ALPHA].dropna(subset="detectable")
    unit = f" {design.response_unit}" if design.response_unit else ""
    sentences = [
        f"For {row.factor}, a change of {wording.number(row.detectable)}{unit} from {row.from_level} to "
        f"{row.to_level} (the data allow {wording.number(row.conf_low)} to {wording.number(row.conf_high)})."
        for row in null[:MOST_FACTORS].itertuples()
    ]
    if sentences:
        more = f" The effects table has {len(null) - len(sentences)} more." * (len(null) > len(sentences))
        yield Answer(
            "null",
            "Where no effect was found, what size could have been detected?",
            f"{' '.join(sentences)}{more} This sweep would find an average effect of that size {POWER:.0%} "
            "of the time, and could easily miss a smaller one.",
        )


def _for_whom(design: SweepFit, factor: str, p_differ: float, own: pd.DataFrame) -> str:
    """Holm's adjustment over the groups, times Bonferroni's over the factor's terms."""
    terms = [design.terms[at] for at in design.margins.places[factor]]
    by_level = own[own["term"].isin(terms)].groupby("level", sort=False)["own_p_holm"]
    adjusted = by_level.min() * by_level.size()
    clear = adjusted.index[adjusted < ALPHA]
    if not len(clear):
        whom = "is not clear for any one alone"
    elif len(clear) == len(adjusted):
        whom = f"matters for each of the {len(clear):,}"
    else:
        others = len(adjusted) - len(clear)
        whom = f"matters for {wording.listing(clear)}, and is not clear for the other {others:,}"
    differs = "differs between them" if p_differ < ALPHA else "may be the same in all"
    return f"{factor} {whom}; its effect {differs} ({p_equals(p_differ)})."
