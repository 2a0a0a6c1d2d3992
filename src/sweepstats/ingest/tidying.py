"""From files to a table of numbers and labels, up to the point where roles are needed."""

import re
from collections.abc import Sequence
from pathlib import Path

from sweepstats.config.reading import Reading
from sweepstats.errors import SweepError, located
from sweepstats.formula import expressions
from sweepstats.ingest.credentials import redact, without_credentials
from sweepstats.ingest.derive import columns_used, derive
from sweepstats.ingest.exclusions import ExclusionLog, drop_duplicates
from sweepstats.ingest.files import display_names
from sweepstats.ingest.levels import merge_copies, merge_levels
from sweepstats.ingest.limits import CELLS, FILE_SIZE
from sweepstats.ingest.naming import apply_pattern, infer_from_names
from sweepstats.ingest.pairs import spread_metrics, spread_settings
from sweepstats.ingest.privacy import drop_credentials, drop_identifiers, refuse_credentials, scrub
from sweepstats.ingest.readers import companions, format_of, is_settings_file, module
from sweepstats.ingest.readers.list_cells import expand_list_cells
from sweepstats.ingest.readers.opening import File
from sweepstats.ingest.readers.run_settings import attach
from sweepstats.ingest.roles.classify import classify
from sweepstats.ingest.rows import Rows, Source, stack
from sweepstats.ingest.values import type_columns
from sweepstats.ingest.vocabulary import Kind, kind_of
from sweepstats.wording import listing

_MEAN = re.compile(r"(?i)^(mean|avg)[_ ]|[_ .](mean|avg)$")


def tidy(
    files: Sequence[Path] | Rows, spec: Reading, base: Path, kept_columns: Sequence[str] = ()
) -> ExclusionLog:
    named = columns_used(spec)
    kept = [*named, *spec.labels, *kept_columns]
    rows = _as_spelled(load(files, spec, base), [*named, *spec.labels])
    rows = expand_list_cells(rows, spec)
    rows = drop_credentials(type_columns(_given(rows, spec), spec.decimal, spec.labels), kept)
    rows = classify(_given(spread_settings(rows, kept), spec))
    raise_problems(rows, named)
    rows = _as_spelled(spread_metrics(rows, named), named)
    if spec.pattern:
        rows = apply_pattern(rows, spec.pattern)
    rows = merge_copies(merge_levels(infer_from_names(rows, named)), kept)
    log = ExclusionLog(derive(scrub(rows, kept), spec))
    drop_duplicates(log)
    if spec.where:
        with located("where"):
            refuse_credentials(log.kept, spec.where)
            chosen = expressions.keep(spec.where, log.kept.data)
        if not chosen.any():
            raise SweepError(
                f'"{spec.where}" keeps none of the {len(chosen):,} rows of {rows.files}. '
                "Check its values against the data; labels go in quotes.",
                place="where",
            )
        log.exclude(~chosen, f"outside `where`: {redact(spec.where)}")
    log.kept = drop_identifiers(log.kept)
    return log


def raise_problems(rows: Rows, columns: Sequence[str]) -> None:
    for name in columns:
        if name in rows.problems:
            raise SweepError(rows.problems[name])


def _as_spelled(rows: Rows, named: Sequence[str]) -> Rows:
    """Call a column as the user does: in another case, by its full name in the export, or without `mean`."""
    known = {_MEAN.sub("", name).casefold(): name for name in rows.data} | {
        name.casefold(): own for name, own in [*rows.aliases.items(), *zip(rows.data, rows.data, strict=True)]
    }
    plain = {name: name.strip().casefold() for name in named if name not in rows.data}
    found = {known[own]: name for name, own in plain.items() if own in known}
    return rows.renamed({own: name for own, name in found.items() if own in rows.data and own not in named})


def _given(rows: Rows, spec: Reading) -> Rows:
    given = {
        name: Kind.SETTING
        for name in [*(spec.factors or ()), spec.method or ""]
        if (rows.kinds.get(name) or kind_of(name)) is not Kind.CHECKPOINT
    }
    given |= dict.fromkeys(spec.groups or (), Kind.GROUP) | dict.fromkeys(spec.per or (), Kind.PER)
    given |= dict.fromkeys(spec.response or (), Kind.SCORE)
    given |= {spec.replicate or "": Kind.REPLICATE, spec.checkpoint or "": Kind.CHECKPOINT}
    return rows.marked({name: kind for name, kind in given.items() if name in rows.data}, "you named it")


def load(paths: Sequence[Path] | Rows, spec: Reading, base: Path) -> Rows:
    """`paths` are as from `files.find`, or else the table of an object in memory."""
    if isinstance(paths, Rows):
        return paths
    files = [File(path, Source(name)) for path, name in zip(paths, display_names(paths, base), strict=True)]
    secondary = {other for path in paths for other in companions(path)}
    data = [file for file in files if file.path not in secondary and not is_settings_file(file.path)]
    try:
        parts = _read(data, spec)
        if not parts:
            raise SweepError(
                f"There are no rows in {listing(map(str, data), 3)}. Name the files with the scores."
            )
        return attach(stack(parts), data, [file for file in files if is_settings_file(file.path)])
    except SweepError as error:  # it may quote a header or a cell
        error.args = (without_credentials(error.args[0]), *error.args[1:])
        raise
    except OSError as error:
        name = next((str(file) for file in files if str(file.path) == str(error.filename)), None)
        raise SweepError(
            f"{name or listing(map(str, data), 3)} cannot be read: {error.strerror}. "
            "Check the file and its permissions."
        ) from None


def _read(files: list[File], spec: Reading) -> list[Rows]:
    by_reader: dict[str, list[File]] = {}
    for file in files:
        FILE_SIZE.check(file.path.stat().st_size / 1e6, str(file))
        by_reader.setdefault(format_of(file.path).module, []).append(file)
    parts, cells = [], 0
    for reader, own in by_reader.items():
        for part in module(reader).read(own, spec):
            CELLS.check(cells := cells + part.data.size, f"The data up to {part.files}")
            if part.data.size:
                parts.append(part)
    return parts
