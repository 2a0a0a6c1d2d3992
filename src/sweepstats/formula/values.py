"""The three kinds of value that an expression has, one per row: numbers, truths and labels."""

import operator
from typing import Any

import numpy as np
import pandas as pd

from sweepstats.arrays import Bools, Floats
from sweepstats.errors import SweepError, suggest
from sweepstats.strings import STR

Value = Any
"""A float64 array (numbers), or a pandas array of dtype `boolean` (truths), `str` or `category` (labels)."""

_ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_ROUNDING = 1e-15


class KindError(Exception):
    """A value of the wrong kind. The evaluator adds the place."""


def require(data: pd.DataFrame, names: list[str], place: str) -> None:
    for name in names:
        if name not in data.columns:
            raise SweepError(
                f'{place}: there is no column "{name}". {suggest(name, data.columns)} '
                'A label goes in quotes ("sgd"), and a name with spaces or signs in back-ticks (`eval/acc`).'
            )
        if not data.columns.is_unique and list(data.columns).count(name) > 1:
            raise SweepError(f'{place}: several columns are called "{name}". Rename all but one.')


def of_column(column: pd.Series) -> Value:
    if column.dtype == object:
        column = column.convert_dtypes()
    if column.dtype.kind in "iuf":
        return column.to_numpy(dtype=float, na_value=np.nan)
    if column.dtype.kind == "b":
        return column.array.astype("boolean")
    if column.dtype == STR or isinstance(column.dtype, pd.CategoricalDtype):
        return column.array
    return column.astype(STR).array


def plain(value: Value) -> Value:
    """Categories as the values that they stand for."""
    return of_column(pd.Series(np.asarray(value))) if isinstance(value, pd.Categorical) else value


def is_numbers(value: Value) -> bool:
    return isinstance(value, np.ndarray)


def is_labels(value: Value) -> bool:
    return not isinstance(value, np.ndarray | pd.arrays.BooleanArray)


def blank(value: Value) -> Bools:
    return np.asarray(pd.isna(value))


def numbers(value: Value) -> Floats:
    value = plain(value)
    if not is_labels(value):
        return value if is_numbers(value) else value.to_numpy(dtype=float, na_value=np.nan)
    parsed = _parsed(value)
    if len(odd := value[np.isnan(parsed) & ~blank(value)]):
        raise KindError(f'it needs numbers, but has labels such as "{odd[0]}"')
    return parsed


def truths(value: Value) -> Value:
    value = plain(value)
    if isinstance(value, pd.arrays.BooleanArray):
        return value
    if is_labels(value) or not np.isin(value[~blank(value)], (0, 1)).all():
        raise KindError("it needs a condition that is true or false, such as x > 0")
    return pd.arrays.BooleanArray(value == 1, blank(value))


def labels(value: Value) -> Value:
    value = plain(value)
    text = pd.Series(value).astype(STR)
    return (text.str.removesuffix(".0") if is_numbers(value) else text).array


def compare(symbol: str, left: Value, right: Value) -> Value:
    """Unknown where a side is blank. Numbers that differ only by rounding (0.1 * 3 and 0.3) are equal."""
    left, right = plain(left), plain(right)
    unknown = blank(left) | blank(right)
    if is_labels(left) and is_labels(right):
        same = np.asarray(left == right, dtype=bool)
    else:
        read = numbers if symbol in _ORDERINGS else _parsed
        left, right = read(left), read(right)
        same = np.asarray(np.isclose(left, right, rtol=_ROUNDING, atol=0))
    if symbol in _ORDERINGS:
        ordered = np.asarray(_ORDERINGS[symbol](left, right), dtype=bool)
        return pd.arrays.BooleanArray(ordered | same if "=" in symbol else ordered & ~same, unknown)
    return pd.arrays.BooleanArray(same if symbol == "==" else ~same, unknown)


def _parsed(value: Value) -> Floats:
    """Labels as the numbers or truths that they spell, so that `size == 7` finds the label "7"."""
    if not is_labels(value):
        return numbers(value)
    codes, words = value.factorize()
    spelled = pd.Series(words).str.lower().replace({"true": "1", "false": "0"})
    return np.append(pd.to_numeric(spelled, errors="coerce").to_numpy(dtype=float), np.nan)[codes]
