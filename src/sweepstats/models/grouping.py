"""A partition of a model's rows, such as by language or by run."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from sweepstats.arrays import Floats, Ints
from sweepstats.design import runs


@dataclass(frozen=True, eq=False)
class Grouping:
    """`codes` numbers the combinations of `columns` in `data`. With no columns given, it numbers its own."""

    name: str
    columns: tuple[str, ...]
    codes: Ints
    data: pd.DataFrame
    numbered: bool = False
    """Whether its levels go by number, as runs do, and not by their labels."""
    parts: tuple["Grouping", ...] = ()
    """The groupings that it crosses, where it is written `a:b`."""

    @classmethod
    def of(cls, data: pd.DataFrame, *columns: str, name: str = "", numbered: bool = False) -> "Grouping":
        return cls(name or ":".join(columns), columns, runs.codes(data, columns), data, numbered)

    @cached_property
    def n_levels(self) -> int:
        return runs.n_levels(self.codes)

    @cached_property
    def levels(self) -> list[str]:
        if self.numbered:
            return [str(number + 1) for number in range(self.n_levels)]
        first = runs.first_rows(self.codes)
        if self.parts:
            words = [np.array(part.levels, dtype=object)[part.codes[first]] for part in self.parts]
            return list(map(":".join, zip(*words, strict=True)))
        values = zip(*(self.data[column].take(first) for column in self.columns), strict=True)
        labels = [" / ".join(map(runs.label, one)) for one in values]
        distinct = len(set(labels)) == len(labels)
        return labels if distinct else [f"{text} ({number})" for number, text in enumerate(labels, 1)]

    def __mul__(self, other: "Grouping") -> "Grouping":
        parts = tuple(dict.fromkeys([*(self.parts or [self]), *(other.parts or [other])]))
        columns = tuple(dict.fromkeys([*self.columns, *other.columns]))
        codes = runs.combine([self.codes, other.codes], len(self.codes))
        return Grouping(":".join(part.name for part in parts), columns, codes, self.data, parts=parts)

    def locate(self, new: pd.DataFrame) -> Ints:
        """Each new row's level, or -1 where it is not given or was not fitted."""
        if new is self.data:
            return self.codes
        rows = runs.matching_rows(self.data, new, self.columns)
        return np.where(rows < 0, -1, self.codes[rows])

    def on(self, data: pd.DataFrame) -> "Grouping":
        """The same grouping of other rows."""
        if data is self.data:
            return self
        single = self.n_levels == len(self.codes) and not self.columns
        codes = np.arange(len(data)) if single else runs.codes(data, self.columns)
        return replace(self, codes=codes, data=data, parts=tuple(part.on(data) for part in self.parts))

    def take(self, rows: Ints, data: pd.DataFrame) -> "Grouping":
        """Of some of its rows, which are `data`."""
        return Grouping(self.name, self.columns, runs.combine([self.codes[rows]], len(rows)), data, True)

    def varies_within(self, values: np.ndarray) -> bool:
        return not runs.determines(self.codes, values)


@dataclass(frozen=True, eq=False)
class ByGroup:
    """One number for each level of a grouping. A level that was not fitted gets their mean."""

    grouping: Grouping
    values: Floats

    def at(self, data: pd.DataFrame) -> Floats:
        return np.append(self.values, self.values.mean())[self.grouping.locate(data)]
