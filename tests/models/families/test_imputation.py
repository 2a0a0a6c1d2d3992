import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import sweepstats as ss
from sweepstats.models.imputation.pooling import pool, pool_jointly
from sweepstats.models.tests import t_tests


def test_pooling_is_mices(r_values):
    expected = r_values["mice"]
    estimates, variances = np.array(expected["estimates"]), np.array(expected["variances"])
    pooled = pool(estimates, variances, np.full(3, expected["complete_df"]))
    for name in ("estimate", "std_error", "df", "missing_information"):
        assert_allclose(getattr(pooled, name), expected[name], rtol=1e-6)
    assert_allclose(
        t_tests(pooled.estimate, pooled.std_error**2, pooled.df)["p_value"], expected["p_value"], atol=1e-8
    )
    joint = pool_jointly(estimates[:, 1:2], variances[:, 1:2, None], expected["complete_df"])
    assert_allclose(
        joint, [(expected["estimate"][1] / expected["std_error"][1]) ** 2, expected["df"][1]], rtol=1e-6
    )


def test_the_whole_procedure_agrees_with_mice_within_its_random_error(scores, r_values):
    holes = scores[scores["language"] == "fi"].reset_index(drop=True)
    holes.loc[[1, 4, 8, 13, 21, 26], "pos"] = holes.loc[[2, 8, 17], "steps"] = np.nan
    fit, expected = (
        ss.fit_imputed("pos ~ lr + steps", holes, using="uas", imputations=30),
        r_values["mice_norm"],
    )
    table = fit.coefficients()
    # With a third of the information missing, 30 imputations leave an error of 0.1 SE, and 5% in the SE.
    assert_allclose((table["estimate"] - expected["estimate"]) / expected["std_error"], 0, atol=0.3)
    assert_allclose(table["std_error"], expected["std_error"], rtol=0.15)
    assert fit.complete.n_obs == 22


def test_a_helper_column_removes_the_bias_of_the_complete_rows():
    rng = np.random.default_rng(0)
    x, luck = rng.normal(size=(2, 2000))
    data = pd.DataFrame({"x": x, "y": x + luck, "dev": x + luck + 0.3 * rng.normal(size=2000)})
    data.loc[data["dev"] < -0.3, "y"] = np.nan
    slope = ss.fit_imputed("y ~ x", data, using="dev", imputations=10).beside_complete().iloc[1]
    assert slope["complete_conf_high"] < 0.8
    assert slope["conf_low"] < 1 < slope["conf_high"]


def test_filled_scores_keep_their_runs_luck(scores):
    rng = np.random.default_rng(0)
    truth = 5 * rng.normal(size=31)[scores["run"]] + 0.1 * rng.normal(size=120)
    fit = ss.fit_imputed(
        "y ~ lr + (1 | run)",
        scores.assign(y=np.where(scores["language"] == "fi", np.nan, truth)),
        imputations=3,
    )
    assert all(np.abs(one.y - truth).max() < 0.6 for one in fit.fits)


def test_a_setting_gets_one_value_for_its_run_and_labels_stay_labels(scores):
    truth = scores.copy()
    scores.loc[scores["run"].isin([2, 3]) | (scores.index == 0), "steps"] = np.nan
    scores.loc[scores["run"] == 4, "opt"] = None
    fit = ss.fit_imputed("uas ~ steps + opt + language + (1 | run)", scores, imputations=2)
    for copy in (one.data for one in fit.fits):
        assert (copy.groupby("run")[["steps", "opt"]].nunique() == 1).all(axis=None)
        assert copy.loc[0, "steps"] == truth.loc[0, "steps"]
        assert set(copy["opt"]) == {"adam", "lion", "sgd"}
    assert scores["steps"].hasnans


def test_counts_stay_counts(scores):
    scores.loc[::7, "errors"] = np.nan
    fit = ss.fit_imputed("errors ~ lr + steps", scores, "poisson", imputations=3)
    assert all(set(one.y) <= set(scores["errors"]) for one in fit.fits)


def test_without_blanks_the_estimates_are_the_ordinary_ones(scores):
    pooled, plain = (fit("pos ~ lr", scores).coefficients() for fit in (ss.fit_imputed, ss.fit))
    assert_allclose(pooled[["estimate", "std_error"]], plain[["estimate", "std_error"]])


def test_a_setting_that_does_not_apply_is_not_invented(scores):
    scores["momentum"] = scores["decay"].where(scores["opt"] == "sgd")
    with pytest.raises(ss.FitError, match="does not apply"):
        ss.fit_imputed("pos ~ opt + momentum", scores)
