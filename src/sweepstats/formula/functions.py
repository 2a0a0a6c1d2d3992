"""Every function that an expression may call."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd

from sweepstats.arrays import Floats
from sweepstats.errors import SweepError, suggest
from sweepstats.formula import values
from sweepstats.formula.syntax import Node
from sweepstats.formula.values import KindError, Value, numbers
from sweepstats.formula.writing import write


@dataclass(frozen=True)
class Function:
    apply: Callable[..., Value]
    parameters: tuple[str, ...] = ("x",)
    required: int = 1
    learn: Callable[[Floats], Any] | None = None
    """Summarises the first argument once; `apply` gets the summary first, for new data too."""


def arguments(call: Node, parameters: tuple[str, ...], required: int = 1) -> dict[str, Node]:
    """A call's arguments by parameter, in the parameters' order."""
    named = {part.text: part.parts[0] for part in call.parts if part.kind == "keyword"}
    free = [name for name in parameters if name not in named]
    given = named | dict(zip(free, (part for part in call.parts if part.kind != "keyword"), strict=False))
    if len(given) != len(call.parts) or not set(parameters[:required]) <= set(given) <= set(parameters):
        raise SweepError(
            f'"{write(call)}" has the wrong arguments. Write {call.text}({", ".join(parameters)}).'
        )
    return {name: given[name] for name in parameters if name in given}


def look_up(call: Node) -> tuple[Function, dict[str, Node]]:
    name = canonical(call)
    if name not in FUNCTIONS:
        hint = suggest(call.text.removeprefix("np.").removeprefix("math."), FUNCTIONS)
        raise SweepError(f'In "{write(call)}": "{call.text}" is not a function that can be used here. {hint}')
    function = FUNCTIONS[name]
    return function, arguments(call, function.parameters, function.required)


def canonical(call: Node) -> str:
    """R's name for the function. `min(x)` is a column's least value, and `min(x, y)` each row's."""
    if call.text in ("min", "max") and len(call.parts) > 1:
        return "p" + call.text
    return _ALIASES.get(call.text, call.text)


def _choose(test: Value, yes: Value, no: Value) -> Value:
    test, yes, no = values.truths(test), values.plain(yes), values.plain(no)
    if values.is_labels(yes) or values.is_labels(no):
        yes, no = values.labels(yes), values.labels(no)
    elif values.is_numbers(yes) or values.is_numbers(no):
        yes, no = numbers(yes), numbers(no)
    chosen = pd.Series(yes).where(test.to_numpy(dtype=bool, na_value=False), no)
    return values.of_column(chosen.mask(values.blank(test)))


def _missing(x: Value) -> Value:
    return pd.array(values.blank(x), dtype="boolean")


def _round(x: Value, digits: Value = 0.0) -> Floats:
    size = 10 ** (numbers(digits) if np.ndim(digits) else digits)
    return np.round(numbers(x) * size) / size


def _standardize(
    moments: tuple[float, float, float], x: Value, center: Value = None, scale: Value = None
) -> Floats:
    """R's `scale`: each option is true, false or the number to use."""
    mean, deviation, size = moments
    shift = _option(center, mean, 0)
    spread = np.sqrt(deviation**2 + (mean - shift) ** 2 * size / np.float64(size - 1))
    return (numbers(x) - shift) / _option(scale, np.where(spread > 0, spread, 1), 1)


def _option(given: Value, on: Any, off: float) -> Any:
    if given is None:
        return on
    return given if values.is_numbers(given) else np.where(numbers(given) == 1, on, off)


def _moments(x: Floats) -> tuple[float, float, float]:
    return float(x.mean()), float(x.std(ddof=min(1, len(x) - 1))), len(x)


def _contains(x: Value, part: Value, method: str) -> Value:
    if len(set(pieces := values.labels(part))) > 1 or values.blank(pieces).any():
        raise KindError("its second argument must be one text in quotes")
    text = pd.Series(values.labels(x))
    options = {"regex": False} if method == "contains" else {}
    found = getattr(text.str, method)(pieces[0] if len(pieces) else "", **options)
    return pd.arrays.BooleanArray(found.to_numpy(dtype=bool), values.blank(x))


def _maths(function: Callable[..., Floats]) -> Function:
    return Function(lambda x: function(numbers(x)))


def _summary(function: Callable[[Floats], Any]) -> Function:
    return Function(lambda summary, x: np.full(len(x), summary, dtype=float), learn=function)


def _across(function: Callable[..., Floats]) -> Function:
    return Function(lambda **given: reduce(function, map(numbers, given.values())), tuple("abcdef"), 2)


def _search(method: str) -> Function:
    return Function(lambda x, part: _contains(x, part, method), ("x", "part"), 2)


FUNCTIONS = {
    **{name: _maths(getattr(np, name)) for name in ("log2", "log10", "log1p", "exp", "expm1", "sqrt", "abs")},
    **{name: _maths(getattr(np, name)) for name in ("sign", "floor", "sin", "cos", "tanh")},
    **{name: _summary(getattr(np, name)) for name in ("mean", "median", "min", "max")},
    **{name: _search(name.lower()) for name in ("contains", "startsWith", "endsWith")},
    "I": Function(lambda x: x),
    "log": Function(
        lambda x, base=None: np.log(numbers(x)) / (1 if base is None else np.log(numbers(base))),
        ("x", "base"),
    ),
    "ceiling": _maths(np.ceil),
    "asin": _maths(np.arcsin),
    "qlogis": _maths(lambda p: np.log(p / (1 - p))),
    "plogis": _maths(lambda x: 1 / (1 + np.exp(-x))),
    "round": Function(_round, ("x", "digits")),
    "as.numeric": _maths(np.positive),
    "pmin": _across(np.minimum),
    "pmax": _across(np.maximum),
    "sd": _summary(lambda x: _moments(x)[1]),
    "scale": Function(_standardize, ("x", "center", "scale"), learn=_moments),
    "center": Function(lambda mean, x: numbers(x) - mean, learn=np.mean),
    "ifelse": Function(_choose, ("test", "yes", "no"), 3),
    "is.na": Function(_missing),
    "coalesce": Function(lambda x, otherwise: _choose(_missing(x), otherwise, x), ("x", "otherwise"), 2),
}
_ALIASES = {
    **dict.fromkeys(("is_missing", "missing", "isna", "isnan", "is_na"), "is.na"),
    **dict.fromkeys(("if_else", "where"), "ifelse"),
    "ceil": "ceiling",
    "logit": "qlogis",
    "sigmoid": "plogis",
    "ln": "log",
    "zscore": "scale",
    "startswith": "startsWith",
    "endswith": "endsWith",
}
