"""A log with no header, in which every cell names its column: `lr: 0.1, acc: 71.2`."""

import re

import numpy as np
import pandas as pd

from sweepstats.ingest.layout.grid import Grid, is_blank
from sweepstats.ingest.layout.header import LOOK_AHEAD
from sweepstats.strings import STR

_KEY = re.compile(r"([^\W\d][^:=]{0,60}?) *[:=](?=.)")


def with_keys_as_header(grid: Grid) -> Grid:
    """Titles stay above the header. A stray cell stays as it is, for a later step to point out."""
    head = grid.head(LOOK_AHEAD)
    start = next((at for at, row in enumerate(head) if sum(map(bool, row)) > 1), 0)
    columns = {}
    for (at, cells), first in zip(grid.cells.items(), head[start], strict=True):
        if not (key := _KEY.match(first)):
            return grid
        body = cells.iloc[start:]
        is_keyed = body.str.lower().str.startswith(key[0].lower())
        if is_keyed.sum() < 2 or is_keyed[~is_blank(body)].mean() <= 0.5:
            return grid
        values = body.where(~is_keyed, body.str.slice(key.end()).str.strip())
        columns[at] = pd.concat(
            [cells.iloc[:start], pd.Series([key[1]], dtype=STR), values], ignore_index=True
        )
    return Grid(grid.source, pd.DataFrame(columns), np.insert(grid.line, start, grid.line[start] - 1))
