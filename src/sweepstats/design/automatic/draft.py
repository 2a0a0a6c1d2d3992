"""The data frame of a model under construction, and the reason for each decision."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from sweepstats.arrays import Ints
from sweepstats.strings import STR


@dataclass
class Draft:
    """`taken` holds the user's column names, which no column of ours may shadow."""

    taken: set[str]
    columns: dict[str, Any] = field(default_factory=dict)
    reasons: list[dict[str, Any]] = field(default_factory=list)
    sources: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """For each column that rows are grouped by, the user's columns that determine it."""

    def add(self, wanted: str, values: Any) -> str:
        """Add a column of ours, and return the name that it got."""
        name = wanted
        while name in self.taken or name in self.columns:
            name += "_"
        self.columns[name] = values
        return name

    def add_grouping(self, wanted: str, values: Any, sources: Iterable[str]) -> str:
        self.sources[name := self.add(wanted, values)] = tuple(sources)
        return name

    def add_labels(self, name: str, codes: Ints, labels: Iterable[str]) -> None:
        """Add one of the user's columns to group by, under its own name."""
        self.columns[name], self.sources[name] = categorical(codes, labels), (name,)

    def explain(self, term: str, reason: str, kept: bool = True) -> None:
        self.reasons.append({"term": term, "kept": kept, "reason": reason})


def categorical(codes: Ints, names: Iterable[str]) -> pd.Categorical:
    return pd.Categorical.from_codes(np.asarray(codes), categories=pd.Index(list(names), dtype=STR))
