"""The fit as its runs see it: one mean per run, which is the unit of evidence about the settings."""

from dataclasses import dataclass

import numpy as np

from sweepstats.arrays import Floats, Ints
from sweepstats.checks.algebra import basis, means
from sweepstats.checks.subject import Subject
from sweepstats.design.runs import first_rows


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
    def of(cls, subject: Subject) -> "RunMeans":
        codes = subject.codes(*subject.roles.factors)
        root = np.sqrt(np.bincount(codes, subject.weights))
        spanned = basis(means(codes, subject.x, subject.weights) * root[:, None])
        both = (
            means(codes, np.column_stack([subject.residuals, subject.marginal]), subject.weights)
            * root[:, None]
        )
        residuals, marginal = (both - spanned @ (spanned.T @ both)).T
        return cls(first_rows(codes), root, spanned, residuals, marginal)

    @property
    def df(self) -> int:
        return len(self.rows) - self.basis.shape[1]
