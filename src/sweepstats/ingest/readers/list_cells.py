"""A response whose cells hold lists of scores, one for each repeat or epoch, as a row for each score."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from sweepstats.ingest.limits import CELLS
from sweepstats.ingest.rows import Rows, unused
from sweepstats.ingest.vocabulary import Kind
from sweepstats.strings import STR

_LIST = r"\[[-+\d.eE,\s]*\d[-+\d.eE,\s]*\]"


def expand_list_cells(rows: Rows, responses: Sequence[str]) -> Rows:
    """The scores are numbered as `iteration`, which counts repeats unless they have a trend along it."""
    cells = rows.data.get(responses[0]) if len(responses) == 1 else None
    if cells is None or cells.dtype != STR:
        return rows
    cells = cells.fillna("")
    if not cells[:200].str.startswith("[").any() or not cells[cells != ""].str.fullmatch(_LIST).all():
        return rows
    scores = cells.str.strip("[] ").str.replace(r"[,\s]+", ",", regex=True).str.split(",").explode()
    CELLS.check(len(scores) * rows.data.shape[1], f"{rows.files}, with a row for each score,")
    counter = unused("iteration", rows.data)
    places = scores.groupby(level=0).cumcount().to_numpy() + 1
    columns = {responses[0]: pd.array(scores.to_numpy(), dtype=STR), counter: places}
    rows = rows.take(np.asarray(scores.index)).with_columns(columns)
    note = f'Each list in "{responses[0]}" became a row for each of its scores, numbered by "{counter}".'
    return rows.marked({counter: Kind.CHECKPOINT}).noted("layout", note)
