"""The account of every column that was read."""

from collections.abc import Collection, Sequence

import pandas as pd

from sweepstats.ingest.credentials import redact
from sweepstats.ingest.kinds import varies
from sweepstats.ingest.reasons import Basis
from sweepstats.ingest.rows import Rows
from sweepstats.ingest.vocabulary import Kind
from sweepstats.roles import Roles
from sweepstats.tables.inputs import COLUMNS
from sweepstats.wording import quoted

USED = ("response", "factor", "method", "group", "per", "replicate", "checkpoint", "spread", "named")
"""The roles of the columns that reach the results."""
_UNUSED = {Kind.SCORE: "outcome", Kind.OUTCOME: "outcome", Kind.NAME: "id", Kind.STATUS: "status"}
_LEFT_OUT = {
    "outcome": "measurements",
    "derived": "following from other columns",
    "id": "names of runs",
    "unused": "not needed",
    "bookkeeping": "bookkeeping",
    "private": "names of machines or people",
    "credential": "credentials",
}


def used_columns(all_roles: Sequence[Roles], curve: str | None) -> dict[str, str]:
    """The role of each column that the automatic analysis uses."""
    roles = all_roles[0]
    columns: dict[str, Sequence[str | None]] = {
        "spread": [own.spread for own in all_roles],
        "factor": roles.factors,
        "group": roles.groups,
        "per": roles.per,
        "replicate": [roles.replicate],
        "method": [roles.method],
        "checkpoint": [curve or roles.checkpoint],
        "response": [own.response for own in all_roles],
    }
    return {name: role for role, names in columns.items() for name in names if name is not None}


def account(rows: Rows, used: dict[str, str], named: Collection[str]) -> pd.DataFrame:
    """`rows` are as they were read, before any was excluded."""
    found = {name: _role(rows, name, used.get(name), name in named) for name in rows.data}
    found |= {name: why for name, why in rows.omitted.items() if name not in found}
    for source in rows.sources:
        for name, (_, header) in source.columns.items():
            if name not in found:
                found[name] = ("layout", "it was read into other columns, or only repeats them")
            elif header not in rows.aliases and header and rows.kinds.get(name) is Kind.SCORE:
                found.setdefault(header, ("layout", f'its cells became "{name}"'))
    return COLUMNS.frame(
        {"column": redact(name), "role": role, "reason": redact(why)} for name, (role, why) in found.items()
    )


def is_derived(rows: Rows, name: str) -> bool:
    """Whether the column only restates others."""
    return rows.reason(name).basis is Basis.DERIVED


def _role(rows: Rows, name: str, role: str | None, is_named: bool) -> tuple[str, str]:
    kind, reason = rows.kinds[name], rows.reason(name).text
    if role == "spread":
        return role, "it holds the standard deviation of each score"
    if role == "response" and kind is not Kind.SCORE:
        return role, "it is the only measurement"
    if role:
        return role, reason or "it tells the runs apart"
    if is_named:
        return "named", "the config uses it"
    if not varies(rows.data[name]):
        return "constant", "it has one value" if rows.data[name].count() else "it is empty"
    if is_derived(rows, name):
        return "derived", reason
    if kind is Kind.SCORE:
        return "outcome", "it is another score than the response"
    if kind in _UNUSED:
        return _UNUSED[kind], reason
    return "unused", f"it looks like a {kind.name.lower()}, but {_why_not(kind)}"


def _why_not(kind: Kind) -> str:
    if kind is Kind.CHECKPOINT:
        return "does not trace each run's curve, or another column does"
    return "is not among the factors" if kind is Kind.SETTING else "another column has that role"


def left_out(columns: pd.DataFrame) -> list[tuple[str, str]]:
    """A note that names the varying columns which no analysis uses."""
    names = {role: columns.loc[columns["role"] == role, "column"].tolist() for role in _LEFT_OUT}
    parts = [f"{quoted(own, 6)} ({_LEFT_OUT[role]})" for role, own in names.items() if own]
    message = f"Columns left out: {'; '.join(parts)}. The columns table gives each reason."
    return [("columns", message)] if parts else []
