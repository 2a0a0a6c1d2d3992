"""The unit of work: one analysis of one subset of one stratum."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import pandas as pd

from sweepstats.config.analysis import Analysis
from sweepstats.roles import Roles

if TYPE_CHECKING:
    from sweepstats.analysis.sweep_fit import SweepFit
    from sweepstats.design.scales import Scale
    from sweepstats.models.base import Fit

Tables = dict[str, pd.DataFrame]
"""Tables by name, without their keys."""


@dataclass(frozen=True)
class Case:
    stratum: str
    subset: str
    data: pd.DataFrame
    """The subset's rows in their original units."""
    roles: Roles
    scales: Mapping[str, Scale]
    spec: Analysis
    seed: int
    fit: Fit
    """The model that the tables report: the user's formula, or else the automatic model."""
    design: SweepFit | None
    """The automatic model, which conclusions follow. It is `fit` itself when there is no formula."""
