"""Feather, which is Arrow's own file format."""

from collections.abc import Iterator, Sequence

import pyarrow as pa

from sweepstats.config.reading import Reading
from sweepstats.errors import SweepError
from sweepstats.ingest.limits import CELLS, COLUMNS, UNPACKED_PARQUET
from sweepstats.ingest.readers.opening import File
from sweepstats.ingest.readers.parquet import rows_of
from sweepstats.ingest.readers.tables import from_named
from sweepstats.ingest.rows import Rows


def read(files: Sequence[File], spec: Reading) -> Iterator[Rows]:
    for file in files:
        try:
            rows = rows_of(_table(file), file.source)
        except (pa.ArrowException, OSError, UnicodeError):
            raise SweepError(f"{file} is not a whole Feather file. Write or copy it again.") from None
        yield from_named(rows, spec)


def _table(file: File) -> pa.Table:
    """The format states no total size, so the limits are checked batch by batch."""
    with file.path.open("rb") as stream, pa.ipc.open_file(stream) as reader:
        COLUMNS.check(len(reader.schema), str(file))
        batches, cells, size = [], 0, 0
        for batch in map(reader.get_batch, range(reader.num_record_batches)):
            batch.validate(full=True)
            CELLS.check(cells := cells + batch.num_rows * batch.num_columns, str(file))
            UNPACKED_PARQUET.check((size := size + batch.nbytes) / 1e6, str(file))
            batches.append(batch)
        return pa.Table.from_batches(batches, reader.schema)
