"""How one variable becomes columns of numbers. A coding is learnt once and then applied to any rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from sweepstats.arrays import Floats, Ints
from sweepstats.errors import FitError, SweepError, suggest
from sweepstats.formula import values
from sweepstats.formula.evaluation import Evaluator
from sweepstats.formula.syntax import Node
from sweepstats.formula.values import Value
from sweepstats.formula.variables import variable
from sweepstats.formula.writing import write


@dataclass(frozen=True)
class Part:
    """One variable's share in one column of a matrix."""

    node: Node
    level: str | None = None
    versus: str | None = None
    """What the level is compared with; None where each level has a column of its own."""
    degree: int = 0

    @property
    def name(self) -> str:
        if self.degree:
            return f"{shown(self.node)}[{self.degree}]"
        name = shown(variable(self.node).expression)
        return name if self.level is None else f"{name}[{self.level}]"


def shown(node: Node) -> str:
    return write(node, str)


def spell(level: Any) -> str:
    return f"{level:.15g}" if isinstance(level, float) else str(level)


def factorize(value: Value) -> tuple[Ints, Value]:
    """Codes and the levels present: in a category's own order, else sorted as R sorts them (a, A, b)."""
    if isinstance(value, pd.Categorical) or not values.is_labels(value):
        return pd.factorize(value, sort=True)
    codes, levels = value.factorize()
    words = pa.array(levels)
    keys = pa.table({"letters": pc.utf8_lower(words), "case": words})
    order = (
        pc.sort_indices(keys, [("letters", "ascending"), ("case", "descending")]).to_numpy().astype(np.intp)
    )
    ranks = np.empty_like(order)
    ranks[order] = np.arange(len(order))
    return ranks[codes], levels.take(order)


def find(levels: list[Any], value: Value) -> Ints:
    """Each value's place among the levels, or -1. The number 7 finds the label "7", and the reverse."""
    codes, found = pd.factorize(value)
    places = {spell(level): at for at, level in enumerate(levels)}
    return np.array([*(places.get(spell(level), -1) for level in found.tolist()), -1], dtype=np.intp)[codes]


@dataclass(frozen=True)
class Numbers:
    node: Node
    recurrence: tuple[tuple[float, float], ...] = ()
    """For an orthogonal polynomial: each degree's centre and norm."""
    size: int = 0

    def parts(self, every_level: bool) -> list[Part]:
        degree = variable(self.node).degree
        return [Part(self.node, degree=d) for d in range(min(degree, 1), degree + 1)]

    def apply(self, value: Value, every_level: bool) -> Floats:
        """(columns, rows)"""
        x, spec = as_numbers(self.node, value), variable(self.node)
        if not self.recurrence:
            return x[None] ** np.arange(1, spec.degree + 1)[:, None] if spec.degree else x[None]
        rows, previous = [np.zeros(len(x)), np.full(len(x), self.size**-0.5)], 0.0
        for centre, norm in self.recurrence:
            rows.append(((x - centre) * rows[-1] - previous * rows[-2]) / norm)
            previous = norm
        return np.array(rows[2:])


@dataclass(frozen=True)
class Labels:
    node: Node
    levels: list[Any]
    """The reference comes first."""

    def parts(self, every_level: bool) -> list[Part]:
        names = [spell(level) for level in self.levels]
        if every_level:
            return [Part(self.node, name) for name in names]
        if len(names) == 1:
            return [Part(self.node)]
        if variable(self.node).sum_to_zero:
            return [Part(self.node, name, "the mean of all levels") for name in names[:-1]]
        return [Part(self.node, name, names[0]) for name in names[1:]]

    def apply(self, value: Value, every_level: bool) -> Floats:
        """(columns, rows). A lone level gets a column of zeros, so that its term keeps a row."""
        codes, blank = find(self.levels, value), values.blank(value)
        if len(unseen := np.flatnonzero((codes < 0) & ~blank)):
            level = spell(value[unseen[0]])
            raise SweepError(
                f'"{shown(variable(self.node).expression)}" was never "{level}" in the rows that were '
                f"fitted, so the model knows nothing about it. {suggest(level, map(spell, self.levels))}"
            )
        rows = (codes == np.arange(len(self.levels))[:, None]).astype(float)
        rows[:, blank] = np.nan
        if every_level or len(rows) == 1:
            return rows if every_level else rows * 0
        return rows[:-1] - rows[-1] if variable(self.node).sum_to_zero else rows[1:]


Coding = Numbers | Labels


def learn(node: Node, value: Value, categorical: bool = False) -> Coding:
    spec = variable(node)
    if spec.degree and not spec.raw:
        return _orthogonal(node, as_numbers(node, value))
    if spec.degree or (values.is_numbers(value) and not (categorical or spec.categorical)):
        return Numbers(node)
    levels = factorize(value)[1].tolist()
    first = [_place(levels, level) for level in spec.levels]
    if spec.reference is not None:
        if (reference := _place(levels, spec.reference)) < 0:
            hint = suggest(spec.reference.text, map(spell, levels))
            raise FitError(f'In "{write(node)}": no row has the level {write(spec.reference)}. {hint}')
        first.insert(0, reference)
    return Labels(node, [levels[at] for at in dict.fromkeys([*first, *range(len(levels))]) if at >= 0])


def _place(levels: list[Any], level: Node) -> int:
    written = Node("text", level.text) if level.kind == "missing" else level
    return int(find(levels, Evaluator(pd.DataFrame(index=[0]))(written))[0])


def _orthogonal(node: Node, x: Floats) -> Numbers:
    """R's `poly`, by the three-term recurrence."""
    degree = variable(node).degree
    if (distinct := len(pd.unique(x))) <= degree:
        raise FitError(
            f'"{write(node)}" needs {degree + 1} different values, but these rows have {distinct}. '
            "Lower the degree."
        )
    before, last, norm = np.zeros(len(x)), np.full(len(x), len(x) ** -0.5), 0.0
    recurrence = []
    for _ in range(degree):
        centre = float(x @ last**2)
        following = (x - centre) * last - norm * before
        norm = float(np.linalg.norm(following))
        before, last = last, following / norm
        recurrence.append((centre, norm))
    return Numbers(node, tuple(recurrence), len(x))


def as_numbers(node: Node, value: Value) -> Floats:
    try:
        return values.numbers(value)
    except values.KindError as error:
        raise SweepError(f'"{shown(node)}" cannot be used: {error}. Fix those cells or empty them.') from None
