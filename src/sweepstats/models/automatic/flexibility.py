"""How many degrees of freedom each numeric factor's spline gets. The scores play no part."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from sweepstats.arrays import Ints
from sweepstats.design import runs
from sweepstats.design.design import Design
from sweepstats.design.scales import MOST_GRID_LEVELS
from sweepstats.models.algebra import rank_of
from sweepstats.models.automatic.factors import Terms, configuration_matrix
from sweepstats.models.automatic.reasons import Reasons
from sweepstats.models.terms.spline import Spline

SPARE = 3
"""It takes this many spare configurations to measure how far configurations stray from the model."""
MOST_SATURATED = 7
"""Up to this many levels, a spline has a knot at each."""


@dataclass(frozen=True)
class _Unit:
    """The configurations, or the coarser units that some factors were set for, such as random draws."""

    first: Ints
    """One configuration of each."""
    factors: list[str]

    @classmethod
    def of(cls, design: Design, names: Collection[str], terms: Terms) -> "_Unit":
        codes = runs.combine((design.factors[name].codes for name in names), design.n_configurations)
        within = [name for name in terms if runs.determines(codes, design.factors[name].codes)]
        return cls(runs.first_rows(codes), within)

    def spare(self, terms: Terms) -> int:
        return len(self.first) - 1 - sum(len(terms[name].columns) for name in self.factors)


def with_splines(terms: Terms, design: Design, skip: Collection[str], reasons: Reasons) -> Terms:
    """Degrees of freedom are dealt in rounds, widest log scale first, while configurations stay spare."""
    splines = [
        t for t in terms.values() if isinstance(t, Spline) and len(t.levels) > 2 and t.factor not in skip
    ]
    splines.sort(
        key=lambda t: (not t.scale.log, -np.ptp(np.log(t.levels)) if t.levels[0] > 0 else 0, t.factor)
    )
    trained = [name for name in terms if name != design.roles.checkpoint]
    units = [_Unit.of(design, names, terms) for names in (terms, design.drawn, trained) if names]
    sizes = {t.factor: min(len(unit.first) for unit in units if t.factor in unit.factors) for t in splines}
    wanted = {t.factor: t.with_df(design.settings[t.factor], _wanted(t, sizes[t.factor])) for t in splines}
    needs = [_needed(unit, terms | wanted, design) for unit in units]

    def rank(found: Terms) -> int:
        return rank_of(configuration_matrix(found, design.settings))

    def affordable(found: Terms, name: str, round_: int) -> bool:
        pairs = zip(units, needs, strict=True)
        return all(unit.spare(found) >= need[round_] for unit, need in pairs if name in unit.factors)

    if not splines:
        return terms
    have = rank(terms)
    is_independent = rank(terms | wanted) == have + sum(term.df - 1 for term in wanted.values())
    if is_independent and all(affordable(terms | wanted, name, 2) for name in wanted):
        return terms | wanted
    found, open_ = dict(terms), list(splines)
    for df in range(2, MOST_SATURATED):
        for term in [term for term in open_ if wanted[term.factor].df >= df]:
            name = term.factor
            wider = found | {name: term.with_df(design.settings[name], df)}
            if not affordable(wider, name, 2 if df > 2 else int(term is not splines[0])):
                reason = f"There are too few configurations to test whether {name} has an optimum."
            elif not is_independent and rank(wider) == have:
                reason = "These configurations cannot tell it from the other factors' effects."
            else:
                found, have = wider, have + 1
                continue
            open_.remove(term)
            if df == 2:
                reasons.drop(f"{name}^2", reason)
    return found


def _wanted(term: Spline, n_units: int) -> int:
    """A knot at each of a few levels. Else 2 below 64 configurations and one more per doubling, to 5."""
    if (n_levels := len(term.levels)) <= MOST_SATURATED:
        return n_levels - 1
    fewest = 3 if n_levels <= MOST_GRID_LEVELS else 2
    return int(min(np.clip(np.log2(n_units / 8), fewest, 5), n_levels // 2))


def _needed(unit: _Unit, wanted: Terms, design: Design) -> tuple[int, int, int]:
    """The units to keep spare: for the first factor's curvature, for the others', and for further columns.

    A small design whose configurations were each scored several times is tested against those scores.
    """
    lone = len(unit.factors) == 1 and design.group.any()
    if (unit.spare(wanted) < SPARE and design.tested_by_seeds) or (lone and len(unit.first) <= SPARE + 2):
        return 0, 0, 0
    return 1, SPARE, max(SPARE, len(unit.first) // 3)
