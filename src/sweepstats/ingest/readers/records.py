"""JSON, JSON Lines and dicts inside cells: nested records as flat columns."""

import ast
import json
import re
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from sweepstats.errors import SweepError
from sweepstats.ingest import vocabulary as vocab
from sweepstats.ingest.cells import as_text
from sweepstats.ingest.limits import CELLS, COLUMNS, NESTING
from sweepstats.ingest.readers.marking import mark_prefixed
from sweepstats.ingest.rows import Rows, Source, unused
from sweepstats.ingest.vocabulary import Kind
from sweepstats.strings import STR

Record = dict[str, Any]
_SETTINGS = (
    "config",
    "cfg",
    "params",
    "hparams",
    "hyperparameters",
    "hyperparams",
    "parameters",
    "args",
    "settings",
)
_OUTCOMES = ("metrics", "results", "result", "scores", "summary")
_CONSTANTS = {"nan": float("nan"), "inf": float("inf"), "true": True, "false": False, "null": None}


def parse_json(text: str, source: Source) -> list[tuple[int, Any]]:
    """The file's documents, each with its line: one for JSON, many for JSON Lines."""
    decoder, documents = json.JSONDecoder(), []
    start = re.compile(r"\S")
    position, line = 0, 1
    try:
        while found := start.search(text, position):
            line += text.count("\n", position, found.start())
            document, position = decoder.raw_decode(text, found.start())
            documents.append((line, document))
            line += text.count("\n", found.start(), position)
    except json.JSONDecodeError as error:
        raise SweepError(
            f"{source}, line {error.lineno}, character {error.colno} is not valid JSON ({error.msg}). "
            "Fix it; if a run was killed while writing this line, delete the line."
        ) from None
    except RecursionError:
        raise NESTING.refusal(str(source)) from None
    except ValueError:
        raise SweepError(f"{source}, line {line} has a number with thousands of digits. Remove it.") from None
    return documents


def records_in(document: Any, source: Source, skipped: list[str], depth: int = 0) -> Iterator[Record]:
    """The flat records of one document. What stands beside a list of records is repeated in each of them.

    Several training histories beside final scores are left out, and their names added to `skipped`.
    """
    NESTING.check(depth, str(source))
    if isinstance(document, list):
        for item in document:
            yield from records_in(item, source, skipped, depth + 1)
        return
    if not isinstance(document, dict):
        raise SweepError(
            f'{source} must hold records such as {{"lr": 0.1, "accuracy": 71.2}}, not bare values.'
        )
    if (table := _as_table(document)) is not None:
        yield from records_in(table, source, skipped, depth + 1)
        return
    shared = flatten(document, source, depth=depth)
    lists = [name for name, value in shared.items() if _holds_records(value)]
    if len(lists) > 1:
        lists = [name for name in lists if name in {*_OUTCOMES, "runs", "trials", "data"}] or lists
    others = {name: value for name, value in shared.items() if name not in lists}
    are_histories = len(lists) > 1 and all(_is_history(shared[name]) for name in lists)
    if are_histories and any(vocab.kind_of(name) is Kind.SCORE for name in others):
        skipped += lists
        shared, lists = others, []
    if len(lists) > 1:
        raise SweepError(
            f'{source} has several lists of records ("{lists[0]}", "{lists[1]}"). Keep one per file.'
        )
    if not lists:
        yield shared
        return
    inner = shared.pop(lists[0])
    CELLS.check(len(shared) * len(inner), str(source))
    for record in records_in(inner, source, skipped, depth + 1):
        yield shared | record


def flatten(record: Record, source: Source, prefix: str = "", depth: int = 0) -> Record:
    NESTING.check(depth, str(source))
    flat: Record = {}
    for key, value in record.items():
        name = f"{prefix}{str(key).strip()}"
        if isinstance(value, dict) and value.keys() == {"value"}:
            value = value["value"]
        if isinstance(value, dict) and "_type" in value:  # an image or a table logged to Weights & Biases
            continue
        if isinstance(value, dict):
            flat |= flatten(value, source, f"{name}.", depth + 1)
        else:
            flat[name] = value
    return flat


def _holds_records(value: Any) -> bool:
    if not isinstance(value, list) or not value or not all(isinstance(item, dict) for item in value):
        return False
    names = {str(key) for item in value[:20] for key in item}
    return (
        bool(names & {*_SETTINGS, *_OUTCOMES})
        or any(vocab.kind_of(name) is Kind.SCORE for name in names)
        or bool(vocab.group_name(names))
    )


def _is_history(records: list[Record]) -> bool:
    return any(vocab.kind_of(str(name)) is Kind.CHECKPOINT for name in records[0])


def _as_table(document: Record) -> list[Record] | None:
    """The records of a table stored by column, by row name, or as pandas' `columns` and `data`."""
    values = list(document.values())
    names, data = document.get("columns"), document.get("data")
    if isinstance(names, list) and isinstance(data, list) and all(isinstance(row, list) for row in data):
        return [dict(zip(map(str, names), row, strict=False)) for row in data]
    if "schema" in document and isinstance(data, list):
        return data
    if len(values) < 2:
        return None
    if all(isinstance(value, list) for value in values) and len(set(map(len, values))) == 1:
        if not all(map(_holds_records, values)):
            return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
        return [{"name": name} | record for name, own in document.items() for record in own]
    if not all(isinstance(value, dict) and value for value in values) or document.keys() & {
        *_SETTINGS,
        *_OUTCOMES,
    }:
        return None
    if all(str(key).isdigit() for key in values[0]) and not all(key.isdigit() for key in document):
        return [{name: own.get(row) for name, own in document.items()} for row in values[0]]
    if all(value.keys() & values[0].keys() for value in values) and not document.keys() <= vocab.SPLITS:
        name = unused(vocab.group_name(document) or "name", values[0])
        return [{name: key} | value for key, value in document.items()]
    return None


def to_table(records: Sequence[Record], place: str) -> pd.DataFrame:
    names = list(dict.fromkeys(name for record in records for name in record))
    COLUMNS.check(len(names), place)
    CELLS.check(len(names) * len(records), place)
    try:
        return pd.DataFrame(
            {name: pd.array([as_text(record.get(name)) for record in records], dtype=STR) for name in names},
            index=range(len(records)),
        )
    except RecursionError:
        raise NESTING.refusal(place) from None
    except UnicodeError:
        raise SweepError(f"{place} has half of a \\u escape pair in a text. Fix or remove it.") from None


def expand_dict_cells(rows: Rows) -> Rows:
    """A column whose cells are Python or JSON dicts becomes a column for each key."""
    for name in list(rows.data.columns):
        cells = rows.data[name]
        if cells.dtype != STR or not any(
            str(cell).startswith(("{'", '{"')) for cell in cells.array[:50].tolist()
        ):
            continue
        codes, texts = pd.factorize(cells.fillna(""))
        dicts = [_literal(text) for text in texts]
        broken = [at for at, value in enumerate(dicts) if not isinstance(value, dict)]
        if broken and name.lower() in {"config", "summary"}:
            row = int(np.argmax(codes == broken[0]))
            raise SweepError(f"{rows.place(row, name)} is not a whole dict. Export the runs again.")
        if not broken:
            table = to_table([flatten(value, rows.sources[0], f"{name}.") for value in dicts], rows.files)
            CELLS.check(len(codes) * table.shape[1], rows.files)
            rows = rows.without([name])
            rows = rows.with_columns({unused(key, rows.data): table[key].array.take(codes) for key in table})
    return rows


def shorten_nested_names(rows: Rows) -> Rows:
    """`config.lr` is a setting named `lr`, and `metrics.acc` an outcome named `acc`."""
    known = rows.kinds
    marked = mark_prefixed(rows, Kind.INPUT, *(f"{name}." for name in _SETTINGS), retyped=False)
    marked = mark_prefixed(marked, Kind.LOGGED, *(f"{name}." for name in _OUTCOMES), retyped=False)
    return replace(marked, kinds={**marked.kinds, **known})


def _literal(text: str) -> Any:
    """A dict as JSON or Python writes it. Nothing is evaluated: an object's repr stays text."""
    if not text:
        return {}
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        pass
    try:
        with warnings.catch_warnings(action="ignore"):
            source = re.sub(r"(?<=: )<[^<>]*>(?=[,}])", "None", text[:1_000_000])
            return _value(ast.parse(source, mode="eval").body)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def _value(node: ast.expr) -> Any:
    match node:
        case ast.Dict(keys, values):
            return {str(_value(key)): _value(value) for key, value in zip(keys, values, strict=True) if key}
        case ast.Constant(value):
            return value
        case ast.Name(name) if name in _CONSTANTS:
            return _CONSTANTS[name]
    return ast.unparse(node)
