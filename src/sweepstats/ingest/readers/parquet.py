"""Parquet, whose columns have their names and types already."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd
import pyarrow as pa

from sweepstats.config.reading import Reading
from sweepstats.errors import SweepError
from sweepstats.ingest.cells import as_text
from sweepstats.ingest.limits import CELLS, COLUMNS, NESTING, UNPACKED_PARQUET
from sweepstats.ingest.readers.opening import File
from sweepstats.ingest.readers.tables import from_named
from sweepstats.ingest.rows import Rows, Source, unused
from sweepstats.strings import STR


def read(files: Sequence[File], spec: Reading) -> Iterator[Rows]:
    for file in files:
        yield from_named(_read(file.path, file.source), spec)


def _read(path: Path, source: Source) -> Rows:
    from pyarrow import parquet

    try:
        with parquet.ParquetFile(path) as file:
            about = file.metadata
            COLUMNS.check(about.num_columns, str(source))
            CELLS.check(sum(_values(about.row_group(at)) for at in range(about.num_row_groups)), str(source))
            size = sum(about.row_group(at).total_byte_size for at in range(about.num_row_groups))
            UNPACKED_PARQUET.check(size / 1e6, str(source))
            texts = [
                field.name for field in file.schema_arrow if field.type in (pa.string(), pa.large_string())
            ]
        with parquet.ParquetFile(path, read_dictionary=texts) as file:
            table = file.read()
        return rows_of(table, source)
    except (pa.ArrowException, OSError, UnicodeError):
        raise SweepError(f"{source} is not a whole Parquet file. Write or copy it again.") from None


def rows_of(table: pa.Table, source: Source) -> Rows:
    UNPACKED_PARQUET.check(sum(map(_decoded_size, table.columns)) / 1e6, str(source))
    depth = 0
    while any(pa.types.is_struct(field.type) for field in table.schema):
        NESTING.check(depth := depth + 1, str(source))
        table = table.flatten()
    columns: dict[str, pd.Series] = {}
    for name, values in zip(table.column_names, table.columns, strict=True):
        if not name.startswith("__index_level_") or not pa.types.is_integer(values.type):
            columns[unused(name.strip(), columns)] = _column(values)
    return Rows.of(pd.DataFrame(columns), source)


def _values(group: "pa._parquet.RowGroupMetaData") -> int:
    return sum(group.column(at).num_values for at in range(group.num_columns))


def _decoded_size(values: pa.ChunkedArray) -> float:
    """About how many bytes a column takes once each row holds its own copy of its text."""
    if not pa.types.is_dictionary(values.type):
        return values.nbytes
    return sum(
        len(chunk) * chunk.dictionary.nbytes / max(len(chunk.dictionary), 1) for chunk in values.chunks
    )


def _column(values: pa.ChunkedArray) -> pd.Series:
    if pa.types.is_dictionary(values.type):
        values = values.cast(values.type.value_type)
    if pa.types.is_integer(values.type) or pa.types.is_float64(values.type):
        return pd.Series(values.to_numpy())
    if pa.types.is_float32(values.type):  # by way of text, so that 0.1 stays 0.1
        return pd.Series(values.cast(pa.string()).cast(pa.float64()).to_numpy())
    if values.type in (pa.string(), pa.large_string()):
        return pd.Series(values, dtype=STR).fillna("").str.strip()
    return pd.Series([as_text(value) for value in values.to_pylist()], dtype=STR)
