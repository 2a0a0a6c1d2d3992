"""The design audit of one analysis, which fits nothing."""

from collections.abc import Iterator, Sequence

import pandas as pd

from sweepstats.analysis.plans import AnalysisPlan
from sweepstats.design.audit import audit_design
from sweepstats.design.design import Design
from sweepstats.design.scales import scales_table
from sweepstats.design.subgrids import Subgrid, find_subgrids
from sweepstats.tables.design import SCALES, SUBGRIDS
from sweepstats.tables.stacking import Piece


def audit_plan(plan: AnalysisPlan) -> Iterator[Piece]:
    yield (plan.name,), audit_tables(plan)
    for name, design in plan.design.strata():
        yield from stratum_audit((plan.name, name), design, find_subgrids(design.data, design.roles))


def audit_tables(plan: AnalysisPlan) -> dict[str, pd.DataFrame]:
    """Those that hold for all its strata."""
    return {SCALES.name: scales_table(plan.scales)}


def stratum_audit(key: tuple[str, str], design: Design, subgrids: Sequence[Subgrid]) -> Iterator[Piece]:
    if design.roles.response in design.data and design.data[design.roles.response].hasnans:
        design = design.take(design.data[design.roles.response].notna().to_numpy())
    yield key, audit_design(design, subgrids)
    for grid in subgrids:
        yield (*key, grid.name), {SUBGRIDS.name: grid.table()}
