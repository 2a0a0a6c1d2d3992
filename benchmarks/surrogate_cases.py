"""The searches and test functions that the surrogate's benchmarks share."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd

from sweepstats.design.design import Design
from sweepstats.roles import Roles


@dataclass(frozen=True)
class Search:
    """One row per run, with the score last and higher as better. A blank score is a failed run."""

    name: str
    runs: pd.DataFrame

    @property
    def score(self) -> str:
        return self.runs.columns[-1]

    @property
    def factors(self) -> list[str]:
        return list(self.runs.columns[:-1])

    def design(self, rows: pd.DataFrame) -> Design:
        scored = rows[self.score].notna()
        return Design.of(rows[scored], Roles(self.score, tuple(self.factors)), failed=rows[~scored])

    def filled(self, rows: pd.DataFrame) -> np.ndarray:
        """The scores, with a failed run at the lowest of them."""
        return rows[self.score].fillna(rows[self.score].min()).to_numpy()


def searches(folder: str) -> list[Search]:
    """Each CSV file of a folder. A configuration with a `seed` column counts once, by its mean."""
    found = []
    for path in sorted(Path(folder).glob("*.csv")):
        runs = pd.read_csv(path)
        if "seed" in runs:
            factors = list(runs.columns[:-1].drop("seed"))
            runs = runs.groupby(factors, dropna=False, as_index=False)[runs.columns[-1]].mean()
        found.append(Search(path.stem, runs))
    return found


@dataclass(frozen=True)
class Function:
    """A function on the unit cube. Its arguments broadcast."""

    size: int
    at: Callable[..., np.ndarray]

    @property
    def factors(self) -> list[str]:
        return [f"x{i + 1}" for i in range(self.size)]

    def sweep(self, n_runs: int, noise: float, rng: np.random.Generator) -> pd.DataFrame:
        """Uniform random runs. `noise` is relative to the function's standard deviation."""
        x = rng.random((n_runs, self.size))
        y = self.at(*x.T)
        return pd.DataFrame(x, columns=self.factors).assign(y=y + rng.normal(0, noise * y.std(), n_runs))

    def shares(self) -> pd.Series:
        """The Sobol indices of single factors and of pairs, by Gauss-Legendre quadrature on each half."""
        nodes, weights = np.polynomial.legendre.leggauss(8 if self.size < 6 else 6)
        nodes, weights = np.r_[nodes + 1, nodes + 3] / 4, np.r_[weights, weights] / 4
        values = np.broadcast_to(self.at(*np.ix_(*[nodes] * self.size)), (len(nodes),) * self.size)

        def mean(array: np.ndarray, kept: tuple[int, ...] = ()) -> np.ndarray:
            for axis in reversed(range(array.ndim)):
                array = array if axis in kept else np.tensordot(array, weights, (axis, 0))
            return array

        values = values - mean(values)
        found = {name: mean(mean(values, (i,)) ** 2) for i, name in enumerate(self.factors)}
        for (i, first), (j, second) in combinations(enumerate(self.factors), 2):
            found[f"{first}:{second}"] = mean(mean(values, (i, j)) ** 2) - found[first] - found[second]
        return (pd.Series(found, dtype=float) / mean(values**2)).round(9)


def _ishigami(*x: np.ndarray) -> np.ndarray:
    a, b, c = (np.pi * (2 * one - 1) for one in x)
    return np.sin(a) + 7 * np.sin(b) ** 2 + 0.1 * c**4 * np.sin(a)


def _sobol_g(*x: np.ndarray) -> np.ndarray:
    product = 1.0
    for one, weight in zip(x, (0, 1, 4.5, 9, 99), strict=True):
        product = product * (np.abs(4 * one - 2) + weight) / (1 + weight)
    return product


def _branin(a: np.ndarray, b: np.ndarray, _: np.ndarray) -> np.ndarray:
    a, b = 15 * a - 5, 15 * b
    return -((b - 5.1 * a**2 / (4 * np.pi**2) + 5 * a / np.pi - 6) ** 2) - 10 * (
        1 - 1 / (8 * np.pi)
    ) * np.cos(a)


FUNCTIONS = {
    "Ishigami": Function(3, _ishigami),
    "Sobol g": Function(5, _sobol_g),
    "Friedman": Function(
        6, lambda a, b, c, d, e, _: 10 * np.sin(np.pi * a * b) + 20 * (c - 0.5) ** 2 + 10 * d + 5 * e
    ),
    "Branin": Function(3, _branin),
    "Linear": Function(5, lambda a, b, c, d, _: 4 * a + 2 * b + c + 0.5 * d),
    "Ridge": Function(4, lambda a, b, c, _: -8 * (a - 0.3 - 0.4 * b) ** 2 + b + 0.5 * c),
}
