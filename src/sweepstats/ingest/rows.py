"""A long table on its way through reading, with where each row came from."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, Self

import numpy as np
import pandas as pd

from sweepstats.arrays import Ints
from sweepstats.errors import Question
from sweepstats.ingest.limits import CELLS
from sweepstats.ingest.reasons import UNKNOWN, Basis, Reason
from sweepstats.ingest.vocabulary import Goal, Kind
from sweepstats.wording import listing

_BY_COLUMN = ("kinds", "reasons", "goals", "problems", "metric_lines", "known_labels")


@dataclass(frozen=True)
class Source:
    """A file, a sheet, or one group's columns of a wide sheet."""

    file: str
    sheet: str | None = None
    columns: Mapping[str, tuple[int, str]] = field(default_factory=dict)
    """For a column of the table: its position in the file, from 0, and its header there."""
    title: str = ""

    def __str__(self) -> str:
        return f'{self.file}, sheet "{self.sheet}"' if self.sheet else self.file

    def cell(self, row: int, position: int) -> str:
        letters, rest = "", position + 1
        while rest:
            rest, letter = divmod(rest - 1, 26)
            letters = chr(ord("A") + letter) + letters
        return f"{self}, {letters}{row}" if self.sheet else f"{self}, row {row}, column {letters}"

    def header(self, column: str) -> str:
        return self.columns[column][1] if column in self.columns else column


@dataclass(frozen=True)
class Rows:
    data: pd.DataFrame
    """Indexed from 0. Text until the columns are typed, with "" for a blank; then numbers and labels."""
    sources: tuple[Source, ...]
    source: Ints
    """For each row, its place in `sources`."""
    line: Ints
    """For each row, its row in the file, from 1."""
    kinds: Mapping[str, Kind] = field(default_factory=dict)
    """What the layout or the tracker declares about columns. It outranks their names and values."""
    reasons: Mapping[str, Reason] = field(default_factory=dict)
    doubtful: tuple[str, ...] = ()
    """The columns whose kind is only a best guess."""
    question: Question | None = None
    """What the layout left open. It is asked only where the roles matter."""
    omitted: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    """For each column that was read and then left out: its role, and why."""
    goals: Mapping[str, Goal] = field(default_factory=dict)
    """The declared direction of scores."""
    aliases: Mapping[str, str] = field(default_factory=dict)
    """A column's name in the file -> its name here."""
    problems: Mapping[str, str] = field(default_factory=dict)
    """Column -> why it cannot be read, to be raised if it is used."""
    metric_lines: Mapping[str, Ints] = field(default_factory=dict)
    """For a column made from `metric,value` pairs: each value's own row in the file, or 0."""
    known_labels: Mapping[str, tuple[Ints, list[str]]] = field(default_factory=dict)
    """A column's codes and distinct labels as found while typing it, which saves passes over the rows."""
    tracker: str | None = None
    objectives: tuple[str, ...] = ()
    """The scores that the search optimized. They are the responses, unless the user names others."""
    folds: int | None = None
    """The number of cross-validation folds in one repeat, where the source tells it."""
    notes: tuple[tuple[str, str], ...] = ()
    """What was assumed, as (topic, sentence)."""

    @classmethod
    def of(cls, data: pd.DataFrame, source: Source, line: Ints | None = None) -> Self:
        line = np.arange(1, len(data) + 1) if line is None else line
        return cls(data.reset_index(drop=True), (source,), np.zeros(len(data), dtype=np.int64), line)

    @property
    def files(self) -> str:
        return listing(dict.fromkeys(source.file for source in self.sources), most=3)

    @property
    def file_codes(self) -> Ints:
        """For each row, a number for its file or sheet."""
        return pd.factorize(pd.Series(map(str, self.sources)))[0][self.source]

    @property
    def titles(self) -> set[str]:
        """What the files, the sheets and the lines above their tables are called."""
        return {
            text for own in self.sources for text in (own.file.rpartition("/")[2], own.sheet or "", own.title)
        }

    @property
    def positions(self) -> dict[str, int]:
        """Each column's place in the file. The scores of a wide sheet stand where they begin."""
        known = self.sources[0].columns
        return {name: known[name][0] if name in known else at for at, name in enumerate(self.data)}

    def labels(self, column: str) -> list[str]:
        known = self.known_labels.get(column)
        return known[1] if known else self.data[column].dropna().unique().tolist()

    def coded(self) -> pd.DataFrame:
        """The table with numbers in place of labels where they are at hand, for counting combinations."""
        return self.with_columns({name: codes for name, (codes, _) in self.known_labels.items()}).data

    def source_of(self, row: int) -> Source:
        return self.sources[self.source[row]]

    def place(self, row: int, column: str = "") -> str:
        source, line = self.source_of(row), int(self.line[row])
        if column in source.columns:
            return source.cell(line, source.columns[column][0])
        return f"{source}, row {line}"

    def noted(self, topic: str, message: str) -> Self:
        return replace(self, notes=(*self.notes, (topic, message)))

    def marked(self, kinds: Mapping[str, Kind], reason: Reason | str | None = None) -> Self:
        reason = Reason(reason) if isinstance(reason, str) else reason
        reasons = {**self.reasons, **dict.fromkeys(kinds, reason)} if reason else self.reasons
        return replace(self, kinds={**self.kinds, **kinds}, reasons=reasons)

    def omitting(self, columns: Mapping[str, tuple[str, str]]) -> Self:
        """Without these columns, which the `columns` table still lists with the given role and reason."""
        rows = self.without([name for name in columns if name in self.data])
        return replace(rows, omitted={**self.omitted, **columns})

    def reason(self, column: str) -> Reason:
        return self.reasons.get(column, UNKNOWN)

    def is_declared(self, column: str) -> bool:
        """Whether a tracker gave the column its kind."""
        return self.reason(column).basis is Basis.TRACKER

    def directed(self, goals: Mapping[str, Goal]) -> Self:
        return replace(self, goals={**self.goals, **goals})

    def with_columns(self, columns: Mapping[str, Any]) -> Self:
        if not columns:
            return self
        data = self.data.copy(deep=False)
        for name in columns.keys() & set(data.columns):
            data[name] = columns[name]
        added = {name: values for name, values in columns.items() if name not in data}
        known = {name: labels for name, labels in self.known_labels.items() if name not in columns}
        return replace(
            self, data=pd.concat([data, pd.DataFrame(added, index=data.index)], axis=1), known_labels=known
        )

    def without(self, columns: Sequence[str]) -> Self:
        known = {name: labels for name, labels in self.known_labels.items() if name not in columns}
        return replace(self, data=self.data.drop(columns=list(columns)), known_labels=known)

    def take(self, positions: Ints) -> Self:
        return replace(
            self,
            data=self.data.take(positions).reset_index(drop=True),
            source=self.source[positions],
            line=self.line[positions],
            known_labels={},
            metric_lines={name: lines[positions] for name, lines in self.metric_lines.items()},
        )

    def renamed(self, names: Mapping[str, str]) -> Self:
        """Rename columns, except where the new name is taken. The old names stay usable as aliases."""
        taken, new = set(self.data.columns), {}
        for old, name in names.items():
            if name and name not in taken:
                taken.add(name)
                new[old] = name
        if not new:
            return self

        def rekey(mapping: Mapping[str, Any]) -> Any:
            return {new.get(name, name): value for name, value in mapping.items()}

        return replace(
            self,
            data=self.data.rename(columns=new),
            sources=tuple(replace(source, columns=rekey(source.columns)) for source in self.sources),
            doubtful=tuple(new.get(name, name) for name in self.doubtful),
            objectives=tuple(new.get(name, name) for name in self.objectives),
            aliases={old: new.get(name, name) for old, name in self.aliases.items()} | new,
            **{own: rekey(getattr(self, own)) for own in _BY_COLUMN},
        )


def stack(parts: Sequence[Rows]) -> Rows:
    """Tables one below another. Headers that differ only in case or word separators are one column."""
    if len(parts) == 1:
        return parts[0]
    spelling: dict[str, str] = {}
    parts = [
        part.renamed({name: spelling.setdefault(_spelled(name), name) for name in part.data.columns})
        for part in parts
    ]
    CELLS.check(sum(len(part.data) for part in parts) * len(spelling), "The stack of all files")
    starts = np.cumsum([0, *(len(part.sources) for part in parts)])
    return Rows(
        data=pd.concat([part.data for part in parts], ignore_index=True),
        sources=tuple(source for part in parts for source in part.sources),
        source=np.concatenate([part.source + start for part, start in zip(parts, starts, strict=False)]),
        line=np.concatenate([part.line for part in parts]),
        kinds={name: kind for part in parts for name, kind in part.kinds.items()},
        reasons={name: reason for part in parts for name, reason in part.reasons.items()},
        omitted={name: why for part in parts for name, why in part.omitted.items()},
        goals={name: goal for part in parts for name, goal in part.goals.items()},
        objectives=tuple(dict.fromkeys(name for part in parts for name in part.objectives)),
        aliases={old: name for part in parts for old, name in part.aliases.items()},
        folds=next((part.folds for part in parts if part.folds), None),
        question=next((part.question for part in parts if part.question), None),
        tracker=next((part.tracker for part in parts if part.tracker), None),
        notes=tuple(note for part in parts for note in part.notes),
    )


def _spelled(name: str) -> str:
    return re.sub(r"(?<=\w)[ _/-](?=\w)", "", unicodedata.normalize("NFKC", name)).casefold()


def unused(name: str, taken: Any) -> str:
    """`name`, or `name_2`, `name_3` … if the user already has such a column."""
    free, number = name, 1
    while free in taken:
        number += 1
        free = f"{name}_{number}"
    return free


def combinations(data: pd.DataFrame, columns: Sequence[str]) -> Ints:
    """A number for each row's combination of values, in order of first appearance. Blanks are a level."""
    return pd.factorize(_packed(data, columns)[0])[0]


def count_combinations(data: pd.DataFrame, columns: Sequence[str]) -> int:
    return count_packed(*_packed(data, columns))


def count_packed(packed: Ints, size: int) -> int:
    if size > 16 * len(packed):
        return len(pd.unique(packed))
    seen = np.zeros(size, dtype=bool)
    seen[packed] = True
    return int(np.count_nonzero(seen))


def _packed(data: pd.DataFrame, columns: Sequence[str]) -> tuple[Ints, int]:
    return pack((_codes(data[name]) for name in dict.fromkeys(columns)), len(data))


def pack(columns: Iterable[tuple[Ints, int]], length: int) -> tuple[Ints, int]:
    """Columns of (codes, number of levels) as the digits of one number, and that number's bound."""
    packed, size = np.zeros(length, dtype=np.int64), 1
    for codes, levels in columns:
        if size * levels > 2**62:
            packed, kept = pd.factorize(packed)
            size = len(kept)
        packed *= levels
        packed += codes
        size *= levels
    return packed, size


def _codes(values: pd.Series) -> tuple[Ints, int]:
    if values.dtype.kind == "i" and len(values) and values.min() >= 0 and (most := int(values.max())) < 1000:
        return values.to_numpy(), most + 1
    codes, levels = pd.factorize(values)
    return codes + 1, len(levels) + 1


@lru_cache(maxsize=16)
def sample(length: int, count: int) -> Ints:
    """Up to `count` positions from all over a table, in order, and always the same."""
    return np.sort(np.random.default_rng(0).choice(length, min(count, length), replace=False))
