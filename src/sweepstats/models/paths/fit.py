"""`ss.fit_paths`: a structural equation model of the runs, behind the common tables."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from sweepstats.arrays import Floats
from sweepstats.config.paths import final_outcome, parse_paths
from sweepstats.errors import FitError, SweepError
from sweepstats.models.base import Fit
from sweepstats.models.estimated import DEFAULT_DF, Capability, Progress, check_draws
from sweepstats.models.paths import likelihood, tables
from sweepstats.models.paths.estimation import estimate
from sweepstats.models.paths.runs import Coded, moments, run_means
from sweepstats.models.paths.structure import structure
from sweepstats.models.problem import Columns, combinations
from sweepstats.models.tests import Test, f_test, t_tests, wald
from sweepstats.tables.families import FIT_INDICES, PATH_EFFECTS, PATHS
from sweepstats.tables.models import GROUP_EFFECTS
from sweepstats.wording import count, listing

RESAMPLES, MOST_RESAMPLES = 2000, 20_000


def fit_paths(
    paths: str | Sequence[str],
    data: pd.DataFrame,
    *,
    run: Columns,
    groups: Columns = None,
    bootstrap: int = RESAMPLES,
    seed: int = 0,
) -> Fit:
    """Fit lines such as "loss ~ steps", "accuracy ~ loss + steps" and "quality =~ a + b + c" to run means.

    run: the columns that tell runs apart; None if each row is a run of its own.
    groups: what the runs are scored on, so that a run that lacks a hard group does not look better for it.
    bootstrap: the number of resamples of the runs behind the effects' intervals.
    """
    return PathFit(paths, data, run, groups, bootstrap, seed)


class PathFit(Fit):
    """Its terms are its arrows. `y` and `predict` are about the variable at the end of the paths."""

    model, method, family, link = "path", "ML", "gaussian", "identity"
    figure = "paths"
    capabilities = frozenset({Capability.INTERVALS})

    def __init__(
        self,
        paths: str | Sequence[str],
        data: pd.DataFrame,
        run: Columns,
        groups: Columns,
        resamples: int,
        seed: int,
        units: Mapping[str, str] | None = None,
    ) -> None:
        # There is no one model matrix, so nothing that the ordinary initializer could describe.
        check_draws(resamples, seed)
        if resamples > MOST_RESAMPLES:
            raise SweepError(f"A path model takes at most {MOST_RESAMPLES:,} bootstrap resamples.")
        self._call = paths, run, groups, resamples, seed, units
        self.coded = Coded.of(parse_paths(paths), data)
        self.structure = shape = structure(self.coded.links)
        self.data, self.runs = self._by_run(data, run, groups)
        self.n_obs, self.n_runs = len(self.data), len(self.runs)
        spread = self.runs.to_numpy().std(axis=0)
        samples = moments(self.runs.to_numpy() / spread, resamples, seed)
        found = estimate(shape, samples)
        if np.isnan(found.arrows[0]).any():
            raise FitError(
                "The path model cannot be fitted: some of its variables cannot be separated in these runs, "
                "or the indicators of a latent factor do not go together. Leave one out."
            )
        scales = shape.scales(spread)
        ratios = scales[:, None] / scales
        self.arrows, self.errors_between = found.arrows * ratios, found.errors[0] * np.outer(scales, scales)
        self.implied = likelihood.implied(self.arrows[0], self.errors_between)

        places = tuple(np.array(shape.arrows).T)
        self.beta = self.arrows[0][places]
        self.df = np.array([self.n_runs - 1.0 - len(shape.parents(to)) for to, _ in shape.arrows])
        # Maximum likelihood divides by n. Dividing by the df makes a plain path's test the exact t test.
        stretch = ratios[places] * np.sqrt(self.n_runs / self.df)
        self.vcov = likelihood.arrow_covariance(shape, found.arrows[0], found.errors[0], self.n_runs)
        self.vcov *= np.outer(stretch, stretch)

        seen = slice(shape.n_observed)
        both = shape, samples[0] * np.outer(spread, spread), self.implied[seen, seen], self.n_runs
        self.indices, self.loglik = likelihood.fit_indices(*both), likelihood.log_likelihood(*both)
        self.n_parameters = len(shape.arrows) + len(shape.spreads)
        self.aic, self.bic = (cost * self.n_parameters - 2 * self.loglik for cost in (2, np.log(self.n_runs)))
        self.singular = bool(found.errors[0].diagonal().min() < 1e-6)
        self.formula = "; ".join(tables.lines(parse_paths(paths)))
        self.terms, self.term_notes, self.units = tables.term_names(shape), {}, units or {}
        self.notes = (f"The model is fitted to the means of {count(self.n_runs, 'run')}.",)
        self.response = self.outcome = final_outcome(self.coded.links)
        self.y = self.coded.numbers(self.data, [self.outcome])[:, 0]

    def _by_run(self, data: pd.DataFrame, run: Columns, groups: Columns) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The rows of the runs that have every variable, and those runs' means."""
        names = self.structure.names[: self.structure.n_observed]
        if len(data) < len(names) + 3:
            raise _too_few(len(names), len(data))
        runs, by_group = combinations(data, run), combinations(data, groups, "groups") if groups else None
        means = np.column_stack([run_means(one, runs, by_group) for one in self.coded.numbers(data, names).T])
        whole = ~np.isnan(means.sum(axis=1))
        if whole.sum() < len(names) + 3:
            raise _too_few(len(names), int(whole.sum()))
        means = means[whole]
        if flat := [
            name for name, one in zip(names, means.T, strict=True) if np.ptp(one) <= 1e-9 * np.abs(one).max()
        ]:
            raise FitError(f"The runs do not differ in {listing(flat)}. Leave it out of the paths.")
        return data[whole[runs]], pd.DataFrame(means, columns=list(names))

    def contrast(self, rows: Floats, df: str = DEFAULT_DF) -> dict[str, Floats]:
        rows = np.atleast_2d(np.asarray(rows, dtype=float))
        degrees = np.where(rows != 0, self.df, self.df.max()).min(axis=1)
        return t_tests(rows @ self.beta, np.sum(rows @ self.vcov * rows, axis=1), degrees)

    def joint_test(self, rows: Floats, df: str = DEFAULT_DF) -> Test:
        rows = np.atleast_2d(np.asarray(rows, dtype=float))
        statistic = wald(rows @ self.beta, rows @ self.vcov @ rows.T)
        return f_test(statistic / len(rows), len(rows), self.contrast(rows)["df"].min())

    def coefficients(self, df: str = DEFAULT_DF) -> pd.DataFrame:
        return tables.coefficients(self)

    def factor_tests(self, df: str = DEFAULT_DF) -> pd.DataFrame:
        """For each cause, the test of all the paths that leave it."""
        return tables.factor_tests(self)

    def group_effects(self, groups: Collection[str] | None = None, own: bool = False) -> pd.DataFrame:
        return GROUP_EFFECTS.frame()

    def variance(self) -> pd.DataFrame:
        return tables.variance(self)

    def correlations(self) -> pd.DataFrame:
        return tables.correlations(self)

    def effects(self) -> pd.DataFrame:
        return tables.effects(self)

    def fit_indices(self) -> pd.DataFrame:
        return FIT_INDICES.frame([{"n_runs": self.n_runs, **asdict(self.indices)}])

    def extra_tables(self) -> dict[str, pd.DataFrame]:
        return {
            PATHS.name: tables.paths(self),
            PATH_EFFECTS.name: self.effects(),
            FIT_INDICES.name: self.fit_indices(),
        }

    @property
    def observed(self) -> Floats:
        return self.y

    @cached_property
    def fitted(self) -> Floats:
        return self.predict()

    def predict(self, new: pd.DataFrame | None = None, groups: bool = True) -> Floats:
        """The outcome's expected run mean, from the variables that nothing points at."""
        shape = self.structure
        causes = [shape.names[at] for at in shape.given]
        reach = np.linalg.inv(np.eye(len(shape.names)) - self.arrows[0])[shape.names.index(self.outcome)]
        given = (
            self.coded.numbers(self.data if new is None else new, causes)
            - self.runs[causes].mean().to_numpy()
        )
        return self.runs[self.outcome].mean() + given @ reach[shape.given]

    def refit(self, data: pd.DataFrame) -> Self:
        return type(self)(self._call[0], data, *self._call[1:])

    def bootstrap(
        self, n: int = 1000, seed: int = 0, first: int = 0, progress: Progress = None
    ) -> pd.DataFrame:
        """A row per resample of the runs, empty if it failed, and a column per arrow."""
        paths, run, groups, *_ = self._call
        arrows = PathFit(paths, self.data, run, groups, first + n, seed).arrows[1 + first :]
        return pd.DataFrame(arrows[:, *np.array(self.structure.arrows).T], columns=self.terms)


def _too_few(n_variables: int, n_runs: int) -> FitError:
    return FitError(
        f"Paths between {n_variables} variables need at least {n_variables + 3} runs that have them all, "
        f"and there are {n_runs}."
    )
