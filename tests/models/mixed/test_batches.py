from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import fdtrc

from sweepstats.models.mixed import batches, bootstrap_lrt, descent
from tests.models.mixed.designs import one_way, sweep

BARS = ("1 a | group", "1 | run", "1 | cell")


@pytest.fixture
def short_chunks(monkeypatch):
    monkeypatch.setattr(batches, "_LONGEST_CHUNK", 4)


def test_a_batch_equals_its_members_fitted_alone(short_chunks):
    design = sweep(*BARS, runs=30, weighted=True)
    fit, contrasts = design.solve(), np.eye(4)[1:]
    responses = fit.simulate(6, seed=1)
    batch = fit.refit(responses)
    for i, y in enumerate(responses):
        alone = replace(design, y=y).solve()
        assert batch.loglik[i] == pytest.approx(alone.loglik, abs=1e-7)
        assert batch.singular[i] == alone.singular
        assert_allclose(batch.modes[0][i], alone.modes[0], atol=1e-4)
        assert_allclose(batch.satterthwaite(contrasts)[i], alone.satterthwaite(contrasts), rtol=1e-3)
        assert_allclose(
            batch.satterthwaite_joint(contrasts)[i], alone.satterthwaite_joint(contrasts), rtol=1e-3
        )


def test_a_response_that_cannot_be_fitted_fails_alone():
    design = sweep(*BARS)
    fit = design.solve()
    batch = fit.refit([design.y, 0 * design.y, np.nan * design.y, design.terms[2].codes % 7])
    assert batch.converged.tolist() == [True, False, False, False] and batch.failed == 3
    assert_allclose(batch.beta[0], fit.beta, rtol=1e-5)
    assert np.isnan(batch.beta[1:]).all() and np.isnan(batch.satterthwaite_joint(np.eye(4))[1:]).all()


def test_simulated_responses_have_the_fitted_mean_and_covariance():
    design = sweep(*BARS, weighted=True, runs=5, groups=4, seeds=2)
    fit = design.solve()
    root = np.linalg.cholesky(design.covariance(fit.covariances, fit.sigma))
    white = np.linalg.solve(root, (fit.simulate(20_000, seed=0) - design.x @ fit.beta).T)
    assert_allclose(white @ white.T / 20_000, np.eye(len(root)), atol=0.04)


def test_draws_do_not_depend_on_how_the_range_is_shared_out(short_chunks):
    fit, done = sweep(*BARS).solve(), []
    whole = fit.bootstrap(11, seed=3, progress=done.append)
    parts = batches.join([fit.bootstrap(n, seed=3, first=first) for first, n in ((0, 3), (3, 6), (9, 2))])
    assert done == [4, 8, 11]
    assert_array_equal(parts.beta, whole.beta)
    assert_array_equal(parts.covariances[0], whole.covariances[0])
    assert_array_equal(parts.simulated[1], whole.simulated[1])
    assert_allclose(fit.refit(fit.simulate(11, seed=3)).beta, whole.beta)
    assert not np.allclose(fit.bootstrap(11, seed=4).beta, whole.beta)


def test_the_bootstrap_has_the_known_sampling_distribution():
    random = np.random.default_rng(0)
    fit = one_way((3 * random.normal(size=(10, 1)) + random.normal(size=(10, 4))).ravel(), 4).solve()
    refits = fit.bootstrap(4000, seed=0)
    assert refits.failed == 0
    assert refits.beta.var() == pytest.approx(fit.vcov[0, 0], rel=0.08)
    assert (refits.sigma**2 / fit.sigma**2).var() == pytest.approx(2 / 30, rel=0.08)  # χ² on 30 df
    assert np.corrcoef(refits.modes[0].ravel(), refits.simulated[0].ravel())[0, 1] > 0.9


def test_the_bootstrap_ratio_test_agrees_with_the_exact_f_test():
    random = np.random.default_rng(2)
    y = 0.5 * random.normal(size=(8, 1)) + random.normal(size=(8, 4))
    design = one_way(y.ravel(), 4)
    exact = fdtrc(7, 24, 4 * y.mean(axis=1).var(ddof=1) / y.var(axis=1, ddof=1).mean())
    test = bootstrap_lrt(replace(design, terms=[]).solve(), design.solve(), 4000, seed=0)
    assert 0.01 < exact < 0.4 and test.failed == 0
    assert test.p_value == pytest.approx(exact, abs=3 * (exact / 4000) ** 0.5)


def test_failed_refits_are_counted(monkeypatch, short_chunks):
    small, large = sweep(*BARS[1:]).solve(), sweep(*BARS).solve()
    monkeypatch.setattr(descent, "MAX_STEPS", 0)
    assert large.bootstrap(5, seed=0).failed == 5
    test = bootstrap_lrt(small, large, 5, seed=0)
    assert (test.failed, test.p_value) == (5, 1)
