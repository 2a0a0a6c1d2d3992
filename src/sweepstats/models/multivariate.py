"""Several responses at once: one ordinary fit each, and Wilks's test of all of them together.

MANOVA compares a factor's effects on the responses with a matrix of errors. Here that matrix is the
covariance that the model gives those effects, so with random terms it comes from the runs or groups that
are the evidence about the factor. Without them, and in a balanced design with them, it is the classical test.

Pillai's trace is given too, but does not lead: when the responses move together, as scores do, and the df
are few, no effect is large enough to make it significant.
"""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from itertools import combinations
from typing import Self

import numpy as np
import pandas as pd
from scipy.linalg import eigh

from sweepstats.arrays import Floats
from sweepstats.config.families import check_responses
from sweepstats.errors import FitError, SweepError
from sweepstats.formula.matrices import build
from sweepstats.formula.names import quote
from sweepstats.formula.parse import Formula
from sweepstats.formula.writing import write
from sweepstats.models.base import Fit
from sweepstats.models.estimated import DEFAULT_DF
from sweepstats.models.lmer import linear_fit
from sweepstats.models.options import Options
from sweepstats.models.problem import Problem, pose, prepare
from sweepstats.models.stacked import MultiOutcomeFit
from sweepstats.models.tests import Test, f_test
from sweepstats.tables.families import MULTIVARIATE_TESTS, RESPONSE_EFFECTS
from sweepstats.wording import listing


@dataclass(frozen=True)
class Manova:
    test: Test = field(default_factory=Test)
    wilks: float = np.nan
    pillai: float = np.nan
    pillai_p_value: float = np.nan
    note: str | None = None


class MultivariateFit(MultiOutcomeFit):
    model, figure = "multivariate", "responses"

    def __init__(self, problems: Mapping[str, Problem], formula: Formula | None = None) -> None:
        """problems: by response, all with the same terms and rows. formula: the one with `cbind`."""
        parts = {name: linear_fit(problem) for name, problem in problems.items()}
        first = next(iter(parts.values()))
        summary = replace(
            first.estimates, loglik=np.nan, singular=any(part.singular for part in parts.values())
        )
        super().__init__(first.problem, summary, parts)
        self.written, self.method = formula, first.method
        left = f"cbind({', '.join(map(quote, parts))})"
        self.formula = str(formula) if formula else left + first.formula.removeprefix(quote(first.response))
        self.y = np.column_stack([part.y for part in parts.values()])
        self._blends = self._fit_blends()

    @classmethod
    def of(cls, formula: Formula, data: pd.DataFrame, options: Options) -> Self:
        check_responses(tuple(map(write, formula.responses)))
        if options.errors != "model" or options.link not in (None, "identity"):
            raise SweepError(
                "Several responses at once take no `errors` or `link`. For shared runs, add (1 | run)."
            )
        used = build(formula, data).used
        if np.ndim(options.weights):
            options = replace(options, weights=pd.Series(options.weights, index=data.index)[used])
        problems = {
            write(node): prepare(replace(formula, responses=(node,), text=""), data[used], options)
            for node in formula.responses
        }
        return cls(problems, formula)

    @property
    def observed(self) -> Floats:
        return np.column_stack([part.observed for part in self.parts.values()])

    @cached_property
    def fitted(self) -> Floats:
        return np.column_stack([part.fitted for part in self.parts.values()])

    def predict(self, new: pd.DataFrame | None = None, groups: bool = True) -> Floats:
        """(rows, responses)"""
        return np.column_stack([part.predict(new, groups) for part in self.parts.values()])

    def refit(self, data: pd.DataFrame) -> Self:
        if self.written:
            return self.of(self.written, data, self.problem.options)
        return type(self)({name: pose(part.spec, data) for name, part in self.parts.items()})

    def joint(self, rows: Floats, method: str) -> Test:
        return self._manova(rows).test

    def multivariate_tests(self) -> pd.DataFrame:
        rows = []
        for factor, contrasts in self.hypotheses().items():
            found = asdict(self._manova(self.problem.aliasing.testable(contrasts)))
            rows.append({"factor": factor, **found.pop("test"), **found, "responses": listing(self.parts)})
        return MULTIVARIATE_TESTS.frame(rows)

    def extra_tables(self) -> dict[str, pd.DataFrame]:
        effects = []
        for name, part in self.parts.items():
            table = part.coefficients()
            band = table[["estimate", "conf_low", "conf_high"]].mul(self.x.std(axis=0) / part.y.std(), axis=0)
            effects.append(
                band.assign(response=name, term=table["term"])[table["factor"].notna() & ~self.hidden]
            )
        return {
            MULTIVARIATE_TESTS.name: self.multivariate_tests(),
            RESPONSE_EFFECTS.name: RESPONSE_EFFECTS.frame(pd.concat(effects, ignore_index=True)),
        }

    def _fit_blends(self) -> tuple[list[Fit], dict[tuple[int, int], Floats]]:
        """Fits of uncorrelated blends of the responses, and the covariances (p, p) of their coefficients.

        A covariance is a quarter of the variance of a sum less that of the difference.
        """
        residuals = np.column_stack([part.y - part.mean for part in self.parts.values()])
        residuals *= np.sqrt(self.problem.size)[:, None]
        spread = np.maximum(np.linalg.norm(residuals, axis=0), np.finfo(float).tiny)
        _, sizes, axes = np.linalg.svd(residuals / spread, full_matrices=False)
        blends = ((self.y - self.offset[:, None]) / spread @ axes.T)[:, sizes > 1e-6] / sizes[sizes > 1e-6]
        if blends.shape[1] < len(self.parts):
            raise FitError(
                f"One of {listing(self.parts)} follows from the others, as an average does, "
                "or there are too few rows. Leave one response out."
            )

        def fit(y: Floats) -> Fit:
            return linear_fit(self.problem.with_response(y + self.offset))

        fits = [fit(blend) for blend in blends.T]
        between = {(at, at): one.estimates.vcov for at, one in enumerate(fits)}
        for i, j in combinations(range(len(fits)), 2):
            both, apart = (fit(blends[:, i] + sign * blends[:, j]).estimates.vcov for sign in (1, -1))
            between[i, j] = between[j, i] = (both - apart) / 4
        return fits, between

    def _manova(self, rows: Floats) -> Manova:
        """rows: (q, p), independent and estimable."""
        if not len(rows):
            return Manova(note="These runs cannot separate it from the other terms.")
        (fits, between), q = self._blends, len(rows)
        k, df = len(fits), min(fit.joint(rows, DEFAULT_DF).df for fit in fits)
        shape = np.linalg.inv(sum(rows @ fit.estimates.vcov @ rows.T for fit in fits))
        effects = np.column_stack([rows @ fit.estimates.beta for fit in fits])
        weights = rows.T @ shape @ rows
        errors = df / q * np.array([[np.sum(weights * between[i, j]) for j in range(k)] for i in range(k)])
        if not df > k - 0.5 or np.linalg.eigvalsh(errors)[0] <= 0:
            return Manova(note=f"Too few runs or groups ({df:.1f} df) for a test of {k} responses at once.")
        roots = eigh(effects.T @ shape @ effects, errors, eigvals_only=True).clip(0)
        return _tests(roots, q, df)


def _tests(roots: Floats, q: int, df: float) -> Manova:
    """From the eigenvalues (k,) of effects over errors, with the F approximations that R uses."""
    k, wilks, trace = len(roots), float(np.prod(1 / (1 + roots))), float(np.sum(roots / (1 + roots)))
    power = np.sqrt(((k * q) ** 2 - 4) / (k**2 + q**2 - 5)) if k**2 + q**2 > 5 else 1
    wilks_df = (df - (k - q + 1) / 2) * power - (k * q - 2) / 2
    rank = min(k, q)
    pillai_df = rank * (df - k + rank)
    pillai = f_test(pillai_df / (k * q) * trace / max(rank - trace, 1e-300), k * q, pillai_df)
    return Manova(
        f_test((wilks ** (-1 / power) - 1) * wilks_df / (k * q), k * q, wilks_df),
        wilks,
        trace,
        pillai.p_value,
    )
