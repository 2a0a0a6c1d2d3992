"""The Uralic study, whose expected values are lmerTest's, and a PPO sweep."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import sweepstats as ss
from sweepstats.roles import Roles

FACTORS = ("lapt_steps", "vocab_size", "lapt_alpha")
ROLES = Roles("accuracy", FACTORS, ("language",), "seed")
FEW_SHOT = "task == 'uas' and setting == 'few-shot'"
OWN_ALPHA = [0.208, 0.320, -0.400, -2.407, 0.638, -3.000]


def study(data, factors=FACTORS, **options):
    return ss.fit_sweep(data, "accuracy", factors, ["language"], "seed", **options)


@pytest.mark.parametrize("scale", ["auto", "log2"])
def test_steps_has_few_degrees_of_freedom_and_alpha_matters_for_two_languages(study_grid, scale):
    fit = study(study_grid.query(FEW_SHOT), scale=scale)
    assert fit.coefficients().set_index("term").loc["lapt_steps", "df"] < 25
    alpha = fit.group_effects().query("term == 'lapt_alpha' and own_p_holm < 0.05")
    assert list(alpha["level"]) == ["myv", "sme"]


def test_own_slopes_are_those_of_lmertest(study_grid):
    fit = study(study_grid.query(FEW_SHOT), scale="log2")
    alpha = fit.group_effects().query("term == 'lapt_alpha'")
    assert_allclose(alpha["own_estimate"], OWN_ALPHA, atol=5e-4)
    assert_allclose(alpha["own_std_error"], 0.485, atol=5e-4)
    assert_allclose(alpha["own_df"], 77.5, atol=0.05)
    test = fit.group_tests().set_index("factor").loc["lapt_alpha"]
    assert_allclose(test[["statistic", "df_num", "df"]].astype(float), [15.17, 5, 100], atol=5e-3)


def test_the_talks_formula_gets_the_same_own_slopes(study_grid, tables):
    formula = "accuracy ~ lapt_steps + vocab_size + lapt_alpha + (lapt_alpha | language)"
    found = tables(study_grid.query(FEW_SHOT), ROLES, formula=formula, scale="log2")
    alpha = found["group_effects"].query("term == 'lapt_alpha'")
    assert_allclose(alpha["own_estimate"], OWN_ALPHA, atol=5e-4)
    assert_allclose(alpha["own_std_error"], 0.485, atol=5e-4)
    steps = found["coefficients"].set_index("term").loc["lapt_steps"]
    assert steps["p_value"] < 1e-20 < 1e-3 < steps["design_p_value"] < 0.05


def test_a_formula_that_pools_tasks_is_tested_by_language(study_grid, tables):
    data = study_grid.query("setting == 'few-shot' and lapt_alpha <= 0.2")
    data = data.assign(resource=np.where(data["language"].isin(["myv", "sme"]), "low", "high"))
    formula = "accuracy ~ lapt_steps + task + resource:lapt_alpha + (1 | language)"
    table = tables(data, ROLES, formula=formula, scale="min")["coefficients"].set_index("term")
    assert table["design_p_value"].notna().all()
    gaps = data.pivot_table("accuracy", "language", "task").diff(axis=1)["uas"]
    by_language = ss.fit("uas ~ 1", gaps.to_frame()).coefficients()["p_value"].item()
    assert table.loc["task[uas]", "design_p_value"] == pytest.approx(by_language, rel=0.3)


def test_accuracies_stay_in_points_however_unequal_their_spread(study_grid):
    fit = study(study_grid.query("task == 'uas' and setting == 'full-train'"))
    assert fit.response_unit == ""
    assert fit.plan.weights


def test_an_untrained_model_is_no_point_on_the_curves(uralic):
    data = uralic.query(FEW_SHOT)
    effects = study(data, [*FACTORS, "vocab_alpha"]).effects().set_index("factor")
    assert list(effects.loc["lapt_steps", ["from_level", "to_level"]]) == ["100k", "400k"]
    assert effects["p_value"].notna().all()


def test_ppo_effects_are_curves_on_a_common_scale(shared_data):
    data = pd.read_csv(shared_data / "wild" / "ppo_sensitivity.csv")
    factors = ["alg_type", "gae_lambda", "ent_coef", "actor_lr", "critic_lr"]
    effects = ss.fit_sweep(data, "mean_return", factors, ["env_name"]).effects().set_index("factor")
    assert set(effects["response_unit"]) == {"standard deviations"}
    assert set(effects.loc[["ent_coef", "actor_lr", "critic_lr"], "shape"]) == {"curved"}
    assert effects.loc["actor_lr", "p_value"] < 0.05
    assert 1e-5 < effects.loc["critic_lr", "optimum"] < 1e-2
