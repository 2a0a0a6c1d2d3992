import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import sweepstats as ss

pytest.importorskip("glum", reason='needs the "penalized" extra')

TERMS = "lr + steps + decay + opt"


@pytest.mark.parametrize("at", range(6))
def test_it_is_glmnet(scores, r_values, at):
    case = dict(r_values["glmnet"][at])
    formula, expected = f"{case.pop('response')} ~ {TERMS}", case.pop("estimate")
    fit = ss.fit_penalized(
        formula, scores, run="run", folds=2, weights="weight" if case.pop("weighted") else None, **case
    )
    assert_allclose(fit.beta, expected, atol=1e-4)
    assert list(fit.beta == 0) == [value == 0 for value in expected]


def test_its_cross_validation_is_cv_glmnet(scores, r_values):
    fit = ss.fit_penalized(f"pos ~ {TERMS}", scores.assign(fold=(scores["run"] - 1) % 5), run="fold")
    expected, table = r_values["cv_glmnet"], fit.tables()["penalty_error"]
    for column in ("strength", "error", "std_error"):
        assert_allclose(table[column], expected[column], rtol=1e-4)
    assert fit.strength == pytest.approx(expected["1se"])


def test_runs_that_differ_only_by_luck_select_nothing_although_rows_would():
    rng = np.random.default_rng(0)
    knobs = (
        pd.DataFrame(rng.normal(size=(20, 25)))
        .add_prefix("k")
        .assign(run=range(20), luck=rng.normal(size=20))
    )
    data = knobs.loc[knobs.index.repeat(8)].assign(y=lambda d: d["luck"] + 0.1 * rng.normal(size=160))
    formula = "y ~ " + " + ".join(knobs.columns[:25])
    by_run, by_row = (ss.fit_penalized(formula, data, run=run, folds=4, l1_ratio=1) for run in ("run", None))
    assert (pd.Series(by_run.folds).groupby(data["run"].to_numpy()).nunique() == 1).all()
    assert np.count_nonzero(by_run.beta[1:]) <= 2 < 10 < np.count_nonzero(by_row.beta[1:])


def test_unpenalized_terms_keep_their_size_and_twins_get_no_credit(scores):
    scores["twice"] = 2 * scores["lr"]
    formula = "pos ~ lr + twice + steps + language"
    fit = ss.fit_penalized(formula, scores, run="run", folds=2, unpenalized="language", strength=50)
    table, means = fit.coefficients().set_index("term"), scores.groupby("language")["pos"].mean()
    assert table.loc["language[fi]", "estimate"] == pytest.approx(means["fi"] - means["et"], abs=1e-4)
    assert table.loc[["lr", "twice"], "estimate"].isna().all()
    assert set(fit.tables()["penalty_path"]["term"]) == {"steps"}


@pytest.mark.parametrize(
    ("formula", "options", "message"),
    [
        ("pos ~ lr + (1 | run)", {}, "no random terms"),
        ("pos ~ lr", {"l1_ratio": 2}, "l1_ratio=2"),
        ("pos ~ lr", {"fold": 3}, 'Did you mean "folds"'),
        ("errors ~ lr", {"family": "negative_binomial"}, "no negative_binomial family"),
    ],
)
def test_refusals(scores, formula, options, message):
    with pytest.raises(ss.SweepError, match=message):
        ss.fit_penalized(formula, scores, run="run", **options)
