"""The runs that a budget buys: a full grid if there is one that fits, else a uniform design."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from math import prod

import numpy as np
import pandas as pd

from sweepstats import wording
from sweepstats.arrays import Floats
from sweepstats.config.space import MOST_RUNS, Space
from sweepstats.design.design import Design
from sweepstats.design.planning.dimensions import Axis
from sweepstats.design.planning.uniform import uniform_design
from sweepstats.errors import SweepError, located
from sweepstats.formula import expressions
from sweepstats.roles import Roles

_ROUNDING = 1 + 1e-9


@dataclass(frozen=True)
class Plan:
    axes: list[Axis]
    runs: pd.DataFrame
    """One row per run, with a `seed` column if any configuration is repeated. Seed 1 comes first."""
    is_grid: bool
    n_configurations: int
    cost: float

    def design(self) -> Design:
        """With stand-ins for the scores, under a name that no setting has."""
        factors = tuple(axis.name for axis in self.axes)
        response, data = "_" + max(self.runs.columns, key=len), _typed(self.runs)
        for axis in (axis for axis in self.axes if not axis.numeric):
            data[axis.name] = self.runs[axis.name].map(str, na_action="ignore")
        data[response] = np.linspace(-1, 1, len(data))
        return Design.of(data, Roles(response, factors, replicate="seed" if "seed" in data else None))


def make_plan(space: Space, seed: int = 0) -> Plan:
    axes, rng = [Axis(name, spec) for name, spec in space.space.items()], np.random.default_rng(seed)
    seeds, grid = space.seeds or 1, _full_grid(axes)
    if grid is not None and (repeats := space.budget * _ROUNDING // _costs(space, grid).sum()) >= seeds:
        settings, seeds = grid.take(rng.permutation(len(grid))), space.seeds or int(min(repeats, 1e9))
        _check_size(len(settings) * seeds)
    else:
        settings, grid = _affordable(space, axes, space.budget / seeds, rng), None
    runs = pd.concat([settings] * seeds, ignore_index=True)
    number = runs.groupby(list(runs.columns), dropna=False, sort=False).cumcount() + 1
    cost = float(_costs(space, settings).sum()) * seeds
    runs = runs.assign(seed=number) if number.max() > 1 else runs
    return Plan(axes, runs, grid is not None, int((number == 1).sum()), cost)


def _full_grid(axes: Sequence[Axis]) -> pd.DataFrame | None:
    levels = [axis.levels or [] for axis in axes]
    if not 0 < prod(map(len, levels)) <= MOST_RUNS:
        return None
    grid = pd.DataFrame(list(product(*levels)), columns=[axis.name for axis in axes], dtype=object)
    return _with_conditions(axes, grid).drop_duplicates()


def _affordable(space: Space, axes: Sequence[Axis], budget: float, rng: np.random.Generator) -> pd.DataFrame:
    """The largest design within the budget, from the size that the average cost allows downwards."""
    sample = _settings(axes, np.array([rng.permutation(axis.positions(2520)) for axis in axes]))
    size = int(min(budget * _ROUNDING / _costs(space, sample).mean(), 1e9))
    _check_size(size * (space.seeds or 1))
    while size >= 2:
        settings = _settings(axes, uniform_design(axes, size, rng))
        if (cost := _costs(space, settings).sum()) <= budget * _ROUNDING:
            return settings
        size = min(size - 1, round(size * budget / cost))
    raise SweepError(
        f"budget: {wording.level(space.budget)} buys fewer than two configurations. Raise it, or lower "
        "`seeds` or `cost`."
    )


def _settings(axes: Sequence[Axis], positions: Floats) -> pd.DataFrame:
    columns = {axis.name: axis.values(own) for axis, own in zip(axes, positions, strict=True)}
    return _with_conditions(axes, pd.DataFrame(columns, dtype=object))


def _with_conditions(axes: Sequence[Axis], settings: pd.DataFrame) -> pd.DataFrame:
    """Blank each setting where it does not exist. They are taken in order, so one may depend on another."""
    settings = settings.copy()
    for axis in axes:
        if axis.spec.when:
            with located(f"space.{axis.name}.when"):
                exists = expressions.keep(axis.spec.when, _typed(settings))
            settings.loc[~exists, axis.name] = None
    return settings


def _costs(space: Space, settings: pd.DataFrame) -> Floats:
    with located("cost"):
        costs = pd.to_numeric(expressions.evaluate(space.cost, _typed(settings)), errors="coerce")
    amounts = costs.to_numpy(dtype=float, na_value=np.nan)
    if not (np.isfinite(amounts) & (amounts > 0)).all():
        raise SweepError(f'cost: "{space.cost}" must be a number above 0 for every configuration.')
    return amounts


def _typed(settings: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame({name: column.tolist() for name, column in settings.items()}, index=settings.index)


def _check_size(n_runs: int) -> None:
    if n_runs > MOST_RUNS:
        raise SweepError(f"budget: it buys more than the {MOST_RUNS:,} runs that a plan may have. Lower it.")
