"""The fixed part of the automatic model: the factors' terms, and which of them can be credited."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from sweepstats import wording
from sweepstats.arrays import Floats
from sweepstats.design import runs
from sweepstats.design.automatic import factors
from sweepstats.design.automatic.draft import Draft, categorical
from sweepstats.design.automatic.encoding import Curve, Encoding, Labels
from sweepstats.design.automatic.groups import Grouping, Groups
from sweepstats.design.automatic.knots import with_knots
from sweepstats.design.automatic.random_terms import Slope
from sweepstats.design.estimability import Span, alias_sets
from sweepstats.design.runs import Condition
from sweepstats.design.scales import Scale
from sweepstats.errors import FitError
from sweepstats.formula.names import quote
from sweepstats.roles import Roles


@dataclass(frozen=True)
class Effect:
    """One factor in the model."""

    encoding: Encoding
    columns: tuple[str, ...]
    """Its columns in the model's frame: one per term, or one of labels."""
    values: Floats
    """(runs, terms)"""
    condition: Condition | None

    @property
    def labelled(self) -> Labels | None:
        """The encoding, where the formula takes the labels themselves."""
        return self.encoding if isinstance(self.encoding, Labels) and not self.condition else None

    @property
    def terms(self) -> list[str]:
        return self.encoding.terms if self.labelled else list(self.columns)

    def prepare(self, values: pd.Series) -> dict[str, Floats | pd.Categorical]:
        """The model's columns for values in their original units."""
        if labels := self.labelled:
            return {self.columns[0]: categorical(labels.codes(values), labels.names)}
        return dict(zip(self.columns, self.encoding.columns(values).T, strict=True))


@dataclass(frozen=True)
class FixedPart:
    settings: pd.DataFrame
    """One row per run."""
    run: Grouping
    effects: Mapping[str, Effect]
    unresolved: Mapping[str, str]
    """The factors that vary but cannot be credited with an effect, each with the reason."""

    @cached_property
    def matrix(self) -> Floats:
        """(runs, p): an intercept and every factor's terms."""
        return np.column_stack([np.ones(len(self.settings)), *(e.values for e in self.effects.values())])

    def slopes(self) -> list[Slope]:
        """The effects that may differ between groups; none where no factor can be credited."""
        found = []
        for name, effect in self.effects.items() if self.effects.keys() - self.unresolved.keys() else ():
            if labels := effect.labelled:
                codes = labels.codes(self.settings[name])[self.run.codes]
                found.append(Slope(name, name, Grouping((name,), codes, tuple(labels.names))))
            else:
                pairs = zip(effect.columns, effect.values.T, strict=True)
                found += [Slope(name, column, values[self.run.codes]) for column, values in pairs]
        return found


def choose_fixed(
    data: pd.DataFrame,
    roles: Roles,
    scales: Mapping[str, Scale],
    groups: Groups,
    y: Floats | None,
    draft: Draft,
) -> FixedPart:
    """y: the scores, where a curve may be checked against them."""
    run = Grouping((), runs.codes(data, roles.factors))
    settings = data[list(roles.factors)].take(runs.first_rows(run.codes)).reset_index(drop=True)
    conditions = factors.find_conditions(settings)
    encodings = factors.straight_terms(settings, scales, conditions, draft)
    if not encodings:
        raise FitError(f"no setting varies in these rows: {wording.listing(roles.factors)} had one value.")
    unresolved = _inseparable(encodings, settings, scales, run, groups.fixed)
    n_terms = factors.rank_of(factors.run_matrix(encodings, settings))
    if len(data) <= n_terms + (groups.fixed.n_levels - 1 if groups.fixed else 0):
        reason = (
            f"{wording.count(len(settings), 'run')} are too few to test "
            f"{wording.count(len(encodings), 'factor')}: nothing is left to measure the noise. "
            "Add runs or seeds, or analyse fewer factors."
        )
        for name in encodings:
            draft.explain(name, reason, kept=False)
        return FixedPart(settings, run, {}, dict.fromkeys(encodings, reason))
    seeded = len(data) - (run * groups.finest).n_levels >= factors.SPARE_RUNS
    replicated = seeded or (len(encodings) == 1 and len(data) > len(settings))
    encodings = factors.with_curvature(encodings, settings, unresolved, replicated, draft)
    if y is not None:
        encodings = with_knots(encodings, settings, y, run, groups.finest, roles.checkpoint)
    effects = {
        name: enter(e, settings[name], run, conditions.get(name), draft) for name, e in encodings.items()
    }
    for name, effect in effects.items():
        if name in unresolved:
            draft.explain(name, f"{unresolved[name]} It stays so as not to bias the other factors.")
        else:
            factors.explain_terms(effect.encoding, effect.terms, effect.condition, draft)
    return FixedPart(settings, run, effects, unresolved)


def with_fixed_groups(fixed: FixedPart, group: Grouping | None, draft: Draft) -> tuple[str, Floats]:
    """The formula's fixed terms, and their columns (n, p). Each of a few groups gets effects of its own."""
    written = {name: " + ".join(map(quote, effect.columns)) for name, effect in fixed.effects.items()}
    if group is None:
        return " + ".join(written.values()) or "1", fixed.matrix[fixed.run.codes]
    cells = (fixed.run * group).codes
    first = runs.first_rows(cells)
    run, deviations = fixed.run.codes[first], group.deviations()[first]
    x = np.hstack([fixed.matrix[run], deviations])
    coded = f"C({quote(group.name)}, sum)"
    draft.explain(
        group.name,
        f"{wording.count(group.n_levels, 'group')} are too few to stand for others, so they are fixed. "
        f"Effects are averages over {wording.listing(group.labels)}, and hold for these only.",
    )
    crossed, rank = [], factors.rank_of(x)
    for name, effect in fixed.effects.items():
        products = (effect.values[run][:, :, None] * deviations[:, None]).reshape(len(run), -1)
        wider, full = np.hstack([x, products]), rank + products.shape[1]
        if name not in fixed.unresolved and full < len(cells) and factors.rank_of(wider) == full:
            x, rank = wider, full
            crossed.append(written.pop(name))
            draft.explain(f"{group.name}:{name}", f"The effect of {name} may differ by {group.name}.")
        else:
            draft.explain(
                f"{group.name}:{name}", "There are too few scores to give each group its own.", False
            )
    lead = f"({' + '.join(crossed)}) * {coded}" if crossed else coded
    return " + ".join([*written.values(), lead]), x[cells]


def enter(
    encoding: Encoding, values: pd.Series, run: Grouping, condition: Condition | None, draft: Draft
) -> Effect:
    """Put a factor's columns into the frame. A slope, or a column of labels, keeps the factor's name."""
    matrix, name = encoding.columns(values), encoding.factor
    if isinstance(encoding, Labels) and not condition:
        draft.columns[name] = categorical(encoding.codes(values)[run.codes], encoding.names)
        return Effect(encoding, (name,), matrix, None)
    columns = []
    for term, column in zip(encoding.terms, matrix.T, strict=True):
        if isinstance(encoding, Curve) and term == name:
            draft.columns[name] = column[run.codes]
            columns.append(name)
        else:
            columns.append(draft.add(term, column[run.codes]))
    return Effect(encoding, tuple(columns), matrix, condition)


def _inseparable(
    encodings: Mapping[str, Encoding],
    settings: pd.DataFrame,
    scales: Mapping[str, Scale],
    run: Grouping,
    group: Grouping | None,
) -> dict[str, str]:
    first = runs.first_rows((run * group).codes if group else run.codes)
    blocks = {name: e.columns(settings[name])[run.codes[first]] for name, e in encodings.items()}
    if group:
        blocks[group.name] = group.deviations()[first]
    if len(blocks) < 2:
        return {}
    centred = {name: block - block.mean(axis=0) for name, block in blocks.items()}
    sets = Span({name: block / np.linalg.norm(block, axis=0) for name, block in centred.items()}).ties()
    if len(complete := [name for name in encodings if not settings[name].hasnans]) > 1:
        sets += alias_sets(settings, complete, scales)
    found = {}
    for name in encodings:
        if tied := [other for other in blocks if any(name in one and other in one for one in sets)]:
            found[name] = f"{wording.listing(tied)} cannot be separated in these runs."
    return found
