"""The fit as its runs see it: one mean per run, which is the unit of evidence about the settings."""

from dataclasses import dataclass

import numpy as np

from sweepstats.arrays import Floats, Ints
from sweepstats.design.runs import first_rows
from sweepstats.inference.diagnostics.algebra import means
from sweepstats.inference.diagnostics.working import WorkingModel
from sweepstats.models.algebra import orthonormal


@dataclass(frozen=True)
class RunMeans:
    """All but `rows` are multiplied by `root`, and the residuals have the fixed terms taken out."""

    rows: Ints
    """Each run's first row."""
    root: Floats
    """The root of each run's total weight."""
    basis: Floats
    """(runs, rank): orthonormal columns that span the fixed terms."""
    residuals: Floats
    """Free of the groups' effects. A random term for the run shrinks them all alike, which no test sees."""
    marginal: Floats
    """With the random effects left in, so unshrunken."""

    @classmethod
    def of(cls, model: WorkingModel) -> "RunMeans":
        codes = model.codes(*model.roles.factors)
        root = np.sqrt(np.bincount(codes, model.weights))
        spanned = orthonormal(means(codes, model.x, model.weights) * root[:, None])
        both = means(codes, np.column_stack([model.residuals, model.marginal]), model.weights) * root[:, None]
        residuals, marginal = (both - spanned @ (spanned.T @ both)).T
        return cls(first_rows(codes), root, spanned, residuals, marginal)

    @property
    def df(self) -> int:
        return len(self.rows) - self.basis.shape[1]
