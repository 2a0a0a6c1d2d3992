"""Aliased terms, factor tests and units."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import sweepstats as ss
from sweepstats.formula.parse import parse
from sweepstats.models.fitting import fit_written
from sweepstats.models.options import Options
from tests.models.small_inputs import SHEET, by_term
from tests.reference.model_cases import sweep

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize("rest", ["g", "(1 | g)", "(x || g)"])
def test_neither_of_two_inseparable_terms_is_credited(rest):
    fit = ss.fit(f"y ~ x + w + {rest}", SHEET.assign(w=2 * SHEET.x))
    both = by_term(fit).loc[["x", "w"]]
    assert both[["estimate", "std_error", "p_value", "conf_low", "standardized"]].isna().all(axis=None)
    assert set(both.note) == {"x and w cannot be separated."}
    assert (
        fit.factor_tests()
        .set_index("factor")
        .loc[["x", "w"], ["p_value", "variance_share"]]
        .isna()
        .all(axis=None)
    )
    assert fit.group_effects().query("term == 'x'")[["estimate", "own_estimate"]].isna().all(axis=None)
    assert fit.bootstrap(3)[["x", "w"]].isna().all(axis=None)
    together = [{"x": 1, "w": 2}.get(term, 0) for term in fit.terms]
    assert fit.contrast(together)["estimate"] == approx([2])


def test_a_label_that_a_number_or_another_label_determines():
    data = SHEET.assign(size=SHEET.g.map({"a": "small", "b": "small", "c": "large"}))
    tests = ss.fit("y ~ x + size + g", data).factor_tests().set_index("factor")
    assert np.isnan(tests.p_value["size"])
    assert tests.df_num["g"] == 1  # a against b


@pytest.mark.parametrize(
    ("right", "left_out"), [("x + k + one", ["k", "one"]), ("x + two + I(two^2)", ["I(two^2)"])]
)
def test_a_term_that_adds_nothing_costs_the_others_nothing(right, left_out):
    data = SHEET.assign(k=0.1, one="only", two=[3, 5, 5, 3] * 3)
    table = by_term(ss.fit(f"y ~ {right}", data))
    assert table.index[table.estimate.isna()].tolist() == left_out
    assert table.estimate["x"] == approx(2)


@pytest.mark.parametrize("missing", [("a", "p"), ("c", "q")])
def test_an_empty_cell_costs_one_interaction(missing):
    data = SHEET.assign(h=list("ppqq") * 3)
    run = data[(data.g != missing[0]) | (data.h != missing[1])]
    fit = ss.fit("y ~ g * h", run)
    assert by_term(fit).estimate.isna().tolist() == [False] * 5 + [True]
    cell_means = run.groupby(["g", "h"]).y.transform("mean").reindex(data.index)
    np.testing.assert_allclose(fit.predict(data), cell_means)


def test_a_large_offset_is_no_alias():
    assert by_term(ss.fit("y ~ x + g", SHEET.assign(x=SHEET.x + 1.7e9))).estimate["x"] == approx(2, rel=1e-5)


@pytest.mark.parametrize(
    ("right", "factor", "without"),
    [
        ("x * opt + z", "opt", "x + z"),
        ("x * opt + z", "x", "opt + z"),
        ("x + I(x^2) + z", "x", "z"),
        ("opt:x + z", "opt", "x + z"),
        ("0 + opt + z", "opt", "z"),
        ("opt:half", "half", "opt"),
    ],
)
def test_a_factors_test_compares_the_models_with_and_without_it(right, factor, without):
    data = sweep(5, keep=0.7)
    large, small = ss.fit(f"y ~ {right}", data), ss.fit(f"y ~ {without}", data)
    gain, df_num = np.sum(small.residuals**2) - np.sum(large.residuals**2), large.rank - small.rank
    test = large.factor_tests().set_index("factor").loc[factor]
    assert test.df_num == df_num
    assert test.statistic == approx(gain / df_num / large.dispersion)
    assert test.variance_share == approx(gain / np.sum((data.y - data.y.mean()) ** 2))


def test_standardized_coefficients_are_those_of_z_scores():
    data = sweep(6)
    expected = by_term(ss.fit("scale(y) ~ scale(x) + scale(z)", data)).estimate[1:]
    assert by_term(ss.fit("y ~ x + z", data)).standardized[1:].tolist() == approx(expected.tolist())


def test_an_exact_fit_has_estimates_and_no_tests():
    table = by_term(ss.fit("y ~ I(x^2)", pd.DataFrame({"x": [1, 2, 3, 4], "y": [1, 4, 9, 16]})))
    assert table.estimate.tolist() == approx([0, 1])
    assert table.p_value.isna().all()


def test_every_coefficient_says_its_unit():
    fit = fit_written(
        parse("y ~ x * half + log2(hours) + opt:z + w:n"), sweep(7), Options(units={"x": "per 100k"})
    )
    units = by_term(fit).unit
    assert units["x"] == "per 100k, where half is early"
    assert units["half[late]"] == "late vs early, where scaled x is 0"
    assert units["x:half[late]"] == "per 100k, late vs early"
    assert units["log2(hours)"] == "per doubling"
    assert units["opt[sgd]:z"] == "per unit, where opt is sgd"
    assert units["w:n"] == "per unit of w, per unit of n"
