"""Excel and OpenDocument workbooks: several sheets, and merged cells."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from itertools import compress
from pathlib import Path
from statistics import median
from typing import Any

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from sweepstats.config.reading import Reading
from sweepstats.errors import SweepError, suggest
from sweepstats.ingest import vocabulary as vocab
from sweepstats.ingest.cells import as_text, parse_either
from sweepstats.ingest.layout.grid import Grid
from sweepstats.ingest.layout.table import to_rows
from sweepstats.ingest.limits import CELLS, COLUMNS, SHEET_CELLS
from sweepstats.ingest.readers import recognise
from sweepstats.ingest.readers.archive import Cell, Formatting, Merge, damaged, inspect
from sweepstats.ingest.readers.opening import File
from sweepstats.ingest.readers.optuna import with_one_header_row
from sweepstats.ingest.readers.tables import declare
from sweepstats.ingest.rows import Rows, Source
from sweepstats.ingest.vocabulary import Kind
from sweepstats.wording import count, listing


def read(files: Sequence[File], spec: Reading) -> Iterator[Rows]:
    for file in files:
        yield from map(declare, read_workbook(file.path, file.source, spec))


def read_workbook(path: Path, source: Source, spec: Reading) -> list[Rows]:
    """A table for each sheet with scores. They must have the same columns, unless the user chose them."""
    notes: list[tuple[str, str]] = []
    grids = list(_grids(path, source, spec, notes))
    tables = [grid for grid in grids if spec.sheets or _has_scores(grid)] or grids[:1]
    others = [] if spec.sheets else _without_response(tables, spec.response or ())
    tables = [grid for grid in tables if not any(grid is own for own in others)]
    grids = [grid for grid in grids if not any(grid is own for own in others)]
    if others:
        names = listing(f'"{grid.source.sheet}"' for grid in others)
        notes.append(("layout", f"{source.file}: sheet {names} was left out, as it is for other scores."))
    parts = [to_rows(with_one_header_row(grid), spec, recognise) for grid in tables]
    if not parts:
        return []
    headers = [{name.casefold() for name in part.data} for part in parts]
    if not spec.sheets and any(header != headers[0] for header in headers):
        names = listing((f'"{grid.source.sheet}"' for grid in tables), last="or")
        raise SweepError(
            f"{source.file}: its sheets have different columns. Which should be read: {names}? "
            f'Add --sheet "{tables[0].source.sheet}" (`sheets:` in a config).'
        )
    if skipped := [
        f'"{grid.source.sheet}"' for grid in grids if len(grid) and not any(grid is own for own in tables)
    ]:
        parts[0] = parts[0].noted(
            "layout", f"{source.file}: no table of scores was found on sheet {listing(skipped)}."
        )
    return [replace(parts[0], notes=(*parts[0].notes, *notes)), *parts[1:]]


def _without_response(tables: list[Grid], responses: Sequence[str]) -> list[Grid]:
    """The sheets whose names and headers have other metrics and not the user's, if some sheet has that."""
    texts = [[str(grid.source.sheet), *(cell for row in grid.head(10) for cell in row)] for grid in tables]
    wanted = [set(vocab.words(name)) for name in responses]
    has = [any(name <= set(vocab.words(text)) for text in own for name in wanted) for own in texts]
    metrics = {metric for name in responses for metric in vocab.metrics_in(name)}
    return [
        grid
        for grid, own, is_kept in zip(tables, texts, has, strict=True)
        if any(has) and not is_kept and _has_other_scores(own, metrics)
    ]


def _has_other_scores(texts: list[str], metrics: set[str]) -> bool:
    """`acc` may be `accuracy`, so metrics are told apart by their first letters."""
    named = [text for text in texts if vocab.kind_of(text) in (Kind.SCORE, Kind.OUTCOME)]
    found = {metric[:3] for text in named for metric in vocab.metrics_in(text)}
    return bool(named) and not found & {metric[:3] for metric in metrics}


def _grids(path: Path, source: Source, spec: Reading, notes: list[tuple[str, str]]) -> Iterator[Grid]:
    formatting, cells = inspect(path, source.file), 0
    try:
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            for name in spec.sheets or ():
                if name not in book.sheet_names:
                    raise SweepError(
                        f'{source.file} has no sheet "{name}". {suggest(name, book.sheet_names)}'
                    )
            visible = [
                about.name
                for about in book.sheets_metadata
                if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible
            ]
            for name in spec.sheets or visible:
                shown = formatting.get(name, Formatting())
                sheet = book.get_sheet_by_name(name, load_merged_cells=shown.merges is None)
                grid = _grid(sheet, shown, replace(source, sheet=name), notes)
                CELLS.check(cells := cells + grid.cells.size, source.file)
                yield grid
    except CalamineError:
        raise damaged(source.file) from None
    except BaseException as error:
        if type(error).__name__ == "PanicException":  # calamine's Rust code met a broken file
            raise damaged(source.file) from None
        raise


def _grid(sheet: CalamineSheet, shown: Formatting, source: Source, notes: list[tuple[str, str]]) -> Grid:
    height, width = (size + 1 for size in sheet.end or (-1, -1))
    COLUMNS.check(width, str(source))
    SHEET_CELLS.check(height * width, str(source))
    values = sheet.to_python(skip_empty_area=False)
    rows = [[as_text(cell) for cell in row] for row in values]
    if percentages := _percentages(values, shown):
        for row, column in percentages:
            rows[row][column] = f"{as_text(round(100 * percentages[row, column], 10))}%"
        notes.append(
            ("values", f"{source}: percentages were read as shown, like the plain numbers near them.")
        )
    for (row, column), is_day_first in shown.yearless.items():
        if row < height and column < width and isinstance(day := values[row][column], date):
            rows[row][column] = f"{day.day}-{day.month}" if is_day_first else f"{day.month}-{day.day}"
    if hidden := [row + 1 for row in shown.hidden_rows if row < height and any(rows[row])]:
        message = (
            f"{source}: {count(len(hidden), 'row')} that the sheet hides or filters out ({listing(hidden)}) "
            "went into the analysis. To leave rows out, delete them or use --where."
        )
        notes.append(("hidden rows", message))
    merges = (sheet.merged_cell_ranges or []) if shown.merges is None else shown.merges
    return Grid.from_rows(source, _unmerged(rows, merges, source))


def _percentages(values: list[list[Any]], shown: Formatting) -> dict[Cell, float]:
    """The cells shown as 80.1% and stored as 0.801, if plain numbers like 80.1 stand among or beside them."""
    if not shown.percentages:
        return {}
    stored: dict[Cell, float] = {}
    marked, plain = defaultdict(list), defaultdict(list)
    for row, cells in enumerate(values):
        for column, cell in enumerate(cells):
            if isinstance(cell, float | int) and (row, column) in shown.percentages:
                stored[row, column] = cell
                marked[column].append(100 * abs(cell))
            elif isinstance(cell, float | int):
                plain[column].append(abs(cell))
    for column, own in marked.items():
        size = median(own)
        beside = [median(plain[at]) for at in (column - 1, column + 1) if any(one % 1 for one in plain[at])]
        if any(other > max(1, size / 10) for other in plain[column]):
            return stored
        if any(size / 2 < other < 2 * size for other in beside):
            return stored
    return {}


def _unmerged(rows: list[list[str]], merges: list[Merge], source: Source) -> list[list[str]]:
    """Each merged cell's text in all of its cells. A row with no text of its own only adds height."""
    has_text, covered = [any(row) for row in rows], 0
    for (top, left), (bottom, right) in merges:
        if top < len(rows) and left < len(rows[top]):
            span = min(right + 1, len(rows[top])) - left
            SHEET_CELLS.check(covered := covered + span * len(rows[top : bottom + 1]), str(source))
            for row in compress(rows[top : bottom + 1], has_text[top : bottom + 1]):
                row[left : left + span] = [rows[top][left]] * span
    return rows


def _has_scores(grid: Grid) -> bool:
    """Whether some column is mostly numbers, as a sheet of remarks has none."""
    if len(grid) < 2 or grid.cells.shape[1] < 2:
        return False
    counts = [sum(parse_either(cell) is not None for cell in cells) for cells in grid.sample(50).values()]
    return max(counts) >= max(1, min(len(grid), 50) / 3)
