"""A formula and a table, to the arrays that a model is fitted to."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from sweepstats.arrays import Bools, Floats
from sweepstats.errors import FitError
from sweepstats.formula import values
from sweepstats.formula.coding import as_numbers, factorize, learn, shown
from sweepstats.formula.evaluation import Evaluator
from sweepstats.formula.layout import GroupingLevels, Layout, Values, group, lay_out
from sweepstats.formula.parse import Formula, columns_of
from sweepstats.formula.syntax import Node
from sweepstats.formula.values import Value
from sweepstats.formula.variables import variable
from sweepstats.wording import count, level, listing

_LARGEST = 1e50
"""Past this, the sums of squares of an interaction would overflow."""


@dataclass(frozen=True)
class RandomBlock:
    """Effects that vary together between the levels of a grouping."""

    grouping: GroupingLevels
    layout: Layout
    values: Floats
    """(rows, effects)"""


@dataclass(frozen=True)
class Matrices:
    formula: Formula
    data: pd.DataFrame
    """The rows used: those with no blank in any variable."""
    used: Bools
    """Which of the rows given those are."""
    responses: tuple[Value, ...]
    layout: Layout
    x: Any
    """(rows, columns), an array or a sparse array"""
    offset: Floats
    random: tuple[RandomBlock, ...]
    memory: dict[Node, Any]

    def evaluate(self, nodes: Iterable[Node], new: pd.DataFrame) -> Values:
        """Variables on new rows, scaled and centred as they were for the fit."""
        nodes = list(nodes)
        values.require(new, columns_of(nodes), "In the new rows")
        evaluator = Evaluator(new, self.memory)
        return {node: evaluator(variable(node).expression) for node in nodes}

    def matrix(self, new: pd.DataFrame, layout: Layout | None = None) -> Floats:
        layout = layout or self.layout
        nodes = dict.fromkeys(coding.node for term in layout.terms for coding, _ in term)
        return layout.matrix(self.evaluate(nodes, new), len(new))

    def offset_for(self, new: pd.DataFrame) -> Floats:
        return _offset(self.formula, self.evaluate(self.formula.offsets, new), len(new))


def build(
    formula: Formula, data: pd.DataFrame, usable: Bools | None = None, compact: bool = False
) -> Matrices:
    """`usable` rules out further rows, such as those without a weight. If `compact`, x may be sparse."""
    values.require(data, formula.columns, f'In the formula "{formula}"')
    evaluator = Evaluator(data)
    found = {node: evaluator(variable(node).expression) for node in (*formula.responses, *formula.predictors)}
    used = _complete_rows(found, data, usable)
    if not used.all():
        data, found = data[used], {node: value[used] for node, value in found.items()}
    size = len(data)
    coded = [*formula.effects.variables, *(node for bar in formula.random for node in bar.effects.variables)]
    codings = {node: learn(node, found[node]) for node in dict.fromkeys(coded)}
    labels = {node: factorize(found[node]) for node in {n for bar in formula.random for n in bar.grouping}}
    groupings: dict[frozenset[Node], GroupingLevels] = {}
    blocks = []
    for bar in formula.random:
        if (key := frozenset(bar.grouping)) not in groupings:
            groupings[key] = group(bar.grouping, [labels[node] for node in bar.grouping])
        for effects in bar.blocks:
            layout = lay_out(effects, codings, size)
            blocks.append(RandomBlock(groupings[key], layout, layout.matrix(found, size)))
    layout = lay_out(formula.effects, codings, size)
    return Matrices(
        formula,
        data.copy(deep=False),
        used,
        tuple(found[node] for node in formula.responses),
        layout,
        layout.sparse_matrix(found, size) if compact and layout.is_wide else layout.matrix(found, size),
        _offset(formula, found, size),
        tuple(blocks),
        evaluator.memory,
    )


def _offset(formula: Formula, found: Values, size: int) -> Floats:
    return sum((as_numbers(node, found[node]) for node in formula.offsets), np.zeros(size))


def _complete_rows(found: Values, data: pd.DataFrame, usable: Bools | None) -> Bools:
    blanks = {node: values.blank(value) for node, value in found.items()}
    undefined = {node: _undefined(node, value, data) for node, value in found.items()}
    used = np.ones(len(data), dtype=bool) if usable is None else usable.copy()
    for node, blank in blanks.items():
        used &= ~blank | undefined[node]
    for node, rows in undefined.items():
        if (rows & used).any():
            raise _no_value(node, data[rows & used])
    if not used.any():
        gaps = [shown(node) for node, blank in blanks.items() if blank.any()]
        raise FitError(
            f"No row is left to fit: each has a blank in {listing(gaps, last='or')}. "
            "Fill the blanks, or leave that term out."
            if gaps
            else "There are no rows to fit."
        )
    return used


def _undefined(node: Node, value: Value, data: pd.DataFrame) -> Bools:
    """Rows such as log(0), which have no value although their inputs do. They are never dropped silently."""
    if not values.is_numbers(value) or (np.abs(value) < _LARGEST).all():
        return np.zeros(len(value), dtype=bool)
    if any(part.kind == "missing" for part in node.walk()):
        return np.abs(value) >= _LARGEST
    return (np.abs(value) >= _LARGEST) | (
        np.isnan(value) & data[columns_of([node])].notna().all(axis=1).to_numpy()
    )


def _no_value(node: Node, rows: pd.DataFrame) -> FitError:
    example = [f"{name} is {level(rows[name].iloc[0])}" for name in columns_of([node])]
    return FitError(
        f'"{shown(node)}" is undefined or too large in {count(len(rows), "row")}, such as where '
        f"{listing(example)}. Leave those rows out with `where`, or use a transform that has a value there."
    )
