"""From files to a table of numbers and labels, up to the point where roles are needed."""

from collections.abc import Sequence
from pathlib import Path

from sweepstats.config.reading import Reading
from sweepstats.errors import SweepError, located
from sweepstats.formula import expressions
from sweepstats.ingest.derive import columns_used, derive
from sweepstats.ingest.duplicates import drop_duplicates
from sweepstats.ingest.exclusions import ExclusionLog
from sweepstats.ingest.kinds import classify
from sweepstats.ingest.levels import merge_levels
from sweepstats.ingest.loading import load
from sweepstats.ingest.metrics import spread_metrics
from sweepstats.ingest.naming import apply_pattern, infer_from_names
from sweepstats.ingest.privacy import scrub
from sweepstats.ingest.rows import Rows
from sweepstats.ingest.values import type_columns
from sweepstats.ingest.vocabulary import Kind, kind_of


def tidy(
    files: Sequence[Path] | Rows, spec: Reading, base: Path, kept_columns: Sequence[str] = ()
) -> ExclusionLog:
    named = columns_used(spec)
    rows = _as_spelled(load(files, spec, base), [*named, *spec.labels])
    rows = rows.marked(_given_kinds(rows, spec))
    rows = classify(type_columns(rows, spec.decimal, spec.labels))
    raise_problems(rows, named)
    rows = _as_spelled(spread_metrics(rows, named), named)
    if spec.pattern:
        rows = apply_pattern(rows, spec.pattern)
    rows = merge_levels(infer_from_names(rows, named))
    log = ExclusionLog(derive(scrub(rows, [*named, *spec.labels, *kept_columns]), spec))
    drop_duplicates(log)
    if spec.where:
        with located("where"):
            kept = expressions.keep(spec.where, log.kept.data)
        if not kept.any():
            raise SweepError(
                f'where: "{spec.where}" keeps none of the {len(kept):,} rows of {rows.files}. '
                f"Check its values "
                "against the data; labels go in quotes."
            )
        log.exclude(~kept, f"outside `where`: {spec.where}")
    return log


def raise_problems(rows: Rows, columns: Sequence[str]) -> None:
    for name in columns:
        if name in rows.problems:
            raise SweepError(rows.problems[name])


def _as_spelled(rows: Rows, named: Sequence[str]) -> Rows:
    """Call a column as the user does: in another letter case, or by its full name in the export."""
    known = {
        name.casefold(): own for name, own in [*rows.aliases.items(), *zip(rows.data, rows.data, strict=True)]
    }
    found = {
        known[name.casefold()]: name for name in named if name not in rows.data and name.casefold() in known
    }
    return rows.renamed({own: name for own, name in found.items() if own in rows.data and own not in named})


def _given_kinds(rows: Rows, spec: Reading) -> dict[str, Kind]:
    given = {
        name: Kind.SETTING
        for name in spec.factors or ()
        if (rows.kinds.get(name) or kind_of(name)) is not Kind.CHECKPOINT
    }
    given |= dict.fromkeys(spec.groups or (), Kind.GROUP) | dict.fromkeys(spec.per or (), Kind.PER)
    given |= dict.fromkeys(spec.response or (), Kind.SCORE)
    given |= {spec.replicate or "": Kind.REPLICATE, spec.checkpoint or "": Kind.CHECKPOINT}
    return {name: kind for name, kind in given.items() if name in rows.data}
