"""Least squares within each group or fold, which shows how much a contrast varies between them."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from sweepstats.arrays import Floats, Ints
from sweepstats.design import runs


@dataclass(frozen=True)
class ByLevel:
    """beta: (levels, p). projectors: (levels, p, p), onto what each level's scores can estimate.

    Both are for the columns at `places`, divided by `sizes`.
    """

    places: Ints
    sizes: Floats
    beta: Floats
    projectors: Floats

    @classmethod
    def of(cls, x: Floats, places: Ints, y: Floats, weights: Floats, codes: Ints) -> Self:
        both = np.column_stack([x[:, places], y]) * np.sqrt(weights)[:, None]
        sizes = np.maximum(np.linalg.norm(both[:, :-1], axis=0), 1e-300)
        both[:, :-1] /= sizes
        products = np.array([(own := both[rows]).T @ own for rows in runs.members(codes)])
        inverse = np.linalg.pinv(products[:, :-1, :-1], rcond=1e-10, hermitian=True)
        return cls(places, sizes, np.matvec(inverse, products[:, :-1, -1]), inverse @ products[:, :-1, :-1])

    def contrasts(self, rows: Floats) -> Floats:
        """(levels, len(rows)); NaN where a level's scores cannot give the contrast."""
        scaled = rows[:, self.places] / self.sizes
        missed = np.linalg.norm(scaled @ self.projectors - scaled, axis=2)
        return np.where(missed <= 1e-5 * np.linalg.norm(scaled, axis=1), self.beta @ scaled.T, np.nan)


def moments(values: Floats) -> tuple[Floats, Floats, Floats]:
    """The count, mean and variance of each column's known values."""
    count = np.isfinite(values).sum(axis=0).astype(float)
    mean = np.nansum(values, axis=0) / np.maximum(count, 1)
    return count, mean, np.nansum((values - mean) ** 2, axis=0) / np.maximum(count - 1, 1)
