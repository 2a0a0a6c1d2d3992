"""The same terms fitted to each of several outcomes."""

from collections.abc import Collection, Mapping
from dataclasses import asdict

import numpy as np
import pandas as pd
from scipy.linalg import block_diag

from sweepstats.arrays import Floats
from sweepstats.models.base import Fit
from sweepstats.models.estimated import DEFAULT_DF
from sweepstats.models.estimates import Estimates
from sweepstats.models.problem import Problem
from sweepstats.tables.models import FACTOR_TESTS


class MultiOutcomeFit(Fit):
    """`parts` has each outcome's own fit. A joint test is that a contrast is zero for every outcome."""

    capabilities = frozenset()

    def __init__(self, problem: Problem, estimates: Estimates, parts: Mapping[str, Fit]) -> None:
        super().__init__(problem, estimates)
        self.parts = dict(parts)
        self.terms = [f"{name}: {term}" for name in parts for term in self.terms]
        self.beta = np.concatenate([part.beta for part in parts.values()])
        own = block_diag(*(np.ones_like(part.vcov) for part in parts.values())) > 0
        self.vcov: Floats = np.where(own, block_diag(*(part.vcov for part in parts.values())), np.nan)

    def coefficients(self, df: str = DEFAULT_DF) -> pd.DataFrame:
        return self._stacked("coefficients", "term", df=df)

    def group_effects(self, groups: Collection[str] | None = None, own: bool = False) -> pd.DataFrame:
        return self._stacked("group_effects", "term", groups=groups, own=False)

    def variance(self) -> pd.DataFrame:
        return self._stacked("variance", "group")

    def correlations(self) -> pd.DataFrame:
        return self._stacked("correlations", "group")

    def factor_tests(self, df: str = DEFAULT_DF) -> pd.DataFrame:
        return FACTOR_TESTS.frame(
            {"factor": factor, **asdict(self.joint_test(rows))} for factor, rows in self.hypotheses().items()
        )

    def _stacked(self, table: str, label: str, **options: object) -> pd.DataFrame:
        frames = {name: getattr(part, table)(**options) for name, part in self.parts.items()}
        named = (frame.assign(**{label: f"{name}: " + frame[label]}) for name, frame in frames.items())
        return pd.concat(named, ignore_index=True)
