"""The random terms: each way in which scores can be correlated, where the design can tell them apart."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from sweepstats.arrays import Floats
from sweepstats.design.design import FEWEST_RANDOM_LEVELS, Design
from sweepstats.models.automatic.groups import Groups, free_name
from sweepstats.models.automatic.reasons import Reasons
from sweepstats.models.grouping import Grouping
from sweepstats.models.identifiable import identifiable
from sweepstats.models.lme4 import random_text
from sweepstats.models.matrices import Matrix
from sweepstats.models.spec import RandomEffect
from sweepstats.models.terms.base import Computed, Term
from sweepstats.models.terms.categorical import Categorical

Candidate = tuple[RandomEffect, str]
"""A random term, and the reason to offer it."""

_LEFT_OUT = {
    "fixed": "The fixed terms already give each of these its own value.",
    "residual": "There is one score for each, so this is the residual.",
    "earlier": "In this design it is the same as other random terms.",
}


@dataclass(frozen=True, eq=False)
class Slope:
    """A fixed effect that may differ between groups: one numeric column, or a factor's labels."""

    factor: str
    term: Term
    values: Floats | Grouping


def slopes_of(term: Term, factor: str, design: Design) -> list[Slope]:
    if isinstance(term, Categorical) and not term.condition:
        return [Slope(factor, term, Grouping.of(design.data, factor))]
    values = term.basis(design.settings)[design.configuration]
    return [Slope(factor, Computed.column_of(term, at), column) for at, column in enumerate(values.T)]


def candidates(
    design: Design, groups: Groups, slopes: Sequence[Slope], residual: bool, configurations: bool = True
) -> Iterator[Candidate]:
    """All terms that may apply. Of two that the design cannot tell apart, the earlier is kept.

    configurations: whether enough of them are spare to give them a variance of their own.
    """
    data, roles = design.data, design.roles
    for group in groups.crossed:
        yield RandomEffect.intercept(group, group.name), f"Scores differ by {group.name}."
        if not group.parts:  # A slope's variance between crossed groups is counted in that of each margin.
            yield from _varying(group, slopes, group.name)
    seed = Grouping.of(data, roles.replicate) if roles.replicate and design.replicate.any() else None
    if seed and roles.paired:
        yield RandomEffect.intercept(seed), f"Every configuration was scored on the same {seed.name}s."
        if groups.given:
            yield RandomEffect.intercept(seed * groups.finest), f"Each group has {seed.name}s of its own."
        if seed.n_levels >= FEWEST_RANDOM_LEVELS:
            yield from _varying(seed, slopes, None)
    yield from _along_checkpoints(design, groups, seed, slopes)
    by_group = [*groups.crossed, *([groups.fixed] if groups.fixed else [])]
    if design.drawn and (draw := _numbered(design, design.drawn, "draw")).n_levels < design.n_configurations:
        yield RandomEffect.intercept(draw), "Each random draw was run several times, and is evidence once."
        for group in by_group:
            yield RandomEffect.intercept(draw * group), f"A draw may suit one {group.name} more than another."
    run = _numbered(design, roles.factors, "run")
    if configurations:
        yield RandomEffect.intercept(run), "Scores of one configuration are correlated, so they count once."
    if seed and (groups.given or not roles.paired):
        yield RandomEffect.intercept(run * seed), "One trained model may have been scored on every group."
    for group in by_group:
        yield (
            RandomEffect.intercept(run * group),
            f"A configuration may suit one {group.name} more than another.",
        )
    if not residual:
        each = Grouping(free_name("score", data), (), np.arange(len(data)), data, numbered=True)
        yield RandomEffect.intercept(each), "Scores may vary more than their counts alone would make them."


def select(offered: Sequence[Candidate], x: Matrix, residual: bool, reasons: Reasons) -> list[RandomEffect]:
    """The terms that the design can estimate beside the fixed columns x (n, p)."""
    verdicts = identifiable(x, [effect.arrays() for effect, _ in offered], residual)
    for (effect, reason), verdict in zip(offered, verdicts, strict=True):
        reasons.append((random_text([effect]), not verdict, _LEFT_OUT.get(verdict, reason)))
    return [effect for (effect, _), verdict in zip(offered, verdicts, strict=True) if not verdict]


def has_residual(family: str, trials: Floats | None) -> bool:
    """Whether a random term with one score per level would add nothing to the family's own noise."""
    return family != "poisson" and not (family == "binomial" and trials is not None and trials.max() > 1)


def _along_checkpoints(
    design: Design, groups: Groups, seed: Grouping | None, slopes: Sequence[Slope]
) -> Iterator[Candidate]:
    checkpoint = design.roles.checkpoint
    if checkpoint not in design.factors or len(design.factors[checkpoint].levels) < 2:
        return
    training = _numbered(design, [name for name in design.factors if name != checkpoint], "training")
    course = [slope for slope in slopes if slope.factor == checkpoint][:2]
    units = [training, *([training * seed] if seed else [])]
    for unit in [*units, *(unit * groups.finest for unit in units if groups.given)]:
        yield RandomEffect.intercept(unit), f"Checkpoints of one {unit.name} are repeated measures of it."
        yield from _varying(unit, course, None)


def _varying(by: Grouping, slopes: Sequence[Slope], group: str | None) -> Iterator[Candidate]:
    """A term for each effect that can be seen within the levels of `by`."""
    for slope in slopes:
        if isinstance(slope.values, Grouping):
            if by.varies_within(slope.values.codes):
                reason = f"The effect of {slope.factor} may differ by {by.name}."
                yield RandomEffect.intercept(by * slope.values, group), reason
        elif by.varies_within(slope.values):
            reason = f"The effect of {slope.term.names[0]} may differ by {by.name}."
            yield RandomEffect(by, slope.term, slope.values[:, None], group), reason


def _numbered(design: Design, factors: Sequence[str], name: str) -> Grouping:
    return Grouping.of(design.data, *factors, name=free_name(name, design.data), numbered=True)
