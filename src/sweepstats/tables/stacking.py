"""Pieces of tables -> whole tables, each row under its key."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from sweepstats.strings import STR
from sweepstats.tables import TABLES

Piece = tuple[tuple[str, ...], Mapping[str, pd.DataFrame]]
"""An analysis, with a stratum and a subset where they apply; and that key's tables by name."""


def stack(pieces: Iterable[Piece]) -> dict[str, pd.DataFrame]:
    found: dict[str, list[tuple[tuple[str, ...], pd.DataFrame]]] = defaultdict(list)
    for key, tables in pieces:
        for name, table in tables.items():
            if len(table):
                found[name].append((key, table))
    stacked = {}
    for name, parts in found.items():
        keys, frames = zip(*parts, strict=True)
        whole = pd.concat(frames, ignore_index=True)
        owner = np.repeat(np.arange(len(frames)), [len(frame) for frame in frames])
        for position, column in enumerate(TABLES[name].key):
            whole.insert(position, column, pd.array([key[position] for key in keys], dtype=STR).take(owner))
        stacked[name] = whole
    return stacked
