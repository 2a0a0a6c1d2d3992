import numpy as np
import pytest
from numpy.testing import assert_allclose

import sweepstats as ss

FIXED = "cbind(pos, uas, las) ~ lr + steps + opt + language"


def assert_matches(fit, expected, rtol):
    table = fit.multivariate_tests().set_index("factor")
    for factor, values in expected.items():
        assert_allclose(table.loc[factor, list(values)].astype(float), list(values.values()), rtol=rtol)


def test_it_is_manova(scores, r_values):
    fit = ss.fit(FIXED, scores)
    assert_matches(fit, r_values["manova"], rtol=1e-6)
    assert_allclose(fit.coefficients()["estimate"], r_values["mlm"], rtol=1e-7)


def test_with_a_run_term_it_is_the_manova_of_the_run_means(scores, r_values):
    assert_matches(ss.fit(FIXED + " + (1 | run)", scores), r_values["manova_of_run_means"], rtol=2e-3)


def test_a_row_that_lacks_one_response_leaves_every_fit(scores):
    scores.loc[3, "uas"] = np.nan
    fit = ss.fit(FIXED, scores, weights=scores["weight"].to_numpy())
    alone = ss.fit("pos ~ lr + steps + opt + language", scores.drop(index=3), weights="weight")
    assert_allclose(fit.parts["pos"].beta, alone.beta)


def test_an_average_of_the_other_responses_is_refused(scores):
    with pytest.raises(ss.FitError, match="follows from the others"):
        ss.fit("cbind(pos, uas, mean) ~ lr", scores.assign(mean=(scores["pos"] + scores["uas"]) / 2))


def test_fewer_runs_than_responses_give_no_test(scores):
    few = scores[scores["run"] <= 4].assign(pos=lambda d: d["pos"] + 9 * (d["run"] % 2))
    row = ss.fit("cbind(pos, uas, las) ~ lr + language + (1 | run)", few).multivariate_tests().iloc[0]
    assert np.isnan(row["p_value"])
    assert "Too few runs" in row["note"]
