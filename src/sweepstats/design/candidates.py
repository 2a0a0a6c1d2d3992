"""The settings that could be run next."""

from collections.abc import Collection, Sequence
from itertools import pairwise
from math import prod

import numpy as np
import pandas as pd

from sweepstats.arrays import Bools
from sweepstats.design import runs
from sweepstats.design.audit.cells import find_gaps
from sweepstats.design.audit.failures import losses
from sweepstats.design.automatic.factors import find_conditions
from sweepstats.design.estimability import aliases, joined, span
from sweepstats.design.layout import Factor, Layout
from sweepstats.design.subgrids import find_subgrids
from sweepstats.roles import Roles

MOST_CANDIDATES = 5000


def untried(
    data: pd.DataFrame, roles: Roles, layout: Layout, failed: pd.DataFrame, seed: int
) -> pd.DataFrame:
    """New combinations of the levels that were run, or if the grid is full, of levels between them.

    Factors that are tied stay tied, a conditional factor is blank where it does not apply, and settings at
    which runs failed or tend to fail are left out. `layout` has the factors that may be set.
    """
    main = span(layout)
    tied = [] if main.overfull else [alias.factors for alias in aliases(layout, main)]
    nested = [(inner.name, outer.name) for inner, outer in layout.nestings]
    bundles = joined([*((name,) for name in layout.factors), *tied, *nested])
    names = list(layout.factors)
    tried = pd.concat([layout.settings, failed[names] if set(names) <= set(failed) else None]).infer_objects()
    lost = losses(data, roles, layout, failed, find_gaps(layout), find_subgrids(data, roles))
    for between in (False, True):
        found = _combinations([_choices(layout, bundle, between) for bundle in bundles], seed)[names]
        conditions = find_conditions(layout.settings).values()
        for condition in sorted(conditions, key=lambda c: layout.settings[c.factor].isna().sum()):
            applies = _within(found[condition.parent], condition.levels, layout.factors[condition.parent])
            found[condition.factor] = found[condition.factor].where(applies)
            found = found[~applies | found[condition.factor].notna()]
        for name, levels in (item for finding in lost for item in finding.risky.items()):
            found = found[~_within(found[name], levels, layout.factors[name])]
        numbers = runs.codes(pd.concat([tried, found]), names)
        first = np.sort(runs.first_rows(numbers))
        if (first >= len(tried)).any():
            return found.take(first[first >= len(tried)] - len(tried)).reset_index(drop=True)
    return layout.settings[:0]


def _choices(layout: Layout, bundle: Sequence[str], between: bool) -> pd.DataFrame:
    seen, factor = runs.distinct(layout.settings, bundle), layout.factors[bundle[0]]
    if len(bundle) > 1 or not factor.numeric or factor.n_given < 2:
        return seen
    given = seen[factor.name].dropna().to_numpy()
    if not factor.stepped:
        low, high = factor.scale.apply(given[[0, -1]])
        added = _rounded(factor, np.linspace(low, high, 5), digits=3)
        seen = seen[seen[factor.name].isna()]
    else:
        middles = [sum(pair) / 2 for pair in pairwise(factor.scale.apply(given))] if between else []
        added = _rounded(factor, middles, digits=2)
    more = pd.DataFrame({factor.name: added}).astype(seen.dtypes)
    return runs.distinct(pd.concat([seen, more]), bundle)


def _rounded(factor: Factor, scaled: Collection[float], digits: int) -> list[float]:
    """Values that one would type, inside the range that was run. Whole numbers stay whole."""
    given = np.array(factor.levels[: factor.n_given], dtype=float)
    rounded = []
    for value in np.clip(factor.scale.invert(list(scaled)), given[0], given[-1]):
        if np.isfinite(value):
            places = digits - 1 - int(np.floor(np.log10(abs(value) or 1)))
            places = min(places, 0) if (given == given.round()).all() else places
            near = [round(float(value + shift * 10.0**-places), places) for shift in (0, 1, -1)]
            rounded.append(next((one for one in near if given[0] <= one <= given[-1]), value))
    return rounded


def _combinations(choices: Sequence[pd.DataFrame], seed: int) -> pd.DataFrame:
    """Every way to take one row of each frame, or a random sample of them."""
    sizes = [len(frame) for frame in choices]
    if prod(sizes) <= MOST_CANDIDATES:
        picks = np.indices(sizes).reshape(len(sizes), -1)
    else:
        picks = np.random.default_rng(seed).integers(0, sizes, (MOST_CANDIDATES, len(sizes))).T
    parts = (frame.take(rows).reset_index(drop=True) for frame, rows in zip(choices, picks, strict=True))
    return pd.concat(parts, axis=1)


def _within(column: pd.Series, levels: Sequence[object], factor: Factor) -> Bools:
    """Which values are one of the levels or, for a number, a new value between the first and the last."""
    amounts = [level for level in levels if not pd.isna(level)]
    inside = runs.among(column, levels)
    if factor.numeric and amounts:
        outside = runs.among(column, (level for level in factor.levels if level not in amounts))
        inside = inside | (column.between(amounts[0], amounts[-1]).to_numpy(dtype=bool) & ~outside)
    return inside
