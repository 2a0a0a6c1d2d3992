"""A tree's value on a table. Only the operators here and the functions of `functions` exist."""

from dataclasses import dataclass, field
from functools import reduce
from operator import and_
from typing import Any

import numpy as np
import pandas as pd

from sweepstats.errors import SweepError
from sweepstats.formula import values
from sweepstats.formula.functions import look_up
from sweepstats.formula.syntax import COMPARISONS, Node
from sweepstats.formula.values import KindError, Value, numbers, truths
from sweepstats.formula.writing import write
from sweepstats.strings import STR

_ARITHMETIC: dict[str, Any] = {"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide}
_ARITHMETIC |= {"^": np.power, "%%": np.mod, "%/%": np.floor_divide}
_MAX_RANGE = 10_000


def check_functions(tree: Node) -> None:
    for node in tree.walk():
        if node.kind == "call":
            look_up(node)


@dataclass(frozen=True)
class Evaluator:
    data: pd.DataFrame
    memory: dict[Node, Any] = field(default_factory=dict)
    """What functions such as `scale` learnt from the first data, which new data must share."""
    blank_differs: bool = False
    """Whether a blank counts as unequal to every value, as a filter wants, and not as unknown."""

    def __call__(self, node: Node) -> Value:
        if node.kind == "name":
            return values.of_column(self.data[node.text])
        try:
            with np.errstate(all="ignore"):
                return self._value(node)
        except KindError as error:
            raise SweepError(f'"{write(node)}" cannot be worked out: {error}.') from None

    def _value(self, node: Node) -> Value:
        size = len(self.data)
        match node.kind, node.text:
            case "number", text:
                return np.full(size, float(text))
            case "missing", _:
                return np.full(size, np.nan)
            case "truth", text:
                return pd.array(np.full(size, text == "TRUE"), dtype="boolean")
            case "text", text:
                return pd.array([text], dtype=STR).take(np.zeros(size, dtype=np.intp))
            case "brackets", _:
                return self(node.parts[0])
            case "prefix", "!":
                return ~truths(self(node.parts[0]))
            case "prefix", sign:
                return numbers(self(node.parts[0])) * (-1 if sign == "-" else 1)
            case "call", _:
                return self._call(node)
            case "chain", _ if node.symbols[0] in COMPARISONS:
                return reduce(and_, map(self._compare, node.symbols, node.parts, node.parts[1:]))
            case "chain", _:
                return self._fold(node)
        raise KindError("a list can only follow `in`, as in task in ['pos', 'uas']")

    def _call(self, node: Node) -> Value:
        function, given = look_up(node)
        inputs = {name: self(part) for name, part in given.items()}
        if function.learn is None:
            return function.apply(**inputs)
        if node not in self.memory:
            column = numbers(inputs["x"])
            finite = column[np.isfinite(column)]
            self.memory[node] = function.learn(finite if len(finite) else np.array([np.nan]))
        return function.apply(self.memory[node], **inputs)

    def _fold(self, node: Node) -> Value:
        result = self(node.parts[0])
        for symbol, part in zip(node.symbols, node.parts[1:], strict=True):
            if symbol == "%in%":
                result = self._among(result, part)
            elif symbol == "&":
                result = truths(result) & truths(self(part))
            elif symbol in ("|", "||"):
                result = truths(result) | truths(self(part))
            elif symbol in _ARITHMETIC:
                result = _ARITHMETIC[symbol](numbers(result), numbers(self(part)))
            else:
                raise KindError(f'"{symbol}" only joins the terms of a formula')
        return result

    def _compare(self, symbol: str, left: Node, right: Node) -> Value:
        if symbol in ("in", "not in"):
            found = self._among(self(left), right)
            return found if symbol == "in" else ~found
        if symbol in ("==", "!="):
            left, right = (right, left) if left.kind == "missing" else (left, right)
            same = self._equal(self(left), right)
            return same if symbol == "==" else ~same
        return values.compare(symbol, self(left), self(right))

    def _equal(self, value: Value, other: Node) -> Value:
        if other.kind == "missing":  # `None` and `NA` are also the labels of schedulers and languages
            return self._equal(value, Node("text", other.text)) | values.blank(value)
        same = values.compare("==", value, self(other))
        return same.fillna(False) if self.blank_differs else same

    def _among(self, value: Value, choices: Node) -> Value:
        """Constants are compared with each distinct value once, so that a long list stays quick."""
        items = _items(choices)
        if choices.columns:
            return self._any_equal(value, items)
        codes, distinct = pd.factorize(value, use_na_sentinel=False)
        few = Evaluator(pd.DataFrame(index=range(len(distinct))), blank_differs=self.blank_differs)
        return few._any_equal(distinct, items)[codes]

    def _any_equal(self, value: Value, items: list[Node]) -> Value:
        found = self(Node("truth", "FALSE"))
        for item in items:
            found = found | self._equal(value, item)
        return found


def _items(choices: Node) -> list[Node]:
    """The members of a list or of a range such as 1:4; anything else is a list of one."""
    if choices.kind in ("list", "brackets"):
        return [item for part in choices.parts for item in _items(part)]
    if choices.symbols != (":",):
        return [choices]
    if not all(part.kind == "number" and part.text.isdigit() for part in choices.parts):
        raise KindError("a range runs between whole numbers, as in 1:4")
    low, high = sorted(int(part.text) for part in choices.parts)
    if high - low > _MAX_RANGE:
        raise KindError(f"a range may hold {_MAX_RANGE:,} numbers at most, so write {low} <= x <= {high}")
    return [Node("number", str(number)) for number in range(low, high + 1)]
