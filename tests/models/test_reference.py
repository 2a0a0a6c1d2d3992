"""Agreement with R on the cases of tests/reference/model_cases.py."""

import json
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

import sweepstats as ss
from tests.reference.model_cases import LAPLACE, MIXED, PLAIN

pytestmark = pytest.mark.filterwarnings("error")
R = json.loads((Path(__file__).parents[1] / "reference" / "models.json").read_text())


def fitted(case):
    return ss.fit(case.formula, case.table(), **case.options)


def assert_estimates(table, expected, in_errors, of_errors):
    errors = np.array(expected["std_error"])
    assert (table.estimate.to_numpy() - expected["estimate"]) / errors == approx(0, abs=in_errors)
    assert table.std_error.to_numpy() == approx(errors, rel=of_errors)


@pytest.mark.parametrize("name", MIXED)
def test_lmertest(name):
    fit, expected = fitted(MIXED[name]), R[name]
    table, slopes = fit.coefficients(), fit.joint_test(np.eye(len(fit.terms))[1:])
    assert fit.loglik == approx(expected["loglik"], abs=1e-4)
    assert fit.aic == approx(expected["aic"], abs=2e-4)
    assert_estimates(table, expected, 0.002, 0.002)
    assert table.df.to_numpy() == approx(expected["df"], rel=0.02)
    assert slopes.statistic == approx(expected["joint"][0], rel=0.004)
    assert slopes.df == approx(expected["joint"][1], rel=0.02)
    noise = np.sqrt(fit.dispersion)
    assert np.sort(fit.variance().std_dev) == approx(expected["std_dev"], rel=0.005, abs=0.002 * noise)
    assert fit.predict(fit.data.head(3)) == approx(expected["fitted"], abs=0.002 * noise)
    assert fit.singular == expected["singular"]


@pytest.mark.parametrize("name", PLAIN)
def test_lm_glm_and_sandwich(name):
    fit, expected = fitted(PLAIN[name]), R[name]
    table = fit.coefficients()
    assert_estimates(table, expected, 1e-4, 1e-5)
    assert [fit.loglik, fit.aic] == approx([expected["loglik"], expected["aic"]], abs=1e-5)
    assert fit.predict(fit.data.head(3)) == approx(expected["fitted"], rel=1e-5)
    if fit.errors == "model":
        assert np.log(table.p_value + 1e-300).to_numpy() == approx(
            np.log(np.add(expected["p_value"], 1e-300)), rel=1e-4, abs=1e-4
        )
    if fit.model == "glm":
        row = fit.extra_tables()["deviance"].iloc[0]
        for column in {"deviance", "null_deviance", "pearson_chi2", "theta"} & set(expected):
            assert row[column] == approx(expected[column], rel=1e-4)


@pytest.mark.parametrize("name", LAPLACE)
def test_glmer(name):
    fit, expected = fitted(LAPLACE[name]), R[name]
    assert fit.loglik == approx(expected["loglik"], abs=1e-4)
    assert_estimates(fit.coefficients(), expected, 0.002, 0.005)
    assert np.sort(fit.variance().std_dev) == approx(expected["std_dev"], abs=0.002)
    assert fit.predict(fit.data.head(3)) == approx(expected["fitted"], rel=1e-3)
    assert fit.singular == expected["singular"]
    assert 1 / fit.dispersion == approx(expected.get("theta", 1), rel=1e-3)
