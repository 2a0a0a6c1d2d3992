"""Fits of the same model to filled-in copies of the data, as one fit."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from sweepstats.arrays import Bools, Floats
from sweepstats.errors import FitError
from sweepstats.models.base import Fit
from sweepstats.models.estimated import Capability
from sweepstats.models.estimates import Estimates
from sweepstats.models.imputation.pooling import Pooled, pool, pool_jointly
from sweepstats.models.tests import Test, f_test


class PooledFit(Fit):
    model = "pooled"
    capabilities = frozenset({Capability.CONTRASTS, Capability.INTERVALS, Capability.SIMULATION})

    def __init__(self, fits: Sequence[Fit]) -> None:
        if any(fit.terms != fits[0].terms or fit.rank != fits[0].rank for fit in fits):
            raise FitError(
                "Which terms can be estimated depends on how the blanks are filled. Use fewer terms."
            )
        self.fits = list(fits) * (2 if len(fits) == 1 else 1)
        super().__init__(fits[0].problem, _average([fit.estimates for fit in self.fits]))
        self.hidden = np.any([fit.hidden for fit in fits], axis=0)
        self.term_notes = {at: note for fit in fits for at, note in fit.term_notes.items()}

    def finite(self, rows: Floats) -> Bools:
        return np.all([fit.finite(rows) for fit in self.fits], axis=0)

    def uncertainty(self, rows: Floats, method: str) -> tuple[Floats, Floats]:
        pooled = self.pool(rows, method)
        return pooled.std_error**2, pooled.df

    def joint(self, rows: Floats, method: str) -> Test:
        if not self.finite(rows).all():
            return Test()
        estimates = np.array([rows @ fit.estimates.beta for fit in self.fits])
        covariances = np.array([rows @ fit.estimates.vcov @ rows.T for fit in self.fits])
        if len(rows) == 1:
            covariances = np.array([fit.uncertainty(rows, method)[0] for fit in self.fits])[:, None]
        df = float(np.median([fit.joint(rows, method).df for fit in self.fits]))
        statistic, df = pool_jointly(estimates, covariances, df)
        return f_test(statistic, len(rows), df)

    def pool(self, rows: Floats, method: str) -> Pooled:
        variances, dfs = np.array([fit.uncertainty(rows, method) for fit in self.fits]).transpose(1, 0, 2)
        return pool(
            np.array([rows @ fit.estimates.beta for fit in self.fits]), variances, np.median(dfs, axis=0)
        )


def _average(estimates: Sequence[Estimates]) -> Estimates:
    def mean(name: str) -> Any:
        return np.mean([getattr(one, name) for one in estimates], axis=0)

    def each(name: str) -> tuple[Floats, ...]:
        return tuple(
            np.mean(one, axis=0) for one in zip(*(getattr(one, name) for one in estimates), strict=True)
        )

    between = (1 + 1 / len(estimates)) * np.cov([one.beta for one in estimates], rowvar=False)
    return Estimates(
        mean("beta"),
        mean("vcov") + between,
        np.nan,
        estimates[0].n_parameters,
        dispersion=mean("dispersion"),
        covariances=each("covariances"),
        modes=each("modes"),
        singular=all(one.singular for one in estimates),
        notes=tuple(dict.fromkeys(note for one in estimates for note in one.notes)),
    )
