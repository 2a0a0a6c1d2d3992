"""A response whose cells hold lists of scores, one for each repeat or epoch, as a row for each score."""

from dataclasses import replace

import numpy as np
import pandas as pd

from sweepstats.config.reading import Reading
from sweepstats.errors import Option, Question
from sweepstats.ingest.kinds import LONG_CURVE
from sweepstats.ingest.limits import CELLS
from sweepstats.ingest.measured import has_trend
from sweepstats.ingest.rows import Rows, unused
from sweepstats.ingest.values import holds_lists
from sweepstats.ingest.vocabulary import Kind
from sweepstats.strings import STR

_SHORTEST = 3
"""Two numbers are as often a mean and its spread."""
_STEEP = 0.5


def expand_list_cells(rows: Rows, spec: Reading) -> Rows:
    """The scores are numbered as `iteration`. Without a trend along it, they are repeats."""
    name = spec.response[0] if spec.response and len(spec.response) == 1 else ""
    if name not in rows.data or name in spec.labels or not holds_lists(rows.data[name]):
        return rows
    cells = rows.data[name].fillna("")
    scores = cells.str.strip("[] ").str.replace(r"[,\s]+", ",", regex=True).str.split(",").explode()
    CELLS.check(len(scores) * rows.data.shape[1], f"{rows.files}, with a row for each score,")
    run, places = np.asarray(scores.index), scores.groupby(level=0).cumcount().reset_index(drop=True) + 1
    if places.max() < _SHORTEST:
        return rows
    counter = unused("iteration", rows.data)
    numbers = pd.to_numeric(scores.reset_index(drop=True), errors="coerce")
    rows = rows.take(run).with_columns({name: pd.array(scores.to_numpy(), dtype=STR), counter: places})
    rows = rows.noted(
        "layout", f'Each list in "{name}" became a row for each score, numbered by "{counter}".'
    )
    if not has_trend(numbers, run, places):
        return rows.marked({counter: Kind.REPLICATE}, "the score has no trend along it")
    rows = rows.marked({counter: Kind.CHECKPOINT}, "the score has a trend along it")
    is_a_curve = places.max() >= LONG_CURVE and has_trend(numbers, run, places, _STEEP)
    if is_a_curve or spec.curve or counter in spec.roles_named:
        return rows
    options = [Option("folds or repeats", {"replicate": counter}), Option("checkpoints", {"curve": "last"})]
    return replace(rows, question=Question(f'{rows.files}: what do the lists in "{name}" run over?', options))
