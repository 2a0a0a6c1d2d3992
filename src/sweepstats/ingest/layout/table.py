"""From a grid of cells to a long table of text with named columns."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from sweepstats.config.reading import Reading
from sweepstats.errors import SweepError, suggest
from sweepstats.ingest.cells import as_text, parse_either
from sweepstats.ingest.layout.body import tidy_body
from sweepstats.ingest.layout.grid import Grid, is_blank
from sweepstats.ingest.layout.header import Header, split_header
from sweepstats.ingest.layout.keyed_cells import with_keys_as_header
from sweepstats.ingest.layout.score_columns import Profile, score_columns
from sweepstats.ingest.layout.wide import lengthen
from sweepstats.ingest.measured import is_counter
from sweepstats.ingest.rows import Rows, count_combinations, unused
from sweepstats.ingest.vocabulary import Kind, kind_of
from sweepstats.strings import STR


def to_rows(grid: Grid, spec: Reading, recognise: Callable[[list[str]], object]) -> Rows:
    """`recognise` gives the tracker that exported a table with these headers, or None."""
    if len(grid) < 2:
        raise SweepError(f"{grid.source} holds no table. It needs a row of column names and rows of scores.")
    grid = with_keys_as_header(grid)
    header, body = split_header(grid, one_row=recognise(grid.head(1)[0]) is not None)
    header = _with_row_names(header, body)
    tracker = recognise([header.name(at) for at in header.labels])
    profiles = {at: Profile.of(cells) for at, cells in body.sample().items()}
    wide = [] if tracker and not (spec.groups or spec.scores) else score_columns(header, body, profiles, spec)
    measured = wide or [
        at
        for at in profiles
        if profiles[at].measured or (profiles[at].numeric and kind_of(header.name(at)) is Kind.SCORE)
    ]
    tidied = tidy_body(header, body, measured, [at for at in profiles if profiles[at].numeric])
    body = tidied.grid
    if not len(body):
        raise SweepError(f"{grid.source} has no rows of scores below its header in row {header.line}.")
    rows = _named_columns(header, body, [at for at in header.labels if at not in wide])
    rows = replace(rows, notes=(*rows.notes, *tidied.notes))
    if tidied.sections:
        rows = rows.with_columns({unused("section", rows.data): pd.array(tidied.sections, dtype=STR)})
    if not tracker:
        labels = [name for name, (at, _) in rows.sources[0].columns.items() if at not in measured]
        rows = _fill(rows, labels, spec, is_wide=bool(wide))
    return lengthen(rows, body, header, wide, spec) if wide else rows


def lengthen_named(rows: Rows, spec: Reading) -> Rows:
    """A table whose columns are named already, made long if it has a column for each group."""
    names = list(rows.data.columns)
    header = Header({at: (name,) for at, name in enumerate(names)}, [], [], 1)
    body = Grid(rows.sources[0], rows.data.set_axis(range(len(names)), axis=1), rows.line)
    profiles = {at: Profile.of([as_text(cell) for cell in cells]) for at, cells in body.sample().items()}
    wide = [
        at
        for at in score_columns(header, body, profiles, spec)
        if rows.kinds.get(names[at]) not in (Kind.SETTING, Kind.INPUT)
    ]
    return lengthen(rows.without([names[at] for at in wide]), body, header, wide, spec) if wide else rows


def _with_row_names(header: Header, body: Grid) -> Header:
    """R's `write.table` gives the column of row numbers no cell in the header."""
    labels = list(header.labels.values())
    counted = body.cells.iloc[:50, 0].tolist() == [str(row + 1) for row in range(min(50, len(body)))]
    if (
        header.depth == 1
        and counted
        and labels[0] != ("",) == labels[-1]
        and body.cells.iloc[:, -1].ne("").all()
    ):
        return replace(header, labels=dict(zip(header.labels, [("",), *labels[:-1]], strict=True)))
    return header


def _named_columns(header: Header, body: Grid, positions: list[int]) -> Rows:
    columns: dict[str, tuple[int, str]] = {}
    notes = []
    last_named = max((at for at in header.labels if header.name(at)), default=-1)
    written = {header.name(at) for at in positions}
    for at in positions:
        name, cells = header.name(at), body.cells[at]
        if at == min(header.labels) and header.depth == 1 and "\\" in name[1:]:
            name = name.partition("\\")[0].strip()
        if not name or name.startswith("Unnamed: "):
            name = _name_for_unnamed(header, body, at, at > last_named, written)
        elif name in columns and cells.equals(body.cells[columns[name][0]]):
            continue
        elif name in columns:
            name = unused(name, {*columns, *written})
            notes.append(("layout", f'{body.source}: a repeated column name was read as "{name}".'))
        if name:
            columns[unused(name, columns)] = (at, name)
    data = body.cells[[at for at, _ in columns.values()]].set_axis(list(columns), axis=1)
    source = replace(body.source, columns=columns, title=" ".join(header.titles))
    return replace(Rows.of(data, source, body.line), notes=tuple(notes))


def _name_for_unnamed(header: Header, body: Grid, at: int, beyond: bool, taken: set[str]) -> str:
    """Row numbers and remarks in the margin get no name, and are dropped. Row labels get one."""
    cells = body.cells[at]
    filled = np.flatnonzero(cells != "")
    numbers = {row: number.value for row in filled[:200] if (number := parse_either(cells.iloc[row]))}
    is_first = not any(header.name(left) for left in header.labels if left < at) or bool(header.name(at))
    is_whole = len(numbers) == min(len(body), 200) and all(value % 1 == 0 for value in numbers.values())
    # pandas' index may be filtered or sorted, but then some named column holds a setting.
    has_settings = any(kind_of(name) in (Kind.SETTING, Kind.NAME) for name in taken)
    is_index = is_whole and 2 * np.count_nonzero(np.diff([*numbers.values()])) >= len(numbers) - 1
    if not len(filled) or (
        is_index and (is_counter(np.unique([*numbers.values()])) or (is_first and has_settings))
    ):
        return ""
    if is_first:
        return unused("row_label" if numbers else "method", taken)
    if numbers:
        row = next(iter(numbers))
        remedy = "Quote values that hold the separator, or give" if beyond else "Give"
        raise SweepError(
            f'{body.source.cell(body.line[row], at)}: "{cells.iloc[row]}" is in a column without '
            f"a name. {remedy} the column a name in row {header.line}."
        )
    return unused("label", taken) if len(filled) == len(body) or not beyond else ""


def _fill(rows: Rows, labels: list[str], spec: Reading, is_wide: bool) -> Rows:
    """Blanks below a label mean "as above" only if the user says so. Where it matters, ask."""
    data = rows.data

    def filled(name: str) -> pd.Series:
        return data[name].where(data[name] != "").ffill().fillna("")

    if spec.fill is not None:
        for name in spec.fill:
            if name not in data:
                raise SweepError(
                    f'{rows.sources[0]} has no column "{name}". {suggest(name, data)}', place="fill"
                )
        return rows.with_columns({name: filled(name) for name in spec.fill})
    labels = [name for name in labels if kind_of(name) not in (Kind.BOOKKEEPING, Kind.PRIVATE, Kind.STATUS)]
    gappy = [name for name in labels if 1 < is_blank(data[name]).sum() < len(data)]
    blocks = [name for name in gappy if _heads_blocks(data[name])]
    blocks = [name for name in blocks if not _is_conditional(data, name, labels[: labels.index(name)])]
    if blocks and count_combinations(
        data.assign(**{name: filled(name) for name in blocks}), labels
    ) <= count_combinations(data, labels):
        blocks = []
    if is_wide and gappy[:1] == labels[:1] and gappy and not parse_either(data[gappy[0]].max()):
        blocks = blocks or gappy[:1]
    if blocks:
        row = int(np.argmax(data[blocks[0]] == ""))
        raise SweepError(
            f'{rows.place(row, blocks[0])}: which "{blocks[0]}" do these scores belong to? '
            f"The cell is blank, like "
            f"{(data[blocks[0]] == '').sum() - 1} more in its column. Write the label in every row. "
            f"If a blank always "
            f'means "as above", add {" ".join(f"--fill {name!r}" for name in blocks)} (`fill:` in a config); '
            "if it is a level of its own, set `fill: []`."
        )
    return rows


def _is_conditional(data: pd.DataFrame, name: str, left: list[str]) -> bool:
    """Whether a setting to its left says where it is blank, as the optimizer does for momentum."""
    blank = pd.Series(is_blank(data[name]), index=data.index)
    return any(
        kind_of(other) in (None, Kind.SETTING)
        and not is_blank(data[other]).any()
        and 2 * data[other].nunique() <= len(data)
        and blank.groupby(data[other]).nunique().max() == 1
        for other in left
    )


def _heads_blocks(cells: pd.Series) -> bool:
    """Whether the first row has a label, and most labels have blanks below them."""
    written = (cells != "").to_numpy()
    return bool(written[0]) and (written[:-1] & ~written[1:]).sum() > 0.6 * written.sum()
