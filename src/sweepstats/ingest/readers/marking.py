"""What the trackers' modules share."""

from collections.abc import Iterable, Mapping

import pandas as pd

from sweepstats.ingest.rows import Rows
from sweepstats.ingest.vocabulary import Kind, kind_of

_SEPARATORS = str.maketrans(" ./", "___")
_INTERNAL = ("_", "system/", "system.", "gradients/", "parameters/")


def plain(name: str) -> str:
    """A header as trackers are told by: `Params Lr`, `params.lr` and `PARAMS_LR` are all `params_lr`."""
    return name.lower().translate(_SEPARATORS)


def column(rows: Rows, *names: str) -> str | None:
    """The column with one of these names, however it was retyped."""
    wanted = set(map(_joined, names))
    return next((name for name in rows.data if _joined(name) in wanted), None)


def _joined(name: str) -> str:
    """`runName` is also retyped as `Run Name`. A leading underscore marks a tracker's own column."""
    return plain(name[:1]) + plain(name[1:]).replace("_", "")


def is_filled(values: pd.Series) -> pd.Series:
    return values.notna() & (values != "")


def as_logged(name: str) -> Kind:
    """A column that the run logged. The tracker's own measurements are no scores."""
    return Kind.OUTCOME if name.startswith(_INTERNAL) else Kind.LOGGED


def as_outcome(name: str) -> Kind:
    """A logged column that appears once the others have their kinds."""
    kind = kind_of(name) or kind_of(name.rpartition("/")[2])
    if kind in (Kind.PRIVATE, Kind.BOOKKEEPING):
        return kind
    return Kind.SCORE if kind in (None, Kind.SCORE) and as_logged(name) is Kind.LOGGED else Kind.OUTCOME


def mark_prefixed(rows: Rows, kind: Kind, *prefixes: str, retyped: bool = True) -> Rows:
    """Mark the columns under these prefixes, and drop the prefix where the rest is a free name."""
    spelling = plain if retyped else str.lower
    for prefix in prefixes:
        short = {
            name: name[len(prefix) :] for name in rows.data if spelling(name).startswith(spelling(prefix))
        }
        kinds = {name: as_logged(rest) if kind is Kind.LOGGED else kind for name, rest in short.items()}
        rows = rows.marked(kinds).renamed(short)
    return rows


def mark_named(rows: Rows, kinds: Mapping[Kind, str]) -> Rows:
    """Mark the columns that match the comma-separated names; a trailing * matches any ending."""
    marks: dict[str, Kind] = {}
    for kind, names in kinds.items():
        marks |= dict.fromkeys(matching(rows.data, names), kind)
    return rows.marked(marks)


def matching(columns: Iterable[str], names: str) -> list[str]:
    listed = [plain(name.strip()) for name in names.split(",")]
    prefixes = tuple(name[:-1] for name in listed if name.endswith("*"))
    whole = set(map(_joined, listed))
    return [name for name in columns if _joined(name) in whole or plain(name).startswith(prefixes)]
