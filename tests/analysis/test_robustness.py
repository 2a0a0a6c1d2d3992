import numpy as np
import pytest

from sweepstats.analysis.robustness import robustness
from sweepstats.config.analysis import Analysis
from tests.design.cases import cases, scored
from tests.design.layouts import grid, ragged


def table(*args, **options):
    return robustness(cases(*args, **options)).set_index(["factor", "variant"]).sort_index()


def test_a_strong_effect_survives_every_check():
    data = ragged(g=list("abcdef"))
    rows = table(scored(data, 2 * np.log2(data.steps)), groups=["g"], split=True).loc["steps"]
    tried = rows.dropna(subset="estimate")
    assert set(tried.index) == {
        *("log and linear swapped", "mean over the groups", "no slopes by group", "A alone"),
        *(f"without {name}" for name in "abcdef"),
    }
    assert tried.survives.all()
    assert tried.estimate.to_numpy() == pytest.approx(4, abs=0.3)
    assert rows.note["B alone"] == "These scores cannot give this effect."


@pytest.mark.parametrize("names", ["abc", "abcdefg"], ids=["fixed", "random"])
def test_leaving_out_a_group_equals_a_new_fit(names):
    data = grid(x=[1, 2], z=[1, 2, 3], w=[1, 2], g=list(names))
    data = scored(data, 50 + data.x * data.g.map(names.index)).assign(weight=1.0)
    roles = {"factors": ["x", "z", "w"], "groups": ["g"], "spec": Analysis(weights="weight")}
    row = table(data, **roles).loc["x", "without b"]
    (fresh,) = cases(data[data.g != "b"], **roles)
    columns = ["estimate", "conf_low", "conf_high", "p_value"]
    assert row[columns].tolist() == pytest.approx(fresh.fit.effects().loc[0, columns].tolist(), rel=1e-4)


def test_an_effect_in_one_group_does_not_survive_without_it():
    data = grid(x=[1, 2], z=[1, 2, 3], w=[1, 2], g=list("abc"))
    rows = table(scored(data, 50 + 3 * data.x * (data.g == "a")), ["x", "z", "w"], ["g"]).loc["x"]
    assert rows.survives[["without a", "without b", "without c"]].tolist() == [False, True, True]


def test_losing_only_power_is_no_verdict():
    scores = [51, 52, 55, 56, 60, 63, 63, 66, 70, 71, 74, 77]
    rows = table(grid(g=list("abc"), x=[1, 2, 3, 4]).assign(y=scores), ["x"], ["g"]).loc["x"]
    assert rows.p_value["without b"] > 0.05
    assert rows.estimate["without b"] == pytest.approx(3 * (1.8 + 2.4) / 2)
    assert rows.survives.isna()["without b"]


def test_many_groups_are_left_out_without_refits():
    data = grid(x=[1, 2], z=[1, 2, 3], w=range(5), g=range(300))
    data = scored(data, 40 + data.x * np.where(data.g == 7, 10, 1) + data.g / 10)
    rows = table(data, ["x", "z", "w"], ["g"]).loc["x"]
    assert rows.check.eq("leaving out one g").sum() == 5
    assert "variances held" in rows.note["without 7"]
    assert rows.estimate["without 7"] == pytest.approx(np.ptp(data[data.g != 7].groupby("x").y.mean()))


def test_a_diverged_run_that_hides_an_effect_is_found():
    data = grid(x=[1, 2], z=[1, 2, 3], w=range(4), g=list("abcde"))
    data = scored(data, data.x - 40 * ((data.x == 2) & (data.z == 2) & (data.w == 1)))
    row = table(data, ["x", "z", "w"], ["g"]).loc["x", "without 1 diverged run"]
    assert (row.estimate, row.survives) == (pytest.approx(1, abs=0.2), False)


def test_an_outlier_is_dropped():
    data = grid(x=[1, 2], seed=range(20))
    data = scored(data, data.x + 30 * (data.index == 3))
    row = table(data, ["x"], replicate="seed").loc["x", "without 1 outlying score"]
    assert row.estimate == pytest.approx(np.ptp(data.drop(3).groupby("x").y.mean()))


def test_a_binomial_model_is_close_to_its_refit():
    data = grid(x=[1, 2], z=[1, 2, 3], w=[1, 2], g=list("abcdefg")).assign(n=200)
    data["y"] = np.random.default_rng(0).binomial(200, 1 / (1 + np.exp(1.5 - data.x)))
    options = {"factors": ["x", "z", "w"], "groups": ["g"], "spec": Analysis(family="binomial", trials="n")}
    (fresh,) = cases(data[data.g != "b"], **options)
    estimate = table(data, **options).estimate["x", "without b"]
    assert estimate == pytest.approx(fresh.fit.effects().estimate[0], abs=0.005)


def test_an_effect_on_these_groups_alone_does_not_overturn_an_unclear_one():
    data = grid(x=[1, 2], z=[1, 2, 3], w=[1, 2], g=list("abcdef"))
    slopes = data.g.map(dict(zip("abcdef", [30, 20, 10, 0, -10, -20], strict=True)))  # mean 5, SE 7.6
    row = table(scored(data, data.x * slopes), factors=["x", "z", "w"], groups=["g"]).loc["x"]
    assert row.p_value["mean over the groups"] < 0.05
    assert row.survives.isna()["mean over the groups"]


def test_a_huge_sweep_says_that_the_other_scale_was_not_checked(monkeypatch):
    monkeypatch.setattr("sweepstats.analysis.variants.models.MOST_REFITTED_VALUES", 10)
    data = ragged(g=list("abcdef"))
    row = table(scored(data, np.log2(data.steps)), groups=["g"]).loc["steps", "log and linear swapped"]
    assert row.note.startswith("Not checked")
    assert np.isnan(row.estimate)
