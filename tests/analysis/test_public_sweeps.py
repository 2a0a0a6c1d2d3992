"""Default runs on other people's sweeps. The expected values are plain means, mgcv's and lmerTest's."""

import pytest
from numpy.testing import assert_allclose

import sweepstats as ss

GRID = "vocab_alpha == 0.2 and lapt_alpha >= 0.1 and vocab_size < 130000 and lapt_steps > 0"


def pooled(results, name):
    table = results.tables[name]
    return table[table["subset"] == "all"] if "subset" in table else table


def test_deberta(shared_data):
    results = ss.analyze(shared_data / "searches" / "deberta_mnli.csv")
    assert pooled(results, "run_counts")["n_collapsed"].item() == pytest.approx(265, abs=5)
    failures = pooled(results, "failures")
    assert set(failures.query("verdict == 'clear'")["factor"]) >= {"learning_rate"}
    rates = failures.query("factor == 'learning_rate'")
    assert (rates.query("high < 5e-5")["rate"] < 0.04).all() and rates["rate"].iloc[-1] > 0.94
    effects = pooled(results, "effects").set_index("factor")
    assert effects.loc["learning_rate", "optimum"] == pytest.approx(1.7e-5, rel=0.25)
    assert effects.loc["epochs", "estimate"] == pytest.approx(0.0081, abs=0.0008)
    assert effects.loc["epochs", "verdict"] == "clear"


def test_alexnet(shared_data):
    results = ss.analyze(shared_data / "searches" / "alexnet_imagenet.csv")
    counts = pooled(results, "run_counts").iloc[0]
    assert counts["n_failed"] == 147
    assert counts["n_collapsed"] == pytest.approx(172, abs=6)
    assert 0.013 < pooled(results, "effects").set_index("factor").loc["lr", "optimum"] < 0.13


def test_a_grid_with_strong_interactions(shared_data):
    results = ss.analyze(shared_data / "searches" / "nmt_swahili.csv")
    assert pooled(results, "interactions")["in_model"].any()
    best = pooled(results, "best").iloc[0]
    assert [float(best[name]) for name in ("bpe", "layers", "embed")] == [1000, 2, 256]


def test_widths_are_compared_on_the_environments_that_they_share(shared_data):
    results = ss.analyze(shared_data / "wild" / "simbav2_width", response="avg_return")
    assert_allclose(pooled(results, "leaderboard")["estimate"], [707, 689, 574, 328], atol=1)
    assert pooled(results, "effects")["estimate"].item() == pytest.approx(707 - 328, rel=0.02)
    widths = pooled(results, "contrasts").set_index(["level", "versus"])["p_holm"]
    assert widths["512", "256"] < 0.05 < widths["1024", "512"]


def test_steps_helped_the_scored_languages_in_all_six_tasks(shared_data):
    results = ss.analyze(shared_data / "uralic", where=GRID)
    steps = pooled(results, "effects").query("factor == 'lapt_steps'").sort_values("stratum")
    assert set(zip(steps["from_level"], steps["to_level"], strict=True)) == {("100k", "400k")}
    assert_allclose(steps["fixed_estimate"], [6.78, 3.58, 4.71, 6.23, 4.38, 3.83], atol=0.006)
    assert (steps["fixed_conf_high"] - steps["fixed_estimate"] < 0.9).all()
    assert steps["verdict"].str.startswith("clear").all()
