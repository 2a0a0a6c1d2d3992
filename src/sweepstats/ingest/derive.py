"""New columns from an expression, a condition or a lookup."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from sweepstats.arrays import Bools
from sweepstats.config.reading import Condition, Lookup, Reading, Value
from sweepstats.errors import SweepError, located, suggest
from sweepstats.formula import expressions
from sweepstats.ingest import vocabulary as vocab
from sweepstats.ingest.cells import as_text, parse
from sweepstats.ingest.rows import Rows
from sweepstats.ingest.values import is_numeric, whole
from sweepstats.ingest.vocabulary import Kind
from sweepstats.strings import STR
from sweepstats.wording import listing


def columns_used(spec: Reading) -> list[str]:
    """Every column that the config's roles, `derive`, `baseline` and `where` name."""
    names = list(spec.roles_named)
    for name, rule in spec.derive.items():
        with located(f"derive.{name}"):
            names += inputs(rule)
    for expression in spec.baselines.values():
        with located("baseline"):
            names += expressions.columns(expression)
    with located("where"):
        return names + (expressions.columns(spec.where) if spec.where else [])


def inputs(rule: str | Lookup | Condition) -> Iterator[str]:
    if isinstance(rule, str):
        yield from expressions.columns(rule)
    elif isinstance(rule, Lookup):
        yield rule.by
    else:
        yield from expressions.columns(rule.when)
        for branch in (rule.then, rule.otherwise):
            if isinstance(branch, Lookup | Condition):
                yield from inputs(branch)


def derive(rows: Rows, spec: Reading) -> Rows:
    """A derived column takes a role only where the user gives it one, or its name is that of a role."""
    for name, rule in spec.derive.items():
        with located(f"derive.{name}"):
            if isinstance(rule, str):
                values = expressions.evaluate(rule, rows.data)
            else:
                values = _choose(rule, rows.data, _selected(rows.data, spec))
        kind = vocab.kind_of(name)
        kind = kind if kind in (Kind.SCORE, Kind.REPLICATE, Kind.PER) else Kind.OUTCOME
        rows = rows.with_columns({name: _typed(values)}).marked(
            {name: rows.kinds.get(name, kind)}, "you derived it"
        )
    return rows


def _selected(data: pd.DataFrame, spec: Reading) -> Bools:
    """The rows that `where` will keep, if that is known yet. A lookup need not list the levels of others."""
    if spec.where and all(
        name in data and name not in spec.derive for name in expressions.columns(spec.where)
    ):
        with located("where"):
            return expressions.keep(spec.where, data)
    return np.ones(len(data), dtype=bool)


def _choose(rule: Value | Lookup | Condition, data: pd.DataFrame, needed: Bools) -> pd.Series:
    if isinstance(rule, Lookup):
        return _look_up(rule, data, needed)
    if isinstance(rule, Condition):
        holds = expressions.keep(rule.when, data)
        return _choose(rule.then, data, needed & holds).where(
            holds, _choose(rule.otherwise, data, needed & ~holds)
        )
    if isinstance(rule, str) and rule in data:
        return data[rule].astype(object)
    return pd.Series(_number_or_label(rule), index=data.index, dtype=object)


def _look_up(rule: Lookup, data: pd.DataFrame, needed: Bools) -> pd.Series:
    if rule.by not in data:
        raise SweepError(f'there is no column "{rule.by}". {suggest(rule.by, data)}')
    read = _number_or_label if is_numeric(data[rule.by]) else as_text
    table = {read(level): _number_or_label(value) for level, value in rule.values.items()}
    codes, levels = pd.factorize(data[rule.by])
    missing = [levels[code] for code in pd.unique(codes[needed]) if code >= 0 and levels[code] not in table]
    if missing and rule.default is None:
        raise SweepError(
            f'no value is given for "{rule.by}" {listing(missing)}. Add them to `values`, or add a `default`.'
        )
    default = None if rule.default is None else _number_or_label(rule.default)
    return pd.Series(
        np.array([*(table.get(level, default) for level in levels), default], dtype=object)[codes],
        dtype=object,
    )


def _number_or_label(value: Value) -> Value:
    return number.value if isinstance(value, str) and (number := parse(value)) else value


def _typed(values: pd.Series) -> pd.Series | np.ndarray:
    """Numbers or labels; true and false become 1 and 0."""
    if values.dtype == STR or (
        values.dtype == object and any(isinstance(value, str) for value in values.unique())
    ):
        return values.map(as_text, na_action="ignore").astype(STR)
    return whole(values.astype("Float64").to_numpy(dtype=float, na_value=np.nan))
