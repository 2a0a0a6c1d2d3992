"""One row per run. A setting can only act through what differs between runs, and runs are independent."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sweepstats.arrays import Floats, Ints
from sweepstats.config.paths import Link, latent_names, observed_names
from sweepstats.errors import FitError, SweepError
from sweepstats.formula import values
from sweepstats.wording import level

_MOST_LABELS = 10


@dataclass(frozen=True)
class Coded:
    """The model with each column of labels replaced by a 0/1 variable for every label but the first."""

    links: tuple[Link, ...]
    labels: dict[str, tuple[str, object, object]]
    """For each such variable: its column, its label, and the first label."""

    @classmethod
    def of(cls, links: tuple[Link, ...], data: pd.DataFrame) -> "Coded":
        values.require(data, observed_names(links), "In the paths")
        for name in (name for name in latent_names(links) if name in data):
            raise SweepError(f'The latent factor "{name}" has the name of a column. Give it another.')
        labels: dict[str, tuple[str, object, object]] = {}
        spelled = {}
        for name in observed_names(links):
            if data[name].dtype.kind in "iufb":
                continue
            found = pd.factorize(data[name], sort=True)[1].tolist()
            is_cause = all(
                link.left != name and (link.right != name or link.operator == "~") for link in links
            )
            if not is_cause or len(found) > _MOST_LABELS:
                raise SweepError(
                    f'"{name}" holds labels. Paths take those only as causes, with at most {_MOST_LABELS}.'
                )
            own = {f"{name}[{level(label)}]": (name, label, found[0]) for label in found[1:]}
            labels |= own
            spelled[name] = list(own)
        coded = [
            Link(link.left, link.operator, right)
            for link in links
            for right in spelled.get(link.right, [link.right])
        ]
        if not coded:
            raise FitError("No cause in the paths varies in these rows.")
        return cls(tuple(coded), labels)

    def column(self, name: str) -> str:
        return self.labels[name][0] if name in self.labels else name

    def numbers(self, data: pd.DataFrame, names: Sequence[str]) -> Floats:
        """(rows, names), NaN where blank."""
        values.require(data, [self.column(name) for name in names], "In the paths")
        table = np.empty((len(data), len(names)))
        for at, name in enumerate(names):
            column = data[self.column(name)]
            if name in self.labels:
                column = (column == self.labels[name][1]).astype(float).where(column.notna())
            table[:, at] = column.to_numpy(dtype=float, na_value=np.nan)
            if np.isinf(table[:, at]).any():
                raise FitError(f'"{name}" is infinite in some rows. Leave them out with `where`.')
        return table


def run_means(column: Floats, runs: Ints, groups: Ints | None) -> Floats:
    """Each run's mean, as if it had been scored on every group; NaN for a run with no value."""
    known, size = ~np.isnan(column), runs.max() + 1
    column, runs = column[known], runs[known]
    with np.errstate(invalid="ignore"):
        counts = np.bincount(runs, minlength=size)
        means = np.bincount(runs, column, size) / counts
        if groups is None or not known.any():
            return means
        groups = np.unique(groups[known], return_inverse=True)[1]
        for _ in range(500):
            effects = np.bincount(groups, column - means[runs]) / np.bincount(groups)
            before, means = (
                means,
                np.bincount(runs, column - (effects - effects.mean())[groups], size) / counts,
            )
            if np.nanmax(np.abs(means - before)) <= 1e-10 * column.std():
                break
    return means


def moments(table: Floats, resamples: int, seed: int) -> Floats:
    """(1 + resamples, v, v): the covariances of the rows (runs, v), then of bootstrap samples of them."""
    rng, size = np.random.default_rng(seed), len(table)
    found = np.empty((1 + resamples, table.shape[1], table.shape[1]))
    for at in range(len(found)):
        found[at] = np.cov(table[rng.integers(size, size=size)] if at else table, rowvar=False, bias=True)
    return found
