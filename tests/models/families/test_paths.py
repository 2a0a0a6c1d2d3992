import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import sweepstats as ss

MEDIATION = ["perplexity ~ steps", "pos ~ perplexity + steps"]
INDICES = {"chisq": "chi_squared", "df": "df", "pvalue": "p_value"} | {
    n: n for n in ("cfi", "tli", "rmsea", "srmr")
}


def fit_paths(lines, data, **options):
    return ss.fit_paths(lines, data, **{"run": None, "bootstrap": 20} | options)


@pytest.mark.parametrize("name", ["mediation", "two_outcomes", "correlated_errors", "latent"])
def test_it_is_lavaan(runs, r_values, name):
    if name in ("correlated_errors", "latent"):
        pytest.importorskip("semopy", reason='needs the "sem" extra')
    expected = r_values["lavaan"][name]
    fit, reference = fit_paths(expected["lines"], runs), pd.DataFrame(expected["table"])
    table = fit.coefficients().set_index("term")
    own = reference.set_index(reference["lhs"] + " " + reference["op"] + " " + reference["rhs"]).loc[
        table.index
    ]
    assert_allclose(table["estimate"], own["est"], atol=1e-4)
    assert_allclose(table["standardized"], own["std.all"], atol=1e-4)
    # lavaan divides by the number of runs, and sweepstats by the degrees of freedom.
    assert_allclose(table["std_error"] * np.sqrt(table["df"] / 60), own["se"], rtol=1e-3)

    variances = reference[(reference["op"] == "~~") & (reference["lhs"] == reference["rhs"])].set_index(
        "lhs"
    )["est"]
    assert_allclose(fit.variance()["std_dev"] ** 2, variances[fit.variance()["term"]], rtol=1e-3)
    measures = expected["measures"]
    assert_allclose(
        fit.fit_indices()[list(INDICES.values())].iloc[0].astype(float),
        [measures[n] for n in INDICES],
        atol=1e-4,
    )
    assert_allclose([fit.loglik, fit.aic, fit.bic], [measures[n] for n in ("logl", "aic", "bic")], atol=1e-4)

    effects = fit.effects().query("source == 'steps' and target in ['pos', 'quality']").set_index("effect")
    defined = reference[reference["op"] == ":="].set_index("lhs")["est"]
    assert_allclose(effects.loc[defined.index, "estimate"], defined, atol=2e-4)
    assert (effects["n_failed"] == 0).all()


def test_a_plain_path_has_the_regressions_own_test(runs):
    columns = ["estimate", "std_error", "df", "p_value"]
    expected = ss.fit("pos ~ perplexity + steps", runs).coefficients()[columns][1:]
    assert_allclose(fit_paths(MEDIATION, runs).coefficients()[columns][1:], expected)


def test_the_bootstrap_interval_is_near_sobels_where_the_effect_is_clear(runs):
    fit = fit_paths(MEDIATION, runs, bootstrap=2000)
    (a, b, _), (error_a, error_b, _) = fit.beta, np.sqrt(fit.vcov.diagonal())
    route = fit.effects().set_index("effect").loc["indirect"]
    assert route["conf_high"] - route["conf_low"] == pytest.approx(
        4 * np.hypot(a * error_b, b * error_a), rel=0.2
    )


def test_more_scores_of_the_same_runs_change_nothing_even_if_some_lack_a_hard_group(runs):
    rows = runs.assign(run=range(60)).merge(pd.DataFrame({"language": ["et", "fi", "sme"]}), how="cross")
    rows["pos"] += rows["language"].map({"et": 10, "fi": 10, "sme": -20})
    rows = rows[(rows["language"] != "sme") | (rows["steps"] < 0)]
    rows.loc[rows["language"] != "et", "perplexity"] = np.nan
    columns = ["estimate", "conf_low", "conf_high"]
    found = fit_paths(MEDIATION, rows, run="run", groups="language").effects()[columns]
    assert_allclose(found, fit_paths(MEDIATION, runs).effects()[columns], rtol=1e-6)


def test_latent_factors_do_not_depend_on_units_or_names(runs):
    pytest.importorskip("semopy", reason='needs the "sem" extra')
    plain = fit_paths("q =~ pos + uas + ner", runs)
    odd = runs.assign(**{"eval/ner β": runs["ner"] * 1e-6, "lambda": runs["uas"] * 1e5})
    assert_allclose(
        fit_paths("q =~ pos + lambda + `eval/ner β`", odd).beta, plain.beta * [1e5, 1e-6], rtol=1e-4
    )
    moments = runs.cov()
    assert plain.beta[0] == pytest.approx(moments.loc["uas", "ner"] / moments.loc["pos", "ner"], rel=1e-4)
    with pytest.raises(ss.FitError):
        fit_paths("q =~ pos + uas", runs)


def test_a_label_is_a_cause_with_one_path_for_each_level(scores):
    fit = fit_paths(["pos ~ opt", "uas ~ pos + opt"], scores, run="run")
    assert_allclose(fit.beta[:2], ss.fit("pos ~ opt", scores).beta[1:])
    assert list(fit.effects().query("effect == 'indirect'")["unit"]) == ["lion vs adam", "sgd vs adam"]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["pos ~ uas", "uas ~ pos"], "form a loop"),
        (["pos ~ log(steps)"], "Cannot read"),
        (["pos ~ step"], 'Did you mean "steps"'),
        (["pos =~ uas + ner + coverage"], "name of a column"),
        (["pos ~ steps + twice"], "cannot be separated"),
    ],
)
def test_refusals(runs, lines, message):
    with pytest.raises(ss.SweepError, match=message):
        fit_paths(lines, runs.assign(twice=2 * runs["steps"]))
