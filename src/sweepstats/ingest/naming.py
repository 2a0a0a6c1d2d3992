"""Columns taken from the names of files, sheets and runs."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath

import numpy as np
import pandas as pd

from sweepstats.arrays import Ints
from sweepstats.errors import SweepError
from sweepstats.ingest import known_labels
from sweepstats.ingest import vocabulary as vocab
from sweepstats.ingest.credentials import without_credentials
from sweepstats.ingest.fields import (
    Fields,
    compile_pattern,
    crossed_parts,
    keyed_fields,
    numbered_fields,
    without_dates,
)
from sweepstats.ingest.kinds import IDENTIFYING, determine, of_kind, varies
from sweepstats.ingest.layout.keys import is_replicate
from sweepstats.ingest.readers import SETTINGS_FILES
from sweepstats.ingest.rows import Rows, combinations, unused
from sweepstats.ingest.values import is_numeric, type_columns
from sweepstats.ingest.vocabulary import Kind
from sweepstats.strings import STR
from sweepstats.wording import listing

_ENDING = re.compile(r"\.\w+(\.(gz|bz2|xz|zst|zip))?$|checkpoint-\d+/(?=trainer_state\.json$)")
"""An extension, or the last checkpoint's folder where a run's own state was not saved."""

_FEWEST_COMBINED, _MOST_COMBINED = 9, 5000

Names = tuple[Ints, list[str]]
"""For each row, its place in a list of distinct names."""


def apply_pattern(rows: Rows, pattern: str) -> Rows:
    """The pattern is tried on file names, sheet names, and then each column of labels, run names first."""
    search = compile_pattern(pattern)
    labels = [name for name in rows.data if not is_numeric(rows.data[name])]
    labels.sort(key=lambda name: rows.kinds.get(name) is not Kind.NAME)
    nearest: tuple[float, str] = (0, _file_names(rows)[1][0])
    for column in [None, "", *labels]:
        codes, names = (
            _file_names(rows) if column is None else _labels(rows, column) if column else _sheet_names(rows)
        )
        matches = [search(name[-500:]) for name in names]
        share = sum(map(bool, matches)) / len(names)
        if share == 1:
            fields = {key: [match[key] for match in matches if match] for key in matches[0] or ()}
            return _with_fields(rows, fields, codes, f'"{column}"' if column else "the names", column)
        if share > nearest[0]:
            nearest = (share, names[matches.index(None)])
    raise SweepError(
        f'pattern "{pattern}" does not match "{PurePosixPath(nearest[1]).name}". '
        f"It must match every file name "
        "(without its extension), every sheet name or every run name; * stands for any text."
    )


def infer_from_names(rows: Rows, wanted: Sequence[str]) -> Rows:
    """Use the names where nothing else tells runs apart, or where the user asks for one or a part of it."""
    has_sheets = len(set(map(str, rows.sources))) > len({source.file for source in rows.sources})
    if has_sheets or "sheet" in wanted:
        rows = _from_sources(rows, "sheet", _sheet_names(rows), wanted)
    rows = _from_sources(rows, "file", _file_names(rows), wanted)
    if settings := [name for name in of_kind(rows, Kind.SETTING) if varies(rows.data[name])]:
        labels = [name for name in settings if not is_numeric(rows.data[name])]
        return _with_parts(rows, labels[0]) if len(labels) == 1 and labels[0] not in wanted else rows
    for column in _run_names(rows):
        codes, names = _labels(rows, column)
        fields = _fields(names) or _fields_by_folder(names)
        if any(_says_more(name, values) for name, values in fields.items()):
            return _with_fields(rows, fields, codes, f'"{column}"', column)
    return rows


def _says_more(name: str, values: list[str]) -> bool:
    """Than the runs' names themselves: `trial_3` and `ppo_pong_2` only number them."""
    is_serial = vocab.kind_of(name) is None and set(values) == {str(at + 1) for at in range(len(values))}
    return not is_serial and vocab.kind_of(name) not in (Kind.NAME, Kind.BOOKKEEPING)


def _with_parts(rows: Rows, column: str) -> Rows:
    """A label that spells out a grid, as `lr0.1_bs32` or `tfidf + svm` may, gives a column for each part."""
    is_kept = rows.is_declared(column) or vocab.needs_labels(column)  # as a path is
    if is_kept or not _FEWEST_COMBINED <= len(rows.labels(column)) <= _MOST_COMBINED:
        return rows
    codes, names = _labels(rows, column)
    fields = _fields(names)
    if not all(vocab.lean(name) > 0 and name != "size" and name not in rows.data for name in fields):
        fields = {}
    if len(fields) < 2 and not vocab.is_model(column):
        fields = {}
        for at, labels in enumerate(crossed_parts(names), start=1):
            name = "replicate" if all(map(is_replicate, labels)) else f"{column}_{at}"
            fields[unused(name, [*rows.data, *fields])] = labels
    return _with_fields(rows, fields, codes, f'"{column}"', column) if len(fields) > 1 else rows


def _from_sources(rows: Rows, what: str, found: Names, wanted: Sequence[str]) -> Rows:
    codes, names = found[0], _distinctive(found[1])
    if what in wanted and what not in rows.data:
        return _with_fields(rows, {what: names}, codes, f"the {what} names")
    if len(names) < 2:
        return rows
    fields = _fields(names) or _fields_by_folder(names)
    if any(name in wanted and name not in rows.data for name in fields):
        return _with_fields(rows, fields, codes, f"the {what} names")
    if not _only_names_differ(rows, codes):
        return rows
    file = unused("file", rows.data)
    data = rows.data.assign(**{file: codes})
    settings = [name for name in of_kind(rows, Kind.SETTING) if varies(data[name])]
    if settings and determine(data, [file], settings):  # a file for each run, whose name may be a mere id
        known = {label for column in _run_names(rows) for label in rows.labels(column)}
        fields = {
            name: values
            for name, values in fields.items()
            if vocab.kind_of(name) in IDENTIFYING and not known.issuperset(values)
        }
    elif not fields and len(set(map(without_dates, names))) > 1:
        restated = any(
            determine(data, [file], [name]) and determine(data, [name], [file]) for name in _run_names(rows)
        )
        fields = {} if restated else {_plain_name(names, what): names}
    return _with_fields(rows, fields, codes, f"the {what} names") if fields else rows


def _run_names(rows: Rows) -> list[str]:
    return [name for name in of_kind(rows, Kind.NAME) if not is_numeric(rows.data[name])]


def _file_names(rows: Rows) -> Names:
    """A run that left only its settings is known by their file, so that all runs then go by their folders."""
    files = [source.file for source in rows.sources]
    ending = r"(/\.hydra)?/[^/]*$" if any(file.endswith(tuple(SETTINGS_FILES)) for file in files) else _ENDING
    return _by_source(rows, [re.sub(ending, "", file) for file in files])


def _sheet_names(rows: Rows) -> Names:
    return _by_source(rows, [source.sheet or "" for source in rows.sources])


def _by_source(rows: Rows, names: list[str]) -> Names:
    used = np.bincount(rows.source, minlength=len(names)) > 0
    codes, distinct = pd.factorize(pd.Series(names).where(used))
    return codes[rows.source], distinct.tolist()


def _labels(rows: Rows, column: str) -> Names:
    codes, names = pd.factorize(rows.data[column].astype(STR).fillna(""))
    return codes, names.tolist()


def _only_names_differ(rows: Rows, codes: Ints) -> bool:
    """Whether many rows of different files have the same settings, and mostly other scores."""
    key = of_kind(rows, *IDENTIFYING)
    ids = [name for name in of_kind(rows, Kind.NAME) if rows.data[name].nunique() > codes.max() + 1]
    if ids and not rows.data.duplicated([*ids, *key]).any():
        return False

    def repeats(columns: list[str]) -> int:
        settings = combinations(rows.data, columns)
        return len(pd.unique(settings * (codes.max() + 1) + codes)) - int(settings.max()) - 1

    same_settings = repeats(key)
    return same_settings > 0 and repeats([*key, *of_kind(rows, Kind.SCORE)]) < same_settings * 0.75


def _distinctive(names: list[str]) -> list[str]:
    """Without the folders and the file name that all share."""
    parts = [name.split("/") for name in names]
    for end in (0, -1):
        while min(map(len, parts)) > 1 and len({own[end] for own in parts}) == 1:
            parts = [own[1:] if end == 0 else own[:-1] for own in parts]
    return ["/".join(own) for own in parts]


def _fields(names: list[str]) -> Fields:
    fields = keyed_fields(names) or numbered_fields(names)
    fields = {name: values for name, values in fields.items() if len(set(values)) > 1}
    return fields if len(set(zip(*fields.values(), strict=True))) == len(names) else {}


def _fields_by_folder(names: list[str]) -> Fields:
    """Each level of `method/dataset/seed_1` on its own. A level that others fix adds nothing."""
    paths = [without_dates(name).split("/") for name in names]
    if len(set(map(len, paths))) > 1 or len(paths[0]) < 2:
        return {}
    fields: Fields = {}
    for level in zip(*paths, strict=True):
        distinct = list(dict.fromkeys(level))
        if not 1 < len(distinct) < len(names):
            continue
        position = {name: at for at, name in enumerate(distinct)}
        own = _fields(distinct) or {_plain_name(distinct, "folder"): distinct}
        fields |= {
            unused(key, fields): [values[position[name]] for name in level] for key, values in own.items()
        }
    return fields if len(set(zip(*fields.values(), strict=True))) == len(names) else {}


def _plain_name(names: list[str], default: str) -> str:
    tokens = [set(vocab.words(name)) for name in names]
    own = [" ".join(sorted(words - set.intersection(*tokens))) for words in tokens]
    if all(map(is_replicate, names)) and all(label.isdigit() or is_replicate(label) for label in own):
        return "replicate"
    return known_labels.group_name(own) or (
        "method" if default == "folder" and known_labels.names_methods(own) else default
    )


def _with_fields(rows: Rows, fields: Fields, codes: Ints, origin: str, column: str | None = None) -> Rows:
    """Add the fields as typed columns, in front.

    A column that the data has already must agree with its field.
    """
    text = Rows.of(pd.DataFrame(fields, dtype=STR).map(without_credentials), rows.sources[0])
    new = type_columns(text, ".", ()).data[list(fields)].take(codes).reset_index(drop=True)
    for name in [name for name in fields if name in rows.data]:
        known = rows.data[name].notna()
        if (new[name][known].astype(object) != rows.data[name][known].astype(object)).any():
            new = new.rename(columns={name: unused(f"{name}_in_name", rows.data)})
        else:
            rows = rows.without([name])
    kinds = {name: _kind(name, new[name], rows) for name in new}
    if column and rows.kinds.get(column) is Kind.SETTING:
        kinds[column] = Kind.NAME
    rows = replace(rows, data=pd.concat([new, rows.data], axis=1)).marked(kinds, f"taken from {origin}")
    return rows.noted("names", f"Taken from {origin}: {listing(map(str, new))}.")


def _kind(name: str, values: pd.Series, rows: Rows) -> Kind:
    kind = vocab.kind_of(name)
    if kind in IDENTIFYING:
        return Kind.REPLICATE if name == "split" and is_numeric(values) else kind
    if name == "version" and rows.tracker:  # Lightning numbers its folders
        return Kind.NAME
    if is_numeric(values) and (
        kind in (Kind.NAME, Kind.SCORE, Kind.BOOKKEEPING) or name in {"s", "data", "copy", "export"}
    ):
        return Kind.REPLICATE  # run1, run2, or results1, results2
    return (
        Kind.GROUP
        if not is_numeric(values) and known_labels.group_name(values.dropna().unique()[:200])
        else Kind.SETTING
    )
