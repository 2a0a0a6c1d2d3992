"""Whole columns of text as numbers or labels."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from sweepstats.arrays import Floats, Ints
from sweepstats.ingest import cells
from sweepstats.ingest.cells import Mark, Number
from sweepstats.ingest.credentials import HOME
from sweepstats.ingest.rows import Rows, unused
from sweepstats.ingest.vocabulary import Kind, kind_of, words
from sweepstats.strings import STR

_EITHER_MARK = r"^[-+]?[1-9]\d{0,2}\.\d{3}$"
_LIST = r"\[(?:[-+\d.eE,\s]|nan|NaN|inf|None|null)*\]"
_USUAL_BLANKS = ["", "NA", "N/A", "n/a", "None", "null", "-", "?"]
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_LISTS = frozenset(
    {"layers", "sizes", "dims", "hidden", "units", "channels", "filters", "kernel", "arch", "ids"}
)
_VERSIONS = frozenset(
    {"version", "ver", "release", "revision", "python", "cuda", "torch", "pytorch", "model"}
)
_LABELS = frozenset({"method", "algorithm", "variant", "config", "type", "name", "kernel", "solver"})
_MISTYPED = re.compile(r"(?=.*\d)[-+]?[\d.,lIoO ]+[kKM%]?|\d{4}-\d\d-\d\d.*")


@dataclass(frozen=True)
class _Column:
    name: str
    text: pd.Series

    @cached_property
    def plain(self) -> Floats | None:
        """The numbers, if all are written as a program writes them.

        This is the quick way for most columns.
        """
        text = pa.array(self.text)
        if _cast(_without_blanks(text[:1000])) is None:
            return None
        numbers = (
            _cast(text) if pc.min(pc.binary_length(text)).as_py() and _cast(text[:1000]) is not None else None
        )
        numbers = _cast(_without_blanks(text)) if numbers is None else numbers
        return None if numbers is None or np.isnan(numbers).all() else numbers

    @cached_property
    def levels(self) -> tuple[Ints, list[str]]:
        codes, levels = pd.factorize(self.text)
        return codes, levels.tolist()

    @cached_property
    def marks(self) -> set[Mark]:
        """The decimal marks that some number here can only be read with."""
        if self.plain is not None:
            dotted = self.text[self.text.str.contains(".", regex=False)]
            return set() if dotted.str.match(_EITHER_MARK).all() else {"."}
        readings = [(cells.parse(text, "."), cells.parse(text, ",")) for text in self.levels[1][:5000]]
        if sum(map(cells.is_word, self.levels[1][:5000])) > len(readings) / 2:
            return set()
        return {"." if dot else "," for dot, comma in readings if (dot is None) != (comma is None)}


def _without_blanks(text: pa.Array) -> pa.Array:
    return pc.if_else(pc.is_in(text, pa.array(_USUAL_BLANKS, text.type)), None, text)


def _cast(text: pa.Array) -> Floats | None:
    try:
        return np.asarray(pc.cast(text, pa.float64()))
    except pa.ArrowInvalid:
        return None


def type_columns(rows: Rows, decimal: Mark | None, labels: Collection[str]) -> Rows:
    """Make each column numbers or labels. A column that is neither gets an entry in `problems`."""
    typed: dict[str, Any] = {
        name: whole(values.to_numpy()) for name, values in rows.data.items() if is_numeric(values)
    }
    columns = [_Column(name, _text(values)) for name, values in rows.data.items() if name not in typed]
    marks = {decimal} if decimal else _decimal_marks(columns)
    problems, known, spreads = {}, {}, {}
    for column in columns:
        name, numbers = column.name, None
        is_labels = name in labels or (marks != {","} and _is_list(column)) or _holds_versions(column, rows)
        if not is_labels and column.plain is not None and (marks != {","} or column.marks):
            typed[name] = whole(column.plain)
            continue
        codes, levels = column.levels
        if not is_labels:
            own_marks = marks if decimal or not column.marks else column.marks
            numbers, flaw = _numbers(column, own_marks, rows.kinds.get(name))
            if flaw:
                row = int(np.argmax(codes == flaw[0]))
                complaint = flaw[1].replace("{column}", rows.source_of(row).header(name))
                problems[name] = (
                    f'{rows.place(row, name)}: "{HOME.sub("~", levels[flaw[0]][:60])}" {complaint}'
                )
        if numbers is None:
            tidy = [_tidy_label(level) for level in levels]
            if tidy == levels:
                typed[name], known[name] = column.text, column.levels
            else:
                typed[name] = pd.array(tidy, dtype=STR).take(codes)
            continue
        typed[name] = whole(np.array([number.value if number else np.nan for number in numbers])[codes])
        if any(number and number.spread is not None for number in numbers):
            spread = unused(f"{name}_sd", rows.data)
            spreads[spread] = np.array([number and number.spread for number in numbers], dtype=float)[codes]
            rows = rows.noted("values", f'The ± parts of "{name}" are in "{spread}".')
    data = pd.DataFrame({name: typed[name] for name in rows.data} | spreads, copy=False)
    return replace(rows, data=data, problems=problems, known_labels=known).marked(
        dict.fromkeys(spreads, Kind.OUTCOME)
    )


def _decimal_marks(columns: Sequence[_Column]) -> set[Mark]:
    """The marks that the table's numbers show. Without any comma, there is nothing to decide."""
    if not any(column.plain is None and "," in "".join(column.levels[1]) for column in columns):
        return {"."}
    return {mark for column in columns if not _is_list(column) for mark in column.marks}


def whole(numbers: np.ndarray) -> np.ndarray:
    """int64 if every number is whole, else float64."""
    if numbers.dtype.kind == "i":
        return numbers.astype(np.int64, copy=False)
    numbers = numbers.astype(np.float64, copy=False)
    is_whole = all(
        ((np.rint(part) == part) & (np.abs(part) < 2**53)).all() for part in (numbers[:100], numbers)
    )
    return numbers.astype(np.int64) if is_whole else numbers


def is_numeric(values: pd.Series) -> bool:
    return values.dtype.kind in "iuf"


def _text(values: pd.Series) -> pd.Series:
    if values.dtype == object:  # numbers from one file and text from another
        values = values.map(cells.as_text, na_action="ignore").astype(STR)
    return values.fillna("")


def _tidy_label(text: str) -> str | None:
    """Without a terminal's colour codes and runs of spaces, and with accents in one form."""
    return " ".join(unicodedata.normalize("NFC", _COLOUR.sub("", text)).split()) or None


def _is_list(column: _Column) -> bool:
    """`hidden_sizes` of `256,256` is a list, while `10,000` is not."""
    if column.plain is not None or not _LISTS & set(words(column.name)):
        return False
    return any(re.fullmatch(r"\d+(,[1-9]\d*)+", level) for level in column.levels[1]) and not any(
        re.fullmatch(r"\d,\d{3}", level) for level in column.levels[1]
    )


def _holds_versions(column: _Column, rows: Rows) -> bool:
    """`3.10` among `3.9` or `3.1` is a version. A program would write 3.90 beside it, or 3.1."""
    is_named = bool(_VERSIONS & set(words(column.name)))
    if not all(re.fullmatch(r"\d*(\.(0|[1-9]\d?))?", text) for text in column.text.iloc[:200].tolist()):
        return False
    kinds = {rows.kinds.get(column.name), kind_of(column.name)}
    if kinds & {Kind.SCORE, Kind.OUTCOME, Kind.LOGGED, Kind.CHECKPOINT}:
        return False
    if kind_of(column.name) is Kind.SETTING and not (is_named or _LABELS & set(words(column.name))):
        return False
    parts = [text.partition(".") for text in column.levels[1] if text]
    if not all(major.isdecimal() and minor.isdecimal() for major, _, minor in parts):
        return False
    minors = {minor for _, _, minor in parts}
    if not any(re.fullmatch(r"[1-9]0", minor) for minor in minors):
        return False
    are_small = all(major != "0" and int(minor) <= 30 for major, _, minor in parts)
    would_merge = any(major != "0" and (major, ".", f"{minor}0") in parts for major, _, minor in parts)
    return is_named or would_merge or (are_small and any(len(minor) == 1 for minor in minors))


def _numbers(
    column: _Column, marks: set[Mark], kind: Kind | None
) -> tuple[list[Number | None] | None, tuple[int, str] | None]:
    """Each level's number (None: the column is labels), and the level that is at fault with the complaint."""
    codes, levels = column.levels
    if all(map(cells.is_word, levels[:200])) and len(levels) > 200:
        return None, None
    readings = [
        (cells.parse(text, "."), cells.parse(text, ",") if "," in text or "," in marks else None)
        for text in levels
    ]
    numeric = [at for at, (dot, comma) in enumerate(readings) if dot or comma]
    others = [
        at for at, text in enumerate(levels) if readings[at] == (None, None) and not cells.is_missing(text)
    ]
    if not numeric:
        return None, None
    if others:
        is_score = (kind_of(column.name) if kind in (None, Kind.LOGGED) else kind) is Kind.SCORE
        stray = _stray(levels, np.bincount(codes), numeric, others, is_score)
        complaint = 'is not a number, but the rest of column "{column}" is. Fix the cell or leave it empty.'
        if not is_score:
            complaint += " If the column holds labels, list it under `labels:` in the config."
        return None, None if stray is None else (stray, complaint)
    for at, (dot, comma) in enumerate(readings):
        if dot and comma and dot != comma and len(marks) != 1:
            return None, (
                at,
                f"may mean {dot.value:g} or {comma.value:g}. "
                'Name the decimal mark in the config: `decimal: "."` or `decimal: ","`.',
            )
    numbers = [(comma or dot) if marks == {","} else (dot or comma) for dot, comma in readings]
    if (share := _share_among_percentages(numbers)) is not None:
        return None, (
            share,
            'has no % sign, unlike others in column "{column}". Write them all the same way.',
        )
    return numbers, None


def _stray(
    levels: list[str], counts: Ints, numeric: list[int], others: list[int], is_score: bool
) -> int | None:
    """The level that spoils a column of numbers. `full` among ranks 4, 8 and 16 is a level, not a slip."""
    share = counts[others].sum() / counts[[*numeric, *others]].sum()
    is_continuous = len(numeric) >= 8 and share <= 0.2 and len(others) < 0.2 * len(numeric)
    is_slip = all(re.search(r"\d", levels[at]) for at in others) and share <= 0.17
    is_typo = all(_MISTYPED.fullmatch(levels[at][:80]) for at in others)
    return others[0] if is_continuous or is_slip or (share <= 0.5 and (is_score or is_typo)) else None


def _share_among_percentages(numbers: Sequence[Number | None]) -> int | None:
    """0.745 beside 74.5% could be either; 74.5 beside it could not."""
    if not any(number.value > 1 for number in numbers if number and number.percent):
        return None
    bare = {
        at: number.value
        for at, number in enumerate(numbers)
        if number and number.value and not number.percent
    }
    return next(iter(bare)) if bare and max(bare.values()) <= 1 else None


def holds_lists(values: pd.Series) -> bool:
    """Whether every cell that is not blank is a list of numbers."""
    if values.dtype != STR or not values[:200].fillna("").str.startswith("[").any():
        return False
    return bool(values[values.fillna("") != ""].str.fullmatch(_LIST).all())
