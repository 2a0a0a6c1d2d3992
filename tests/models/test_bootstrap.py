import numpy as np
import pandas as pd
import pytest
from pytest import approx

import sweepstats as ss
from sweepstats.models.bootstrap import draws, intervals
from tests.reference.model_cases import sweep

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(scope="module")
def fit():
    return ss.fit("y ~ x + (x || g)", sweep(9, groups=30, seeds=1, spread=(1, 1, 0, 0)))


def test_refits_spread_as_the_standard_errors_say(fit):
    table = fit.bootstrap(n=1000, seed=1)
    assert list(table) == ["Intercept", "x", "sd(Intercept | g)", "sd(x | g)", "sd(Residual)"]
    assert table[fit.terms].std().tolist() == approx(fit.coefficients().std_error.tolist(), rel=0.08)
    assert table.mean()[2:].tolist() == approx(fit.variance().std_dev.tolist(), rel=0.03)


@pytest.mark.parametrize("formula", ["y ~ x + (x || g)", "y ~ x"])
def test_any_split_over_jobs_gives_the_same_draws(formula):
    fit = ss.fit(formula, sweep(9))
    parts = [draws(fit, size, 3, first, slopes=True) for first, size in [(0, 7), (7, 13)]]
    pd.testing.assert_frame_equal(pd.concat(parts), draws(fit, 20, 3, slopes=True), rtol=1e-6, atol=1e-6)


def test_a_groups_interval_is_around_its_own_slope(fit):
    table = intervals(fit, draws(fit, 400, 0, slopes=True)).query("kind == 'group_slope'")
    effects = fit.group_effects().query("term == 'x'")
    assert table.estimate.tolist() == approx(effects.estimate.tolist())
    assert ((table.conf_low < table.estimate) & (table.estimate < table.conf_high)).all()
    posterior = (effects.own_std_error**-2 + fit.variance().std_dev[1] ** -2) ** -0.5
    assert (table.conf_high - table.conf_low).mean() == approx(2 * 1.96 * posterior.mean(), rel=0.1)


def test_failed_refits_are_counted():
    fit = ss.fit("y ~ 1", pd.DataFrame({"y": [1, 0, 0, 0, 0]}), "binomial")
    all_alike = int(np.sum(np.ptp(fit.simulate(20, seed=2), axis=1) == 0))
    row = intervals(fit, fit.bootstrap(20, seed=2)).iloc[0]
    assert (row.n_refits, row.n_failed) == (20, all_alike)
    assert all_alike > 0


def test_simulated_scores_have_the_models_variance(fit):
    intercept, slope, noise = fit.variance().std_dev ** 2
    expected = intercept + slope * np.mean(fit.data.x**2) + noise
    assert fit.simulate(300, seed=0).var(axis=0).mean() == approx(expected, rel=0.04)
