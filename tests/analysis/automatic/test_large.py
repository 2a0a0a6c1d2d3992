"""What changes with size: sparse matrices, thinned curves and pooled rows must leave the answers alone."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats

import sweepstats as ss
from sweepstats.inference.by_level import ByLevel
from sweepstats.models import group_slopes, irls, matrices, problem


def leaderboard(grid, n_models, n_tasks, n_seeds=1):
    models, tasks = [f"m{at:03}" for at in range(n_models)], [f"t{at:02}" for at in range(n_tasks)]
    data, random = grid(model=models, task=tasks, seed=range(n_seeds)), np.random.default_rng(1)
    effects = sum(
        random.normal(0, 3, data[name].nunique())[pd.factorize(data[name])[0]] for name in ("model", "task")
    )
    return data.assign(accuracy=60 + effects + data["noise"])


def test_many_labels_give_the_two_way_anova(grid):
    data = leaderboard(grid, 160, 24)
    fit = ss.fit_sweep(data, "accuracy", ["model"], ["task"])
    assert sparse.issparse(fit.x)
    table = data.pivot(index="model", columns="task", values="accuracy").to_numpy()
    residuals = table - table.mean(axis=0) - table.mean(axis=1, keepdims=True) + table.mean()
    noise = np.sum(residuals**2) / (159 * 23)
    test, effect = fit.factor_tests().iloc[0], fit.effects().iloc[0]
    assert [test.statistic, test.df] == pytest.approx(
        [24 * table.mean(axis=1).var(ddof=1) / noise, 159 * 23], 1e-5
    )
    assert effect.estimate == pytest.approx(np.ptp(table.mean(axis=1)))
    gaps = table[int(effect.to_level[1:])] - table[int(effect.from_level[1:])]
    assert fit.group_changes()["estimate"].to_numpy() == pytest.approx(gaps, abs=1e-7)


@pytest.mark.parametrize(
    ("family", "n_tasks"), [("gaussian", 6), ("binomial", 6), ("gaussian", 1), ("gaussian", 2)]
)
def test_a_sparse_matrix_changes_no_table(grid, monkeypatch, family, n_tasks):
    data = leaderboard(grid, 24, n_tasks, 3).drop(index=[0, 1, 30, 47])
    if n_tasks == 1:  # Heavy tails, which call for robust errors.
        data["accuracy"] += data["noise"] ** 3
    if family == "binomial":
        data["accuracy"] = np.random.default_rng(2).binomial(200, data["accuracy"] / 100)

    def tables():
        trials = 200 if family == "binomial" else None
        fit = ss.fit_sweep(data, "accuracy", ["model"], ["task"], "seed", family=family, trials=trials)
        return sparse.issparse(fit.x), fit.tables() | ss.diagnose(fit)

    was_sparse, expected = tables()
    for module in (matrices, problem):
        monkeypatch.setattr(module, "LARGE", 0)
    is_sparse, found = tables()
    assert is_sparse
    assert not was_sparse
    for name, table in expected.items():
        pd.testing.assert_frame_equal(found[name], table, rtol=1e-3, atol=1e-5, obj=name)


def test_a_formula_with_many_labels_gives_their_means(grid):
    data = leaderboard(grid, 210, 5).drop(columns=["noise", "seed"])
    written = {"mine": {"formula": "accuracy ~ 0 + model + (1 | task)"}}
    assert sparse.issparse(ss.fit(written["mine"]["formula"], data).x)
    tables = ss.analyze(
        data, response="accuracy", factors=["model"], groups=["task"], analyses=written
    ).tables
    means = data.groupby("model")["accuracy"].mean().to_numpy()
    assert tables["coefficients"]["estimate"].to_numpy() == pytest.approx(means)
    assert tables["factor_tests"]["design_p_value"].item() < 1e-6
    assert not tables["findings"]["kind"].isin(["internal_error", "not_computed"]).any()


def test_tests_within_groups_that_are_too_large_are_declared(grid, monkeypatch):
    monkeypatch.setattr(group_slopes, "MOST_OPERATIONS", 0)
    data = leaderboard(grid, 4, 5, 2).drop(columns="noise")
    tables = ss.analyze(
        data, response="accuracy", factors=["model"], groups=["task"], replicate="seed"
    ).tables
    assert tables["findings"]["message"].str.startswith("The tests within each task: not computed").any()
    assert tables["group_changes"]["estimate"].notna().all()


def test_each_levels_least_squares_knows_what_it_cannot_estimate():
    random, codes = np.random.default_rng(0), np.repeat([0, 1, 2], 10)
    x, y = np.column_stack([np.ones(30), random.normal(size=(30, 2)) * [1e-4, 1e5]]), random.normal(size=30)
    x[codes == 2, 2] = 7
    own = ByLevel.of(x, np.arange(3), y, np.ones(30), codes).contrasts(np.eye(3))
    assert own[0] == pytest.approx(np.linalg.lstsq(x[:10], y[:10])[0], rel=1e-6)
    assert own[2, 1] == pytest.approx(stats.linregress(x[20:, 1], y[20:]).slope, rel=1e-6)
    assert np.isnan(own[2, [0, 2]]).all()


def test_pooling_equal_rows_keeps_a_glms_estimates(grid):
    data = grid(model=["a", "b", "c"], item=range(irls._MANY_ROWS // 2))
    data["correct"] = (data["noise"] > data["model"].map({"a": -1, "b": 0, "c": 0.5})).astype(int)
    shares = data.groupby("model")["correct"].mean().to_numpy()
    fit = ss.fit("correct ~ 0 + model", data, family="binomial")
    assert fit.beta == pytest.approx(np.log(shares / (1 - shares)), abs=1e-8)


def test_long_curves_are_thinned_and_keep_their_ends(grid):
    data = grid(width=[1, 2, 3, 4, 5], seed=range(8), step=np.arange(1, 1002) * 10)
    data["accuracy"] = 50 + data["width"] + data["step"] / 1000 + data["noise"] / 10
    fit = ss.fit_sweep(data, "accuracy", ["width"], replicate="seed", checkpoint="step", scale="none")
    assert fit.n_obs == 40 * 501
    assert fit.model_terms()["reason"].str.contains("20,040 of 40,040 scores").any()
    step = fit.effects().set_index("factor").loc["step"]
    assert (step.from_level, step.to_level) == ("10", "10010")
    assert step.estimate == pytest.approx(10, abs=0.05)


@pytest.mark.parametrize(("n_factors", "levels"), [(12, [0.0, 1.0]), (7, ["a", "b", "c"])])
def test_a_formula_with_too_many_columns_is_refused(n_factors, levels):
    random = np.random.default_rng(0)
    data = pd.DataFrame({f"x{at}": random.choice(levels, 200) for at in range(n_factors)})
    with pytest.raises(ss.SweepError, match="1,000"):
        ss.fit(f"y ~ {' * '.join(data)}", data.assign(y=random.normal(size=200)))
