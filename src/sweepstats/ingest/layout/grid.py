"""A sheet's cells as text, before anything is known about its layout."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from sweepstats.arrays import Bools, Ints
from sweepstats.ingest.rows import Source, sample
from sweepstats.strings import STR

_BLANKS = " \t\r\n\u00a0\u200b\u2009\u202f\u3000\ufeff\x1a"


@dataclass(frozen=True)
class Grid:
    source: Source
    cells: pd.DataFrame
    """Stripped text, "" for a blank, with no empty row or column. Columns are labelled by their position."""
    line: Ints

    @classmethod
    def from_columns(
        cls, source: Source, columns: Sequence[pa.Array | pa.ChunkedArray], first: int = 1
    ) -> Self:
        used, kept = np.zeros(len(columns[0]) if columns else 0, dtype=bool), {}
        for at, column in enumerate(columns):
            column = pc.utf8_trim(column, _BLANKS) if _may_have_blanks(column) else column
            filled = np.asarray(pc.binary_length(column)) > 0
            if filled.any():
                used |= filled
                kept[at] = pd.array(column, dtype=STR)
        grid = cls(
            source, pd.DataFrame(kept, index=range(len(used)), copy=False), np.arange(len(used)) + first
        )
        return grid if used.all() else grid.take(used)

    @classmethod
    def from_rows(cls, source: Source, rows: Sequence[Sequence[str]], first: int = 1) -> Self:
        columns = [pa.array(column, pa.large_string()) for column in zip_longest(*rows, fillvalue="")]
        return cls.from_columns(source, columns, first)

    def __len__(self) -> int:
        return len(self.line)

    def take(self, rows: np.ndarray | slice) -> Self:
        return replace(self, cells=self.cells.iloc[rows].reset_index(drop=True), line=self.line[rows])

    def head(self, count: int) -> list[list[str]]:
        return self.cells.iloc[:count].to_numpy().tolist()

    def sample(self, count: int = 400) -> dict[int, list[str]]:
        """Each column's cells in rows from all over the grid, in order."""
        rows = sample(len(self), count)
        return {at: self.cells[at].array.take(rows).tolist() for at in self.cells.columns}


def is_blank(cells: pd.Series) -> Bools:
    return np.asarray(pc.binary_length(pa.array(cells))) == 0


def _may_have_blanks(column: pa.Array | pa.ChunkedArray) -> bool:
    """A look at the raw bytes, which is far quicker than trimming. As int8, non-ASCII bytes are negative."""
    chunks = column.chunks if isinstance(column, pa.ChunkedArray) else [column]
    for chunk in filter(len, chunks):
        # The first cell is often the header, which may hold spaces that the others do not.
        first = chunk[0].as_py()
        rest = np.frombuffer(chunk.buffers()[2] or b"", dtype=np.int8)[len(first.encode()) :]
        if first != first.strip(_BLANKS) or rest.min(initial=127) <= ord(" "):
            return True
    return False
