import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from sweepstats.models.group_slopes import Scores, own_slopes
from sweepstats.models.mixed import RandomTerm


def sweep(n_runs, n_groups, n_seeds, luck=1.0):
    rng = np.random.default_rng(0)
    run, group, _ = np.indices((n_runs, n_groups, n_seeds)).reshape(3, -1)
    x = np.linspace(-1, 1, n_runs)[run]
    y = 0.1 * group * x + luck * rng.normal(size=n_runs)[run] + rng.normal(size=len(run))
    ones = np.ones((len(run), 1))
    others = [RandomTerm(run, n_runs, ones), RandomTerm(run * n_groups + group, n_runs * n_groups, ones)]
    return Scores(y, group, np.column_stack([ones, x]), ones[:, :0], others)


def test_each_of_many_groups_is_a_regression_on_its_run_means():
    scores = sweep(12, 500, 2)
    found = own_slopes(scores).columns()
    expected = stats.linregress(
        np.linspace(-1, 1, 12), scores.y[scores.group == 7].reshape(12, 2).mean(axis=1)
    )
    assert_allclose(
        [found[name][7, 1] for name in ("own_estimate", "own_std_error", "own_p_value", "own_df")],
        [expected.slope, expected.stderr, expected.pvalue, 10],
    )


def test_two_groups_fitted_alone_differ_by_the_paired_test():
    scores = sweep(200, 2, 1, luck=5)
    paired = stats.linregress(np.linspace(-1, 1, 200), np.diff(scores.y.reshape(200, 2)).ravel())
    for pool_noise in (True, False):
        test = own_slopes(scores, pool_noise).differ([1])
        assert test["statistic"] == pytest.approx((paired.slope / paired.stderr) ** 2, rel=1e-2)


@pytest.mark.parametrize("pool_noise", [True, False])
def test_a_group_that_saw_one_level_has_no_slope(pool_noise):
    scores = sweep(8, 4, 2)
    scores.own[scores.group == 2, 1] = 0.5
    slopes = own_slopes(scores, pool_noise)
    assert list(np.isnan(slopes.columns()["own_p_holm"][:, 1])) == [False, False, True, False]
    assert slopes.differ([1])["df_num"] == 2
