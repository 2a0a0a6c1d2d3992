"""The design audit: what the runs can and cannot show, before any model is fitted."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import pandas as pd

from sweepstats.design import estimability
from sweepstats.design.audit import cells, losses, overlap, sampling
from sweepstats.design.audit.ceiling import ceiling
from sweepstats.design.audit.coverage import coverage_table
from sweepstats.design.audit.findings import Finding, ranked
from sweepstats.design.design import Design
from sweepstats.design.estimability import Alias, Span
from sweepstats.design.failures import Outcomes
from sweepstats.design.scales import choose_scales
from sweepstats.design.subgrids import Subgrid, find_subgrids
from sweepstats.errors import SweepError, suggest
from sweepstats.ingest.goals import goal_from_name
from sweepstats.roles import Roles


def audit(
    data: pd.DataFrame,
    factors: Sequence[str],
    groups: Sequence[str] = (),
    replicate: str | None = None,
    response: str | None = None,
    per: Sequence[str] = (),
    failed: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """The findings table: `stratum, kind, severity, variables, message`, gravest first in each stratum.

    `failed` has the settings of runs that gave no score. Rows whose `response` is blank count as such.
    """
    roles = Roles(
        response or "",
        _names(factors),
        _names(groups),
        replicate,
        _names(per),
        goal=goal_from_name(response or "") or "max",
    )
    for name in filter(None, roles.columns):
        if name not in data.columns:
            raise SweepError(f'The data have no column "{name}". {suggest(name, data.columns)}')
    if response and data[response].isna().all():
        raise SweepError("The data have no row with a score, so there is nothing to audit.")
    scales = choose_scales(data, roles.factors, "auto")
    design = Design.with_failed(data, roles, scales, {}) if response else Design(data, roles, scales)
    design = replace(design, failed=pd.concat([design.failed, failed]))
    tables = {
        name: audit_design(own, find_subgrids(own.data, roles))["findings"] for name, own in design.strata()
    }
    return pd.concat(tables, names=["stratum"]).reset_index("stratum").reset_index(drop=True)


def audit_design(design: Design, subgrids: Sequence[Subgrid]) -> dict[str, pd.DataFrame]:
    """One stratum's findings, what can be estimated, what was run, and where training broke."""
    main = estimability.span(design)
    tied = estimability.aliases(design, main)
    gaps, outcomes = cells.find_gaps(design), Outcomes(design)
    findings = [
        *_overlaps(design, main, tied),
        *cells.empty_cells(design, gaps, subgrids),
        *cells.one_at_a_time(design),
        *losses.lost_runs(outcomes),
        *losses.missing_runs(design, gaps, subgrids),
        *sampling.group_findings(design),
        *sampling.shared_run(design),
        *sampling.search(design),
        *ceiling(design.data, design.roles),
    ]
    return outcomes.tables() | {
        "findings": ranked(findings),
        "estimable": estimability.estimable_table(design, main, tied),
        "coverage": coverage_table(design, subgrids),
    }


def _overlaps(design: Design, main: Span, tied: Sequence[Alias]) -> Iterator[Finding]:
    said = [{inner.name, outer.name} for inner, outer in design.nestings]
    yield from overlap.aliased([alias for alias in tied if alias.partial or set(alias.factors) not in said])
    yield from overlap.too_few_runs(design, main, tied)
    yield from overlap.nested(design, tied)
    yield from overlap.correlated(design, main, tied)
    yield from overlap.conditional(design)
    yield from overlap.constant(design)


def _names(columns: Sequence[str]) -> tuple[str, ...]:
    return (columns,) if isinstance(columns, str) else tuple(dict.fromkeys(columns))
