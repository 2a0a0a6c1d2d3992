"""A model that came from the design, written out as an lme4 formula with its data frame."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from sweepstats.arrays import Ints
from sweepstats.formula.layout import INTERCEPT
from sweepstats.formula.names import quote
from sweepstats.models.grouping import Grouping
from sweepstats.models.matrices import dense
from sweepstats.models.problem import Problem
from sweepstats.models.spec import RandomEffect
from sweepstats.models.terms.base import Intercept, Term
from sweepstats.models.terms.categorical import Categorical
from sweepstats.models.terms.products import GroupDeviations
from sweepstats.strings import STR


@dataclass(frozen=True)
class Lme4Model:
    """`formula` on `frame`, with the frame's `weights` column, is an ordinary lme4 model."""

    formula: str
    weights: str | None
    index: pd.Index
    makers: dict[str, Callable[[], Any]]

    @cached_property
    def frame(self) -> pd.DataFrame:
        return pd.DataFrame({name: make() for name, make in self.makers.items()}, index=self.index)


def as_lme4(problem: Problem) -> Lme4Model:
    spec, writer = problem.spec, _Writer(problem)
    plain = spec.options.family == "gaussian"
    left = writer.add("y", spec.response, lambda: problem.y if plain else problem.data[spec.response])
    if isinstance(trials := spec.options.trials, str):
        writer.add("trials", trials, lambda: problem.data[trials])
    crossed = [term.term for term in spec.deviations if term.term]
    written = {
        term: writer.term(term) for term in spec.terms if not isinstance(term, Intercept | GroupDeviations)
    }
    right = [text for term, text in written.items() if term not in crossed]
    for deviations in spec.deviations[:1]:
        coded = f"C({writer.grouping(deviations.group)}, sum)"
        right.append(f"({' + '.join(written[term] for term in crossed)}) * {coded}" if crossed else coded)
    if spec.offset:
        right.append(f"offset({writer.add('offset', 'exposure', lambda: problem.offset)})")
    right = [*(right or ["1"]), *filter(None, [random_text(spec.random, writer.grouping, writer.slope)])]
    if problem.weights is not None:
        writer.add("weights", "weight", lambda: problem.weights)
    formula = f"{left} ~ {' + '.join(right)}"
    return Lme4Model(formula, writer.names.get("weights"), problem.data.index, writer.makers)


def _grouping_text(by: Grouping) -> str:
    return ":".join(quote(part.name) for part in by.parts or [by])


def random_text(
    effects: Iterable[RandomEffect],
    grouping: Callable[[Grouping], str] = _grouping_text,
    slope: Callable[[RandomEffect], str] = lambda effect: quote(effect.names[0]),
) -> str:
    """Independent effects as lme4 writes them, with those of one grouping in one bracket."""
    brackets: dict[str, list[str]] = {}
    for effect in effects:
        written = "1" if effect.names == [INTERCEPT] and not effect.term.columns[0].parts else slope(effect)
        brackets.setdefault(grouping(effect.grouping), []).append(written)
    return " + ".join(
        f"({' + '.join(left if '1' in left else ['0', *left])} {'||' if len(left) > 1 else '|'} {by})"
        for by, left in brackets.items()
    )


class _Writer:
    """Gives each column of the frame a name of its own, and returns it as the formula writes it."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.names: dict[object, str] = {}
        self.makers: dict[str, Callable[[], Any]] = {}

    def add(self, key: object, name: str, make: Callable[[], Any]) -> str:
        if key not in self.names:
            while name in self.makers:
                name += "_"
            self.names[key], self.makers[name] = name, make
        return quote(self.names[key])

    def term(self, term: Term) -> str:
        if isinstance(term, Categorical) and not term.condition:
            values = self.problem.data[term.factor]
            return self.add((term.factor,), term.factor, lambda: _labels(term.codes(values), term.labels))
        return " + ".join(
            self.add(column, column.name, lambda at=at: dense(self.problem.matrix[:, [at]])[:, 0])  # type: ignore[misc]
            for column, at in zip(term.columns, self.problem.spec.places[term], strict=True)
        )

    def slope(self, effect: RandomEffect) -> str:
        return self.add(effect.term.columns[0], effect.names[0], lambda: effect.values[:, 0])

    def grouping(self, by: Grouping) -> str:
        if by.parts:
            return ":".join(map(self.grouping, by.parts))

        def column() -> Any:
            codes = by.locate(self.problem.data)
            return codes + 1 if by.numbered else _labels(codes, by.levels)

        return self.add((by.name,), by.name, column)


def _labels(codes: Ints, names: Iterable[str]) -> pd.Categorical:
    return pd.Categorical.from_codes(np.asarray(codes), categories=pd.Index(list(names), dtype=STR))
