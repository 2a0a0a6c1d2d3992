"""Chained equations: each column with blanks is drawn in turn from a model of all the others."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from sweepstats.arrays import Bools, Floats, Ints
from sweepstats.errors import FitError
from sweepstats.formula.names import quote
from sweepstats.formula.parse import Formula, parse
from sweepstats.formula.writing import write
from sweepstats.models.aliasing import find_aliasing
from sweepstats.models.imputation.draws import Predictor, donors
from sweepstats.models.mixed import RandomTerm
from sweepstats.models.options import Options
from sweepstats.models.problem import Problem, combinations, prepare

SWEEPS = 5
_MOST_SETTINGS, _MOST_LABELS = 10, 30


@dataclass(frozen=True)
class Target:
    """A column with blanks, and how they are filled."""

    name: str
    blank: Bools
    predictors: str
    """The right side of its model's formula."""
    matched: bool
    """Whether blanks take known values, which suits labels, counts and settings."""
    grouping: str | None = None
    """The grouping within whose levels, `units`, the column never varies, so that each gets one value."""
    units: Ints | None = None
    is_response: bool = False

    @property
    def method(self) -> str:
        how = "known values of similar rows" if self.matched else "draws from a regression"
        return f"{how}, one per {self.grouping}" if self.grouping else how


def targets(
    formula: Formula, data: pd.DataFrame, using: Sequence[str], family: str, within: Sequence[Sequence[str]]
) -> list[Target]:
    variables = [
        name for name in dict.fromkeys([*formula.columns, *using]) if name not in formula.grouping_columns
    ]
    groupings = [*(bar.grouping_columns for bar in formula.random), *within]
    levels = {":".join(map(quote, columns)): combinations(data, columns) for columns in groupings}
    intercepts = [f"(1 | {grouping})" for grouping in levels]
    further = [f"(1 | {':'.join(map(quote, columns))})" for columns in within]
    nodes = [*formula.responses, *formula.predictors]
    transformed = {name for node in nodes if node.kind != "name" for name in node.columns}
    found = []
    for name in variables:
        column, is_response = data[name], name in formula.response_columns
        if not column.hasnans:
            continue
        numeric, distinct = column.dtype.kind in "iuf", column.nunique()
        if distinct < 2 or (not numeric and distinct > _MOST_LABELS):
            raise FitError(f'"{name}" has {distinct} different known values, so its blanks cannot be filled.')
        smooth = family == "gaussian" if is_response else distinct > _MOST_SETTINGS
        matched = not (numeric and smooth and name not in transformed)
        if is_response:
            helpers = [quote(other) for other in using if other not in formula.columns]
            right = " + ".join(
                [str(replace(formula, text="")).removeprefix(f"{formula.response} ~ "), *helpers, *further]
            )
            found.append(Target(name, column.isna().to_numpy(), right, matched, is_response=True))
            continue
        others = [write(node) for node in formula.responses]
        others += [
            quote(other) for other in variables if other != name and other not in formula.response_columns
        ]
        right = " + ".join([*others, *intercepts])
        constant = [grouping for grouping, codes in levels.items() if _constant_within(column, codes)]
        grouping = min(constant, key=lambda one: levels[one].max(), default=None)
        found.append(
            Target(name, column.isna().to_numpy(), right, matched, grouping, levels.get(grouping or ""))
        )
    return found


def copies(
    data: pd.DataFrame, columns: Sequence[Target], options: Options, count: int, seed: int
) -> Iterator[pd.DataFrame]:
    """Copies of the data with their blanks filled, each from a chain of its own."""
    models: dict[str, list[Predictor]] = {}
    for index in range(count):
        rng, filled = np.random.default_rng([seed, index]), data.copy(deep=False)
        for target in columns:
            _give(filled, target, rng.choice(np.flatnonzero(~target.blank), target.blank.sum()))
        for target in list(columns) * (SWEEPS if len(columns) > 1 else 1):
            if len(columns) > 1 or not models:
                try:
                    models[target.name] = _predictors(filled, target, options)
                except FitError as error:
                    raise FitError(f'The blanks in "{target.name}" cannot be filled: {error}') from None
            _redraw(filled, target, models[target.name], rng)
        yield filled


def _constant_within(column: pd.Series, codes: Ints) -> bool:
    by_level = column.groupby(codes)
    return bool(by_level.nunique().max() == 1 and by_level.count().max() > 1)


def _give(filled: pd.DataFrame, target: Target, rows: Ints) -> None:
    """Each blank takes the value of another row."""
    source = np.arange(len(filled))
    source[target.blank] = rows
    filled[target.name] = filled[target.name].array.take(source)


def _known_rows(target: Target) -> tuple[Ints, Ints]:
    """Each row's unit, and a row of each unit that has its value, or -1."""
    units = np.arange(len(target.blank)) if target.units is None else target.units
    rows = np.full(units.max() + 1, -1)
    rows[units[~target.blank]] = np.flatnonzero(~target.blank)
    return units, rows


def _predictors(filled: pd.DataFrame, target: Target, options: Options) -> list[Predictor]:
    """One model for a number, or one for each label but the first."""
    column, left = filled[target.name], f"I(is.na({quote(target.name)}) * 1)"
    weights = options.weights if target.is_response else None
    problem = prepare(parse(f"{left} ~ {target.predictors}"), filled, Options(weights=weights))
    if column.dtype.kind in "iuf":
        y = column.to_numpy(dtype=float)[:, None]
    else:
        y = pd.get_dummies(pd.factorize(column, sort=True)[0], drop_first=True).to_numpy(dtype=float)
    units, rows = _known_rows(target)
    x, terms, size = _by_unit(problem, units)
    aliasing = find_aliasing(x[rows >= 0], problem.spec.columns)
    if not aliasing.estimable(x).all():
        raise FitError(
            "it is blank at every row of some setting, so nothing says what it would have been. "
            "If it does not apply there, leave those rows out with `where`."
        )
    return [Predictor.of(x[:, aliasing.kept], terms, one[rows], size, rows >= 0) for one in y.T]


def _by_unit(problem: Problem, units: Ints) -> tuple[Floats, list[RandomTerm], Floats]:
    """The design with one row per unit: its mean, and the random terms that are constant within units."""
    sizes, first = np.bincount(units), np.unique(units, return_index=True)[1]
    x = np.column_stack([np.bincount(units, column) / sizes for column in problem.matrix.T])
    terms = [
        RandomTerm(term.codes[first], term.n_levels, term.values[first])
        for term in problem.random_terms
        if (term.codes[first][units] == term.codes).all()
    ]
    return x, terms, problem.size[first]


def _redraw(filled: pd.DataFrame, target: Target, models: list[Predictor], rng: np.random.Generator) -> None:
    units, rows = _known_rows(target)
    unknown = rows < 0
    if target.matched:
        if unknown.any():
            rows[unknown] = rows[donors(models, rng)]
        _give(filled, target, rows[units[target.blank]])
    else:
        values = filled[target.name].to_numpy(dtype=float)[rows]
        filled[target.name] = np.where(unknown, np.add(*models[0].draw(rng)), values)[units]
