"""Which terms each kind of design gets, and the small inputs that break other tools."""

import numpy as np
import pandas as pd
import pytest

import sweepstats as ss
from sweepstats.roles import Roles

SIX = list("abcdef")


def groupings(fit):
    return {block.grouping.name for block in fit.random}


@pytest.mark.parametrize(
    ("levels", "expected"),
    [
        ({"x": [0, 1], "g": SIX, "seed": range(5)}, {"g", "run:seed"}),
        ({"x": [0, 1], "g": ["a"], "seed": range(5)}, set()),
        ({"x": range(4), "z": [0, 1], "g": ["a"], "seed": [0]}, set()),
        ({"x": range(4), "z": [0, 1], "g": ["a"], "seed": range(3)}, {"run"}),
        ({"x": range(4), "z": [0, 1], "g": SIX, "seed": [0]}, {"g", "run"}),
        ({"x": range(4), "z": [0, 1], "g": SIX, "seed": range(2)}, {"g", "run", "run:seed", "run:g"}),
        ({"x": range(4), "z": [0, 1], "g": ["a", "b"], "seed": range(2)}, {"run", "run:seed", "run:g"}),
        ({"x": ["p", "q", "r"], "z": [0, 1], "g": SIX, "seed": [0]}, {"g", "g:x", "run"}),
    ],
)
def test_random_terms_follow_from_the_design(grid, levels, expected):
    factors = [name for name in ("x", "z") if name in levels]
    assert groupings(ss.fit_sweep(grid(**levels), "noise", factors, "g", "seed")) == expected


def test_seeds_that_are_not_shared_by_the_groups_are_no_unit(grid):
    data = grid(x=range(4), z=[0, 1], g=SIX, seed=range(2))
    fit = ss.fit_sweep(data.assign(seed=range(len(data))), "noise", ["x", "z"], "g", "seed")
    reasons = fit.model_terms().set_index("term")
    assert not reasons.loc["(1 | run:seed)", "kept"]
    assert "residual" in reasons.loc["(1 | run:seed)", "reason"]


@pytest.mark.parametrize("rows_per_seed", [2, 1000])
def test_more_scores_of_one_model_add_no_degrees_of_freedom(rows_per_seed):
    seed, item = np.divmod(np.arange(4 * rows_per_seed), rows_per_seed)
    data = pd.DataFrame({"opt": seed // 2, "seed": seed, "y": 10 + 2 * seed + np.where(item % 2, 0.1, -0.1)})
    row = ss.fit_sweep(data, "y", "opt", replicate="seed").coefficients().iloc[1]
    assert list(row[["estimate", "std_error", "df", "p_value"]]) == pytest.approx(
        [4, 1.414, 2, 0.1056], abs=1e-3
    )


def test_a_variance_of_zero_is_a_result():
    data = pd.DataFrame(
        {"opt": [0] * 4 + [1] * 4, "seed": list("aabbccdd"), "y": [9, 11, 11, 9, 12, 14, 14, 12]}
    )
    fit = ss.fit_sweep(data, "y", "opt", replicate="seed")
    assert fit.singular
    assert list(fit.coefficients().loc[1, ["estimate", "std_error"]]) == pytest.approx([3, 0.8165], abs=1e-4)


@pytest.mark.parametrize("change", [lambda x: x + 1000, lambda x: x * 1e-5, lambda x: x * 1e5])
def test_units_change_no_test(ragged, change):
    data = ragged.assign(lr=np.log10(ragged["lr"]))
    first, second = (
        ss.fit_sweep(rows, "score", ["lr", "opt"], "language", "seed", "none").coefficients()[1:]
        for rows in (data, data.assign(lr=change(data["lr"])))
    )
    np.testing.assert_allclose(second[["statistic", "df"]], first[["statistic", "df"]], rtol=1e-4)


def test_a_blank_score_leaves_the_groups_aligned(ragged):
    blank = ragged.assign(score=ragged["score"].mask(ragged.index == 3))
    fits = [ss.fit_sweep(rows, "score", ["lr", "opt"], "language") for rows in (blank, ragged.drop(index=3))]
    assert fits[0].n_obs == len(ragged) - 1
    assert fits[0].loglik == pytest.approx(fits[1].loglik, abs=1e-9)


@pytest.mark.parametrize(
    "names",
    [
        ["C", "lambda", "vocab size", "run", "term", "eval/acc"],
        ["β₁", "run", "β₁^2", "weight", "score", "y"],
        ["a:b", "`x`", "Intercept", "level", "run_", "sum"],
    ],
)
@pytest.mark.parametrize("languages", [3, 6])
def test_any_column_name_gives_the_same_numbers(ragged, tables, names, languages):
    data = ragged[ragged["language"].isin(sorted(set(ragged["language"]))[:languages])]
    plain, odd = (
        tables(data.set_axis(n, axis=1), Roles(n[5], tuple(n[:3]), (n[3],), n[4]))
        for n in (list(data), names)
    )
    assert list(odd["effects"]["factor"]) == names[:3]
    for name, table in plain.items():
        pd.testing.assert_frame_equal(
            odd[name].select_dtypes("number"), table.select_dtypes("number"), atol=1e-6
        )


def test_a_constant_factor_leaves_the_formula(ragged):
    fit = ss.fit_sweep(ragged.query("layers == 2"), "score", ["lr", "opt", "layers"], "language", "seed")
    assert "layers" not in str(fit.formula)
    assert list(fit.factor_tests()["factor"]) == ["lr", "opt"]
    assert not fit.model_terms().set_index("term").loc["layers", "kept"]


def test_repeats_that_never_differ_count_once(ragged):
    once = ragged.query("seed == 1")
    twice = pd.concat([once, once.assign(seed=2)], ignore_index=True)
    fits = [
        ss.fit_sweep(rows, "score", ["lr", "opt", "layers"], "language", "seed") for rows in (once, twice)
    ]
    pd.testing.assert_frame_equal(fits[0].coefficients(), fits[1].coefficients())


def test_checkpoints_are_repeated_measures_of_one_model(grid):
    data = grid(width=[1, 2], seed=range(4), step=range(10))
    luck = np.random.default_rng(1).normal(size=(2, 8))[:, np.arange(80) // 10]
    data["y"] = luck[0] * 3 + luck[1] * (data["step"] - 4.5) + data["noise"] / 100
    fit = ss.fit_sweep(data, "y", ["width"], replicate="seed", checkpoint="step")
    table = fit.coefficients().set_index("term")
    models = ss.fit("y ~ width", data.groupby(["width", "seed"], as_index=False)["y"].mean()).coefficients()
    assert table.loc["width", "p_value"] == pytest.approx(models.loc[1, "p_value"], rel=1e-2)
    assert table.loc["step", "df"] < 8


def test_folds_are_paired(grid):
    data = grid(model=["svm", "tree"], fold=range(5))
    data["y"] = 10 * data["fold"] + (data["model"] == "tree") + data["noise"] / 2
    gaps = data.pivot_table("y", "fold", "model").diff(axis=1)
    paired_t = ss.fit("tree ~ 1", gaps).coefficients().loc[0, "p_value"]
    fit = ss.fit_sweep(data, "y", "model", replicate="fold", paired=True)
    assert fit.factor_tests().loc[0, "p_value"] == pytest.approx(paired_t, rel=1e-3)


def test_several_grouping_columns(grid, tables):
    data = grid(x=[1, 2, 3], z=[0, 1], language=SIX, task=["pos", "uas"], domain=["news", "web"])
    data = data.assign(code=data["language"].str.upper(), y=data["x"] + data["noise"])
    found = tables(data, Roles("y", ("x", "z"), ("language", "task", "domain", "code")))
    assert set(found["group_tests"]["group"]) == {"language", "task_domain"}
    assert {"language", "language:task_domain", "run:task_domain"} <= set(found["variance"]["group"])
    assert found["effects"].loc[0, "slope_low"] < 1 < found["effects"].loc[0, "slope_high"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"factors": ["layer"]}, 'Did you mean "layers"'),
        ({"factors": []}, "at least one factor"),
        ({"factors": ["lr"], "groups": ["lr"]}, "appears twice"),
        ({"factors": ["lr"], "response": "opt"}, "must hold numbers"),
        ({"factors": ["lr"], "family": "gausian"}, 'Did you mean "gaussian"'),
    ],
)
def test_bad_arguments_are_explained(ragged, options, message):
    with pytest.raises(ss.SweepError, match=message):
        ss.fit_sweep(ragged, **{"response": "score"} | options)


def test_counts_get_a_term_for_overdispersion_and_answers_in_log_odds(grid):
    data = grid(x=range(4), z=[0, 1], g=SIX)
    chance = 1 / (1 + np.exp(-0.3 * data["x"] - 0.3 * data["noise"]))
    data["correct"] = np.random.default_rng(0).binomial(500, chance)
    fit = ss.fit_sweep(data, "correct", ["x", "z"], "g", family="binomial", trials=500)
    assert groupings(fit) == {"g", "run", "run:g"}
    effect = fit.effects().iloc[0]
    assert effect["response_unit"] == "log odds"
    assert effect["slope_low"] < 0.3 < effect["slope_high"]
    assert (fit.coefficients()["std_error"] > fit.fit.coefficients()["std_error"]).all()


def test_rows_in_which_nothing_varies_cannot_be_fitted(ragged):
    with pytest.raises(ss.FitError, match="no setting varies"):
        ss.fit_sweep(ragged.query("layers == 2"), "score", "layers", "language")


@pytest.mark.parametrize("formula", [None, "y ~ opt + (1 | g)"])
def test_a_few_groups_nested_in_a_factor_are_its_replicates(tables, formula):
    y = [9.9, 10.1, 11.9, 12.1, 13.9, 14.1, 15.9, 16.1]
    data = pd.DataFrame({"g": list("aabbccdd"), "opt": [0] * 4 + [1] * 4, "y": y})
    row = tables(data, Roles("y", ("opt",), ("g",)), formula=formula)["coefficients"].iloc[1]
    found = row[["estimate", "std_error", "df", "design_p_value"]]
    assert list(found) == pytest.approx([4, 1.414, 2, 0.1056], abs=1e-3)


def test_the_offset_of_a_formula_carries_over_to_the_automatic_model(grid, tables):
    data = grid(x=[0, 1], seed=range(6))
    data["tokens"] = np.where(data["x"], 10_000, 1000)
    data["errors"] = np.random.default_rng(0).poisson(0.1 * data["tokens"])
    formula = "errors ~ x + offset(log(tokens))"
    found = tables(data, Roles("errors", ("x",), (), "seed"), formula=formula, family="poisson")
    assert abs(found["effects"].loc[0, "estimate"]) < 0.15  # log(10) = 2.3 without the offset


def test_separation_is_explained(grid):
    data = grid(opt=["adam", "sgd"], seed=range(12))
    data["diverged"] = (data["opt"] == "sgd") & (data["seed"] < 9)
    effect = ss.fit_sweep(data, "diverged", "opt", replicate="seed", family="binomial").effects().iloc[0]
    assert effect["p_value"] < 0.001
    assert "no finite size" in effect["note"]
