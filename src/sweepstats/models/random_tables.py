"""The tables of a model's random terms."""

from collections.abc import Collection, Sequence
from itertools import combinations, compress
from typing import Any

import numpy as np
import pandas as pd

from sweepstats.arrays import Floats
from sweepstats.formula.layout import INTERCEPT
from sweepstats.models.estimated import Capability, Estimated
from sweepstats.models.group_slopes import Scores, is_affordable, own_slopes
from sweepstats.models.grouping import Grouping
from sweepstats.tables.models import CORRELATIONS, GROUP_EFFECTS, VARIANCE

RESIDUAL = "Residual"


def deviations(
    fit: Estimated, covariances: Sequence[Floats], dispersion: Any
) -> list[tuple[str, str | None, Any]]:
    """Each standard deviation with its group and term. The arrays may have a leading axis of refits."""
    rows: list[tuple[str, str | None, Any]] = [
        (block.grouping.name, term, np.sqrt(np.maximum(covariance[..., at, at], 0)))
        for block, covariance in zip(fit.random, covariances, strict=True)
        for at, term in enumerate(block.names)
    ]
    return [*rows, (RESIDUAL, None, np.sqrt(dispersion))] if fit.family == "gaussian" else rows


def variance(fit: Estimated) -> pd.DataFrame:
    rows = deviations(fit, fit.estimates.covariances, fit.estimates.dispersion)
    return VARIANCE.frame({"group": group, "term": term, "std_dev": float(sd)} for group, term, sd in rows)


def correlations(fit: Estimated) -> pd.DataFrame:
    rows = []
    for block, covariance in zip(fit.random, fit.estimates.covariances, strict=True):
        for (i, term), (j, other) in combinations(enumerate(block.names), 2):
            both = covariance[i, i] * covariance[j, j]
            correlation = np.clip(covariance[i, j] / np.sqrt(both), -1, 1) if both > 0 else np.nan
            rows.append(
                {"group": block.grouping.name, "term": term, "other": other, "correlation": correlation}
            )
    return CORRELATIONS.frame(rows)


def departures(fit: Estimated, modes: Sequence[Floats]) -> list[tuple[Grouping, str, Floats]]:
    """Each level's distance from the fixed coefficient, by grouping and term: ([refits,] levels)."""
    found: dict[tuple[str, str], tuple[Grouping, str, Floats]] = {}
    for block, mode in zip(fit.random, modes, strict=True):
        for at, term in enumerate(block.names):
            key = (block.grouping.name, term)
            found[key] = (block.grouping, term, mode[..., at] + (found[key][2] if key in found else 0))
    return list(found.values())


def group_effects(fit: Estimated, groups: Collection[str] | None, own: bool) -> pd.DataFrame:
    """Fixed plus random effect, as lme4's `coef`, for the terms that vary by group."""
    fixed = dict(zip(fit.terms, np.where(fit.hidden, np.nan, fit.beta), strict=True))
    tables, unshrunken, linear = [], {}, Capability.LIKELIHOOD in fit.capabilities
    for grouping, term, departure in departures(fit, fit.estimates.modes):
        if groups is not None and grouping.name not in groups:
            continue
        if grouping.name not in unshrunken:
            unshrunken[grouping.name] = _own(fit, grouping) if own and linear else {}
        table: dict[str, Any] = {"group": grouping.name, "level": grouping.levels, "term": term}
        table |= {"estimate": fixed.get(term, 0) + departure, **unshrunken[grouping.name].get(term, {})}
        tables.append(GROUP_EFFECTS.frame(table))
    return pd.concat(tables, ignore_index=True) if tables else GROUP_EFFECTS.frame()


def _own(fit: Estimated, grouping: Grouping) -> dict[str, dict[str, Floats]]:
    """By term, the columns from each level's own scores, for a grouping with slopes or the only grouping."""
    varying, others = {INTERCEPT: np.ones(fit.n_obs)}, []
    for block, term in zip(fit.random, fit.problem.random_terms, strict=True):
        if block.grouping is grouping:
            varying |= zip(block.names, block.values.T, strict=True)
        else:
            others.append(term)
    if (len(varying) == 1 and others) or not is_affordable(grouping.n_levels, fit.rank):
        return {}
    shared = fit.x[:, [at for at in fit.kept if fit.terms[at] not in varying]]
    y, weights = (fit.y - fit.offset, fit.weights) if fit.model == "lmer" else fit.working()
    scores = Scores(y, grouping.codes, np.column_stack(list(varying.values())), shared, others, weights)
    columns, hidden = own_slopes(scores).columns(), set(compress(fit.terms, fit.hidden))
    return {
        term: {name: both[:, at] for name, both in columns.items()}
        for at, term in enumerate(varying)
        if term not in hidden
    }
