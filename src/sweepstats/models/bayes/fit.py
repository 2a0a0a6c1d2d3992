"""`ss.fit_bayes`: posterior draws behind the common tables."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any, Self

import numpy as np
import pandas as pd

from sweepstats.arrays import Floats
from sweepstats.config.families import Bayes, check_noise, read_options, require_extra
from sweepstats.errors import FitError, SweepError
from sweepstats.formula.parse import Formula
from sweepstats.models.base import Fit
from sweepstats.models.bayes.priors import Units, exponential, standardize
from sweepstats.models.bayes.summary import TAILS, Parameter, posterior_table, sampling_table
from sweepstats.models.estimated import DEFAULT_DF, Capability, check_draws
from sweepstats.models.estimates import Estimates
from sweepstats.models.options import Options, PerRow
from sweepstats.models.problem import Problem, prepare
from sweepstats.models.solvable import check_solvable
from sweepstats.models.tests import Test
from sweepstats.tables.families import POSTERIOR, SAMPLING
from sweepstats.wording import listing

MOST_ROWS, MOST_EFFECTS = 50_000, 20_000
_LINKS = {"gaussian": ("identity",), "binomial": ("logit", "probit", "cloglog"), "multinomial": ()}
_NOISES = {"gaussian": "Residual", "gamma": "coefficient of variation", "negative_binomial": "1 / √theta"}


def fit_bayes(
    formula: str | Formula,
    data: pd.DataFrame,
    family: str = "gaussian",
    *,
    weights: PerRow = None,
    trials: PerRow = None,
    link: str | None = None,
    seed: int = 0,
    **bayes: Any,
) -> Fit:
    """Sample the posterior of a GLM or mixed model under weak priors.

    bayes: `noise`, `noise_sd`, `prior_scale`, `chains`, `warmup`, `draws`, `target_accept`, as in the config.
    """
    problem = prepare(formula, data, Options(family, weights=weights, trials=trials, link=link))
    return BayesFit(problem, read_options(Bayes, bayes), seed)


class BayesFit(Fit):
    """Estimates are posterior means, standard errors posterior SDs, and intervals credible ones."""

    model, method, figure = "Bayesian", "NUTS", "posterior"
    capabilities = frozenset(Capability) - {Capability.LIKELIHOOD}

    def __init__(self, problem: Problem, options: Bayes, seed: int) -> None:
        _check(problem, options, seed)
        from sweepstats.models.bayes.sampler import sample, thinning

        self.options, self.seed = options, seed
        standardized, units = standardize(problem, options)
        raw = sample(standardized, problem.options.family, problem.link.name, options, seed)
        raw["beta"] = units.centre + raw["beta"] @ units.back.T
        raw["noise"] = units.noise * raw.get("noise", np.ones(raw["diverging"].shape))
        parameters = list(_parameters(problem, options, units, raw))
        self._posterior = posterior_table(parameters)
        self._sampling = sampling_table(self._posterior, raw["diverging"])
        self._samples = pd.DataFrame(
            np.column_stack([one.draws.ravel() for one in parameters]),
            columns=[one.name for one in parameters],
        )
        self._beta = np.concatenate(raw["beta"])
        self._thinned = {
            name: np.concatenate(raw[name][:, :: thinning(options)])
            for name in ("beta", "noise", "tails")
            if name in raw
        }
        self._effects = [np.concatenate(raw[f"effects{at}"]) * unit for at, unit in enumerate(units.effects)]
        verdict = self._sampling.iloc[0]
        estimates = Estimates(
            self._beta.mean(axis=0),
            np.atleast_2d(np.cov(self._beta, rowvar=False)),
            np.nan,
            len(parameters),
            df=np.nan,
            dispersion=float(raw["noise"].mean()) ** 2,
            covariances=tuple(_covariance(raw, at, unit) for at, unit in enumerate(units.effects)),
            modes=tuple(raw[f"mean{at}"].mean(axis=(0, 1)) * unit for at, unit in enumerate(units.effects)),
            notes=() if verdict["trusted"] else (verdict["message"],),
        )
        super().__init__(problem, estimates)

    def draws(self) -> pd.DataFrame:
        """A row per draw, chain after chain, and a column per parameter."""
        return self._samples.copy()

    def posterior(self) -> pd.DataFrame:
        units = self.coefficients().dropna(subset="estimate").set_index("term")["unit"]
        table = self._posterior.assign(unit=self._posterior["parameter"].map(units))
        return POSTERIOR.frame(table[table["unit"].notna() | (table["kind"] != "coefficient")])

    def sampling(self) -> pd.DataFrame:
        return self._sampling.copy()

    def extra_tables(self) -> dict[str, pd.DataFrame]:
        return {POSTERIOR.name: self.posterior(), SAMPLING.name: self.sampling()}

    def contrast(self, rows: Floats, df: str = DEFAULT_DF) -> dict[str, Floats]:
        found = super().contrast(rows, df)
        ends = np.quantile(self._beta @ np.atleast_2d(rows)[:, self.kept].T, TAILS, axis=0)
        low, high = np.where(np.isnan(found["estimate"]), np.nan, ends)
        return found | {"statistic": low * np.nan, "conf_low": low, "conf_high": high}

    def coefficients(self, df: str = DEFAULT_DF) -> pd.DataFrame:
        table, ends = super().coefficients(df), np.full((2, len(self.terms)), np.nan)
        ends[:, self.kept] = np.quantile(self._beta, TAILS, axis=0)
        low, high = np.where(table["estimate"].isna(), np.nan, ends)
        table = table.assign(statistic=np.nan, conf_low=low, conf_high=high)
        return (
            table.assign(ratio_low=np.exp(low), ratio_high=np.exp(high))
            if table["ratio"].notna().any()
            else table
        )

    def joint(self, rows: Floats, method: str) -> Test:
        return Test()

    def solve(self, problem: Problem) -> Self:
        return type(self)(problem, self.options, self.seed)

    def draw(self, n: int, seed: int, first: int = 0) -> Floats:
        """(n, rows) from the posterior predictive distribution, for the same runs and groups."""
        problem, draws, responses = self.problem, self._thinned, np.empty((n, self.n_obs))
        for at in range(n):
            rng = np.random.default_rng([seed, first + at])
            draw = rng.integers(len(draws["beta"]))
            groups = self.random_part([effects[draw] for effects in self._effects])
            mean, size = (
                problem.link.mean(problem.x @ draws["beta"][draw] + self.offset + groups),
                problem.size,
            )
            if "tails" in draws:  # Student's t is a normal whose precision is drawn too.
                size = size * rng.gamma(draws["tails"][draw] / 2, 2 / draws["tails"][draw], self.n_obs)
            responses[at] = problem.distribution.draw(rng, mean, size, draws["noise"][draw] ** 2)
        return responses


def _check(problem: Problem, options: Bayes, seed: int) -> None:
    require_extra("bayes")
    family, effects = (
        problem.options.family,
        sum(t.n_levels * t.values.shape[1] for t in problem.random_terms),
    )
    check_noise(options, family)
    check_draws(options.draws, seed)
    if problem.link.name not in (links := _LINKS.get(family, ("log",))):
        remedy = f"Use {listing(links, last='or')}." if links else "Use binomial for one outcome."
        raise SweepError(f"There is no Bayesian {family} model with the {problem.link.name} link. {remedy}")
    check_solvable(problem)
    if len(problem.y) > MOST_ROWS or effects > MOST_EFFECTS:
        raise FitError(
            f"Sampling is limited to {MOST_ROWS:,} rows and {MOST_EFFECTS:,} random effects, and this has "
            f"{len(problem.y):,} and {effects:,}. Use the ordinary fit, which will be close."
        )


def _correlations(raw: dict[str, Floats], at: int) -> Floats:
    """(chains, draws, k, k)"""
    root = raw.get(f"root{at}", np.ones((*raw["diverging"].shape, 1, 1)))
    return root @ root.mT


def _covariance(raw: dict[str, Floats], at: int, unit: Floats) -> Floats:
    """Of the posterior mean SDs and correlations, so that the variance table agrees with the posterior's."""
    spread = raw[f"sd{at}"].mean(axis=(0, 1)) * unit
    return _correlations(raw, at).mean(axis=(0, 1)) * np.outer(spread, spread)


def _parameters(
    problem: Problem, options: Bayes, units: Units, raw: dict[str, Floats]
) -> Iterator[Parameter]:
    aliasing, terms = problem.aliasing, problem.spec.names
    for at, prior in enumerate(units.coefficient_priors(options.prior_scale)):
        if not aliasing.hidden[aliasing.kept[at]]:
            yield Parameter(terms[aliasing.kept[at]], "coefficient", prior, raw["beta"][..., at])
    for at, (block, unit) in enumerate(zip(problem.spec.random, units.effects, strict=True)):
        group, effects = block.grouping.name, block.names
        for i, effect in enumerate(effects):
            draws = raw[f"sd{at}"][..., i] * unit[i]
            yield Parameter(f"sd({effect} | {group})", "sd", exponential(unit[i]), draws)
        for i, j in combinations(range(len(effects)), 2):
            name = f"cor({effects[i]}, {effects[j]} | {group})"
            yield Parameter(name, "correlation", "LKJ(2)", _correlations(raw, at)[..., i, j])
    if problem.options.family in _NOISES and options.noise_sd is None:
        yield Parameter(_NOISES[problem.options.family], "noise", exponential(units.noise), raw["noise"])
    if "tails" in raw:
        yield Parameter("Student-t df", "tails", "Gamma(2, rate 0.1)", raw["tails"])
