"""Each file through its format's reader, and all of them as one table of text."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd

from sweepstats.config.reading import Reading
from sweepstats.errors import SweepError
from sweepstats.ingest import files as suffixes
from sweepstats.ingest.files import display_names
from sweepstats.ingest.layout.table import lengthen_named, to_rows
from sweepstats.ingest.limits import CELLS, FILE_SIZE, JSON_SIZE
from sweepstats.ingest.readers import harness, optuna, recognise
from sweepstats.ingest.readers import records as nested
from sweepstats.ingest.readers.delimited import read_delimited
from sweepstats.ingest.readers.parquet import read_parquet
from sweepstats.ingest.readers.text import read_text
from sweepstats.ingest.rows import Rows, Source, stack
from sweepstats.wording import listing


@dataclass
class _Records:
    """The records of all JSON files. They become one table, as a sweep may have a file for every run."""

    records: list[nested.Record] = field(default_factory=list)
    sources: list[Source] = field(default_factory=list)
    places: list[tuple[int, int]] = field(default_factory=list)
    averages: dict[str, None] = field(default_factory=dict)

    def add(self, text: str, source: Source, path: Path) -> None:
        documents = nested.parse_json(text, source)
        # Ray Tune leaves this file beside the results of a trial that raised.
        failed = path.name == "result.json" and path.with_name("error.txt").exists()
        if failed and not documents and path.with_name("params.json").is_file():
            settings = nested.parse_json(read_text(path.with_name("params.json"), None), source)
            documents = [(1, {"config": document}) for _, document in settings]
        for line, document in documents:
            if harness.is_results(document):
                found, averages = harness.records(document)
                self.averages |= dict.fromkeys(averages)
            else:
                found = list(nested.records_in(document, source))
            self.records += [record | {"status": "error"} for record in found] if failed else found
            self.places += [
                (len(self.sources), line if len(documents) > 1 else at + 1) for at in range(len(found))
            ]
        self.sources.append(source)

    def rows(self, spec: Reading) -> Rows:
        source, line = np.array(self.places, dtype=np.int64).T
        rows = Rows(pd.DataFrame(), tuple(self.sources), source, line)
        rows = from_named(replace(rows, data=nested.to_table(self.records, rows.files)), spec)
        if self.averages:
            rows = rows.noted(
                "summaries", f"Left out as averages of their subtasks: {listing(self.averages)}."
            )
        return rows


def load(files: Sequence[Path] | Rows, spec: Reading, base: Path) -> Rows:
    if isinstance(files, Rows):
        return files
    parts, records, cells = [], _Records(), 0
    for path, name in zip(files, display_names(files, base), strict=True):
        try:
            found = _read_file(path, Source(name), spec, records)
        except OSError as error:
            raise SweepError(
                f"{name} cannot be read: {error.strerror}. Check the file and its permissions."
            ) from None
        parts += found
        cells += sum(part.data.size for part in found)
        CELLS.check(cells, f"The data up to {name}")
    if records.records:
        parts.append(records.rows(spec))
    parts = [part for part in parts if part.data.size]
    if not parts:
        raise SweepError(
            f"There are no rows in {listing(display_names(files, base), 3)}. Name the files with the scores."
        )
    return stack(parts)


def _read_file(path: Path, source: Source, spec: Reading, records: _Records) -> list[Rows]:
    suffix, megabytes = path.suffix.lower(), path.stat().st_size / 1e6
    FILE_SIZE.check(megabytes, source.file)
    if suffix in suffixes.PARQUET:
        return [from_named(read_parquet(path, source), spec)]
    if suffix in suffixes.WORKBOOKS:
        from sweepstats.ingest.readers.workbook import read_workbook

        return [_from_tracker(rows) for rows in read_workbook(path, source, spec)]
    if suffix in suffixes.JSON:
        JSON_SIZE.check(megabytes, source.file)
        records.add(read_text(path, spec.encoding), source, path)
        return []
    return [
        _from_tracker(
            to_rows(optuna.with_one_header_row(read_delimited(read_text(path, spec.encoding), source)), spec)
        )
    ]


def from_named(rows: Rows, spec: Reading) -> Rows:
    """Parquet and JSON have no layout to find, but may still have a column for each group."""
    rows = _from_tracker(rows)
    return lengthen_named(rows, spec) if rows.data.size else rows


def _from_tracker(rows: Rows) -> Rows:
    rows = nested.expand_dict_cells(rows)
    if tracker := recognise(list(rows.data.columns)):
        rows = replace(tracker.tidy(rows), tracker=tracker.NAME)
        return rows.noted("format", f"The data was read as {tracker.NAME}.")
    return nested.shorten_nested_names(rows)
