import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import sweepstats as ss

FORMULA = "outcome ~ lr + steps + opt"


def test_it_is_multinom(scores, r_values):
    fit, expected = ss.fit(FORMULA, scores, "multinomial"), r_values["multinom"]
    table = fit.coefficients()
    assert list(table["term"][:2]) == ["diverged: Intercept", "diverged: lr"]
    assert_allclose(table["estimate"], expected["estimate"], atol=1e-5)
    assert_allclose(table["std_error"], expected["std_error"], rtol=1e-5)
    assert_allclose([fit.loglik, fit.aic], [expected["loglik"], expected["aic"]], atol=1e-6)
    assert_allclose(fit.predict(scores[:3]), expected["probabilities"], atol=1e-6)


def test_copies_of_a_run_add_no_evidence(scores):
    once, tenfold = (
        ss.fit(FORMULA, rows, "multinomial", errors="cluster", cluster="run").coefficients()
        for rows in (pd.concat([scores] * 10), pd.concat([scores] * 100))
    )
    assert_allclose(tenfold["std_error"], once["std_error"], rtol=1e-4)
    assert_allclose(once["df"], 30 - 5)


def test_cluster_errors_are_near_those_of_really_leaving_each_run_out(scores):
    data = pd.concat([scores] * 10)
    fit = ss.fit("outcome ~ lr", data, "multinomial", errors="cluster", cluster="run")
    moves = np.array(
        [ss.fit("outcome ~ lr", data[data["run"] != run], "multinomial").beta for run in range(1, 31)]
    )
    jackknife = np.sqrt(29 * np.mean((moves - fit.beta) ** 2, axis=0))
    assert_allclose(fit.coefficients()["std_error"], jackknife, rtol=0.1)


def test_separation_is_reported_and_the_estimates_stay_finite(scores):
    scores["outcome"] = np.where(
        scores["lr"] > 0.5, "diverged", np.where(scores["passed"], "converged", "oom")
    )
    fit = ss.fit("outcome ~ lr", scores, "multinomial")
    slope = fit.coefficients().set_index("term").loc["diverged: lr"]
    assert fit.separated
    assert "never or always" in " ".join(fit.notes)
    assert 0 < slope["conf_low"] < slope["estimate"] < 20


@pytest.mark.parametrize(
    ("formula", "message"), [("outcome ~ lr + (1 | run)", "errors: cluster"), ("pos ~ lr", "at most 20")]
)
def test_refusals(scores, formula, message):
    with pytest.raises(ss.SweepError, match=message):
        ss.fit(formula, scores, "multinomial")
