"""Each group's own, unshrunken coefficients, and the test that they differ."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import fdtrc, stdtr, stdtrit

from sweepstats.arrays import Bools, Floats, Ints
from sweepstats.design.runs import members as rows_by_level
from sweepstats.errors import FitError
from sweepstats.models.identifiable import identifiable
from sweepstats.models.matrices import Matrix, dense
from sweepstats.models.mixed import RandomTerm, Solution, solve
from sweepstats.models.mixed.warm_start import EarlierFit
from sweepstats.models.multiplicity import holm
from sweepstats.models.tests import t_tests

MOST_JOINT_COLUMNS = 240
MOST_JOINT_CELLS = 1_500_000
"""Past this many rows times columns, each group is fitted alone, with no dense design for all."""
MOST_OPERATIONS = 2e10
"""A grouping's levels times the cube of their coefficients: 60 tasks of 700 models."""
_UNTESTED = dict.fromkeys(["statistic", "df_num", "df", "p_value"], np.nan)


@dataclass(frozen=True)
class Scores:
    """A model in which `own` (n, k) has coefficients by group, and `shared` (n, p) has common ones."""

    y: Floats
    group: Ints
    own: Matrix
    shared: Matrix
    others: Sequence[RandomTerm]
    """The random terms that stay, such as those of the runs."""
    weights: Floats | None = None
    start: EarlierFit | None = None


@dataclass(frozen=True)
class OwnSlopes(ABC):
    """All (groups, k), and NaN where a group's scores cannot give the coefficient."""

    estimate: Floats
    std_error: Floats
    df: Floats

    def columns(self) -> dict[str, Floats]:
        """The table's `own_` columns, each (groups, k). Holm's family is one term's groups."""
        with np.errstate(divide="ignore", invalid="ignore"):
            p_value = 2 * stdtr(self.df, -np.abs(self.estimate / self.std_error))
        margin = stdtrit(self.df, 0.975) * self.std_error
        return {
            "own_estimate": self.estimate,
            "own_std_error": self.std_error,
            "own_df": self.df,
            "own_p_value": p_value,
            "own_p_holm": np.column_stack([holm(column) for column in p_value.T]),
            "own_conf_low": self.estimate - margin,
            "own_conf_high": self.estimate + margin,
        }

    def differ(self, terms: Sequence[int]) -> dict[str, float]:
        """The F test that these coefficients are the same in every group that has them."""
        groups = np.flatnonzero((self.std_error[:, terms] > 0).all(axis=1))
        if len(groups) < 2:
            return dict(_UNTESTED)
        statistic, df = self._differ(groups, np.asarray(terms))
        df_num = (len(groups) - 1) * len(terms)
        return {"statistic": statistic, "df_num": df_num, "df": df, "p_value": fdtrc(df_num, df, statistic)}

    @abstractmethod
    def contrast(self, row: Floats) -> dict[str, Floats]:
        """Each group's estimate and test of `row` (k,) times its coefficients."""

    @abstractmethod
    def _differ(self, groups: Ints, terms: Ints) -> tuple[float, float]: ...


def is_affordable(n_levels: int, n_columns: int) -> bool:
    """Whether each level can be given a fit of its own."""
    return n_levels * n_columns**3 <= MOST_OPERATIONS


def own_slopes(scores: Scores, pool_noise: bool = True) -> OwnSlopes:
    """From `y ~ group * own + shared + others`; or from each group alone, with its own noise."""
    n_columns = (int(scores.group.max()) + 1) * scores.own.shape[1] + scores.shared.shape[1]
    if pool_noise and n_columns <= MOST_JOINT_COLUMNS and n_columns * len(scores.y) <= MOST_JOINT_CELLS:
        try:
            return _Joint.fit(scores)
        except FitError:
            pass  # Too few scores for tests, but the groups alone still give estimates.
    return _Separate.fit(scores)


@dataclass(frozen=True)
class Untested(OwnSlopes):
    """Estimates alone. `of_row` gives each group's estimate of a contrast."""

    of_row: Callable[[Floats], Floats]

    def contrast(self, row: Floats) -> dict[str, Floats]:
        return t_tests(self.of_row(row), self.std_error[:, 0], self.df[:, 0])

    def _differ(self, groups: Ints, terms: Ints) -> tuple[float, float]:
        return np.nan, np.nan


@dataclass(frozen=True)
class _Basis:
    """Orthonormal columns (n, rank) that span x (n, k), and the map (k, rank) back to x's coefficients."""

    columns: Floats
    back: Floats
    estimable: Bools

    @classmethod
    def of(cls, x: Floats) -> "_Basis":
        sizes = np.linalg.norm(x, axis=0)
        sizes[sizes == 0] = 1
        left, values, right = np.linalg.svd(x / sizes, full_matrices=False)
        kept = values > 1e-7
        back = right[kept].T / values[kept] / sizes[:, None]
        return cls(left[:, kept], back, (right[kept] ** 2).sum(axis=0) > 1 - 1e-8)


@dataclass(frozen=True)
class _Joint(OwnSlopes):
    solution: Solution
    rows: Floats
    """(groups, k, p): each coefficient as a contrast of the solution's."""

    @classmethod
    def fit(cls, scores: Scores) -> "_Joint":
        members = rows_by_level(scores.group)
        bases = [_Basis.of(dense(scores.own[rows])) for rows in members]
        ends = np.cumsum([0, *(basis.columns.shape[1] for basis in bases)])
        x = np.zeros((len(scores.y), ends[-1]))
        for rows, basis, start, end in zip(members, bases, ends, ends[1:], strict=False):
            x[rows, start:end] = basis.columns
        x = np.hstack([x, _independent(dense(scores.shared), x)])
        contrasts = np.zeros((len(bases), scores.own.shape[1], x.shape[1]))
        for own, basis, start, end in zip(contrasts, bases, ends, ends[1:], strict=False):
            own[:, start:end] = basis.back
        solution = _solve(x, scores.others, scores.y, scores.weights, scores.start)
        known = np.array([basis.estimable for basis in bases])
        estimate, std_error, df = np.full((3, *known.shape), np.nan)
        estimate[known], df[known] = (
            contrasts[known] @ solution.beta,
            solution.satterthwaite(contrasts[known]),
        )
        std_error[known] = np.sqrt(((contrasts[known] @ solution.vcov) * contrasts[known]).sum(axis=1))
        return cls(estimate, std_error, df, solution, contrasts)

    def contrast(self, row: Floats) -> dict[str, Floats]:
        known, rows = np.isfinite(self.estimate[:, row != 0]).all(axis=1), row @ self.rows
        estimate, variance, df = np.full((3, len(rows)), np.nan)
        if (rows := rows[known]).size:
            estimate[known], df[known] = rows @ self.solution.beta, self.solution.satterthwaite(rows)
            variance[known] = np.vecdot(rows @ self.solution.vcov, rows)
        return t_tests(estimate, variance, df)

    def _differ(self, groups: Ints, terms: Ints) -> tuple[float, float]:
        own = self.rows[groups][:, terms]
        contrasts = (own[1:] - own[0]).reshape(-1, own.shape[2])
        gaps = contrasts @ self.solution.beta
        wald = gaps @ np.linalg.solve(contrasts @ self.solution.vcov @ contrasts.T, gaps)
        return float(wald / len(gaps)), float(self.solution.satterthwaite_joint(contrasts))


@dataclass(frozen=True)
class _Alone:
    """One group's fit. `residuals` has a value for each of `units`, the runs that groups may share."""

    beta: Floats
    vcov: Floats
    df: Floats
    units: Ints
    residuals: Floats


@dataclass(frozen=True)
class _Separate(OwnSlopes):
    fits: Sequence[_Alone]

    @classmethod
    def fit(cls, scores: Scores) -> "_Separate":
        fits = [_alone(scores, rows) for rows in rows_by_level(scores.group)]
        std_error = np.sqrt([fit.vcov.diagonal() for fit in fits])
        return cls(np.array([fit.beta for fit in fits]), std_error, np.array([fit.df for fit in fits]), fits)

    def contrast(self, row: Floats) -> dict[str, Floats]:
        used, weights = row != 0, row[row != 0]
        variance = np.array([weights @ fit.vcov[np.ix_(used, used)] @ weights for fit in self.fits])
        return t_tests(self.estimate[:, used] @ weights, variance, self.df[:, used].min(axis=1))

    def _differ(self, groups: Ints, terms: Ints) -> tuple[float, float]:
        """Welch's test, with the luck that a run has in every group taken out of the variances."""
        fits = [self.fits[group] for group in groups]
        vcov = np.array([fit.vcov[np.ix_(terms, terms)] for fit in fits]) * _unshared(fits)[:, None, None]
        precision, beta = np.linalg.inv(vcov), self.estimate[groups][:, terms]
        pooled = np.linalg.inv(precision.sum(axis=0))
        gaps = beta - pooled @ np.einsum("gij,gj->i", precision, beta)
        shares = np.einsum("ij,gji->g", pooled, precision) / len(terms)
        size, doubt = len(groups), ((1 - shares) ** 2 / self.df[groups][:, terms].min(axis=1)).sum()
        wald = np.einsum("gi,gij,gj->", gaps, precision, gaps) / (size - 1) / len(terms)
        return float(wald / (1 + 2 * (size - 2) / (size**2 - 1) * doubt)), float((size**2 - 1) / (3 * doubt))


def _alone(scores: Scores, rows: Ints) -> _Alone:
    k, shared = scores.own.shape[1], dense(scores.shared[rows])
    x, y = np.hstack([dense(scores.own[rows]), shared[:, np.ptp(shared, axis=0) > 0]]), scores.y[rows]
    weights = scores.weights[rows] if scores.weights is not None and np.ptp(scores.weights[rows]) else None
    terms = [_within(term, rows) for term in scores.others]
    units = np.zeros(0, dtype=np.intp)
    if weights is None and (place := _coarsest(terms, x)) is not None:
        # All else varies within these units, so their means are independent and need no mixed model.
        codes, first = terms[place].codes, np.unique(terms[place].codes, return_index=True)[1]
        units = scores.others[place].codes[rows[first]]
        x, y, terms = x[first], np.bincount(codes, y) / np.bincount(codes), []
    basis = _Basis.of(x)
    back, rank = basis.back[:k], basis.columns.shape[1]
    beta, vcov, df = basis.columns.T @ y, np.full((rank, rank), np.nan), np.full(k, np.nan)
    residuals, known = y - basis.columns @ beta, basis.estimable[:k]
    if len(y) > rank and residuals @ residuals > 1e-20 * (y @ y):
        if not terms and weights is None:
            vcov, df[:] = np.eye(rank) * (residuals @ residuals) / (len(y) - rank), len(y) - rank
        else:
            try:
                solution = _solve(basis.columns, terms, y, weights, scores.start)
                beta, vcov, df[known] = solution.beta, solution.vcov, solution.satterthwaite(back[known])
            except FitError:
                pass  # The group keeps its estimates, without a test.
    blank = np.where(known, 1.0, np.nan)
    return _Alone(
        back @ beta * blank, back @ vcov @ back.T * blank, df * blank, units, residuals[: len(units)]
    )


def _unshared(fits: Sequence[_Alone]) -> Floats:
    """For each group, the share of its residual variance that is not common to the groups."""
    if not all(len(fit.units) for fit in fits):
        return np.ones(len(fits))
    owner = np.repeat(np.arange(len(fits)), [len(fit.units) for fit in fits])
    units, residuals = np.concatenate([f.units for f in fits]), np.concatenate([f.residuals for f in fits])
    squares = np.bincount(owner, residuals**2)
    weights = (np.bincount(owner) / squares)[owner]
    shares = weights / np.bincount(units, weights)[units]
    left = (residuals - np.bincount(units, shares * residuals)[units]) ** 2
    left = np.where(shares < 1 - 1e-9, left / np.maximum(1 - shares, 1e-9), residuals**2)
    return np.clip(np.bincount(owner, left) / squares, 1e-12, 1)


def _solve(
    x: Floats, terms: Sequence[RandomTerm], y: Floats, weights: Floats | None, start: EarlierFit | None
) -> Solution:
    if len(y) <= x.shape[1]:
        raise FitError("there are no more scores than coefficients")
    kept = [term for term, duplicate in zip(terms, identifiable(x, terms), strict=True) if not duplicate]
    solution = solve(x, kept, y, weights=weights, start=start)
    if not solution.converged:
        raise FitError("the groups' own slopes did not converge")
    return solution


def _within(term: RandomTerm, rows: Ints) -> RandomTerm:
    levels, codes = np.unique(term.codes[rows], return_inverse=True)
    return RandomTerm(codes, len(levels), term.values[rows], term.name)


def _coarsest(terms: Sequence[RandomTerm], x: Floats) -> int | None:
    """The first term that every other is nested in, if no column varies within its levels."""
    if not terms or any((term.values != 1).any() for term in terms):
        return None
    place = min(range(len(terms)), key=lambda i: terms[i].n_levels)
    codes = terms[place].codes
    for inner, outer in [(codes, x), *((term.codes, codes) for term in terms)]:
        seen = np.zeros((inner.max() + 1, *outer.shape[1:]))
        seen[inner] = outer
        if (seen[inner] != outer).any():
            return None
    return place


def _independent(columns: Floats, basis: Floats) -> Floats:
    """The columns that add to the span of an orthonormal basis and of the columns before them."""
    kept = []
    for place, column in enumerate(columns.T):
        new = column - basis @ (column @ basis)
        if np.linalg.norm(new) > 1e-7 * np.linalg.norm(column):
            kept.append(place)
            basis = np.column_stack([basis, new / np.linalg.norm(new)])
    return columns[:, kept]
