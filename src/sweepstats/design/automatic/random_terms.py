"""The random terms: each way in which scores can share luck, where the design can tell it from the rest."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sweepstats.arrays import Floats
from sweepstats.design import runs
from sweepstats.design.automatic.draft import Draft
from sweepstats.design.automatic.groups import Grouping, Groups
from sweepstats.design.layout import FEWEST_RANDOM_LEVELS
from sweepstats.formula.names import quote
from sweepstats.models.identifiable import identifiable
from sweepstats.models.mixed import RandomTerm
from sweepstats.roles import Roles

_LEFT_OUT = {
    "fixed": "The fixed terms already give each of these its own value.",
    "residual": "There is one score for each, so this is the residual.",
    "earlier": "In this design it is the same as other random terms.",
}


@dataclass(frozen=True)
class Slope:
    """A fixed effect that may differ between groups: a numeric column of the frame, or a column of labels."""

    factor: str
    column: str
    values: Floats | Grouping


@dataclass(frozen=True)
class Term:
    """One variance: an intercept by `grouping`, or a slope on `column`."""

    grouping: Grouping
    reason: str
    column: str | None = None
    values: Floats | None = None
    group: Grouping | None = None
    """The groups between which this term lets an effect differ; None for a term of the runs."""

    def arrays(self) -> RandomTerm:
        values = np.ones(len(self.grouping.codes)) if self.values is None else self.values
        return RandomTerm(self.grouping.codes, self.grouping.n_levels, values[:, None])


def candidates(
    data: pd.DataFrame, roles: Roles, groups: Groups, slopes: Sequence[Slope], residual: bool, draft: Draft
) -> list[Term]:
    """All terms that may apply. Of two that the design cannot tell apart, the earlier is kept."""
    terms = []
    for group in groups.random:
        terms.append(Term(group, f"Scores differ by {group.name}.", group=group))
        terms += varying(group, slopes, group)
    seed = Grouping.of(data, roles.replicate) if roles.replicate else None
    if seed and seed.n_levels < 2:
        seed = None
    if seed:
        draft.add_labels(seed.name, seed.codes, seed.labels)
    if seed and roles.paired:
        terms.append(Term(seed, f"Every run was scored on the same {seed.name}s."))
        if groups.given:
            terms.append(
                Term(seed * groups.finest, f"Each {groups.finest.name} has {seed.name}s of its own.")
            )
        if seed.n_levels >= FEWEST_RANDOM_LEVELS:
            terms += varying(seed, slopes, None)
    crossed = [*groups.random, *([groups.fixed] if groups.fixed else [])]
    run = _numbered(data, roles.factors, "run", draft)
    if roles.checkpoint in roles.factors and data[roles.checkpoint].nunique() > 1:
        model = _numbered(
            data, [name for name in roles.factors if name != roles.checkpoint], "training", draft
        )
        course = [slope for slope in slopes if slope.factor == roles.checkpoint][:2]
        units = [model, *([model * seed] if seed else [])]
        for unit in [*units, *(unit * groups.finest for unit in units if groups.given)]:
            terms.append(Term(unit, f"Checkpoints of one {unit.name} are repeated measures of it."))
            terms += varying(unit, course, None)
    terms.append(Term(run, "Scores of one run share its luck, so runs are the evidence about settings."))
    if seed and not (roles.paired and not groups.given):
        terms.append(Term(run * seed, f"One {seed.name} of a run may be one model, scored on every group."))
    terms += [Term(run * group, f"A run may suit one {group.name} more than another.") for group in crossed]
    if not residual:
        rows = np.arange(len(data))
        cell = [*roles.factors, *roles.groups, *([seed.name] if seed else [])]
        score = Grouping((draft.add_grouping("score", rows + 1, cell),), rows)
        terms.append(Term(score, "Scores may vary more than their counts alone would make them."))
    return terms


def has_residual(family: str, trials: pd.Series | Floats | None) -> bool:
    """Whether a random term with one score per level would add nothing to the family's own noise."""
    return family != "poisson" and not (family == "binomial" and trials is not None and trials.max() > 1)


def select(terms: Sequence[Term], x: Floats, residual: bool, draft: Draft) -> list[Term]:
    """The terms that the design can estimate beside the fixed columns x (n, p)."""
    verdicts = identifiable(x, [term.arrays() for term in terms], residual)
    for term, verdict in zip(terms, verdicts, strict=True):
        draft.explain(formula_text([term]), _LEFT_OUT.get(verdict, term.reason), kept=not verdict)
    return [term for term, verdict in zip(terms, verdicts, strict=True) if not verdict]


def complete_formula(fixed: str, terms: Sequence[Term]) -> str:
    return f"{fixed} + {formula_text(terms)}" if terms else fixed


def formula_text(terms: Sequence[Term]) -> str:
    """The terms as lme4 writes them, with those of one grouping in one bracket."""
    by_grouping: dict[tuple[str, ...], list[str | None]] = {}
    for term in terms:
        by_grouping.setdefault(term.grouping.columns, []).append(term.column)
    brackets = []
    for grouping, columns in by_grouping.items():
        effects = ["1" if None in columns else "0", *(quote(column) for column in columns if column)]
        bar = "||" if len(columns) > 1 else "|"
        brackets.append(f"({' + '.join(effects)} {bar} {':'.join(map(quote, grouping))})")
    return " + ".join(brackets)


def varying(by: Grouping, slopes: Sequence[Slope], group: Grouping | None) -> Iterator[Term]:
    """A term for each effect that can be seen within the levels of `by`."""
    for slope in slopes:
        reason = f"The effect of {slope.column} may differ by {by.name}."
        if isinstance(slope.values, Grouping):
            if by.varies_within(slope.values.codes):
                yield Term(by * slope.values, reason, group=group)
        elif by.varies_within(slope.values):
            yield Term(by, reason, slope.column, slope.values, group)


def _numbered(data: pd.DataFrame, factors: Sequence[str], name: str, draft: Draft) -> Grouping:
    codes = runs.codes(data, factors)
    return Grouping((draft.add_grouping(name, codes + 1, factors),), codes)
