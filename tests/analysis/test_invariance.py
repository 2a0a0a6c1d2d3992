"""Changes to a sweep that carry no information must change no answer."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import sweepstats as ss

FACTORS = ["lr", "layers", "opt"]
NUMBERS = ["estimate", "conf_low", "conf_high", "p_value", "fixed_estimate", "fixed_p_value"]


@pytest.fixture(params=product(["grid", "search"], range(2)), ids=lambda case: f"{case[0]}-{case[1]}")
def sweep(request):
    """Scores on six languages, with a curve, a slope and a label. Two configurations diverged."""
    kind, seed = request.param
    rng = np.random.default_rng(seed)
    settings = list(product([1e-5, 1e-4, 1e-3, 1e-2], [2, 4, 8], ["adam", "sgd"]))
    if kind == "search":
        settings = [(10 ** rng.uniform(-5, -2), layers, opt) for _, layers, opt in settings * 2]
    data = pd.DataFrame(settings, columns=FACTORS).merge(pd.Series(list("abcdef"), name="lang"), "cross")
    run, language = data.index // 6, data.index % 6
    mean = 70 - (np.log10(data["lr"]) + 3.3) ** 2 + np.log2(data["layers"]) + 0.5 * (data["opt"] == "sgd")
    mean += rng.normal(0, 4, 6)[language] + rng.normal(0, 0.3, len(settings))[run]
    diverged = run.isin(rng.choice(len(settings), 2, replace=False))
    return data.assign(y=np.where(diverged, 10, mean) + rng.normal(0, 0.4, len(data)))


def answers(data, factors=FACTORS, goal="max"):
    fit = ss.fit_sweep(data, "y", factors, "lang", goal=goal)
    return fit.effects().set_index("factor").loc[FACTORS], fit.best()[FACTORS]


def assert_same(found, expected, columns=("shape", "from_level", "to_level", "verdict", "optimum", *NUMBERS)):
    assert_frame_equal(found[0][list(columns)], expected[0][list(columns)], rtol=2e-3, atol=1e-8)
    assert_frame_equal(found[1], expected[1], check_dtype=False)


def test_making_the_collapsed_runs_worse(sweep):
    worse = sweep.assign(y=sweep["y"].where(sweep["y"] > 20, sweep["y"] - 1e6))
    assert_same(answers(worse), answers(sweep))


def test_adding_groups_that_were_scored_at_one_configuration(sweep):
    one = sweep[sweep["y"] > 20].iloc[[0] * 20]
    lone = one.assign(lang=[f"lone {at}" for at in range(20)], y=np.linspace(30, 99, 20))
    assert_same(answers(pd.concat([sweep, lone])), answers(sweep))


def test_flipping_both_sign_and_goal(sweep):
    (flipped, best), (plain, expected) = answers(sweep.assign(y=-sweep["y"]), goal="min"), answers(sweep)
    flipped[["estimate", "fixed_estimate"]] *= -1
    flipped[["conf_low", "conf_high"]] = -flipped[["conf_high", "conf_low"]].to_numpy()
    assert_same((flipped, best), (plain, expected))


def test_rescaling_a_factor(sweep):
    effects, best = answers(sweep.assign(lr=sweep["lr"] * 1000))
    effects.loc["lr", "optimum"] /= 1000
    rescaled = effects, best.assign(lr=best["lr"].astype(float) / 1000)
    assert_same(rescaled, answers(sweep), ["shape", "verdict", "optimum", *NUMBERS])


def test_reordering_rows_and_columns(sweep):
    shuffled = sweep.sample(frac=1, random_state=0)[sweep.columns[::-1]]
    assert_same(answers(shuffled, FACTORS[::-1]), answers(sweep))


def test_duplicating_a_column(sweep):
    def effects(data):
        found = ss.analyze(data, response="y", goal="max", groups=["lang"]).tables
        return found["effects"].query("subset == 'all'").set_index("factor"), found["best"][FACTORS]

    assert_same(effects(sweep.assign(learning_rate=sweep["lr"])), effects(sweep))
