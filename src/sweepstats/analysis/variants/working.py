"""The automatic model as arrays, so that a refit keeps its terms and starts from its variances."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from sweepstats.analysis.sweep_fit import SweepFit
from sweepstats.analysis.variants import Outcome, Variant
from sweepstats.arrays import Bools, Floats, Ints
from sweepstats.design import runs
from sweepstats.errors import FitError
from sweepstats.models.aliasing import find_aliasing
from sweepstats.models.identifiable import identifiable
from sweepstats.models.inference import f_test, t_tests, wald
from sweepstats.models.mixed import RandomTerm, Solution, solve


@dataclass(frozen=True)
class Working:
    """For a family other than the Gaussian, the linear model nearest to the fit, whose noise is known."""

    x: Floats
    y: Floats
    weights: Floats
    terms: Sequence[RandomTerm]
    sigma: float | None
    start: Solution | None
    targets: Mapping[str, Floats]
    """By factor, its headline contrast and then a row for each of its terms."""

    @classmethod
    def of(cls, design: SweepFit) -> "Working":
        lines = design.headlines.items()
        targets = {name: np.vstack([line.row, design.margins.terms(name)]) for name, line in lines}
        y, weights = design.working()
        sigma = None if design.family == "gaussian" else 1.0
        start = getattr(design.inner, "solution", None) if design.model == "lmer" else None
        weights = weights * (design.dispersion if sigma is None else 1)
        return cls(design.x, y, weights, design.problem.random_terms, sigma, start, targets)

    def rows(self, keep: Bools | Ints) -> "Working":
        terms = []
        for term in self.terms:
            codes = runs.combine([term.codes[keep]], len(values := term.values[keep]))
            terms.append(RandomTerm(codes, runs.n_levels(codes), values))
        return replace(self, x=self.x[keep], y=self.y[keep], weights=self.weights[keep], terms=terms)

    def variant(self, check: str, name: str, note: str = "") -> Variant:
        if self.sigma:
            note = f"{note} From the linear model nearest to the fit.".strip()
        try:
            return Variant(check, name, self._outcomes(), note)
        except FitError as error:
            return Variant(check, name, note=f"Not checked: {error}")

    def _outcomes(self) -> dict[str, Outcome]:
        aliasing = find_aliasing(self.x)
        x = self.x[:, aliasing.kept]
        if len(x) <= x.shape[1]:
            raise FitError("too few scores are left.")
        verdicts = identifiable(x, self.terms, residual=self.sigma is None)
        terms = [term for term, verdict in zip(self.terms, verdicts, strict=True) if not verdict]
        start = None if any(verdicts) else self.start
        weights = self.weights if np.ptp(self.weights) or self.sigma else None
        found = solve(x, terms, self.y, weights, sigma=self.sigma, start=start)
        if not found.converged:
            raise FitError("the fit did not converge.")
        outcomes = {}
        for name, rows in self.targets.items():
            if aliasing.estimable(rows[:1])[0]:
                row, tested = rows[:1, aliasing.kept], aliasing.testable(rows[1:])
                line = t_tests(row @ found.beta, np.vecdot(row @ found.vcov, row), found.satterthwaite(row))
                statistic = wald(tested @ found.beta, tested @ found.vcov @ tested.T) / len(tested)
                test = f_test(statistic, len(tested), found.satterthwaite_joint(tested))
                outcomes[name] = Outcome.of(line, test.p_value)
        return outcomes


def group_part(design: SweepFit) -> Floats:
    """(n,): what the fit puts down to the groups, fixed or random, and not to the runs."""
    others = np.ones(len(design.terms), dtype=bool)
    others[design.margins.main_places] = False
    part = design.x[:, others] @ design.beta[others]
    for term, modes, grouped in zip(
        design.problem.random_terms, design.estimates.modes, of_groups(design), strict=True
    ):
        part += np.vecdot(term.values, modes[term.codes]) if grouped else 0
    return part


def of_groups(design: SweepFit) -> list[bool]:
    """For each of the fit's random terms, whether it lets scores or effects differ between groups."""
    groupings = {term.grouping.name for term in design.plan.terms if term.group}
    return [block.grouping.name in groupings for block in design.random]
