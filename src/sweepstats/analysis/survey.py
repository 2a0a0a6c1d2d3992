"""The design audit of one analysis, stratum by stratum."""

from dataclasses import dataclass

from sweepstats.analysis.scope import Scope
from sweepstats.design.audit import audit_stratum
from sweepstats.design.scales import scales_table
from sweepstats.design.subgrids import Subgrid, find_subgrids
from sweepstats.tables.design import SCALES, SUBGRIDS
from sweepstats.tables.stacking import Piece


@dataclass(frozen=True)
class Survey:
    tables: list[Piece]
    subgrids: dict[str, list[Subgrid]]
    """By stratum, the sub-grids to fit beside the pooled model."""


def survey(scope: Scope) -> Survey:
    tables: list[Piece] = [((scope.name,), {SCALES.name: scales_table(scope.scales)})]
    to_fit = {}
    for stratum, rows, failed in scope.strata():
        rows = scope.scored(rows)
        grids = find_subgrids(rows, scope.roles)
        audited = audit_stratum(rows, scope.roles, scope.design_scales, failed, grids)
        tables.append(((scope.name, stratum), audited))
        tables += [((scope.name, stratum, grid.name), {SUBGRIDS.name: grid.table()}) for grid in grids]
        to_fit[stratum] = grids if scope.spec.splits else []
    return Survey(tables, to_fit)
