"""The Uralic study's models, against the values that lmerTest 3.1-3 gives."""

import numpy as np
import pytest
from pytest import approx

import sweepstats as ss

LINES = {"myv": 896, "sme": 2001, "et": 5444, "fi": 14981, "hu": 910, "ru": 32768}
FACTORS = ["lapt_steps", "vocab_size", "lapt_alpha"]


@pytest.fixture(scope="module")
def grid(study_grid):
    rows = study_grid[study_grid.setting.isin(["few-shot", "full-train"])]
    return rows.assign(
        **{name: rows[name] / rows[name].min() for name in FACTORS},
        resource=np.where(rows.language.isin(["et", "fi", "hu", "ru"]), "high", "low"),
        lines=np.where(rows.setting == "few-shot", 512, rows.language.map(LINES)) / 512,
    )


def assert_table(fit, estimates, errors):
    table = fit.coefficients()
    assert table.estimate.tolist() == approx(estimates, abs=5.1e-5)
    assert table.std_error.tolist() == approx(errors, abs=1e-4)


def test_the_talks_table(grid):
    rows = grid.query("task == 'uas' and setting == 'few-shot' and lapt_alpha <= 2")
    fit = ss.fit("accuracy ~ lapt_steps + vocab_size + lapt_alpha + (lapt_alpha | language)", rows)
    # lme4's default optimizer stops at an intercept SE of 3.9784; bobyqa with rhoend = 1e-10 reaches 3.97824.
    assert_table(fit, [54.9524, 1.9802, 0.8342, -0.2244], [3.9782, 0.1086, 0.1086, 0.4436])
    assert -2 * fit.loglik == approx(2159.71663, abs=1e-5)
    assert fit.coefficients().df.tolist() == approx([5.08, 418, 418, 5], abs=0.005)
    slopes = fit.group_effects().query("term == 'lapt_alpha'").set_index("level").estimate
    expected = {"et": -0.597, "fi": 0.499, "hu": 0.398, "myv": -0.795, "ru": 0.597, "sme": -1.449}
    assert slopes.to_dict() == approx(expected, abs=5e-4)


def test_regression_b(grid):
    rows = grid.query("task == 'uas' and setting == 'few-shot' and lapt_steps == 1")
    fit = ss.fit("accuracy ~ vocab_size + lapt_alpha + (lapt_alpha | language)", rows)
    assert_table(fit, [57.7343, 0.5281, -0.6747], [4.6744, 0.1357, 0.4937])


def test_the_final_model(grid):
    formula = "accuracy ~ lapt_steps + vocab_size + lines + task + resource:lapt_alpha + (1 | language)"
    assert_table(
        ss.fit(formula, grid.query("lapt_alpha <= 2")),
        [75.9276, 1.6741, 0.6228, 0.4003, -13.8352, 0.4184, -1.3553],
        [2.5338, 0.1501, 0.1501, 0.0132, 0.3768, 0.4575, 0.6411],
    )


def test_the_tasks_do_not_differ(grid):
    formula = "accuracy ~ (lapt_steps + vocab_size + lapt_alpha) {} task + lines + (1 | language)"
    row = ss.compare(*(ss.fit(formula.format(sign), grid.query("lapt_alpha <= 2")) for sign in "+*")).iloc[1]
    assert (row.n_obs, row.df) == (1704, 3)
    assert row.statistic == approx(0.37204, abs=1e-5)
    assert row.p_value == approx(0.946, abs=5e-4)
