"""Everything that a model is fitted to, checked, before any fitting."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from sweepstats.arrays import Bools, Floats, Ints
from sweepstats.design import runs
from sweepstats.errors import SweepError
from sweepstats.formula import values
from sweepstats.formula.layout import Column
from sweepstats.formula.matrices import Matrices, build
from sweepstats.formula.parse import Formula, parse
from sweepstats.formula.syntax import Node
from sweepstats.models.aliasing import Aliasing, find_aliasing
from sweepstats.models.distributions import Distribution
from sweepstats.models.identifiable import identifiable
from sweepstats.models.links import LINKS, Link
from sweepstats.models.matrices import LARGE, Matrix, dense, repeated
from sweepstats.models.mixed import RandomTerm
from sweepstats.models.mixed.warm_start import EarlierFit
from sweepstats.models.options import Options, PerRow, per_row
from sweepstats.models.response import Response, read_response
from sweepstats.models.spec import ModelSpec, RandomEffect
from sweepstats.models.terms.base import Computed
from sweepstats.models.terms.written import WrittenGrouping, WrittenTerms


@dataclass(frozen=True)
class Problem:
    """A model's structure and its rows, as arrays."""

    spec: ModelSpec
    data: pd.DataFrame
    used: Bools
    """Which of the rows given are in `data`."""
    matrix: Matrix
    """(rows, columns): every fixed column. Only a linear or a mixed model's may be sparse."""
    offset: Floats
    response: Response
    weights: Floats | None
    clusters: Ints | None
    aliasing: Aliasing
    start: EarlierFit | None = None
    """The fit of a similar mixed model, to search from."""

    @property
    def options(self) -> Options:
        return self.spec.options

    @property
    def y(self) -> Floats:
        return self.response.y

    @cached_property
    def x(self) -> Matrix:
        """(rows, rank): the kept columns of the model matrix."""
        kept = self.aliasing.kept
        return self.matrix if len(kept) == self.matrix.shape[1] else self.matrix[:, kept]

    @cached_property
    def size(self) -> Floats:
        """Each row's precision: its weight times its trials."""
        size = np.ones(len(self.y)) if self.weights is None else self.weights
        return size if self.response.trials is None else size * self.response.trials

    @property
    def distribution(self) -> Distribution:
        return self.options.distribution

    @property
    def link(self) -> Link:
        return LINKS[self.options.link or self.distribution.links[0]]

    @cached_property
    def random_terms(self) -> list[RandomTerm]:
        return [effect.arrays() for effect in self.spec.random]

    def as_dense(self) -> "Problem":
        return self if isinstance(self.matrix, np.ndarray) else replace(self, matrix=dense(self.matrix))

    def with_response(self, y: Floats) -> "Problem":
        return replace(self, response=replace(self.response, y=y))

    def with_options(self, **changes: Any) -> "Problem":
        return replace(self, spec=replace(self.spec, options=replace(self.options, **changes)))

    def with_random(self, offered: list[RandomEffect]) -> "Problem":
        """With those of these random effects that its rows can tell apart."""
        verdicts = identifiable(self.x, [effect.arrays() for effect in offered], self.options.sigma is None)
        random = tuple(effect for effect, verdict in zip(offered, verdicts, strict=True) if not verdict)
        return replace(self, spec=replace(self.spec, random=random))

    def take(self, rows: Ints, matrix: Matrix | None = None) -> "Problem":
        """The same terms on some of the rows. `matrix` replaces their fixed columns."""
        data, matrix = self.data.iloc[rows], self.matrix[rows] if matrix is None else matrix
        weights, trials = (None if one is None else one[rows] for one in (self.weights, self.response.trials))
        clusters = None if self.clusters is None else self.clusters[rows]
        response = replace(self.response, y=self.y[rows], trials=trials)
        arrays = matrix, self.offset[rows], response, weights, clusters
        fewer = Problem(
            self.spec,
            data,
            np.ones(len(rows), bool),
            *arrays,
            find_aliasing(matrix, self.spec.columns),
            self.start,
        )
        return fewer.with_random([effect.take(rows, data) for effect in self.spec.random])


def pose(spec: ModelSpec, data: pd.DataFrame, compact: bool = False) -> Problem:
    """A model's problem on these rows. A formula codes its labels and polynomials afresh.

    compact: whether the matrix may be sparse. The terms must then depend on `spec.predictors` alone.
    """
    if spec.formula:
        return prepare(spec.formula, data, spec.options, compact)
    options, column = spec.options, data[spec.response]
    weights, trials = per_row("weights", options.weights, data), per_row("trials", options.trials, data)
    if weights is None and spec.noise_weights:
        weights = spec.noise_weights.at(data)
    left = [(Node("name", spec.response), values.of_column(column))]
    response = read_response(spec.response, left, options.family, trials, weights)
    if spec.transform:
        response = replace(response, y=spec.transform.apply(response.y, data))
    random, groups = tuple(effect.on(data) for effect in spec.random), tuple(g.on(data) for g in spec.groups)
    spec = replace(spec, random=random, groups=groups)
    if compact and len(data) * len(spec.columns) > LARGE:
        cells = runs.codes(data, spec.predictors)
        matrix = repeated(spec.matrix(data.take(runs.first_rows(cells))), cells)
    else:
        matrix = spec.matrix(data)
    clusters = combinations(data, options.cluster) if options.cluster else None
    arrays = matrix, spec.offset_for(data), response, weights, clusters
    return Problem(spec, data, np.ones(len(data), bool), *arrays, find_aliasing(matrix, spec.columns))


def prepare(formula: str | Formula, data: pd.DataFrame, options: Options, compact: bool = False) -> Problem:
    """A formula's problem on the rows that have all of its variables."""
    formula = parse(formula) if isinstance(formula, str) else formula
    weights, trials = per_row("weights", options.weights, data), per_row("trials", options.trials, data)
    cluster = _cluster_columns(formula, options, data)
    usable: Bools = (
        data[cluster].notna().all(axis=1).to_numpy() if options.cluster else np.ones(len(data), bool)
    )
    for amounts in (weights, trials):
        usable = usable if amounts is None else usable & (amounts > 0)
    matrices = build(formula, data, usable, compact and bool(formula.random))
    options = replace(
        options, weights=_by_row(options.weights, weights, data), trials=_by_row(options.trials, trials, data)
    )
    weights, trials = (None if amounts is None else amounts[matrices.used] for amounts in (weights, trials))
    left = list(zip(formula.responses, matrices.responses, strict=True))
    response = read_response(formula.response, left, options.family, trials, weights)
    clusters = combinations(matrices.data, cluster) if cluster else None
    aliasing = find_aliasing(matrices.x, matrices.layout.columns)
    spec, arrays = (
        _spec_of(matrices, options, aliasing),
        (matrices.x, matrices.offset, response, weights, clusters),
    )
    return Problem(spec, matrices.data, matrices.used, *arrays, aliasing)


def _spec_of(matrices: Matrices, options: Options, aliasing: Aliasing) -> ModelSpec:
    formula, distinct = matrices.formula, {id(block.grouping): block.grouping for block in matrices.random}
    groupings = {
        key: WrittenGrouping(
            one.name, tuple(one.columns), one.codes, matrices.data, written=one, matrices=matrices
        )
        for key, one in distinct.items()
    }
    random = tuple(
        RandomEffect(groupings[id(block.grouping)], WrittenTerms(block.layout, matrices), block.values)
        for block in matrices.random
    )
    offset = Computed((Column("offset", ()),), lambda data: matrices.offset_for(data)[:, None])
    terms = (WrittenTerms(matrices.layout, matrices, aliasing.kept, options.units),)
    return ModelSpec(formula.response, terms, random, options, offset if formula.offsets else None, formula)


Columns = str | Sequence[str] | None


def names(columns: Columns) -> list[str]:
    return [columns] if isinstance(columns, str) else list(columns or ())


def combinations(data: pd.DataFrame, columns: Columns, option: str = "run") -> Ints:
    """Each row's combination of the columns, where a blank is a level. With none, each row is its own."""
    if not (wanted := names(columns)):
        return np.arange(len(data))
    values.require(data, wanted, f"In `{option}`")
    return runs.codes(data, wanted)


def _by_row(given: PerRow, amounts: Floats | None, data: pd.DataFrame) -> PerRow:
    """An array tied to its rows' index, so that a refit on some of the rows finds their values."""
    return given if given is None or isinstance(given, str | Real) else pd.Series(amounts, index=data.index)


def _cluster_columns(formula: Formula, options: Options, data: pd.DataFrame) -> list[str]:
    if options.errors != "model" and formula.random:
        raise SweepError(
            f"errors: {options.errors} is for a model without random terms, which already allow for shared "
            "runs and groups. Remove one or the other."
        )
    if options.errors != "cluster":
        return []
    if not (columns := names(options.cluster) or formula.fixed_columns):
        raise SweepError("errors: cluster needs `cluster`, the columns that define a cluster.")
    values.require(data, columns, "In `cluster`")
    return columns
