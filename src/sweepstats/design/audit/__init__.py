"""The design audit: what the runs can and cannot show, before any model is fitted."""

from collections.abc import Iterator, Mapping, Sequence

import pandas as pd

from sweepstats import wording
from sweepstats.design import estimability
from sweepstats.design.audit import cells, failures, overlap, sampling
from sweepstats.design.audit.ceiling import ceiling
from sweepstats.design.audit.coverage import coverage_table
from sweepstats.design.audit.findings import Finding, ranked
from sweepstats.design.estimability import Alias, Span
from sweepstats.design.layout import Layout
from sweepstats.design.scales import Scale, choose_scales
from sweepstats.design.strata import strata
from sweepstats.design.subgrids import Subgrid, find_subgrids
from sweepstats.errors import SweepError, suggest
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
    roles = Roles(response or "", _names(factors), _names(groups), replicate, _names(per))
    for name in filter(None, roles.columns):
        if name not in data.columns:
            raise SweepError(f'The data have no column "{name}". {suggest(name, data.columns)}')
    scored = data[response].notna() if response else pd.Series(True, index=data.index)
    if not scored.any():
        raise SweepError("The data have no row with a score, so there is nothing to audit.")
    data, lost = data[scored], pd.concat([data[~scored], failed])
    scales = choose_scales(data, roles.factors, "auto")
    tables = {
        name: audit_stratum(rows, roles, scales, own, find_subgrids(rows, roles))["findings"]
        for name, rows, own in strata(data, roles.per, lost)
    }
    return pd.concat(tables, names=["stratum"]).reset_index("stratum").reset_index(drop=True)


def audit_stratum(
    data: pd.DataFrame,
    roles: Roles,
    scales: Mapping[str, Scale],
    failed: pd.DataFrame | None,
    subgrids: Sequence[Subgrid],
) -> dict[str, pd.DataFrame]:
    """The `findings`, `estimable` and `coverage` tables of one stratum, from its rows in original units."""
    failed = pd.DataFrame() if failed is None else failed
    layout = Layout.of(data, roles.factors, scales)
    main = estimability.span(layout)
    tied = estimability.aliases(layout, main)
    gaps = cells.find_gaps(layout)
    findings = [
        *_overlaps(layout, main, tied),
        *cells.empty_cells(layout, gaps, subgrids),
        *cells.one_at_a_time(layout),
        *failures.losses(data, roles, layout, failed, gaps, subgrids),
        *sampling.group_findings(data, roles, layout),
        *sampling.shared_run(data, roles, layout),
        *sampling.search(layout),
        *ceiling(data, roles),
    ]
    return {
        "findings": ranked(findings),
        "estimable": estimability.estimable_table(layout, main, tied),
        "coverage": coverage_table(layout, failed, subgrids),
    }


def singular_finding(variance: pd.DataFrame, subset: str = "all") -> pd.DataFrame:
    """The finding for a fit that is singular, from its `variance` table."""
    zero = variance[variance["std_dev"] <= 1e-4 * variance["std_dev"].iloc[-1]]
    names = [
        g if t == "Intercept" else f"{t} by {g}" for g, t in zip(zero["group"], zero["term"], strict=True)
    ]
    what = f"no variation is left for {wording.listing(names)}" if names else "two random terms move as one"
    message = (
        f"{'The fit' if subset == 'all' else f'The fit of sub-grid {subset}'} is singular: {what}. That is "
        "a result, not a failure, and the estimates stand. More runs or groups would show whether the "
        "variation is absent or only small."
    )
    return ranked([Finding("singular", "note", list(zero["group"]), message)])


def _overlaps(layout: Layout, main: Span, tied: Sequence[Alias]) -> Iterator[Finding]:
    said = [{inner.name, outer.name} for inner, outer in layout.nestings]
    yield from overlap.aliased([alias for alias in tied if set(alias.factors) not in said])
    yield from overlap.too_few_runs(layout, main, tied)
    yield from overlap.nested(layout)
    yield from overlap.correlated(layout, main, tied)
    yield from overlap.conditional(layout)
    yield from overlap.constant(layout)


def _names(columns: Sequence[str]) -> tuple[str, ...]:
    return (columns,) if isinstance(columns, str) else tuple(dict.fromkeys(columns))
