"""An lme4 formula, taken apart."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

import pandas as pd

from sweepstats.errors import SweepError, located
from sweepstats.formula.algebra import Term, expand
from sweepstats.formula.evaluation import check_functions
from sweepstats.formula.functions import arguments
from sweepstats.formula.r_code import expression_in_r, variable_in_r
from sweepstats.formula.syntax import Node, read
from sweepstats.formula.variables import variable
from sweepstats.formula.writing import write

Writer = Callable[[Node], str]


def columns_of(nodes: Iterable[Node]) -> list[str]:
    return list(dict.fromkeys(name for node in nodes for name in variable(node).expression.columns))


@dataclass(frozen=True)
class Sum:
    """The fixed part of a formula, or the left side of a bar."""

    intercept: bool
    terms: tuple[Term, ...]

    @property
    def variables(self) -> list[Node]:
        return list(dict.fromkeys(node for term in self.terms for node in term))

    @property
    def columns(self) -> list[str]:
        return columns_of(self.variables)

    def without(self, columns: Collection[str]) -> Sum:
        """What is left when these columns are constant: `a:x` without `a` is `x`."""
        left: dict[frozenset[Node], Term] = {}
        for term in self.terms:
            shorter = _drop(term, columns)
            left.setdefault(frozenset(shorter), shorter)
        emptied = left.pop(frozenset(), None) is not None
        return Sum(self.intercept or emptied, tuple(sorted(left.values(), key=len)))

    def write(self, writer: Writer = write) -> str:
        terms = [":".join(map(writer, term)) for term in self.terms]
        return " + ".join(terms if terms and self.intercept else [str(int(self.intercept)), *terms])


@dataclass(frozen=True)
class Bar:
    """One random term, `(effects | grouping)`. `(1 | a/b)` makes two."""

    effects: Sum
    grouping: Term
    independent: bool = False

    @property
    def grouping_columns(self) -> list[str]:
        return columns_of(self.grouping)

    @property
    def slope_columns(self) -> list[str]:
        return self.effects.columns

    @property
    def blocks(self) -> list[Sum]:
        """The sets of correlated effects. As in lme4, `||` separates terms, not one label's levels."""
        if not self.independent:
            return [self.effects]
        return [Sum(True, ())] * self.effects.intercept + [Sum(False, (term,)) for term in self.effects.terms]

    def write(self, writer: Writer = write) -> str:
        grouping = ":".join(writer(variable(node).expression) for node in self.grouping)
        bar = "||" if self.independent and len(self.blocks) > 1 else "|"
        return f"({self.effects.write(writer)} {bar} {grouping})"

    def __str__(self) -> str:
        return self.write()


@dataclass(frozen=True)
class Formula:
    responses: tuple[Node, ...]
    """One, or the arguments of `cbind`."""
    effects: Sum
    offsets: tuple[Node, ...] = ()
    random: tuple[Bar, ...] = ()
    text: str = field(default="", compare=False)
    """As the user wrote it; empty once it has been changed."""

    @property
    def response(self) -> str:
        return self._left(write)

    @property
    def response_columns(self) -> list[str]:
        return columns_of(self.responses)

    @property
    def fixed_columns(self) -> list[str]:
        """The predictors. An offset's columns are not among them, as they must keep their units."""
        return self.effects.columns

    @property
    def slope_columns(self) -> list[str]:
        return columns_of(node for bar in self.random for node in bar.effects.variables)

    @property
    def grouping_columns(self) -> list[str]:
        return columns_of(node for bar in self.random for node in bar.grouping)

    @property
    def columns(self) -> list[str]:
        return columns_of((*self.responses, *self.predictors))

    @cached_property
    def predictors(self) -> tuple[Node, ...]:
        """Every variable on the right side."""
        random = [node for bar in self.random for node in (*bar.effects.variables, *bar.grouping)]
        return tuple(dict.fromkeys([*self.effects.variables, *self.offsets, *random]))

    @property
    def fixed(self) -> str:
        """The formula without its random terms."""
        return str(replace(self, random=(), text=""))

    def without(self, columns: Collection[str]) -> Formula:
        """The same model for rows in which these columns are constant."""
        bars: list[Bar] = []
        for bar in self.random:
            shorter = Bar(bar.effects.without(columns), _drop(bar.grouping, columns), bar.independent)
            if shorter.grouping:
                bars.append(shorter)
        result = replace(self, effects=self.effects.without(columns), random=tuple(bars), text="")
        return self if result == self else replace(result, random=_distinct(bars))

    def varying_in(self, data: pd.DataFrame) -> Formula:
        """The same model without the predictors and groupings that are constant in these rows."""
        variables = [*self.fixed_columns, *self.slope_columns, *self.grouping_columns]
        return self.without([column for column in variables if data[column].nunique() == 1])

    def to_r(self, rename: Mapping[str, str]) -> str:
        """The same model in R's own functions. `rename` gives each column a name that is safe there."""
        return self._write(lambda node: variable_in_r(node, rename), lambda n: expression_in_r(n, rename))

    def __str__(self) -> str:
        return self.text or self._write(write, write)

    def _left(self, writer: Writer) -> str:
        left = ", ".join(map(writer, self.responses))
        return left if len(self.responses) == 1 else f"cbind({left})"

    def _write(self, term: Writer, expression: Writer) -> str:
        offsets = [f"offset({expression(node)})" for node in self.offsets]
        right = [self.effects.write(term), *offsets, *(bar.write(term) for bar in self.random)]
        return f"{self._left(term)} ~ {' + '.join(right)}"


@lru_cache(maxsize=1024)
def parse(text: str) -> Formula:
    tree = read(text)
    with located(f'In the formula "{text if len(text) <= 200 else text[:200] + "…"}"'):
        if tree.symbols != ("~",):
            raise SweepError('it needs one "~" between the response and the predictors, as in score ~ lr.')
        formula = _assemble(*tree.parts)
    return replace(formula, text=text.strip())


def _assemble(left: Node, right: Node) -> Formula:
    responses = left.parts if left.calls("cbind") else (left,)
    if not responses or any(variable(node).degree or not columns_of([node]) for node in responses):
        raise SweepError('the left of "~" must be the response: a column, or an expression of columns.')
    fixed, offsets, bars = [], [], []
    for sign, node in _summands(right):
        if sign == "+" and node.calls("offset"):
            offsets.append(arguments(node, ("x",))["x"])
            check_functions(offsets[-1])
        elif sign == "+" and _is_bar(node):
            bars += _bars(node.parts[0])
        else:
            fixed.append((sign, node))
    formula = Formula(responses, _sum(fixed), tuple(offsets), _distinct(bars))
    if "." in formula.columns:
        raise SweepError('"." does not stand for the other columns here. Name each predictor.')
    if both := [node for node in responses if node in formula.predictors]:
        raise SweepError(f'"{write(both[0])}" is on both sides of "~". Remove it from the right.')
    return formula


def _summands(node: Node, sign: str = "+") -> Iterator[tuple[str, Node]]:
    if node.kind == "prefix" and node.text != "!":
        yield from _summands(node.parts[0], "+" if node.text == sign else "-")
    elif sign == "+" and node.kind == "brackets" and not _is_bar(node):
        yield from _summands(node.parts[0])
    elif sign == "+" and node.symbols[:1] in (("+",), ("-",)):
        for symbol, part in zip(("+", *node.symbols), node.parts, strict=True):
            yield from _summands(part, symbol)
    else:
        yield sign, node


def _is_bar(node: Node) -> bool:
    return node.kind == "brackets" and node.parts[0].symbols in (("|",), ("||",))


def _sum(summands: Iterable[tuple[str, Node]]) -> Sum:
    intercept, rest = True, []
    for sign, node in summands:
        if node.kind == "number" and node.text in ("0", "1"):
            intercept = (node.text == "1") == (sign == "+")
        else:
            rest.append((sign, node))
    return Sum(intercept, expand(rest))


def _bars(node: Node) -> list[Bar]:
    left, right = node.parts
    effects = _sum(_summands(left))
    if right.calls("interaction") and right.parts:
        right = Node("chain", parts=right.parts, symbols=(":",) * (len(right.parts) - 1))
    groupings = expand([("+", right.parts[0] if right.kind == "chain" and not right.symbols else right)])
    if not (effects.intercept or effects.terms) or any(variable(n).degree for g in groupings for n in g):
        raise SweepError(f"({write(node)}) is not a random term. Write (1 | group) or (x | group).")
    return [Bar(effects, grouping, node.symbols == ("||",)) for grouping in groupings]


def _distinct(bars: Iterable[Bar]) -> tuple[Bar, ...]:
    """Without repeats, as in (1 | a/b) + (1 | a/c): two variances for one effect cannot be told apart."""
    seen: set[tuple[Sum, frozenset[Node]]] = set()
    kept = []
    for bar in bars:
        blocks = {(block, frozenset(bar.grouping)) for block in bar.blocks}
        if not blocks <= seen:
            kept.append(bar)
        seen |= blocks
    return tuple(kept)


def _drop(term: Term, columns: Collection[str]) -> Term:
    return tuple(node for node in term if not all(name in columns for name in columns_of([node])))
