"""False positives and power of the automatic model, in simulated sweeps: `python -m benchmarks.calibration`.

Every simulation goes through `ss.fit_sweep` and its tables, as a user's data would. The output is the
table in docs/methods.md.
"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from scipy.special import fdtrc

import sweepstats as ss
from benchmarks.calibration_designs import designs, standard
from sweepstats.tables.verdicts import ALPHA

HEADINGS = {
    "mixed": "no effect on average",
    "slopes": "the same, one random slope",
    "ols": "the same, OLS",
    "inert": "inert",
    "fixed": "inert, scored groups",
    "family": "inert, any group",
    "interaction": "false interaction",
    "collapsed": "false collapse",
    "power": "power",
    "fixed_power": "power, scored groups",
    "oracle": "power, true model",
    "failed": "failed fits",
}


def automatic(design, rows):
    options = {"family": "binomial", "trials": "trials"} if design.trials else {}
    options |= {"checkpoint": "step"} if design.n_checkpoints > 1 else {}
    return ss.fit_sweep(
        rows, "score", design.factors, ["group"], "seed", paired=bool(design.folds), **options
    )


def answers(design, rows, scores):
    """p-values, with 0 standing for any other claim that was made."""
    fit = automatic(design, rows.assign(score=scores))
    lines = fit.answers.headlines
    found = {"power": lines["real"].general.p_value, "fixed_power": lines["real"].scored.p_value}
    if "inert" in lines:
        found |= {"mixed": lines["mixed"].general.p_value, "inert": lines["inert"].general.p_value}
        found |= {"interaction": float(all("inert" not in pair for pair in fit.ordinary.pairs))}
        if design.n_groups > 1:
            changes = fit.group_changes().query("factor == 'inert'")
            found |= {"fixed": lines["inert"].scored.p_value, "family": changes["p_value"].min()}
    return found | ({} if design.collapsing else {"collapsed": float(not fit.design.collapsed.any())})


def simulate_one(design, rows, scores, null_scores):
    try:
        found = answers(design, rows, scores)
        if null_scores is not scores:
            found["mixed"] = answers(design, rows, null_scores)["power"]
        return found
    except ss.FitError:
        return {"failed": 0.0}


def true_model(design, rows):
    """A parabola for each factor, with the random terms and the weights that made the data."""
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
    """A mixed model with a random slope for one factor only and no term for the runs, and least squares."""
    fixed = f"score ~ {' + '.join(design.factors)}"
    family = {"family": "binomial", "trials": "trials"} if design.trials else {}
    if design.n_groups == 1:
        return {"ols": ss.fit(fixed, rows, **family)}
    slope = "inert" if "inert" in design.factors else "1"
    formulas = {"slopes": f"{fixed} + ({slope} | group)", "ols": f"{fixed} + C(group)"}
    return {name: ss.fit(formula, rows, **family) for name, formula in formulas.items()}


def p_values(template, scores, factor, df="satterthwaite"):
    """Of a factor, in the same model as `template`, for each row of scores. `df` is for a GLMM."""
    rows = np.eye(len(template.terms))[[column.data_columns == (factor,) for column in template.spec.columns]]
    if template.model == "lmer":
        fits = template.solution.refit(scores)
        gaps = (fits.beta @ rows.T)[..., None]
        wald = (gaps * np.linalg.solve(rows @ fits.vcov @ rows.T, gaps)).sum(axis=(1, 2))
        return fdtrc(len(rows), fits.satterthwaite_joint(rows), wald / len(rows))
    found = np.full(len(scores), np.nan)
    for at, y in enumerate(scores if template.trials is None else scores / template.trials):
        with suppress(ss.FitError):
            found[at] = template.solve(template.problem.with_response(y)).joint_test(rows, df).p_value
    return found


def calibrate(design, simulations, seed):
    """The share of simulations in which each test rejects."""
    rng, rows = np.random.default_rng([seed, *design.name.encode()]), design.layout()
    scores = [design.scores(rows, rng) for _ in range(simulations)]
    null, null_scores = "mixed", scores
    if null not in design.factors:
        null, null_scores = "real", [replace(design, effect=0).scores(rows, rng) for _ in scores]
    results = pd.DataFrame(map(partial(simulate_one, design, rows), scores, null_scores))
    first = rows.assign(score=scores[0])
    others = {
        name: p_values(fit, np.array(null_scores), null) for name, fit in usual_models(design, first).items()
    }
    if design.is_plain:
        others["oracle"] = p_values(true_model(design, first), np.array(scores), "real", "kenward-roger")
    found = results.assign(**others).reindex(columns=list(HEADINGS))
    rates = (found < ALPHA).sum() / found.count().where(lambda count: count > 0)
    rates["failed"] = found["failed"].count() / simulations
    return rates.rename(design.name)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--simulations", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("names", nargs="*", help="run only the designs whose name starts with one of these")
    options = parser.parse_args()
    chosen = [design for design in designs() if design.name.startswith(tuple(options.names) or "")]
    print("| design | " + " | ".join(HEADINGS.values()) + " |\n|---" + "|--:" * len(HEADINGS) + "|")
    with ProcessPoolExecutor(options.jobs) as pool:
        for rates in pool.map(partial(calibrate, simulations=options.simulations, seed=options.seed), chosen):
            cells = ["" if np.isnan(rate) else f"{100 * rate:.1f}" for rate in rates]
            print(f"| {rates.name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
