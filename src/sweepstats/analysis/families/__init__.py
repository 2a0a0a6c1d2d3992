"""The further model families in the pipeline. An ordinary analysis loads none of them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

import pandas as pd

from sweepstats.analysis.case import Case, Tables
from sweepstats.config.analysis import Analysis
from sweepstats.design.scales import Scale
from sweepstats.roles import Roles

if TYPE_CHECKING:
    from sweepstats.analysis.sweep_fit import SweepFit
    from sweepstats.models.base import Fit


def fit_family(
    spec: Analysis,
    data: pd.DataFrame,
    roles: Roles,
    scales: Mapping[str, Scale],
    seed: int,
    design: SweepFit | None,
) -> Fit | None:
    """data: in original units. None for an ordinary analysis."""
    if not spec.kind:
        return None
    from sweepstats.analysis.families.fitting import FITTERS
    from sweepstats.analysis.families.job import Job

    return FITTERS[spec.kind](Job(spec, data, roles, scales, seed, design))


def family_tables(case: Case) -> Tables:
    """Every table of a further family's fit, and the prediction check of any fit that asks for one."""
    tables: Tables = {}
    if case.spec.kind:
        from sweepstats.analysis.families.tabulating import tabulate

        tables |= tabulate(case)
    if case.spec.prediction_check:
        from sweepstats.analysis.families.predictions import predictions

        tables |= predictions(case)
    return tables
