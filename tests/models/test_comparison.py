import numpy as np
import pandas as pd
import pytest
from pytest import approx

import sweepstats as ss
from tests.reference.model_cases import sweep

pytestmark = pytest.mark.filterwarnings("error")
DATA = sweep(8, runs=8, groups=5)


@pytest.mark.parametrize("index", [DATA.index, DATA.index % 7])
def test_models_are_compared_on_common_rows_by_ml_and_say_so(index):
    data = DATA.assign(x=DATA.x.mask(DATA.index < 3), hours=DATA.hours.mask(DATA.index > 75)).set_axis(index)
    formulas = ["y ~ z + x + (1 | g)", "y ~ z + (1 | g) + offset(0 * hours)"]
    table = ss.compare(*(ss.fit(formula, data, weights=DATA.w.to_numpy()) for formula in formulas))
    large, small = (ss.fit(formula, DATA[3:76], reml=False, weights="w") for formula in formulas)
    assert table.formula.tolist() == formulas[::-1]
    assert table.n_obs.tolist() == [73, 73]
    assert np.isnan(table.p_value[0])
    assert [table.statistic[1], table.df[1]] == approx([2 * (large.loglik - small.loglik), 1])
    assert all("73 rows" in note and "maximum likelihood" in note for note in table.note)


def test_the_order_of_the_rows_does_not_matter():
    small, large = ss.fit("y ~ x", DATA), ss.fit("y ~ x + z", DATA[::-1])
    assert ss.compare(small, large).statistic[1] == approx(
        len(DATA) * np.log(np.sum(small.residuals**2) / np.sum(large.residuals**2))
    )


@pytest.mark.parametrize(
    ("small", "large", "df"),
    [
        ("x", "x + (1 | g)", 1),
        ("x + (x || g)", "x + (x | g)", 1),
        ("x", "poly(x, 3)", 2),
        ("offset(x)", "x", 1),
        ("x", "z + w", np.nan),
        ("x + (1 | run)", "x + z + (1 | g)", np.nan),
    ],
)
def test_only_nested_models_are_tested(small, large, df):
    row = ss.compare(ss.fit(f"y ~ {small}", DATA), ss.fit(f"y ~ {large}", DATA)).iloc[1]
    assert row.df == approx(df, nan_ok=True)
    assert np.isnan(row.p_value) == ("AIC" in str(row.note))


def test_different_responses_are_refused():
    with pytest.raises(ss.SweepError, match="same scores"):
        ss.compare(ss.fit("time ~ x", DATA), ss.fit("log(time) ~ x + z", DATA))


def test_the_bootstrap_test_of_a_variance_is_the_exact_f_test():
    data = sweep(3, runs=4, groups=6, spread=(0.3, 0, 0, 0))
    exact = ss.fit("z ~ g", data).factor_tests().p_value.item()
    table = ss.compare(ss.fit("z ~ 1", data), ss.fit("z ~ (1 | g)", data), bootstrap=2000)
    assert table.statistic[1] > 0
    assert table.bootstrap_p_value[1] == approx(exact, abs=3 * np.sqrt(exact / 2000))


def test_the_bootstrap_test_of_a_generalized_model():
    fits = [ss.fit(f"errors ~ {right}", DATA, "poisson") for right in ("1", "hours")]
    table = ss.compare(*fits, bootstrap=19)
    assert table.p_value[1] < 1e-3
    assert table.bootstrap_p_value[1] == 1 / 20
    pd.testing.assert_frame_equal(table, ss.compare(*fits, bootstrap=19))
