"""What the trackers' modules share."""

from collections.abc import Iterable, Mapping

from sweepstats.ingest.rows import Rows
from sweepstats.ingest.vocabulary import Kind, kind_of


def as_setting(name: str) -> Kind:
    """A column known to be an input of the run, which may still be its seed, its dataset or a folder."""
    kind = kind_of(name)
    kept = (Kind.GROUP, Kind.PER, Kind.REPLICATE, Kind.BOOKKEEPING, Kind.PRIVATE, Kind.NAME)
    return kind if kind in kept and name not in {"metric", "split"} else Kind.SETTING


def as_outcome(name: str) -> Kind:
    """A column known to be logged by the run."""
    kind = kind_of(name) or kind_of(name.rpartition("/")[2])
    if kind in (Kind.PRIVATE, Kind.BOOKKEEPING):
        return kind
    is_internal = name.startswith(("_", "system/", "system.", "gradients/", "parameters/"))
    return Kind.SCORE if kind in (None, Kind.SCORE) and not is_internal else Kind.OUTCOME


def mark_prefixed(rows: Rows, settings: Iterable[str] = (), outcomes: Iterable[str] = ()) -> Rows:
    """Mark the columns under these prefixes, and drop the prefix where the rest is a free name."""
    for prefixes, judge in ((settings, as_setting), (outcomes, as_outcome)):
        for prefix in prefixes:
            short = {name: name[len(prefix) :] for name in rows.data if name.lower().startswith(prefix)}
            rows = rows.marked({name: judge(rest) for name, rest in short.items()}).renamed(short)
    return rows


def mark_named(rows: Rows, kinds: Mapping[Kind, str]) -> Rows:
    """Mark the columns that match the comma-separated names; a trailing * matches any ending."""
    marks: dict[str, Kind] = {}
    for kind, names in kinds.items():
        listed = [name.strip().lower() for name in names.split(",")]
        prefixes = tuple(name[:-1] for name in listed if name.endswith("*"))
        marks |= {
            name: kind for name in rows.data if name.lower() in listed or name.lower().startswith(prefixes)
        }
    return rows.marked(marks)
