import numpy as np
import pandas as pd
import pytest

from sweepstats import SweepError
from sweepstats.analysis.proposals import next_runs
from sweepstats.config.analysis import NextRuns
from tests.design.cases import FACTORS, cases, scored
from tests.design.layouts import grid, ragged


def propose(data, factors=FACTORS, cost="1", budget=None, failed=None, **roles):
    return next_runs(cases(data, factors, **roles)[0], NextRuns(cost=cost, budget=budget), failed)


def test_proposals_are_untried_and_within_the_budget():
    data = scored(ragged(g=list("abcde")), 0)
    table = propose(data, cost="steps", budget=1e6, groups=["g"])
    assert table["rank"].tolist() == list(range(1, len(table) + 1))
    assert 8e5 < table.cost.sum() <= 1e6
    assert (table.cost == table.steps).all()
    assert table.merge(data).empty
    assert not table.duplicated(list(FACTORS)).any()
    assert (table.gain > 0).all()
    assert (table.power_after > table.power_before).all()


def test_the_promised_error_is_that_of_generalized_least_squares():
    rng = np.random.default_rng(1)
    full = grid(a=[0, 1], b=[0, 1], c=[0, 1], d=[0, 1], g=range(5), seed=range(2))
    run = full.index // 10
    full = scored(full, rng.normal(size=16)[run] + rng.normal(size=5)[full.g] * (1 + full.a))
    (case,) = cases(full[~run.isin([3, 7, 12, 13, 14])], "abcd", ["g"], "seed")
    table = next_runs(case, NextRuns(budget=2))

    def variances(rows):
        covariance = np.zeros((len(rows),) * 2)
        for group, term, std_dev in case.fit.variance().itertuples(index=False):
            columns = group.replace("run", "a:b:c:d").replace("Residual", "a:b:c:d:g:seed").split(":")
            level = rows.groupby(columns).ngroup().to_numpy()
            z = (rows[term] - case.data[term].mean()).to_numpy() if term in rows else np.ones(len(rows))
            covariance += std_dev**2 * (level[:, None] == level) * np.outer(z, z)
        x = np.column_stack([np.ones(len(rows)), rows[list("abcd")]])
        return np.linalg.inv(x.T @ np.linalg.solve(covariance, x)).diagonal()[1:]

    after = variances(pd.concat([case.data, full.merge(table[list("abcd")])]))
    assert table.std_error_ratio[1] == pytest.approx(np.sqrt(np.mean(after / variances(case.data))))


def test_one_costly_run_wins_when_it_does_more_than_a_cheap_one():
    data = grid(a=[0, 1, 2], b=[0, 1, 2], seed=range(3)).query("(a != 1 or b != 1) and (a < 2 or b < 2)")
    table = propose(scored(data, data.a + data.b), "ab", "ifelse(a == 1, 0.01, 1)", 1, replicate="seed")
    assert table.settings.tolist() == ["a 2, b 2"]


def test_a_conditional_factor_is_set_only_where_it_applies():
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"opt": ["sgd", "adam"] * 15, "lr": 10 ** rng.uniform(-4, -1, 30), "n": range(30)})
    data["cost"] = np.where(data.opt == "sgd", rng.random(30), np.nan)
    table = propose(scored(data, 0), list(data), budget=12)
    assert (table["cost (factor)"].isna() == (table.opt == "adam")).all()
    assert table.opt.nunique() == 2
    assert table.lr.between(data.lr.min(), data.lr.max()).all()


def test_tied_factors_stay_tied():
    data = ragged().assign(size=lambda d: d.vocab.map({16: "S", 32: "M", 64: "L"}))
    table = propose(scored(data, 0), [*FACTORS, "size"], budget=12)
    assert set(zip(table.vocab, table["size"], strict=True)) == {(16, "S"), (32, "M"), (64, "L")}


def test_settings_where_runs_fail_are_not_proposed():
    data = ragged()
    failed = grid(steps=[400_000], vocab=[16, 32, 64], alpha=[0.4])
    table = propose(scored(data, 0), budget=20, failed=failed)
    assert len(table) > 0
    assert table.merge(failed).empty


def test_a_full_grid_gets_levels_in_between():
    table = propose(
        scored(grid(layers=[2, 4], heads=[1, 2], seed=range(3)), 0), ["layers", "heads"], budget=9
    )
    assert sorted(table.settings) == ["layers 3, heads 1", "layers 3, heads 2"]


def test_a_run_costs_its_last_checkpoint():
    data = scored(grid(size=[1, 2, 4], wd=[0, 1], step=[1, 2, 5]).query("size < 4 or wd == 0"), 0)
    table = propose(data, ["size", "wd", "step"], "size * step", checkpoint="step")
    assert (table.settings.tolist(), table.cost.tolist()) == (["size 4, wd 1"], [20])


@pytest.mark.parametrize(
    ("cost", "words"), [("step", "Did you mean"), ("y", "not a factor"), ("-steps", "positive")]
)
def test_a_bad_cost_is_refused(cost, words):
    with pytest.raises(SweepError, match=f"next_runs.cost.*{words}"):
        propose(scored(ragged(), 0), cost=cost)
