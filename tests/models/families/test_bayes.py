import numpy as np
import pytest
from numpy.testing import assert_allclose

import sweepstats as ss
from sweepstats.inference.diagnostics.predictive import predictive_check

pytest.importorskip("numpyro", reason='needs the "bayes" extra')

from sweepstats.models.bayes.summary import Parameter, posterior_table, sampling_table


def test_it_recovers_the_conjugate_posterior(scores):
    """With known noise, a normal prior gives a normal posterior. This prior is tight enough to matter."""
    data, noise, scale = scores[:30], 4.0, 0.2
    fit = ss.fit_bayes("pos ~ lr + steps", data, noise_sd=noise, prior_scale=scale, chains=4, draws=2000)
    x, y = data[["lr", "steps"]].to_numpy(), data["pos"].to_numpy()
    centred = np.column_stack([np.ones(30), x - x.mean(axis=0)])
    prior = np.diag((np.array([1, *x.std(axis=0)]) / (scale * y.std())) ** 2)
    covariance = np.linalg.inv(centred.T @ centred / noise**2 + prior)
    mean = covariance @ (centred.T @ y / noise**2 + prior @ [y.mean(), 0, 0])
    back = np.vstack([[1, *-x.mean(axis=0)], np.eye(3)[1:]])
    mean, spread = back @ mean, np.sqrt(np.diag(back @ covariance @ back.T))

    table = fit.coefficients()
    assert_allclose((table["estimate"] - mean) / spread, 0, atol=0.05)
    assert_allclose(table["std_error"], spread, rtol=0.04)
    assert_allclose((table["conf_high"] - mean) / spread, 1.96, atol=0.12)
    assert abs(ss.fit("pos ~ lr + steps", data).beta[1] - mean[1]) > spread[1]
    assert fit.sampling()["trusted"].all()


def test_the_predictive_check_flags_a_poisson_model_of_overdispersed_counts_and_no_other(scores):
    rng, mean = np.random.default_rng(0), np.exp(2.5 + 0.3 * scores["lr"])
    fit = ss.fit_bayes(
        "errors ~ lr", scores.assign(errors=rng.poisson(mean * rng.gamma(1.5, 1 / 1.5, 120))), "poisson"
    )
    check, _ = predictive_check(fit)
    assert check.verdict == "problem"
    assert "negative_binomial" in check.remedy
    assert predictive_check(fit.refit(scores.assign(errors=rng.poisson(mean))))[0].verdict == "ok"


def test_chains_that_disagree_or_diverge_are_not_trusted():
    draws, calm = np.random.default_rng(0).normal(size=(4, 1000)), np.zeros((4, 1000))

    def verdict(draws, diverging):
        return sampling_table(posterior_table([Parameter("a", "coefficient", "", draws)]), diverging).iloc[0]

    assert verdict(draws, calm)["trusted"]
    assert verdict(draws, calm)["ess"] == pytest.approx(4000, rel=0.15)
    assert "disagree" in verdict(draws * [[1], [1], [1], [3]], calm)["message"]
    assert "4 divergences" in verdict(draws, np.eye(4, 1000))["message"]
    assert "worth only" in verdict(draws[:, :50], calm[:, :50])["message"]


@pytest.mark.parametrize(
    ("options", "message"),
    [({"family": "poisson", "noise": "student"}, "gaussian family"), ({"link": "log"}, "Use identity")],
)
def test_refusals(scores, options, message):
    with pytest.raises(ss.SweepError, match=message):
        ss.fit_bayes("errors ~ lr", scores, **options)
