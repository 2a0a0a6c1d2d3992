"""Telling titles, header rows and the body apart."""

import re
from dataclasses import dataclass
from itertools import pairwise

from sweepstats.errors import SweepError
from sweepstats.ingest.cells import is_word, parse_either
from sweepstats.ingest.layout.grid import Grid
from sweepstats.ingest.vocabulary import kind_of

LOOK_AHEAD = 60
"""The rows among which the titles end and the header stands."""
_MOST_ROWS = 3
_UNIT = re.compile(r"[-–—%↑↓]|[(\[].{1,12}[)\]]|m?s|sec|min|h|[MG]B")


@dataclass(frozen=True)
class Header:
    labels: dict[int, tuple[str, ...]]
    """For each column's position, its label in each header row, with spanning labels repeated."""
    written: list[list[str]]
    """The header's rows as they stand in the file."""
    titles: list[str]
    line: int

    @property
    def depth(self) -> int:
        return len(next(iter(self.labels.values())))

    def name(self, position: int) -> str:
        """The column's lowest label."""
        return next((label for label in reversed(self.labels[position]) if label), "")


def split_header(grid: Grid, one_row: bool = False) -> tuple[Header, Grid]:
    """`one_row`: the header is known to have a single row, as in a tracker's export."""
    head = grid.head(LOOK_AHEAD)
    start = 0
    while start + 2 < len(head) and _is_title(head[start], head[start + 1 :]):
        start += 1
    if _is_data(head[start]):
        raise SweepError(
            f"{grid.source}, row {grid.line[start]} holds numbers. Add a row of column names above it."
        )
    numeric = [_is_numeric(column) for column in zip(*head[start + 1 :], strict=True)]
    written, end = [head[start]], start + 1
    for at in range(start + 1, len(head) - 1):
        if _holds_units(head[at]):
            end = at + 1
        elif _names_the_index(written, head[at], numeric):
            written, end = [*written, head[at]], at + 1
            break
        elif len(written) < (1 if one_row else _MOST_ROWS) and _continues(written, head[at], numeric):
            written, end = [*written, head[at]], at + 1
        elif _filled(head[at]) != [0]:  # a remark may stand between two header rows
            break
    rows = _spread([[" ".join(cell.split()) for cell in row] for row in written])
    header = Header(
        labels=dict(zip(grid.cells.columns, zip(*rows, strict=True), strict=True)),
        written=written,
        titles=[next(filter(None, row)) for row in head[:start]],
        line=int(grid.line[end - 1]),
    )
    return header, grid.take(slice(end, None))


def _holds_units(row: list[str]) -> bool:
    return all(_UNIT.fullmatch(cell) for cell in row if cell)


def _is_numeric(column: tuple[str, ...]) -> bool:
    numbers = [at for at, cell in enumerate(column) if parse_either(cell)]
    return bool(numbers) and len(numbers) >= sum(map(is_word, column[min(numbers[0], _MOST_ROWS) :]))


def _filled(row: list[str]) -> list[int]:
    return [at for at, cell in enumerate(row) if cell]


def _is_title(row: list[str], below: list[list[str]]) -> bool:
    """A title, a comment or a line such as `Exported:, 2024-05-01`."""
    filled = _filled(row)
    widest = max(len(_filled(other)) for other in below)
    if row[filled[0]].startswith("#") and len(filled) < widest:
        return True
    if len({row[at] for at in filled}) == 1:
        # One label above the scores alone spans them, and is part of the header.
        spans = filled[0] > 0 and len(row[filled[0]]) < 40 and len(_filled(below[0])) > 1
        return widest > 1 and not spans
    names = next((other for other in below if len(_filled(other)) > len(filled)), None)
    if names is None or not filled[-1] < len(filled) <= 3 or names[0] == row[0]:
        return False
    return row[0].endswith(":") or (bool(names[0]) and not any(map(parse_either, names)))


def _is_data(row: list[str]) -> bool:
    """Scores have many digits, while numbers in a header (learning rates, seeds) have few."""
    numbers = [number.value for cell in row if (number := parse_either(cell))]
    long = [value for value in numbers if abs(value) < 1e15 and value % 1 and float(f"{value:.2g}") != value]
    if not long or long[-1] != numbers[-1]:
        return False
    return len(long) > len(numbers) / 2 > 0.5 or not any(kind_of(cell) for cell in row if is_word(cell))


def _continues(header: list[list[str]], row: list[str], numeric: list[bool]) -> bool:
    """Whether a row labels the columns of numbers further, with words or with values such as learning
    rates."""
    over = [cell for cell, flag in zip(header[-1], numeric, strict=True) if flag]
    cells = [cell for cell, flag in zip(row, numeric, strict=True) if flag]
    named = sum(map(is_word, cells))
    spanned = over.count("") + sum(left == right != "" for left, right in pairwise(over))
    if not any(map(parse_either, cells)):
        return (named > 1 and (spanned > 0 or named == len(cells))) or (
            not row[0] and named == len(cells) > 0
        )
    values = [at for at, cell in enumerate(cells) if parse_either(cell)]
    is_full = len(values) > 1 and all(cells[values[0] : values[-1]])
    corner = {upper[0] for upper in header}
    in_corner = not row[0] or (is_word(row[0]) and (corner <= {"", row[0]} or kind_of(row[0]) is not None))
    in_corner |= header[-1][:1] == header[-1][1:2] and numeric[0]  # the sheet has no row labels
    return spanned >= max(1, len(over) / 4) and is_full and in_corner and not _is_data(["", *cells])


def _names_the_index(rows: list[list[str]], row: list[str], numeric: list[bool]) -> bool:
    """pandas writes the row labels' names on a row of their own, below a header of several rows."""
    filled = _filled(row)
    if len(rows) < 2 or filled[-1] >= len(filled) or not any(numeric[len(filled) :]):
        return False
    return all(is_word(row[at]) and (not rows[-1][at] or kind_of(row[at])) for at in filled)


def _spread(rows: list[list[str]]) -> list[list[str]]:
    """Carry each upper label to the right, over the blanks that have labels below them."""
    spread = [list(row) for row in rows]
    for level, row in enumerate(spread[:-1]):
        for at in range(1, len(row)):
            has_below = all(
                any(lower[side] not in {"", row[side]} for lower in rows[level + 1 :])
                for side in (at - 1, at)
            )
            if not row[at] and has_below and all(upper[at] == upper[at - 1] for upper in spread[:level]):
                row[at] = row[at - 1]
    return spread
