import numpy as np
import pytest

import sweepstats as ss
from sweepstats.inference import variants
from tests.design.cases import analysed, scored
from tests.design.layouts import grid, ragged


def table(*args, **options):
    return analysed(*args, **options)["robustness"].set_index(["factor", "variant"]).sort_index()


def test_a_strong_effect_survives_every_check():
    data = ragged(g=list("abcdef"))
    rows = table(scored(data, 2 * np.log2(data.steps)), groups=["g"], split=True).loc["steps"]
    tried = rows.dropna(subset="estimate")
    assert set(tried.index) == {
        "sub-grid A alone",
        *(f"without {name}" for name in "abcdef"),
    }
    assert tried.survives.all()
    assert tried.estimate.to_numpy() == pytest.approx(4, abs=0.3)
    assert rows.note["sub-grid B alone"] == "These scores cannot compare the same two levels."


@pytest.mark.parametrize("names", ["abc", "abcdefg"], ids=["fixed", "random"])
def test_leaving_out_a_group_equals_a_new_fit(names):
    data = grid(x=[1, 2], z=[1, 2, 3], w=[1, 2], g=list(names))
    data = scored(data, 50 + data.x * data.g.map(names.index)).assign(weight=1.0)
    roles = {"factors": ["x", "z", "w"], "groups": ["g"], "weights": "weight"}
    row = table(data, **roles).loc["x", "without b"]
    fresh = analysed(data[data.g != "b"], **roles)
    columns = ["estimate", "conf_low", "conf_high", "p_value"]
    assert row[columns].tolist() == pytest.approx(fresh["effects"].loc[0, columns].tolist(), rel=1e-4)


def test_an_effect_in_one_group_does_not_survive_without_it():
    data = grid(x=[1, 2], z=[1, 2, 3], w=[1, 2], g=list("abc"))
    rows = table(scored(data, 50 + 3 * data.x * (data.g == "a")), ["x", "z", "w"], ["g"]).loc["x"]
    assert rows.survives[["without a", "without b", "without c"]].tolist() == [False, True, True]


def test_a_refit_that_loses_significance_does_not_hold_and_says_why():
    data = grid(x=[1, 2], z=[1, 2, 3], w=[1, 2], g=list("abcde"))
    slopes = data.g.map(
        dict(zip("abcde", [1, 2, 4, 6, 7], strict=True))
    )  # t(4) = 3.51; without d, t(3) = 2.65
    row = table(scored(data, 50 + data.x * slopes, 0.01), ["x", "z", "w"], ["g"]).loc["x", "without d"]
    assert (row.estimate, row.p_value) == pytest.approx((3.5, 0.0773), abs=0.01)
    assert (row.verdict, row.survives) == ("weakens", False)
    assert row.note == "About as large, but no longer clear on fewer scores."


def test_of_many_groups_the_most_influential_are_left_out():
    data = grid(x=[1, 2], z=[1, 2, 3], w=range(2), g=range(100))
    data = scored(data, 40 + data.x * np.where(data.g == 7, 3, 1) + data.g / 10)
    rows = table(data, ["x", "z", "w"], ["g"]).loc["x"]
    assert rows.check.eq("leaving out one g").sum() == 12
    assert rows.estimate["without 7"] == pytest.approx(np.ptp(data[data.g != 7].groupby("x").y.mean()))


def test_the_fit_with_the_collapsed_run_is_a_row():
    data = grid(x=[1, 2], z=[1, 2, 3], w=range(4), g=list("abcde"))
    data = scored(data, 50 + data.x - 40 * ((data.x == 2) & (data.z == 2) & (data.w == 1)))
    found = analysed(data, ["x", "z", "w"], ["g"])
    assert found["effects"].estimate[0] == pytest.approx(1, abs=0.2)
    row = found["robustness"].set_index(["factor", "variant"]).loc["x", "collapsed runs kept"]
    assert (row.estimate, row.survives) == (pytest.approx(1 - 40 / 12, abs=0.2), False)


def test_a_refit_of_the_very_same_model_has_the_same_p_value():
    data = grid(width=[1, 2, 4], depth=[1, 2, 3], step=range(1, 7))
    luck = np.random.default_rng(1).normal(size=9)[np.arange(len(data)) // 6]
    fit = ss.fit_sweep(
        scored(data, np.log2(data.width) + luck + np.log(data.step)),
        "y",
        ["width", "depth"],
        checkpoint="step",
    )
    for variant in (
        variants.restated(fit.answers, "", "", lambda: fit.ordinary.on(fit.design)),
        variants._without(fit.answers, np.zeros(len(data), dtype=bool), "", ""),
    ):
        assert [change.p_value for change in variant.changes.values()] == pytest.approx(
            list(fit.effects().p_value), rel=1e-3
        )


def test_an_outlier_is_dropped():
    data = grid(x=[1, 2], seed=range(20))
    data = scored(data, data.x + 30 * (data.index == 3))
    row = table(data, ["x"], replicate="seed").loc["x", "without 1 outlying score"]
    assert row.estimate == pytest.approx(np.ptp(data.drop(3).groupby("x").y.mean()))


def test_a_binomial_model_is_close_to_its_refit():
    data = grid(x=[1, 2], z=[1, 2, 3], w=[1, 2], g=list("abcdefg")).assign(n=200)
    data["y"] = np.random.default_rng(0).binomial(200, 1 / (1 + np.exp(1.5 - data.x)))
    options = {"factors": ["x", "z", "w"], "groups": ["g"], "family": "binomial", "trials": "n"}
    fresh = analysed(data[data.g != "b"], **options)
    estimate = table(data, **options).estimate["x", "without b"]
    assert estimate == pytest.approx(fresh["effects"].estimate[0], abs=0.005)


def test_an_effect_on_the_scored_groups_is_rechecked_on_the_groups_that_remain():
    data = grid(x=[1, 2], z=[1, 2, 3], w=[1, 2], g=list("abcdef"))
    slopes = data.g.map(dict(zip("abcdef", [30, 20, 10, 0, -10, -15], strict=True)))  # mean 5.8, SE 7.1
    found = analysed(scored(data, 100 + data.x * slopes), factors=["x", "z", "w"], groups=["g"])
    assert found["effects"].verdict[0] == "clear on the scored groups"
    rows = found["robustness"].set_index(["factor", "variant"]).loc["x"]
    assert rows.estimate["without a"] == pytest.approx(1, abs=0.2)
    assert rows.verdict["without a"] == "holds"
