"""Costs that span orders of magnitude. A configuration's three runs lie 0.2 apart on the log."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

from sweepstats.design.design import Design
from sweepstats.roles import Roles
from sweepstats.selection.pareto import pareto
from sweepstats.selection.ranking import Ranking
from sweepstats.selection.surrogate import Surrogate

CENTRES = 1e-7 * 4.0 ** np.arange(6)
RATIOS = np.exp([-0.2, 0, 0.2])
STD_ERROR, T = 0.2 / np.sqrt(3), stats.t.ppf(0.975, 12)
COST = Roles("cost", ("c",), replicate="seed", goal="min")


def costs(sign=1, baseline=1e-3):
    """The seeds take turns at being lucky, so that none has an effect of its own."""
    c, seed = np.divmod(np.arange(18), 3)
    data = pd.DataFrame({"c": c, "seed": seed, "cost": sign * CENTRES[c] * RATIOS[(c + seed) % 3]})
    old = pd.DataFrame({"seed": [0, 1, 2], "cost": sign * baseline * RATIOS**0.5})
    return Design.of(data, replace(COST, goal="min" if sign > 0 else "max"), baselines={"old": old})


def ends(centre, margin, sign, less=0.0):
    return approx(sorted(sign * (centre * np.exp([-margin, margin]) - less)), rel=1e-6, abs=0)


@pytest.mark.parametrize("sign", [1, -1])
def test_wide_costs_are_judged_on_their_log_and_reported_in_their_units(sign):
    ranking = Ranking(costs(sign))
    board, best, old = ranking.leaderboard(), ranking.best().iloc[0], ranking.baselines().iloc[0]
    assert board["tied"].tolist() == [True] + [False] * 5
    assert board["estimate"].to_numpy() == approx(sign * CENTRES)
    assert board["mean"].to_numpy() == approx(sign * CENTRES * RATIOS.mean())
    assert board.loc[0, ["conf_low", "conf_high"]].tolist() == ends(1e-7, T * STD_ERROR, sign)
    assert [best["observed"], best["estimate"], best["lead"]] == approx(sign * np.array([1e-7, 1e-7, -3e-7]))
    margin = stats.t.ppf(0.975, 24) * np.sqrt(2) * STD_ERROR
    # The baseline is steadier than the best, so it borrows the pooled variance.
    assert max(abs(old["conf_low"]), abs(old["conf_high"])) == approx(1e-3 * np.exp(margin) - 1e-7)
    runner_up = 1e-7 - sign * best[["lead_low", "lead_high"]].to_numpy(dtype=float)
    assert stats.gmean(runner_up) == approx(4e-7) and runner_up.min() > 1e-7
    assert [old["baseline_score"], old["estimate"]] == approx([sign * 1e-3, sign * (1e-7 - 1e-3)])
    assert old["conf_low"] < old["corrected"] < old["conf_high"]
    means = ranking.score_means()
    assert means["mean"].to_numpy() == approx(sign * np.r_[CENTRES, 1e-3])
    assert means["std_dev"].to_numpy() == approx(
        np.r_[CENTRES * RATIOS.std(ddof=1), 1e-3 * (RATIOS**0.5).std(ddof=1)]
    )
    assert ranking.tuning_curves()["estimate"].iloc[-1] == approx(sign * 1e-7)
    front = pareto({"cost": ranking.design, "again": ranking.design})
    assert front["estimate"].to_numpy()[::2] == approx(sign * CENTRES)


@pytest.mark.parametrize("sign", [1, -1])
def test_methods_differ_by_their_geometric_means(sign):
    design = costs(sign)
    data = design.data.assign(method=np.where(design.data["c"] < 3, "a", "b"), c=design.data["c"] % 3)
    ranking = Ranking(Design.of(data, replace(design.roles, factors=("method", "c"), method="method")))
    methods, pair = ranking.methods(), ranking.method_pairs().iloc[0]
    for column in ("estimate", "observed", "iqm"):
        assert methods[column].to_numpy() == approx(sign * CENTRES[[0, 3]])
    assert methods["sensitivity"].to_numpy() == approx(CENTRES[[1, 4]] - CENTRES[[0, 3]])
    assert pair["estimate"] == approx(sign * (CENTRES[0] - CENTRES[3]))
    margin = stats.t.ppf(0.975, 24) * np.sqrt(2) * STD_ERROR
    assert [pair["conf_low"], pair["conf_high"]] == ends(CENTRES[3], margin, -sign, CENTRES[0])


def test_a_baseline_of_no_cost_has_no_log():
    old = Ranking(costs(baseline=0)).baselines().iloc[0]
    assert old["estimate"] == approx(1e-7 * RATIOS.mean())


def test_the_surrogate_tells_small_costs_apart():
    surrogate = Surrogate(costs())
    assert surrogate.good_ranges()["levels"].tolist() == ["0"]
    predicted = surrogate.predict(pd.DataFrame({"c": range(6)}))
    assert predicted["estimate"].to_numpy() == approx(CENTRES, rel=0.2)
    assert (predicted["conf_low"] > CENTRES / 4).all()
