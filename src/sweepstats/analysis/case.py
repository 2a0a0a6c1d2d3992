"""The unit of work: one analysis of one subset of one stratum, fitted."""

from dataclasses import dataclass

import pandas as pd

from sweepstats.analysis.plans import AnalysisPlan
from sweepstats.analysis.sweep_fit import SweepFit
from sweepstats.design.design import Design
from sweepstats.errors import FitError, SweepError
from sweepstats.models.base import Fit

Tables = dict[str, pd.DataFrame]
"""Tables by name, without their keys."""


@dataclass(frozen=True)
class Case:
    plan: AnalysisPlan
    subset: str
    design: Design
    seed: int
    fit: Fit
    """The model that the tables report: the user's formula, or else the one from the design."""
    automatic: SweepFit | SweepError
    """The model from the design, which conclusions follow; or why there is none."""
    subgrids: tuple["Case", ...] = ()

    @property
    def conclusions(self) -> SweepFit:
        if isinstance(self.automatic, SweepError):
            raise FitError(str(self.automatic))
        return self.automatic

    @property
    def is_automatic(self) -> bool:
        return isinstance(self.automatic, SweepFit) and self.automatic.fit is self.fit
