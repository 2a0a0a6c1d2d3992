"""An automatic model's fit, with the conclusions that all tables share. Each is worked out once."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy.stats import skewtest

from sweepstats.arrays import Floats
from sweepstats.design.design import Design
from sweepstats.inference.averaging import averaged_fit, group_part
from sweepstats.inference.headlines import Change, Comparisons, Headline, Levels
from sweepstats.inference.margins import Margins
from sweepstats.inference.scopes import Scope
from sweepstats.models.base import Fit
from sweepstats.models.estimated import DEFAULT_DF, Capability
from sweepstats.tables.verdicts import ALPHA


@dataclass(frozen=True, eq=False)
class Answers:
    design: Design
    """The rows that were fitted."""
    fit: Fit
    df: str = DEFAULT_DF
    levels: Mapping[str, Levels] = field(default_factory=dict)
    """By factor, the two levels to compare, where several fits must compare the same ones."""

    @cached_property
    def margins(self) -> Margins:
        return Margins(self.fit)

    @cached_property
    def general(self) -> Scope:
        """For groups in general, where there are enough to stand for others."""
        return Scope(self.fit, self.design.roles, self.df, self._is_rough())

    def _is_rough(self) -> bool:
        """Whether a search without repeats lost runs, needed interactions, or has skewed scores."""
        design, fit = self.design, self.fit
        if fit.model != "lm" or design.seeded or not design.drawn:
            return False
        skewed = fit.n_obs >= 8 and np.ptp(fit.y) > 0 and skewtest(fit.y).pvalue < ALPHA
        return bool(design.had_collapse or len(design.failed) or fit.spec.interactions or skewed)

    def scored(self, *factors: str) -> Scope:
        """For just the groups that were scored. A factor that is constant within groups is tested on them."""
        columns = [self.design.factors[name].codes[self.design.configuration] for name in factors]
        groups = self.fit.spec.random_groups if self.has_residuals else []
        if not groups or not all(group.varies_within(codes) for group in groups for codes in columns):
            return self.general
        return self._averaged

    @cached_property
    def _averaged(self) -> Scope:
        fit = averaged_fit(self.fit, self.design.roles)
        return self.general if fit is None else Scope(fit, self.design.roles, self.df)

    @property
    def has_residuals(self) -> bool:
        return Capability.RESIDUALS in self.fit.capabilities

    @cached_property
    def headlines(self) -> dict[str, Headline]:
        return {
            name: self._compare(name, self.levels.get(name)).headline(self.levels.get(name))
            for name in self.margins.terms
        }

    def changes(self, factor: str, levels: Levels) -> tuple[Change, Change] | None:
        """In both scopes. None where these rows do not hold both levels."""
        if factor not in self.margins.terms:
            return None
        comparisons = self._compare(factor, levels)
        return (pair := comparisons.locate(levels)) and comparisons.changes(*pair)

    def _compare(self, factor: str, levels: Levels | None) -> Comparisons:
        return Comparisons(self.design, self.margins, factor, self.general, self.scored(factor), levels or ())

    @cached_property
    def partial_residuals(self) -> Floats:
        """Each score less the fitted effects of the factors and its groups. A run's own deviation stays."""
        fit, main = self.fit, self.margins.main_places
        return fit.working()[0] - fit.x[:, main] @ fit.beta[main] - group_part(fit)

    @cached_property
    def configuration_residuals(self) -> Floats:
        codes, weights = self.design.configuration, self.fit.working()[1]
        return np.bincount(codes, weights * self.partial_residuals) / np.bincount(codes, weights)
