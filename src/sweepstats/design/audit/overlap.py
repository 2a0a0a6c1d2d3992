"""Factors that carry the same information, in part or in whole."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from sweepstats import wording
from sweepstats.design.audit.findings import Finding
from sweepstats.design.design import Design
from sweepstats.design.estimability import Alias, Span, joined

NOTABLE_CORRELATION = 0.3
HIGH_VIF = 4.0
"""Per degree of freedom: the intervals are twice as wide as they could be."""


def aliased(tied: Sequence[Alias]) -> Iterator[Finding]:
    for alias in tied:
        if alias.partial:
            remedy = "The other levels can be compared. Run it again with the settings that the others had."
            yield Finding("aliased", "warning", alias.factors, f"{alias.why}. {remedy}")
            continue
        yield Finding(
            "aliased",
            "problem",
            alias.factors,
            f"{wording.listing(alias.factors)} cannot be separated: {alias.why}. "
            f"{'Neither' if len(alias.factors) == 2 else 'None'} can be credited alone. Keep one fewer as a "
            "factor, or add runs that change one while the rest stay put.",
        )


def too_few_runs(design: Design, main: Span, tied: Sequence[Alias]) -> Iterator[Finding]:
    widths = {name: block.shape[1] for name, block in main.blocks.items()}
    sets = joined([*(alias.factors for alias in tied), *((name,) for name in widths)])
    n_terms = sum(max(widths.get(name, 0) for name in names) for names in sets)
    if n_terms >= design.n_configurations:
        yield Finding(
            "too_few_runs",
            "problem",
            list(main.blocks),
            f"The factors need {n_terms + 1} terms, and there are only {design.n_configurations} "
            "configurations, so their effects cannot all be separated. Name fewer factors, or add at least "
            f"{n_terms + 2 - design.n_configurations} configurations.",
        )


def correlated(design: Design, main: Span, tied: Sequence[Alias]) -> Iterator[Finding]:
    if main.overfull:
        return
    free = [name for name in main.blocks if not any(name in alias.factors for alias in tied)]
    inflation = {name: main.vif(name) ** (1 / main.blocks[name].shape[1]) for name in free}
    pairs = {pair: main.correlation(*pair) for pair in combinations(free, 2)}
    named: set[str] = set()
    for (first, second), r in sorted(pairs.items(), key=lambda item: -abs(item[1])):
        widths = main.blocks[first].shape[1], main.blocks[second].shape[1]
        chance = (np.sqrt(2 * np.log(100 * len(pairs))) + np.sqrt(widths).sum() - 2) / np.sqrt(
            design.n_configurations
        )
        if abs(r) < max(NOTABLE_CORRELATION, 0 if design.is_planned else min(chance, 0.85)):
            continue
        named |= {first, second}
        if widths == (1, 1) and design.factors[first].numeric and design.factors[second].numeric:
            link = f"High {first} goes with {'high' if r > 0 else 'low'} {second} (r = {r:.2f})"
        else:
            link = f"{first} goes with {second} (association {abs(r):.2f}, on a scale of 0 to 1)"
        worst = max(inflation[first], inflation[second])
        yield Finding(
            "correlated",
            "problem" if worst >= 25 else "warning" if abs(r) >= 0.7 else "note",
            (first, second),
            f"{link}, so plain averages credit one with the other's effect. The regression corrects for "
            f"that, {_price(worst)}. Runs that break the pattern would help most.",
        )
    if hidden := [name for name in free if inflation[name] >= HIGH_VIF and name not in named]:
        yield Finding(
            "correlated",
            "warning",
            hidden,
            f"{wording.listing(hidden)} can be largely predicted from the other factors taken together. The "
            f"regression corrects for that, {_price(max(map(inflation.__getitem__, hidden)))}. Add runs, or "
            "name fewer factors.",
        )


def nested(design: Design, tied: Sequence[Alias]) -> Iterator[Finding]:
    for inner, outer in design.nestings:
        if any(alias.partial == inner.name for alias in tied):
            continue
        cost = (
            f"They are told apart only by assuming that {inner.name} follows one smooth trend"
            if inner.numeric
            else f"The effect of {outer.name} cannot be separated from that of its {inner.name} levels"
        )
        yield Finding(
            "nested",
            "warning" if inner.numeric else "problem",
            (inner.name, outer.name),
            f"{inner.name} is nested in {outer.name}: each {inner.name} was run with only one {outer.name}. "
            f"{cost}. Run some {inner.name} with a second {outer.name}, or put {outer.name} under `per`.",
        )


def conditional(design: Design) -> Iterator[Finding]:
    """One finding per switch, and one for the blanks that no switch explains."""
    switches: dict[tuple[str, str], list[str]] = {}
    for name, condition in design.conditions.items():
        where = wording.listing(condition.levels, last="or")
        if design.factors[condition.parent].numeric:
            where = f"{condition.parent} {where}"
        switches.setdefault((condition.parent, where), []).append(name)
    for (parent, where), names in switches.items():
        present = int(design.settings[names[0]].notna().sum())
        yield Finding(
            "conditional",
            "note",
            (*names, parent),
            f"{wording.listing(names)} {'exists' if len(names) == 1 else 'exist'} only under {where}. All "
            f"rows are kept, but only those {present} of {design.n_configurations} configurations say what "
            f"{'it does' if len(names) == 1 else 'they do'}. To study them apart, put {parent} under `per`.",
        )
    if blank := [
        f.name for f in design.varying if f.n_given < len(f.levels) and f.name not in design.conditions
    ]:
        yield Finding(
            "conditional",
            "note",
            blank,
            f"{wording.listing(blank)} {'is' if len(blank) == 1 else 'are'} blank in some runs, and no other "
            "factor says why. Those runs are kept, with the blank as a setting of its own. If a blank means "
            "the default value, write that value in.",
        )


def constant(design: Design) -> Iterator[Finding]:
    if names := [name for name, factor in design.factors.items() if len(factor.levels) == 1]:
        yield Finding(
            "constant",
            "note",
            names,
            f"{wording.listing(names)} never varied here, so these runs say nothing about "
            f"{'it' if len(names) == 1 else 'them'}. That would take runs at a second level.",
        )


def _price(inflation: float) -> str:
    ratio = np.sqrt(inflation)
    wider = f"{ratio - 1:.0%} wider than" if ratio < 2 else f"{ratio:.1f} times as wide as"
    return f"with intervals up to {wider} in a balanced design (VIF {inflation:.1f})"
