"""Everything that a model is fitted to, checked, before any fitting."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from sweepstats.arrays import Bools, Floats, Ints
from sweepstats.errors import FitError, SweepError, suggest
from sweepstats.formula import values
from sweepstats.formula.coding import as_numbers
from sweepstats.formula.layout import group_columns
from sweepstats.formula.matrices import Matrices, build
from sweepstats.formula.parse import Formula, parse
from sweepstats.formula.syntax import Node
from sweepstats.models.aliasing import Aliasing, find_aliasing
from sweepstats.models.distributions import DISTRIBUTIONS, Distribution
from sweepstats.models.links import LINKS, Link
from sweepstats.models.mixed import RandomTerm
from sweepstats.models.response import Response, read_response
from sweepstats.wording import level

PerRow = Any
"""A column's name, one number, or a number for each row."""


@dataclass(frozen=True)
class Options:
    family: str = "gaussian"
    reml: bool = True
    weights: PerRow = None
    trials: PerRow = None
    link: str | None = None
    errors: str = "model"
    cluster: str | Sequence[str] | None = None

    def __post_init__(self) -> None:
        _choose("family", self.family, [*DISTRIBUTIONS, "multinomial"])
        _choose("errors", self.errors, ["model", "robust", "cluster"])
        if self.link is not None:
            _choose(f"link for the {self.family} family", self.link, self.distribution.links)
        if self.trials is not None and self.family != "binomial":
            raise SweepError("`trials` is only for the binomial family. Set family: binomial, or remove it.")
        if self.cluster and self.errors != "cluster":
            raise SweepError("`cluster` only has an effect with errors: cluster. Set that, or remove it.")

    @property
    def distribution(self) -> Distribution:
        return DISTRIBUTIONS["binomial" if self.family == "multinomial" else self.family]


def _choose(option: str, given: str, known: Sequence[str]) -> None:
    if given not in known:
        raise SweepError(f'"{given}" is not a known {option}. {suggest(str(given), known)}')


@dataclass(frozen=True)
class Problem:
    matrices: Matrices
    options: Options
    response: Response
    weights: Floats | None
    clusters: Ints | None
    aliasing: Aliasing

    @property
    def y(self) -> Floats:
        return self.response.y

    @cached_property
    def x(self) -> Floats:
        """(rows, rank): the kept columns of the model matrix."""
        full, kept = self.matrices.x, self.aliasing.kept
        return full if len(kept) == full.shape[1] else full[:, kept]

    @property
    def offset(self) -> Floats:
        return self.matrices.offset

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
        return [RandomTerm(b.grouping.codes, b.grouping.n_levels, b.values) for b in self.matrices.random]

    def with_response(self, y: Floats) -> "Problem":
        return replace(self, response=replace(self.response, y=y))


def prepare(formula: str | Formula, data: pd.DataFrame, options: Options) -> Problem:
    formula = parse(formula) if isinstance(formula, str) else formula
    weights, trials = per_row("weights", options.weights, data), per_row("trials", options.trials, data)
    cluster = _cluster_columns(formula, options, data)
    usable: Bools = (
        data[cluster].notna().all(axis=1).to_numpy() if options.cluster else np.ones(len(data), bool)
    )
    for amounts in (weights, trials):
        usable = usable if amounts is None else usable & (amounts > 0)
    matrices = build(formula, data, usable)
    options = replace(
        options, weights=_by_row(options.weights, weights, data), trials=_by_row(options.trials, trials, data)
    )
    weights, trials = (None if amounts is None else amounts[matrices.used] for amounts in (weights, trials))
    response = read_response(matrices, options.family, trials, weights)
    clusters = group_columns(matrices.data, cluster).codes if cluster else None
    aliasing = find_aliasing(matrices.x, matrices.layout.columns)
    return Problem(matrices, options, response, weights, clusters, aliasing)


def per_row(option: str, given: PerRow, data: pd.DataFrame) -> Floats | None:
    if given is None:
        return None
    if isinstance(given, str):
        values.require(data, [given], f"In `{option}`")
        column = data[given]
    elif isinstance(given, pd.Series) and given.index.is_unique and data.index.isin(given.index).all():
        column = given.reindex(data.index)
    elif isinstance(given, Real) or np.shape(given) == (len(data),):
        column = pd.Series(np.broadcast_to(given, len(data)))
    else:
        raise SweepError(
            f"`{option}` must be a column's name, or one number for each of the {len(data):,} rows."
        )
    amounts = as_numbers(Node("name", option), values.of_column(column))
    if (wrong := (amounts < 0) | np.isinf(amounts)).any():
        raise FitError(f"`{option}` must be finite and not negative, but one is {level(amounts[wrong][0])}.")
    return amounts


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
    names = [options.cluster] if isinstance(options.cluster, str) else list(options.cluster or ())
    if not (names := names or formula.fixed_columns):
        raise SweepError("errors: cluster needs `cluster`, the columns that define a cluster.")
    values.require(data, names, "In `cluster`")
    return names
