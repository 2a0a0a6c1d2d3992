"""CSV, TSV and their relatives."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
from pyarrow import csv

from sweepstats.config.reading import Reading
from sweepstats.errors import SweepError
from sweepstats.ingest.layout.grid import Grid
from sweepstats.ingest.layout.table import to_rows
from sweepstats.ingest.limits import CELLS, COLUMNS
from sweepstats.ingest.readers import recognise
from sweepstats.ingest.readers.opening import File
from sweepstats.ingest.readers.optuna import with_one_header_row
from sweepstats.ingest.readers.tables import declare
from sweepstats.ingest.rows import Rows, Source

_END = "~end~"
_QUOTED = re.compile(r'"[^"]*"')
_QUOTED_CELL = r'"[^"]*+(?:""[^"]*+)*+"'
_PICKLES = {".pkl", ".pickle", ".joblib", ".pt", ".pth", ".ckpt", ".bin"}


def read(files: Sequence[File], spec: Reading) -> Iterator[Rows]:
    for file in files:
        if _PICKLES & set(map(str.lower, file.path.suffixes)):
            raise SweepError(
                f"{file} is a pickle, which can run code when it is loaded, so it is not read. "
                "Load it yourself and pass the object to ss.analyze, or save its table as CSV."
            )
        grid = read_delimited(file.text(spec.encoding), file.source)
        yield declare(to_rows(with_one_header_row(grid), spec, recognise))


def read_delimited(text: str, source: Source) -> Grid:
    if "\x00" in text:
        raise SweepError(
            f"{source} holds NUL bytes, so it is no plain text table. Save it again as CSV in UTF-8; "
            "if it is UTF-16 without a byte-order mark, set `encoding: utf-16-le` in the config."
        )
    first, delimiter = 1, _delimiter(text[:200_000])
    if declared := re.match(r'"?sep=([\t !#-~])"?[^\r\n]*(?:\r\n|\r|\n)', text):  # Excel's hint
        first, delimiter, text = 2, declared[1], text[declared.end() :]
    if text.startswith("```"):  # copied from a chat or a README
        text = re.sub(r"(?m)^```\w*\r?$", "", text)
    if delimiter == "|":  # the rule under a Markdown table's header
        text = re.sub(r"(?m)^(?=[^\n]*---)[-:+| ]++(?=\r?$)", "", text)
    if len(text) > CELLS.most:
        CELLS.check(text.count(delimiter) + text.count("\n"), str(source))
    return Grid.from_columns(source, _columns(_unpadded(text, delimiter), delimiter, source), first)


def _delimiter(text: str) -> str:
    """The mark found on the most lines, leaving out quoted text and what may be decimal commas."""
    lines = [line for line in _QUOTED.sub('""', text).splitlines()[:200] if line.strip() and line[0] != "#"]
    counts = {mark: sum(mark in line for line in lines) for mark in "\t;|"}
    rival = max(counts, key=counts.__getitem__)
    commas = sum(bool(re.search(r"(?<!\d),|,(?!\d)", line)) for line in lines)
    if counts[rival] and counts[rival] >= max(commas, len(lines) / 3):
        return rival
    return "," if 2 * sum("," in line for line in lines) >= len(lines) or commas > 1 else " "


def _unpadded(text: str, delimiter: str) -> str:
    """Without the spaces at the start of cells, where they would hide a quote or count as separators."""
    if delimiter != " " and not ('"' in text and ' "' in text):
        return text
    start = rf"(?<![^\r\n{re.escape(delimiter)}])"
    return re.sub(rf"{start}(?: *+({_QUOTED_CELL})| ++)", r"\1", text)


def _columns(text: str, delimiter: str, source: Source) -> list[pa.ChunkedArray]:
    """The rows of the usual length are parsed in one pass, and those of each other length in one more."""
    head = _QUOTED.sub("", text[:200_000]).splitlines()[:200] or [""]
    usual = Counter(line.count(delimiter) + 1 for line in head).most_common(1)[0][0]
    COLUMNS.check(usual, str(source))
    table, others = _parse_closed(text, delimiter, usual, source)
    if not others:
        return table.columns
    height = len(table) + len(others)
    widest = max(others, key=lambda row: row.actual_columns)
    COLUMNS.check(widest.actual_columns, f"{source}, row {widest.number}")
    CELLS.check(max(usual, widest.actual_columns) * height, str(source))
    by_width: dict[int, list[csv.InvalidRow]] = {}
    for row in others:
        by_width.setdefault(row.actual_columns, []).append(row)
    parts = [
        _parse("".join(f"{row.text}\n" for row in rows), delimiter, width)[0]
        for width, rows in by_width.items()
    ]
    moved = np.array([row.number - 1 for rows in by_width.values() for row in rows])
    order = np.argsort(np.r_[np.delete(np.arange(height), moved), moved])
    whole = pa.concat_tables([table, *parts], promote_options="default").take(order)
    return [column.fill_null("") for column in whole.columns]


def _parse_closed(
    text: str, delimiter: str, width: int, source: Source
) -> tuple[pa.Table, list[csv.InvalidRow]]:
    """A quote that is never closed swallows the last row, so one is added to tell."""
    if '"' not in text:
        return _parse(text if text.endswith("\n") else f"{text}\n", delimiter, width)
    ending = "" if text.endswith("\n") else "\n"
    table, others = _parse(f"{text}{ending}{_END}{delimiter * (width - 1)}", delimiter, width)
    height = len(table) + len(others)
    if (others and others[-1].number == height) or table[0][-1].as_py() != _END:
        raise SweepError(f'{source}, row {height}: a quote (") is never closed. Close it or remove it.')
    return table.slice(0, len(table) - 1), others


def _parse(text: str, delimiter: str, width: int) -> tuple[pa.Table, list[csv.InvalidRow]]:
    """The rows with this many cells, and the others."""
    others: list[csv.InvalidRow] = []

    def set_aside(row: csv.InvalidRow) -> str:
        others.append(row)
        return "skip"

    content, names = text.encode(), [str(position) for position in range(width)]
    table = csv.read_csv(
        pa.BufferReader(content),
        csv.ReadOptions(column_names=names, use_threads=False, block_size=len(content) + 1),
        csv.ParseOptions(
            delimiter=delimiter,
            newlines_in_values='"' in text,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string()), check_utf8=False),
    )
    return table, others
