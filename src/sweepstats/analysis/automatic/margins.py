"""Marginal means: the expected response at a factor's level, with the other factors at their average."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from sweepstats.arrays import Floats
from sweepstats.design.automatic.encoding import Curve, Encoding, label
from sweepstats.design.automatic.fixed_part import Effect
from sweepstats.design.automatic.plan import Plan
from sweepstats.design.scales import MOST_GRID_LEVELS
from sweepstats.models.base import Fit
from sweepstats.models.inference import Test
from sweepstats.models.multiplicity import holm
from sweepstats.tables.answers import CONTRASTS, MARGINAL_MEANS

MOST_PAIRED_LEVELS = 30
"""Past this many levels, each is compared with the first only."""


@dataclass(frozen=True)
class Margins:
    """Contrasts of the fit's coefficients. As in emmeans, labels and fixed groups are weighted equally."""

    plan: Plan
    fit: Fit
    method: str

    @cached_property
    def places(self) -> dict[str, list[int]]:
        """The positions of each factor's terms among the coefficients."""
        sources = list(self.fit.term_columns.values())
        return {
            name: [at for column in effect.columns for at, own in enumerate(sources) if own == (column,)]
            for name, effect in self.plan.fixed.effects.items()
        }

    @property
    def main_places(self) -> list[int]:
        """The intercept's position and all the factors': every coefficient but those of fixed groups."""
        return [0, *(at for own in self.places.values() for at in own)]

    @cached_property
    def effects(self) -> dict[str, Effect]:
        """The factors that can be credited with an effect."""
        return {n: e for n, e in self.plan.fixed.effects.items() if n not in self.plan.fixed.unresolved}

    @cached_property
    def average(self) -> Floats:
        row = np.eye(1, len(self.fit.terms))[0]
        for name, effect in self.plan.fixed.effects.items():
            if effect.labelled:
                is_free = name in self.effects  # Tied factors can only be averaged as they were run.
                shift = 0 if is_free else effect.values.mean(axis=0)
                row[self.places[name]] = 1 / len(effect.encoding.levels) + shift
        return row

    @property
    def direction(self) -> int:
        """1 where a larger linear predictor is better, else -1."""
        rising = self.fit.problem.link.slope(np.ones(1))[0] > 0
        return 1 if (self.plan.roles.goal == "max") == rising else -1

    def involving(self, column: str) -> list[int]:
        return [at for at, columns in enumerate(self.fit.term_columns.values()) if column in columns]

    def terms(self, factor: str) -> Floats:
        """A row for each of the factor's terms."""
        return np.eye(len(self.fit.terms))[self.places[factor]]

    def rows(self, factor: str, values: ArrayLike) -> Floats:
        """A row for each value. A conditional factor is averaged over only the settings where it applies."""
        effect = self.effects[factor]
        rows = self.average + effect.encoding.columns(values) @ self.terms(factor)
        if effect.condition and (parent := self.effects.get(effect.condition.parent)):
            where = parent.encoding.columns(list(effect.condition.levels)).mean(axis=0)
            rows += where @ self.terms(effect.condition.parent)
        return rows

    def test(self, rows: Floats) -> Test:
        return self.fit.joint_test(rows, self.method)

    def estimate(self, rows: Floats) -> dict[str, Floats]:
        return self.fit.contrast(rows, self.method)


def honest_method(fit: Fit, asked: str) -> str:
    """A GLMM's own standard errors are too small with few runs or groups, so they are always corrected."""
    return "kenward-roger" if fit.model == "glmer" else asked


def shown_levels(encoding: Encoding) -> list[Any]:
    """The levels that were run; of a continuous factor, the ends and the quartiles."""
    if not isinstance(encoding, Curve):
        return list(encoding.levels)
    return sorted([*amounts(encoding, 5), *encoding.apart], key=lambda value: (np.isnan(value), value))


def amounts(curve: Curve, size: int) -> list[float]:
    """A grid's levels, or `size` quantiles of a continuous factor with as few digits as tell them apart."""
    if len(curve.levels) <= MOST_GRID_LEVELS:
        return list(curve.levels)
    exact = np.unique(np.quantile(curve.levels, np.linspace(0, 1, size), method="nearest")).tolist()
    candidates = ([float(f"{value:.{digits}g}") for value in exact] for digits in range(3, 18))
    return next(rounded for rounded in candidates if len(set(rounded)) == len(exact))


def level_columns(encoding: Encoding, values: Sequence[Any]) -> dict[str, Any]:
    """A level's text, and its number where the factor is numeric."""
    numbers = np.asarray(values, dtype=float) if isinstance(encoding, Curve) else np.full(len(values), np.nan)
    return {"factor": encoding.factor, "level": list(map(label, values)), "value": numbers}


def marginal_means(margins: Margins) -> pd.DataFrame:
    tables = []
    for name, effect in margins.effects.items():
        levels = shown_levels(effect.encoding)
        found = margins.estimate(margins.rows(name, levels))
        wanted = {key: values for key, values in found.items() if key in MARGINAL_MEANS.columns}
        tables.append(pd.DataFrame(level_columns(effect.encoding, levels) | wanted))
    return MARGINAL_MEANS.frame(stacked(tables))


def contrasts(margins: Margins) -> pd.DataFrame:
    tables = []
    for name, effect in margins.effects.items():
        levels = shown_levels(effect.encoding)
        pairs = list(combinations(range(len(levels)), 2))
        versus, level = np.transpose(pairs if len(levels) <= MOST_PAIRED_LEVELS else pairs[: len(levels) - 1])
        rows, names = margins.rows(name, levels), np.array(list(map(label, levels)))
        found = margins.estimate(rows[level] - rows[versus])
        words = {"factor": name, "level": names[level], "versus": names[versus]}
        tables.append(pd.DataFrame(words | found | {"p_holm": holm(found["p_value"])}))
    return CONTRASTS.frame(stacked(tables))


def stacked(tables: Sequence[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()
