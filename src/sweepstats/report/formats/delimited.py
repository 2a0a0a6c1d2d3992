"""A table as the CSV that the page copies."""

import csv
from collections.abc import Iterable, Sequence
from io import StringIO

from sweepstats.report.document import Cell, Sheet, Text
from sweepstats.report.spreadsheet import would_run


def pieces(sheet: Sheet) -> tuple[str, list[str], str]:
    """The header, each row and the footer. What is printed under or beside a number gets its own column."""
    rows = [list(map(_parts, row)) for row in (*sheet.rows, *sheet.footer)]
    header, kept = [], []
    for at, column in enumerate(sheet.columns):
        heading = column.heading.replace("\n", ", ")
        detail = "interval" if column.kind == "number" else "detail"
        for part, name in enumerate([heading, f"{heading} (sd)", f"{heading} ({detail})"]):
            if not part or any(row[at][part] for row in rows):
                header.append(name)
                kept.append((at, part))
    lines = [_line(row[at][part] for at, part in kept) for row in rows]
    return _line(header), lines[: len(sheet.rows)], "".join(lines[len(sheet.rows) :])


def _parts(entry: Cell) -> Sequence[str]:
    spread = "".join(span.text for span in entry.text if span.style == "minor")
    return _plain(entry.text), spread.strip("± \u00a0").replace(",", ""), _plain(entry.detail)


def _plain(words: Text) -> str:
    kept = (s.text.replace(",", "") if s.style == "number" else s.text for s in words if s.style != "minor")
    return "".join(kept).replace("\u00a0", " ").replace("\n", " ")


def _line(fields: Iterable[str]) -> str:
    line = StringIO()
    csv.writer(line, lineterminator="\n").writerow(f"'{f}" if would_run(f) else f for f in fields)
    return line.getvalue()
