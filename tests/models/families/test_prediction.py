import numpy as np
import pandas as pd
import pytest

import sweepstats as ss

pytest.importorskip("sklearn", reason='needs the "forest" extra')


def check(*fits, **options):
    return ss.check_prediction(*fits, run="run", **{"trees": 10, "folds": 4} | options).set_index("model")


def test_leaving_out_each_run_gives_the_press_statistic(scores):
    one_each = scores[scores["language"] == "fi"][:12]
    fit = ss.fit("pos ~ lr + steps", one_each)
    leverage = np.diag(fit.x @ np.linalg.pinv(fit.x))
    table = check(fit, folds=12)
    assert table.loc["model 1", "error"] == pytest.approx(
        np.sqrt(np.mean((fit.residuals / (1 - leverage)) ** 2))
    )
    assert table.loc["mean only", "error"] == pytest.approx(fit.y.std() * 12 / 11)


def test_no_model_profits_from_the_luck_of_a_held_out_run(scores):
    rng = np.random.default_rng(0)
    scores["y"] = rng.normal(size=31)[scores["run"]] + 0.01 * rng.normal(size=len(scores))
    assert (check(ss.fit("y ~ lr + (1 | run)", scores))["error"] > 0.9 * scores["y"].std()).all()


def test_the_forest_exposes_a_missing_curve(scores):
    scores["y"] = 5 * np.tanh(scores["lr"]) ** 2 + 0.1 * scores["pos"]
    table = check(*(ss.fit(f"y ~ {terms} + language", scores) for terms in ("lr", "I(tanh(lr)^2)")))
    assert table.loc["model 1", "excess_low"] > 0 > table.loc["model 2", "excess"]


def test_aic_is_by_maximum_likelihood_on_the_common_rows(scores):
    scores.loc[:9, "steps"] = np.nan
    small, large = (f"pos ~ {terms} + language + (1 | run)" for terms in ("lr", "lr + steps"))
    table = check(ss.fit(small, scores), ss.fit(large, scores))
    assert table.loc["model 1", "aic"] == pytest.approx(ss.fit(small, scores[10:], reml=False).aic)
    assert (table["n_obs"] == 110).all()


def test_a_label_of_one_run_only_leaves_that_run_out(scores):
    scores.loc[scores["run"] == 1, "opt"] = "muon"
    table = check(
        ss.fit("pos ~ opt + language", pd.concat([scores[:60], scores[60:].reset_index(drop=True)]))
    )
    assert (table["n_runs"] == 29).all()
    assert "4 scores" in table["note"].iloc[0]


def test_outcomes_are_scored_by_their_chances(scores):
    table = check(ss.fit("outcome ~ 1", scores, "multinomial"))
    assert table.loc["model 1", "error"] == pytest.approx(table.loc["mean only", "error"])


def test_different_responses_are_refused(scores):
    with pytest.raises(ss.SweepError, match="different responses"):
        check(ss.fit("pos ~ lr", scores), ss.fit("log(pos) ~ lr", scores))
