"""False positives and power of the automatic model, in simulated sweeps: `python -m benchmarks.calibration`.

Simulations go through `ss.fit_sweep` and its tables, as a user's data would. Past the first `--direct`,
those for which it would choose the very same model are refitted in one batch. The output is the table in
docs/methods.md.
"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from scipy.special import fdtrc
from sweepstats.design.automatic.balance import measure_noise, standardize
from sweepstats.design.automatic.knots import with_knots

import sweepstats as ss
from benchmarks.calibration_designs import designs, standard

LEVEL = 0.05
HEADINGS = {
    "factor": "automatic",
    "slope": "its slope alone",
    "talk": "the talk's formula",
    "ols": "OLS",
    "inert": "automatic, inert factor",
    "family": "any group, inert factor",
    "differ": "groups differ, inert factor",
    "power": "power",
    "oracle": "power, true model",
    "failed": "failed fits",
}


def automatic(design, rows):
    family = {"family": "binomial", "trials": "trials"} if design.trials else {}
    return ss.fit_sweep(rows, "score", design.factors, ["group"], "seed", **family)


def null_results(fit, factor, inert):
    """p-values for a factor with no effect on average, and for one with none in any group."""
    tests = fit.factor_tests().set_index("factor")["p_value"]
    coefficients = fit.coefficients()
    found = {
        "factor": tests[factor],
        "slope": coefficients.loc[coefficients["factor"] == factor, "p_value"].iloc[0],
    }
    found["inert"] = tests.get(inert, np.nan)
    if inert in tests and len(own := fit.group_effects()):
        term = coefficients.loc[coefficients["factor"] == inert, "term"].iloc[0]
        found["family"] = own.loc[own["term"] == term, "own_p_holm"].min()
        found["differ"] = fit.group_tests().set_index("factor").loc[inert, "p_value"]
    return found


def true_model(design, rows):
    """The automatic model's fixed terms, with the random terms and the weights that made the data."""
    truth, terms, frame, fixed = design.truth, [], rows.copy(), []
    for name in design.factors:
        x = standard(rows[name])
        numeric = x.shape[1] == 1
        frame[name] = x[:, 0] if numeric else rows[name]
        fixed.append(f"poly({name}, 2)" if numeric and rows[name].nunique() > 2 else name)
        if truth.slopes and name != "inert" and design.n_groups >= 5:
            terms.append(f"(0 + {name} | group)" if numeric else f"(1 | group:{name})")
    repeated = design.n_seeds > 1 or design.trials
    present = {
        "(1 | group)": design.n_groups >= 5,
        "(1 | config)": truth.run and design.n_groups * design.n_seeds > 1,
        "(1 | config:seed)": truth.run_seed,
        "(1 | config:group)": truth.run_group and repeated and len(design.settings) > 2,
    }
    terms += [term for term, used in present.items() if used]
    if 1 < design.n_groups < 5:
        terms += ["C(group, sum)", "mixed:C(group, sum)", "real:C(group, sum)"]
        fixed = [part for name in design.factors for part in (name, f"I({name}^2 - 1)")]
    formula = f"score ~ {' + '.join([*fixed, *terms])}"
    if design.trials:
        return ss.fit(formula, frame, family="binomial", trials="trials")
    return ss.fit(formula, frame, weights=design.noise()[rows["group"]] ** -2.0)


def usual_models(design, rows):
    """The talk's formula has a random slope for one factor only, and no term for the runs."""
    fixed = f"score ~ {' + '.join(design.factors)}"
    family = {"family": "binomial", "trials": "trials"} if design.trials else {}
    if design.n_groups == 1:
        return {"ols": ss.fit(fixed, rows)}
    slope = "inert" if "inert" in design.factors else "1"
    formulas = {"talk": f"{fixed} + ({slope} | group)", "ols": f"{fixed} + C(group)"}
    return {name: ss.fit(formula, rows, **family) for name, formula in formulas.items()}


def f_tests(fits, rows):
    gaps = (fits.beta @ rows.T)[..., None]
    wald = (gaps * np.linalg.solve(rows @ fits.vcov @ rows.T, gaps)).sum(axis=(1, 2))
    return fdtrc(len(rows), fits.satterthwaite_joint(rows), wald / len(rows))


def p_values(template, scores, factor, df="satterthwaite"):
    """Of a factor, in the same model as `template`, for each row of scores. `df` is for a GLMM."""
    rows = np.eye(len(template.terms))[[columns == (factor,) for columns in template.term_columns.values()]]
    if template.model == "lmer":
        return f_tests(template.solution.refit(scores), rows)
    found = np.full(len(scores), np.nan)
    for at, y in enumerate(scores if template.trials is None else scores / template.trials):
        with suppress(ss.FitError):
            found[at] = template.solve(template.problem.with_response(y)).joint_test(rows, df).p_value
    return found


def simulate_one(design, rows, scores, null_scores, null):
    try:
        fit = automatic(design, rows.assign(score=scores))
        power = fit.headlines["real"].test.p_value
        fit = fit if null == "mixed" else automatic(design, rows.assign(score=null_scores))
        return null_results(fit, null, "inert") | {"power": power}
    except ss.FitError:
        return {"failed": 0.0}


def is_plain(plan, y):
    """Whether none of the choices that look at the scores would change the model."""
    fixed, groups = plan.fixed, plan.groups.finest
    curves = {name: effect.encoding for name, effect in fixed.effects.items()}
    if (
        standardize(y, groups, "score")
        or measure_noise(y, groups, fixed.run.codes, fixed.matrix).weights is not None
    ):
        return False
    found = with_knots(curves, fixed.settings, y, fixed.run, groups, None)
    return all(
        found[name] is curve and getattr(curve, "knots", None) is None for name, curve in curves.items()
    )


def automatic_results(design, rows, scores, null_scores, null, n_direct):
    """A row of p-values per simulation. With a batch, only the first ones have tests by group."""

    def one_by_one(chosen):
        return pd.DataFrame(
            [simulate_one(design, rows, scores[at], null_scores[at], null) for at in chosen], chosen
        )

    fit = automatic(design, rows.assign(score=scores[0]))
    if fit.model != "lmer" or not is_plain(fit.plan, scores[0]):
        return one_by_one(np.arange(len(scores)))
    fits = fit.inner.solution.refit(scores)
    nulls, terms = fits if null_scores is scores else fit.inner.solution.refit(null_scores), fit.hypotheses()
    found = pd.DataFrame({"factor": f_tests(nulls, terms[null]), "slope": f_tests(nulls, terms[null][:1])})
    found["power"] = f_tests(fits, terms["real"])
    found["inert"] = f_tests(nulls, terms["inert"]) if "inert" in terms else np.nan
    plain = np.array([is_plain(fit.plan, y) for y in scores]) & fits.converged & nulls.converged
    if null_scores is not scores:
        plain &= [is_plain(fit.plan, y) for y in null_scores]
    is_first = np.arange(len(scores)) < n_direct
    direct = one_by_one(np.flatnonzero(is_first | ~plain))
    both = np.flatnonzero(is_first & plain)
    agree = np.isclose(found.loc[both], direct.loc[both, found.columns], atol=1e-3, equal_nan=True).all(
        axis=1
    )
    assert agree.mean() >= 0.99, "the batch does not give what ss.fit_sweep gives"
    first = direct.index < n_direct
    later = direct[~first].drop(columns=["family", "differ"], errors="ignore")
    return pd.concat([direct[first], later, found[plain & ~is_first]]).sort_index()


def calibrate(design, simulations, seed, n_direct):
    """The share of simulations in which each test rejects."""
    rng, rows = np.random.default_rng([seed, *design.name.encode()]), design.layout()
    scores = np.array([design.scores(rows, rng) for _ in range(simulations)])
    null, null_scores = "mixed", scores
    if null not in design.factors:
        null, null_scores = "real", np.array([replace(design, effect=0).scores(rows, rng) for _ in scores])
    results = automatic_results(design, rows, scores, null_scores, null, n_direct)
    first = rows.assign(score=scores[0])
    others = {name: p_values(fit, null_scores, null) for name, fit in usual_models(design, first).items()}
    others["oracle"] = p_values(true_model(design, first), scores, "real", "kenward-roger")
    found = results.assign(**others).reindex(columns=list(HEADINGS))
    rates = (found < LEVEL).sum() / found.count().where(lambda count: count > 0)
    rates["failed"] = found["failed"].count() / simulations
    return rates.rename(design.name)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--simulations", type=int, default=2000)
    parser.add_argument("--direct", type=int, default=400)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("names", nargs="*", help="run only the designs whose name starts with one of these")
    options = parser.parse_args()
    chosen = [design for design in designs() if design.name.startswith(tuple(options.names) or "")]
    print("| design | " + " | ".join(HEADINGS.values()) + " |\n|---" + "|--:" * len(HEADINGS) + "|")
    lost = []
    with ProcessPoolExecutor(options.jobs) as pool:
        run = partial(calibrate, simulations=options.simulations, seed=options.seed, n_direct=options.direct)
        for rates in pool.map(run, chosen):
            cells = ["" if np.isnan(rate) else f"{100 * rate:.1f}" for rate in rates]
            print(f"| {rates.name} | {' | '.join(cells)} |", flush=True)
            lost.append(rates["oracle"] - rates["power"])
    print(f"\nMean loss of power: {100 * np.mean(lost):.1f} points")


if __name__ == "__main__":
    main()
