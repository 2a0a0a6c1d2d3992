"""A finding, and the order in which a reader should meet them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import pandas as pd

from sweepstats import wording
from sweepstats.design.factor import Factor
from sweepstats.tables.design import FINDINGS

Severity = Literal["problem", "warning", "note"]

KINDS = (
    *("aliased", "too_few_runs", "nested", "failures_cluster", "empty_cells", "correlated", "one_at_a_time"),
    *("partial_groups", "shared_run", "few_groups", "ceiling", "conditional", "failed_runs", "search"),
    *("constant", "singular", "unused_rows", "not_computed", "internal_error"),
)
MOST_OF_A_KIND = 3


@dataclass(frozen=True)
class Finding:
    kind: str
    severity: Severity
    variables: Sequence[str]
    message: str


def ranked(findings: Iterable[Finding]) -> pd.DataFrame:
    """The findings table, gravest first. Past a few of one kind, the last shown names the others."""
    rows: list[dict[str, Any]] = []
    order = sorted(
        findings, key=lambda f: (("problem", "warning", "note").index(f.severity), KINDS.index(f.kind))
    )
    shown: Counter[str] = Counter()
    for finding in order:
        shown[finding.kind] += 1
        if shown[finding.kind] > MOST_OF_A_KIND:
            continue
        variables, message = list(finding.variables), finding.message
        rest = [other for other in order if other.kind == finding.kind][MOST_OF_A_KIND:]
        if shown[finding.kind] == MOST_OF_A_KIND and rest:
            names = list(dict.fromkeys(name for other in rest for name in other.variables))
            variables += names
            message += f" Not shown: {len(rest)} more like this, for {wording.listing(names)}."
        row = {"kind": finding.kind, "severity": finding.severity, "message": message}
        rows.append(row | {"variables": ",".join(dict.fromkeys(variables))})
    return FINDINGS.frame(rows)


def at(factor: Factor, positions: Iterable[int], last: str = "and") -> str:
    """`alpha 0.3 and 0.4`."""
    return f"{factor.name} {wording.listing((factor.levels[i] for i in positions), most=6, last=last)}"
