"""The grouping columns: which are a sample of many groups, and which are too few to be one."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sweepstats.arrays import Floats, Ints
from sweepstats.design import runs
from sweepstats.design.automatic.draft import Draft, categorical
from sweepstats.design.automatic.encoding import label
from sweepstats.design.layout import FEWEST_RANDOM_LEVELS


@dataclass(frozen=True)
class Grouping:
    """A partition of the rows, and the columns of the model's frame whose combinations make it."""

    columns: tuple[str, ...]
    codes: Ints
    labels: tuple[str, ...] = ()

    @classmethod
    def of(cls, data: pd.DataFrame, column: str) -> "Grouping":
        codes, levels = runs.levels(data[column])
        return cls((column,), codes, tuple(map(label, levels)))

    @property
    def name(self) -> str:
        return ":".join(self.columns)

    @property
    def n_levels(self) -> int:
        return runs.n_levels(self.codes)

    def __mul__(self, other: "Grouping") -> "Grouping":
        columns = tuple(dict.fromkeys([*self.columns, *other.columns]))
        return Grouping(columns, runs.combine([self.codes, other.codes], len(self.codes)))

    def means(self, values: Floats) -> Floats:
        return np.bincount(self.codes, values) / np.bincount(self.codes)

    def varies_within(self, values: np.ndarray) -> bool:
        return not runs.determines(self.codes, values)

    def deviations(self) -> Floats:
        """(n, levels - 1) columns that sum to zero over the levels, as R's `contr.sum`."""
        size = self.n_levels - 1
        return np.vstack([np.eye(size), -np.ones(size)])[self.codes]


@dataclass(frozen=True)
class Groups:
    given: tuple[Grouping, ...]
    """The user's columns that vary here."""
    fixed: Grouping | None
    """The combinations of those with few levels."""
    random: tuple[Grouping, ...]
    """The others, then their combinations."""
    finest: Grouping
    """The combinations of all of them; one level when there is none."""


def choose_groups(
    data: pd.DataFrame, columns: Sequence[str], draft: Draft, factors: Sequence[str] = ()
) -> Groups:
    """Groups nested in one of `factors` stay random however few, as they are its only replicates."""
    given: list[Grouping] = []
    for column in columns:
        group = Grouping.of(data, column)
        twin = next((g for g in given if g.n_levels == group.n_levels == (g * group).n_levels), None)
        if group.n_levels < 2:
            draft.explain(column, f"Only {group.labels[0]} was scored here.", kept=False)
        elif twin:
            draft.explain(column, f"It names the same groups as {twin.name}.", kept=False)
        else:
            given.append(group)
            draft.add_labels(column, group.codes, group.labels)
    few = [g for g in given if g.n_levels < FEWEST_RANDOM_LEVELS and not _is_nested(g, data, factors)]
    random = sorted(
        (g for g in given if all(g is not other for other in few)), key=lambda group: group.n_levels
    )
    fixed = _merged(few, draft) if few else None
    finest = Grouping((), np.zeros(len(data), dtype=np.intp))
    for group in [*random, *([fixed] if fixed else [])]:
        if not runs.determines(finest.codes, group.codes):
            finest = group if runs.determines(group.codes, finest.codes) else finest * group
    if len(finest.columns) > 1:
        random.append(finest)
    return Groups(tuple(given), fixed, tuple(random), finest)


def _is_nested(group: Grouping, data: pd.DataFrame, factors: Sequence[str]) -> bool:
    settings = (runs.levels(data[name])[0] for name in factors)
    return any(
        1 < runs.n_levels(codes) < group.n_levels and runs.determines(group.codes, codes)
        for codes in settings
    )


def _merged(groups: Sequence[Grouping], draft: Draft) -> Grouping:
    """One column for the combinations that occur, which stays of full rank however they cross or nest."""
    if len(groups) == 1:
        return groups[0]
    codes = runs.combine((group.codes for group in groups), len(groups[0].codes))
    labels = [" / ".join(g.labels[g.codes[row]] for g in groups) for row in runs.first_rows(codes)]
    if len(set(labels)) < len(labels):
        labels = [f"{text} ({number})" for number, text in enumerate(labels, 1)]
    names = [group.name for group in groups]
    name = draft.add_grouping("_".join(names), categorical(codes, labels), names)
    return Grouping((name,), codes, tuple(labels))
