"""A log with no header, in which every cell names its column: `lr: 0.1, acc: 71.2`."""

import re

import numpy as np
import pandas as pd

from sweepstats.ingest.layout.grid import Grid
from sweepstats.strings import STR

_KEY = re.compile(r"([^\W\d][^:=]{0,60}?) *[:=](?=.)")


def with_keys_as_header(grid: Grid) -> Grid:
    columns = {}
    for at, cells in grid.cells.items():
        key = _KEY.match(cells.iloc[0])
        if not key or not cells.str.startswith(key[0]).all():
            return grid
        values = cells.str.slice(key.end()).str.strip()
        columns[at] = pd.concat([pd.Series([key[1]], dtype=STR), values], ignore_index=True)
    return Grid(grid.source, pd.DataFrame(columns), np.r_[0, grid.line])
