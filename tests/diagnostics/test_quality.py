"""The intervals of R² and the ICC, against the exact ones where those exist."""

import numpy as np
import pandas as pd
import pytest
from scipy import special

import sweepstats as ss
from tests.diagnostics.sweeps import LINEAR, sweep


def interval(fit, measure):
    return (
        ss.diagnose(fit)["fit_quality"].set_index("measure").loc[measure, ["conf_low", "conf_high"]].tolist()
    )


def test_r2_follows_the_noncentral_f():
    fit = ss.fit(LINEAR, sweep(groups=2))
    n, statistic = fit.n_obs, fit.joint_test(np.eye(3)[1:]).statistic
    signal = special.ncfdtrinc(2, n - 3, [0.975, 0.025], statistic)
    assert interval(fit, "R²") == pytest.approx(signal / (signal + n), abs=0.01)


def test_icc_follows_the_f_of_a_balanced_layout():
    rng, (groups, size) = np.random.default_rng(0), (12, 8)
    y = rng.normal(size=(groups, 1)) + rng.normal(size=(groups, size))
    statistic = size * y.mean(axis=1).var(ddof=1) / y.var(axis=1, ddof=1).mean()
    ratio = statistic / special.fdtri(groups - 1, groups * (size - 1), [0.975, 0.025])
    fit = ss.fit("y ~ 1 + (1 | g)", pd.DataFrame({"y": y.ravel(), "g": np.arange(groups).repeat(size)}))
    assert interval(fit, "ICC") == pytest.approx((ratio - 1) / (ratio + size - 1), abs=0.025)
