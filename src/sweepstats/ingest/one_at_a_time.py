"""Tables in which one column names the setting that a row varies, and the next holds its value."""

from collections.abc import Collection
from dataclasses import replace
from itertools import pairwise

import pandas as pd

from sweepstats.ingest import vocabulary as vocab
from sweepstats.ingest.cells import as_text
from sweepstats.ingest.kinds import varies
from sweepstats.ingest.levels import usual_spelling
from sweepstats.ingest.measured import looks_typed
from sweepstats.ingest.rows import Rows, unused
from sweepstats.ingest.values import is_numeric, type_columns
from sweepstats.ingest.vocabulary import Kind
from sweepstats.strings import STR

_NAMES = {"sweep", "param", "parameter", "hyperparameter", "hparam", "hp", "factor", "knob", "ablation"}
_VALUES = {"value", "val", "level", "param", "parameter", "setting"}
_MOST_SETTINGS = 50


def spread_settings(rows: Rows, named: Collection[str]) -> Rows:
    """A column for each setting, and regressions for each, since their values are not comparable."""
    pairs = (pair for left, right in pairwise(rows.data) for pair in ((left, right), (right, left)))
    pair = next((pair for pair in pairs if _is_pair(rows, *pair)), None)
    if not pair or pair[1] in named:
        return rows
    label, value = pair
    if all(name in rows.data for name in rows.labels(label)):
        reason = "it follows from the settings' own columns"
        return rows.marked({name: Kind.OUTCOME for name in pair if name not in rows.kinds}, reason)
    names = usual_spelling(rows.data[label])
    text = rows.data[value].map(as_text, na_action="ignore").astype(STR)
    columns = {unused(name, rows.data): text.where(names == name) for name in names.unique()}
    typed = type_columns(replace(rows, data=pd.DataFrame(columns)), None, ())
    problems = {name: why for name, why in rows.problems.items() if name != value} | dict(typed.problems)
    rows = rows.with_columns({label: names})
    at = list(rows.data).index(value)
    data = pd.concat([rows.data.iloc[:, :at], typed.data, rows.data.iloc[:, at:]], axis=1)
    return (
        replace(rows, data=data, problems=problems)
        .omitting({value: ("layout", f'it became a column for each "{label}"')})
        .marked(dict.fromkeys(columns, Kind.SETTING), f'"{label}" names it')
        .marked({label: rows.kinds.get(label, Kind.PER)}, "it names the setting that each row varies")
        .noted(
            "layout", f'One setting was varied at a time: each "{label}" became a column of its "{value}".'
        )
    )


def _is_pair(rows: Rows, label: str, value: str) -> bool:
    data = rows.data
    if not _VALUES & set(vocab.words(value)[-1:]) or is_numeric(data[label]) or not varies(data[label]):
        return False
    names = rows.labels(label)
    if len(names) > _MOST_SETTINGS or data[label].isna().any() or data[label].is_unique:
        return False
    kinds = [vocab.kind_of(name) for name in names]
    names_settings = _NAMES & set(vocab.words(label)) or 2 * kinds.count(Kind.SETTING) > len(kinds)
    has_scores = any(vocab.kind_of(name) in (Kind.SCORE, Kind.OUTCOME) for name in data if name != value)
    is_measured = is_numeric(data[value]) and not looks_typed(data[value].to_numpy())
    return bool(names_settings) and has_scores and not is_measured
