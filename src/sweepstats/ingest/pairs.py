"""Tables in which one column names a metric or a setting, and another holds its value."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from sweepstats.errors import SweepError
from sweepstats.ingest import vocabulary as vocab
from sweepstats.ingest.cells import as_text
from sweepstats.ingest.kinds import IDENTIFYING, of_kind, varies
from sweepstats.ingest.levels import usual_spelling
from sweepstats.ingest.limits import CELLS
from sweepstats.ingest.measured import looks_typed
from sweepstats.ingest.readers.marking import as_outcome
from sweepstats.ingest.reasons import Basis, Reason
from sweepstats.ingest.rows import Rows, combinations, unused
from sweepstats.ingest.values import is_numeric, type_columns, whole
from sweepstats.ingest.vocabulary import Kind
from sweepstats.strings import STR

_MAYBE_METRIC = {"key", "tag", "name", "variable", "stat", "statistic"}
_VALUE = {"value", "values", "val", "score", "result", "metricvalue", "meanvalue"}
_SWEPT = {"sweep", "param", "parameter", "hyperparameter", "hparam", "hp", "factor", "knob", "ablation"}
_LEVELS = {"value", "val", "level", "param", "parameter", "setting"}
_MOST_SETTINGS, _MOST_METRICS = 50, 1000


def spread_metrics(rows: Rows, named: Collection[str]) -> Rows:
    """A column for each metric. A user who names the `metric` or the `value` column gets them as they are."""
    pair = _find_pair(rows.data, named)
    if not pair or set(pair) & set(named):
        return rows
    metric, value = pair
    if value in rows.problems:
        raise SweepError(rows.problems[value])
    if not is_numeric(rows.data[value]):
        return rows
    codes, names = pd.factorize(rows.data[metric].fillna(value))
    key = [
        name
        for name in of_kind(rows, *IDENTIFYING, Kind.NAME)
        if name not in pair and not (rows.kinds[name] is Kind.NAME and rows.data[name].is_unique)
    ]
    run = combinations(rows.data, key) * len(rows.sources) + rows.source
    parts = pd.DataFrame({"run": run, "metric": codes})
    parts["repeat"] = parts.groupby(["run", "metric"]).cumcount()
    target = combinations(parts, ["run", "repeat"])
    first = np.unique(target, return_index=True)[1]
    CELLS.check(len(first) * len(names), f"{rows.files}, with a column for each metric,")
    values, lines = (
        np.full((len(names), len(first)), np.nan),
        np.zeros((len(names), len(first)), dtype=np.int64),
    )
    values[codes, target], lines[codes, target] = rows.data[value], rows.line
    spread = rows.without([metric, value, *of_kind(rows, Kind.OUTCOME)] if len(names) > 1 else pair).take(
        first
    )
    columns = [unused(name, spread.data) for name in names]
    spread = spread.with_columns({name: whole(own) for name, own in zip(columns, values, strict=True)})
    return (
        replace(spread, metric_lines=dict(zip(columns, lines, strict=True)))
        .marked({name: as_outcome(name) for name in columns}, f'it is a level of "{metric}"')
        .noted("layout", f'Each "{metric}" became a column, with the numbers in "{value}".')
    )


def _find_pair(data: pd.DataFrame, named: Collection[str]) -> tuple[str, str] | None:
    plain = {"".join(vocab.words(name)): name for name in data}
    value = next((name for word, name in plain.items() if word in _VALUE), None)
    for word, name in plain.items():
        if value and word in vocab.METRIC_COLUMNS | _MAYBE_METRIC and not is_numeric(data[name]):
            labels = data[name].dropna().unique()[:50]
            if (word in vocab.METRIC_COLUMNS and "value" in value.casefold()) or Kind.SCORE in map(
                vocab.kind_of, labels
            ):
                return name, value
    values = [name for name in data if _VALUE & set(vocab.words(name)[-1:])]
    wanted = {name.casefold() for name in named if name not in data}
    for name in [name for name in data if not is_numeric(data[name])] if len(values) == 1 else ():
        if wanted and wanted & {label.casefold() for label in data[name].dropna().unique()[:_MOST_METRICS]}:
            return name, values[0]
    return None


def spread_settings(rows: Rows, named: Collection[str]) -> Rows:
    """A column for each setting, and regressions for each, since their values are not comparable."""
    place = {name: at for at, name in enumerate(rows.data)}
    pairs = (
        (label, value)
        for value in place
        if _LEVELS & set(vocab.words(value)[-1:]) and not vocab.is_tally(value)  # `n_val`
        for label in sorted(place.keys() - {value}, key=lambda name: abs(place[name] - place[value] + 0.1))
    )
    pair = next((pair for pair in pairs if _is_setting_pair(rows, *pair)), None)
    if not pair or pair[1] in named:
        return rows
    label, value = pair
    if all(name in rows.data for name in rows.labels(label)):
        reason = Reason("it follows from the settings' own columns", Basis.DERIVED)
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


def _is_setting_pair(rows: Rows, label: str, value: str) -> bool:
    data = rows.data
    if is_numeric(data[label]) or not varies(data[label]) or not varies(data[value]):
        return False
    names = rows.labels(label)
    if len(names) > _MOST_SETTINGS or data[label].isna().any() or data[label].is_unique:
        return False
    kinds = [vocab.kind_of(name) for name in names]
    is_beside = abs(data.columns.get_loc(label) - data.columns.get_loc(value)) == 1
    says = [bool(_SWEPT & set(vocab.words(label))), 2 * kinds.count(Kind.SETTING) > len(kinds)]
    names_settings = any(says) if is_beside or value.casefold().endswith(("value", "val")) else all(says)
    if not names_settings or _is_measured(data[value]):
        return False
    others = data.drop(columns=value).items()
    return any(vocab.kind_of(name) in (Kind.SCORE, Kind.OUTCOME) or _is_measured(own) for name, own in others)


def _is_measured(values: pd.Series) -> bool:
    return is_numeric(values) and not looks_typed(values.to_numpy())
