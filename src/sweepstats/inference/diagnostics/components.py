"""A fit's random effects, as independent sources of variance."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from sweepstats.design.runs import first_rows

if TYPE_CHECKING:
    from sweepstats.models.base import Fit


_SAMPLE = 2000


@dataclass(frozen=True)
class Component:
    grouping: str
    variance: float
    """What it adds to the variance of an average row."""
    df: float
    """The degrees of freedom that its effects take up: at the optimum, their standardized sum of squares."""
    free_levels: float
    """The levels, less those that the fixed terms use up."""


def components(fit: Fit) -> Iterator[Component]:
    rows = np.unique(np.linspace(0, fit.n_obs - 1, _SAMPLE).astype(np.intp))
    for block, covariance, modes in zip(
        fit.random, fit.estimates.covariances, fit.estimates.modes, strict=True
    ):
        codes = block.grouping.codes
        constant = (fit.problem.x[rows] != fit.problem.x[first_rows(codes)[codes[rows]]]).sum(axis=0) == 0
        sizes, axes = np.linalg.eigh(block.values.T @ block.values / fit.n_obs)
        root = axes * np.sqrt(np.maximum(sizes, 0))
        variances, directions = np.linalg.eigh(root.T @ covariance @ root)
        for variance, effects in zip(variances, (modes @ root @ directions).T, strict=True):
            if variance > 1e-10 * variances.max():
                df = float(effects @ effects / variance)
                yield Component(block.grouping.name, variance, df, max(len(modes) - constant.sum(), df, 1))
