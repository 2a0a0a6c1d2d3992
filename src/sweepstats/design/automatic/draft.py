"""The data frame of a model under construction, and the reason for each decision."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from sweepstats.arrays import Ints


@dataclass
class Draft:
    """`taken` holds the user's column names, which no column of ours may shadow."""

    taken: set[str]
    columns: dict[str, Any] = field(default_factory=dict)
    reasons: list[dict[str, Any]] = field(default_factory=list)

    def add(self, wanted: str, values: Any) -> str:
        """Add a column of ours, and return the name that it got."""
        name = wanted
        while name in self.taken or name in self.columns:
            name += "_"
        self.columns[name] = values
        return name

    def explain(self, term: str, reason: str, kept: bool = True) -> None:
        self.reasons.append({"term": term, "kept": kept, "reason": reason})


def categorical(codes: Ints, names: Iterable[str]) -> pd.Categorical:
    return pd.Categorical.from_codes(np.asarray(codes), categories=pd.Index(list(names), dtype="str"))
