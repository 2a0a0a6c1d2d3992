"""Excel and OpenDocument workbooks: several sheets, and merged cells."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from sweepstats.config.reading import Reading
from sweepstats.errors import SweepError, suggest
from sweepstats.ingest.cells import as_text, parse_either
from sweepstats.ingest.layout.grid import Grid
from sweepstats.ingest.layout.table import to_rows
from sweepstats.ingest.limits import CELLS, COLUMNS, SHEET_CELLS
from sweepstats.ingest.readers import recognise
from sweepstats.ingest.readers.archive import Merge, damaged, inspect
from sweepstats.ingest.readers.opening import File
from sweepstats.ingest.readers.optuna import with_one_header_row
from sweepstats.ingest.readers.tables import declare
from sweepstats.ingest.rows import Rows, Source
from sweepstats.wording import listing


def read(files: Sequence[File], spec: Reading) -> Iterator[Rows]:
    for file in files:
        yield from map(declare, read_workbook(file.path, file.source, spec))


def read_workbook(path: Path, source: Source, spec: Reading) -> list[Rows]:
    """A table for each sheet with scores. They must have the same columns, unless the user chose them."""
    grids = list(_grids(path, source, spec))
    tables = [grid for grid in grids if spec.sheets or _has_scores(grid)] or grids[:1]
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
    return parts


def _grids(path: Path, source: Source, spec: Reading) -> Iterator[Grid]:
    merges, cells = inspect(path, source.file), 0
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
                sheet = book.get_sheet_by_name(name, load_merged_cells=merges is None)
                own = sheet.merged_cell_ranges if merges is None else merges.get(name)
                grid = _grid(sheet, own or [], replace(source, sheet=name))
                CELLS.check(cells := cells + grid.cells.size, source.file)
                yield grid
    except CalamineError:
        raise damaged(source.file) from None
    except BaseException as error:
        if type(error).__name__ == "PanicException":  # calamine's Rust code met a broken file
            raise damaged(source.file) from None
        raise


def _grid(sheet: CalamineSheet, merges: list[Merge], source: Source) -> Grid:
    height, width = (size + 1 for size in sheet.end or (-1, -1))
    COLUMNS.check(width, str(source))
    SHEET_CELLS.check(height * width, str(source))
    rows = [[as_text(cell) for cell in row] for row in sheet.to_python(skip_empty_area=False)]
    covered = 0
    for (top, left), (bottom, right) in merges:
        if top < height and left < width:
            span = min(right + 1, width) - left
            SHEET_CELLS.check(covered := covered + span * len(rows[top : bottom + 1]), str(source))
            for row in rows[top : bottom + 1]:
                row[left : left + span] = [rows[top][left]] * span
    return Grid.from_rows(source, rows)


def _has_scores(grid: Grid) -> bool:
    """Whether some column is mostly numbers, as a sheet of remarks has none."""
    if len(grid) < 2 or grid.cells.shape[1] < 2:
        return False
    counts = [sum(parse_either(cell) is not None for cell in cells) for cells in grid.sample(50).values()]
    return max(counts) >= max(1, min(len(grid), 50) / 3)
