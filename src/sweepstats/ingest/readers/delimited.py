"""CSV, TSV and their relatives."""

import csv
import io
import re

import pyarrow as pa
from pyarrow import csv as arrow_csv

from sweepstats.errors import SweepError
from sweepstats.ingest.layout.grid import Grid
from sweepstats.ingest.limits import CELLS, COLUMNS
from sweepstats.ingest.rows import Source

_LARGE = 1_000_000
_END = "\x00"
_QUOTED = re.compile(r'"[^"]*"')


def read_delimited(text: str, source: Source) -> Grid:
    if _END in text:
        raise SweepError(
            f"{source} holds NUL bytes, so it is no plain text table. Save it again as CSV in UTF-8; "
            f"if it is "
            "UTF-16 without a byte-order mark, set `encoding: utf-16-le` in the config."
        )
    first, delimiter = 1, _delimiter(text[:200_000])
    if declared := re.match(r'"?sep=(.)"?[^\r\n]*(?:\r\n|\r|\n)', text):  # Excel's hint
        first, delimiter, text = 2, declared[1], text[declared.end() :]
    if text.startswith("```"):  # copied from a chat or a README
        text = re.sub(r"(?m)^```\w*\r?$", "", text)
    if delimiter == " ":
        text = re.sub(r"(?m)^ +", "", text)
    if len(text) > CELLS.most:
        CELLS.check(text.count(delimiter) + text.count("\n"), str(source))
    if len(text) > _LARGE and (columns := _rectangle(text, delimiter, source)):
        return Grid.from_columns(source, columns, first)
    return Grid.from_rows(source, _ragged(text, delimiter, source), first)


def _delimiter(text: str) -> str:
    """The mark found on the most lines, leaving out quoted text and what may be decimal commas."""
    lines = [line for line in _QUOTED.sub('""', text).splitlines()[:200] if line.strip() and line[0] != "#"]
    counts = {mark: sum(mark in line for line in lines) for mark in "\t;|"}
    rival = max(counts, key=counts.__getitem__)
    commas = sum(bool(re.search(r"(?<!\d),|,(?!\d)", line)) for line in lines)
    if counts[rival] and counts[rival] >= max(commas, len(lines) / 3):
        return rival
    return "," if 2 * sum("," in line for line in lines) >= len(lines) or commas > 1 else " "


def _rectangle(text: str, delimiter: str, source: Source) -> list[pa.ChunkedArray] | None:
    """The quick way, for a large file whose rows are all as long as the first."""
    width = len(
        _ragged(text[:_LARGE].partition("\n")[0].partition("\r")[0].replace('"', ""), delimiter, source)[0]
    )
    quoted = '"' in text
    if (
        delimiter == " "
        or not delimiter.isascii()
        or (quoted and (f'{delimiter} "' in text or text.count('"') % 2))
    ):
        return None
    content = text.encode()
    names = [str(position) for position in range(width)]
    try:
        return arrow_csv.read_csv(
            pa.BufferReader(content),
            arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=len(content) + 1),
            arrow_csv.ParseOptions(delimiter=delimiter, newlines_in_values=quoted, ignore_empty_lines=False),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string()), check_utf8=False),
        ).columns
    except pa.ArrowInvalid:
        return None


def _ragged(text: str, delimiter: str, source: Source) -> list[list[str]]:
    # A quote that is never closed swallows the last line, which is there to tell.
    stream = io.StringIO(f"{text}\n{_END}", newline="")
    rows: list[list[str]] = []
    width = 0
    limit = csv.field_size_limit(len(text) + 3)
    try:
        for row in csv.reader(stream, delimiter=delimiter, skipinitialspace=True):
            rows.append(row)
            if len(row) > width or len(rows) % 4096 == 0:
                width = max(width, len(row))
                COLUMNS.check(width, f"{source}, row {len(rows)}")
                CELLS.check(width * len(rows), str(source))
    except (csv.Error, ValueError) as error:
        raise SweepError(
            f"{source}, row {len(rows) + 1} is not CSV ({error}). Save the file again."
        ) from None
    finally:
        csv.field_size_limit(limit)
    if rows.pop() != [_END]:
        raise SweepError(
            f'{source}, row {len(rows) + 1}: a quote (") is never closed. Close it or remove it.'
        )
    if delimiter == "|":  # the rule under a Markdown table's header
        rows = [[] if re.fullmatch(r"[-:+ ]*---[-:+ ]*", "".join(row)[:2000]) else row for row in rows]
    return rows
