import numpy as np
import pandas as pd
import pytest
from pytest import approx

import sweepstats as ss
from tests.models.small_inputs import PAIRS, SHEET, by_term
from tests.reference.model_cases import sweep

pytestmark = pytest.mark.filterwarnings("error")


def test_a_balanced_design_has_the_within_group_slope():
    slope = by_term(ss.fit("y ~ x + (1 | g)", SHEET)).loc["x"]
    assert [slope.estimate, slope.std_error, slope.df] == approx([2, 0.2041, 8], abs=1e-4)


def test_a_variance_of_zero_is_a_result():
    fit = ss.fit("y ~ opt + (1 | g)", PAIRS.assign(y=[9, 11, 11, 9, 12, 14, 14, 12]))
    effect = by_term(fit).loc["opt"]
    assert fit.singular
    assert fit.variance().std_dev[0] == approx(0, abs=1e-6)
    assert [effect.estimate, effect.std_error] == approx([3, 0.8165], abs=1e-4)


@pytest.mark.parametrize("df", ["satterthwaite", "kenward-roger"])
@pytest.mark.parametrize("copies", [1, 500])
def test_more_rows_per_run_add_no_degrees_of_freedom(copies, df):
    data = pd.concat([PAIRS.assign(y=[9.9, 10.1, 11.9, 12.1, 13.9, 14.1, 15.9, 16.1])] * copies)
    fit = ss.fit("y ~ opt + (1 | g)", data)
    effect = by_term(fit, df=df).loc["opt"]
    assert [effect.estimate, effect.std_error, effect.df, effect.p_value] == approx(
        [4, 1.414, 2, 0.1056], rel=1e-3
    )
    assert fit.factor_tests(df).p_value.item() == approx(0.1056, rel=1e-3)


@pytest.mark.parametrize("x", [SHEET.x + 1000, SHEET.x * 1e-5, SHEET.x * 1e5])
def test_units_change_no_test(x):
    tests = [by_term(ss.fit("y ~ x + (x | g)", data)).loc["x"] for data in (SHEET, SHEET.assign(x=x))]
    for column in ("statistic", "df", "p_value"):
        assert tests[1][column] == approx(tests[0][column], rel=1e-4)


def test_a_blank_score_leaves_the_groups_aligned():
    blank = ss.fit("y ~ x + (1 | g)", SHEET.assign(y=SHEET.y.mask(SHEET.index == 2)))
    assert blank.data.index.tolist() == [0, 1, *range(3, 12)]
    assert blank.loglik == approx(ss.fit("y ~ x + (1 | g)", SHEET.drop(2)).loglik)


@pytest.mark.parametrize("name", ["C", "lambda", "vocab size", "eval/acc", "run", "term", "β₁", "level"])
def test_any_name_is_usable_and_shown_as_written(name):
    slope = ss.fit(f"y ~ `{name}` + (`{name}` || g)", SHEET.rename(columns={"x": name}))
    assert by_term(slope).estimate[name] == approx(2)
    assert slope.factor_tests().factor.tolist() == [name]
    assert set(slope.group_effects().term) == {"Intercept", name}
    grouped = ss.fit(f"y ~ x + (1 | `{name}`)", SHEET.rename(columns={"g": name}))
    assert grouped.variance().group.tolist() == [name, "Residual"]


def test_predictions_with_and_without_group_effects():
    fit = ss.fit("y ~ x + (1 | g)", SHEET)
    group, residual = fit.variance().std_dev ** 2
    mean, shrinkage = SHEET.y.mean(), group / (group + residual / 4)
    new = pd.DataFrame({"x": [2.5, 2.5, np.nan], "g": ["c", "unseen", "a"]})
    np.testing.assert_allclose(fit.predict(new), [mean + shrinkage * (73 - mean), mean, np.nan])
    np.testing.assert_allclose(fit.predict(new[["x"]], groups=False), [mean, mean, np.nan])


def test_own_slopes_stand_beside_the_shrunken_ones():
    slopes = ss.fit("y ~ x + (x || g)", SHEET).group_effects().query("term == 'x'")
    assert slopes.level.tolist() == ["a", "b", "c"]
    assert slopes.own_estimate.tolist() == approx([1.8, 1.8, 2.4])
    assert slopes.estimate.mean() == approx(2)


def test_a_refit_finds_the_weights_of_its_rows():
    data = sweep(1)
    fit = ss.fit("y ~ x + (1 | g)", data, weights=data.w.to_numpy())
    half = data[data.run < 7].iloc[::-1]
    assert fit.refit(half).loglik == approx(ss.fit("y ~ x + (1 | g)", half, weights="w").loglik)


@pytest.mark.parametrize(
    ("formula", "data", "message"),
    [
        ("y ~ x + (1 | g)", SHEET.assign(g="a"), "one level"),
        ("y ~ x + (1 | g:x)", SHEET, "told from the noise"),
        ("y ~ x + (1 | g)", SHEET.assign(y=3), "is 3 in every row"),
        ("y ~ x + (1 | g)", SHEET.assign(x=np.nan), "blank in x"),
        ("y ~ g * factor(x)", SHEET, "12 coefficients for 12 complete rows"),
        ("y ~ x", SHEET.head(0), "no rows"),
    ],
)
def test_what_cannot_be_fitted_says_why(formula, data, message):
    with pytest.raises(ss.FitError, match=message):
        ss.fit(formula, data)
