"""The analyst's choices: split or pool, the scale, and random or fixed groups."""

from collections.abc import Iterator, Sequence

import numpy as np

from sweepstats import wording
from sweepstats.analysis.automatic.effects import ALPHA
from sweepstats.analysis.automatic.interactions import MOST_REFITTED_SCORES, pair_test
from sweepstats.analysis.questions.answer import Answer, p_equals
from sweepstats.analysis.sweep_fit import SweepFit
from sweepstats.analysis.variants import Variant, models
from sweepstats.design.audit.cells import find_gaps
from sweepstats.design.automatic.encoding import Curve
from sweepstats.design.layout import FEWEST_RANDOM_LEVELS, Layout
from sweepstats.models.multiplicity import holm

MOST_PAIRS = 3


def split_or_pool(design: SweepFit, subsets: Sequence[str]) -> Iterator[Answer]:
    """Pooling a ragged grid is valid if the factors that were not fully crossed do not interact."""
    if len(design.headlines) < 2:
        return
    gaps = find_gaps(Layout.of(design.plan.fixed.settings, design.plan.roles.factors, design.scales))
    pairs = [(gap.first.name, gap.second.name) for gap in gaps if not gap.of_lone_levels or gap is gaps[0]]
    pairs = [pair for pair in pairs if set(pair) <= set(design.headlines)]
    question = "Split or pool?"
    if not pairs:
        answer = (
            "Pool. No factor was tried at only some levels of another, so splitting would only lose runs."
        )
        yield Answer("split", question, answer)
        return
    chosen = pairs[: np.clip(MOST_REFITTED_SCORES // design.n_obs, 1, MOST_PAIRS)]
    adjusted = holm([pair_test(design, *pair).p_value for pair in chosen])
    grids = f"sub-grid{'s' * (len(subsets) > 1)} {wording.listing(subsets)}"
    instead = (
        f"Go by {grids}" if subsets else "Run the missing combinations, or pick a complete part with `where`"
    )
    if np.isnan(adjusted).all():
        first, second = chosen[0]
        answer = (
            f"Split. Pooling assumes that {second} acts the same at every {first}, which these runs cannot "
            f"test. {instead}."
        )
        yield Answer("split", question, answer)
        return
    (first, second), p_value = chosen[np.nanargmin(adjusted)], float(np.nanmin(adjusted))
    if p_value < ALPHA:
        answer = (
            f"Split. The effect of {second} depends on {first} ({p_equals(p_value)}), and the two were not "
            f"run in every combination, so their pooled effects hold only for this mix of runs. {instead}."
        )
    else:
        answer = (
            f"Pool. That assumes that {second} acts the same at every {first}, and the runs show no sign "
            f"that it does not ({p_equals(p_value)}), though the test sees only the combinations that were "
            "run."
        )
        answer += f" Report {grids} beside the pooled fit, which uses all runs." if subsets else ""
    untested = len(pairs) - int(np.isfinite(adjusted).sum())
    answer += f" Not tested: {wording.count(untested, 'more pair')} with empty cells." if untested else ""
    yield Answer("split", question, answer, p_value)


def normalization(design: SweepFit) -> Iterator[Answer]:
    if not any(isinstance(effect.encoding, Curve) for effect in design.margins.effects.values()):
        return
    units = (
        "In the automatic model, dividing by the minimum, centring or standardizing changes the units of a "
        "slope, never its test."
    )
    variant = models.rescaled(design)
    if variant is None:
        answer = units
    elif not variant.outcomes:
        answer = f"{units} A log scale can change it. {variant.note}"
    elif changes := _changes(design, variant):
        answer = f"Log or linear does. {variant.note.removesuffix('.')}, {changes}. {units}"
    else:
        answer = f"{units} {variant.note.removesuffix('.')}, every conclusion stays the same too."
    if wide := models.wide_factors(design):
        answer += (
            f" Log or linear does matter over a range as wide as that of {wording.listing(wide)}: keep the "
            "scale used here, as the other would let a few runs decide."
        )
    elif answer.startswith(units) and (variant is None or variant.outcomes):
        answer = f"No. {answer}"
    yield Answer("scale", "Does the normalization matter?", answer)


def random_or_fixed(design: SweepFit) -> Iterator[Answer]:
    groups, sentences = design.plan.groups, []
    if random := [group for group in groups.given if any(group is other for other in groups.random)]:
        names = wording.listing(f"{group.name} ({group.n_levels:,} levels)" for group in random)
        sentences.append(
            f"Random, for {names}: the intervals then allow for effects that differ from one to the next, so "
            "they also speak for others like these."
        )
        if (variant := models.averaged(design)) and variant.outcomes:
            changes = _changes(design, variant) or "every conclusion is the same"
            sentences.append(
                f"If you claim only an average over those you scored, as fixed effects do, {changes}."
            )
    if groups.fixed:
        sentences.append(
            f"Fixed, for {wording.listing(groups.fixed.labels)}: it takes at least {FEWEST_RANDOM_LEVELS} "
            "groups to learn how effects vary between them. The conclusions hold for these only."
        )
    if sentences:
        yield Answer("random", "Random or fixed group effects?", " ".join(sentences))


def _changes(design: SweepFit, variant: Variant) -> str:
    """The conclusions that differ in a variant, in words; empty if none does."""
    changes = []
    for name, outcome in variant.outcomes.items():
        line = design.headlines[name]
        if outcome.agrees(line, design.beta) is False:
            found, before = outcome.p_value < ALPHA, line.test.p_value < ALPHA
            what = (
                "changes direction"
                if found and before
                else "has a clear effect"
                if found
                else "has no clear effect"
            )
            reported = wording.p_value(line.test.p_value)
            changes.append(f"{name} {what} ({p_equals(outcome.p_value)}, against {reported} as reported)")
    return wording.listing(changes, most=4)
