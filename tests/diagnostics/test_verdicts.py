"""Each check fires on data made to break its assumption, and is quiet on data that meets it."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import sweepstats as ss
from sweepstats.inference.diagnostics.diagnose import CHECKS, diagnose
from sweepstats.roles import Roles
from tests.diagnostics.sweeps import LINEAR, MIXED, ROLES, sweep


def checked(formula, data, roles=ROLES, **options):
    return diagnose(ss.fit(formula, data, **options), roles)["diagnostics"]


def row(table, name):
    return table[table["check"].str.contains(name)].iloc[0]


def remarks(table):
    return table.loc[table["verdict"].isin(["problem", "note"]), "check"].tolist()


def drifting(noise, correlation):
    return pd.Series(noise).ewm(alpha=1 - correlation, adjust=False).mean() / (1 - correlation)


BREAKS = {
    "Breusch": lambda d: d.signal + d.noise * np.exp(0.5 * d.a),
    "Levene": lambda d: d.signal + d.noise * np.where(d.group == "g2", 4, 1),
    "Shapiro": lambda d: d.signal + np.exp(d.noise),
    "lack of fit": lambda d: d.y + d.a**2,
    "influential run": lambda d: d.y - 15 * ((d.a == 2) & (d.b == 3)),
    "influential score": lambda d: d.y - 150 * (d.index == 0),
    "outliers": lambda d: d.y - 15 * d.index.isin([40, 170, 300]),
    "simulated": lambda d: np.exp(d.y),
}


@pytest.mark.parametrize("formula", [LINEAR, MIXED])
@pytest.mark.parametrize("name", BREAKS)
def test_fires(name, formula):
    found = row(checked(formula, sweep(mixed=formula == MIXED).assign(y=BREAKS[name])), name)
    assert found["verdict"] in ("problem", "note")
    assert found["remedy"]


@pytest.mark.parametrize("formula", [LINEAR, "y ~ a + b + (1 | group)"])
def test_drift_down_the_file(formula):
    data = sweep().assign(y=lambda d: d.signal + drifting(d.noise, 0.7))
    assert row(checked(formula, data), "Durbin")["verdict"] == "problem"


def test_checkpoints_are_put_in_order_within_each_run():
    data = sweep(levels=(4, 30), groups=2, seeds=2).sort_values(["a", "group", "seed", "b"])
    roles = Roles("y", ("a", "b"), ("group",), "seed", checkpoint="b")
    drifted = data.assign(y=lambda d: d.signal + drifting(d.noise, 0.7)).sample(frac=1, random_state=0)
    assert row(checked(LINEAR, drifted), "Durbin")["verdict"] == "ok"
    found = row(checked(LINEAR, drifted, roles), "Durbin")
    assert found["verdict"] == "problem"
    assert found["statistic"] == pytest.approx(2 * (1 - 0.7), abs=0.15)
    assert row(checked(LINEAR, data, roles), "Durbin")["verdict"] == "ok"


def test_a_model_that_ignores_shared_runs():
    data = sweep(mixed=True)
    data["y"] += np.random.default_rng(1).normal(size=20).repeat(18)
    table = checked("y ~ a + b + (a | group)", data)
    assert (table["check"][0], table["verdict"][0]) == ("independence (residual ICC)", "problem")
    assert "share a run" in table["message"][0]
    assert row(checked(MIXED, data), "independence")["verdict"] == "ok"


def test_messages_name_the_culprit_in_the_users_units():
    data = sweep(mixed=True).assign(y=BREAKS["influential run"])
    original = data.assign(a=100_000 * 2 ** (data.a + 2))
    table = diagnose(ss.fit(MIXED, data.iloc[5:]), ROLES, data=original)["diagnostics"]
    assert "a = 1.6M and b = 3" in row(table, "influential run")["message"]
    assert "group = g2 is" in row(checked(LINEAR, sweep().assign(y=BREAKS["Levene"])), "Levene")["message"]


@pytest.mark.parametrize("formula", [LINEAR, MIXED])
def test_quiet_on_clean_data(formula):
    tables = [checked(formula, sweep(seed, mixed=formula == MIXED)) for seed in range(12)]
    assert sum(bool(remarks(table)) for table in tables) <= 2  # 3 or more has a chance of 2% at a rate of 5%


def test_groups_with_fewer_seeds_do_not_look_less_noisy():
    data = sweep(mixed=True, levels=(8, 6), seeds=4)
    data["y"] += np.random.default_rng(1).normal(0, 3, len(data) // 4).repeat(4)
    data = data[(data.seed == 0) | (data.group > "g2")]
    assert row(checked(MIXED, data), "Levene")["verdict"] == "ok"


def test_trifles_in_large_data_are_detected_and_not_flagged():
    data = sweep(levels=(10, 10), groups=50, seeds=20)
    noise = drifting(data.noise, 0.04) * (1 + 0.01 * data.a) * np.where(data.group == "g2", 1.2, 1)
    table = checked(LINEAR, data.assign(y=data.signal + noise + 0.03 * noise**2 + 0.003 * data.a**2))
    assert remarks(table) == []
    for name in ("Durbin", "Breusch", "Levene", "Shapiro", "lack of fit"):
        assert "too small to matter" in row(table, name)["message"], name


def draw(family, data, spread=0.0):
    rng = np.random.default_rng(3)
    eta = 0.3 * data.signal + spread * data.noise
    if family == "binomial":
        return rng.binomial(30, expit(eta - 1))
    shape = {"poisson": 1e9, "negative_binomial": 3, "gamma": 3}[family]
    rate = rng.gamma(shape, np.exp(eta + 1) / shape)
    return rate if family == "gamma" else rng.poisson(rate)


@pytest.mark.parametrize(
    ("family", "formula"),
    [(family, LINEAR) for family in ("binomial", "poisson", "negative_binomial", "gamma")]
    + [(family, MIXED) for family in ("binomial", "poisson")],
)
def test_quiet_on_clean_data_of_other_families(family, formula):
    data = sweep(mixed=formula == MIXED)
    trials = 30 if family == "binomial" else None
    table = checked(formula, data.assign(y=draw(family, data)), family=family, trials=trials)
    assert remarks(table) == []
    assert row(table, "Shapiro")["verdict"] == "ok"
    assert row(table, "Levene")["message"].startswith(f"Not checked, because the {family} family")


@pytest.mark.parametrize("family", ["binomial", "poisson"])
def test_overdispersion(family):
    data = sweep()
    trials = 30 if family == "binomial" else None
    table = checked(LINEAR, data.assign(y=draw(family, data, spread=0.8)), family=family, trials=trials)
    assert (table["check"][0], table["verdict"][0]) == ("overdispersion", "problem")
    assert "simulated scores" in remarks(table)


def test_pass_or_fail_scores():
    data = sweep().assign(y=lambda d: (d.signal + 2 * d.noise > 3).astype(int))
    table = checked(LINEAR, data, family="binomial", link="probit")
    assert remarks(table) == []
    assert "0 or 1" in row(table, "overdispersion")["message"]


def test_robust_errors_lower_the_verdict():
    data = sweep().assign(y=BREAKS["Breusch"])
    assert row(checked(LINEAR, data), "Breusch")["verdict"] == "problem"
    assert row(checked(LINEAR, data, errors="robust"), "Breusch")["verdict"] == "note"


def test_a_leaderboard_is_not_a_time_series():
    found = row(checked(LINEAR, sweep().sort_values("y")), "Durbin")
    assert found["message"] == "Not checked, because the rows are sorted by their score."


@pytest.mark.parametrize("y", [[1, 3, 2], [1, 3, 2, 5], [1, 3, 2, 5, 4, 7], [0, 1, 0, 1, 0, 1, 0, 1]])
@pytest.mark.parametrize("formula", ["y ~ x", "y ~ 1"])
def test_tiny_data_gets_reasons_and_no_warnings(formula, y, recwarn):
    table = checked(formula, pd.DataFrame({"x": range(len(y)), "y": y}), None)
    assert table["rank"].tolist() == list(range(1, len(CHECKS) + 1))
    unchecked = table[table["verdict"] == "not checked"]
    assert len(unchecked) >= 3
    assert unchecked["message"].str.startswith("Not checked, because ").all()
    assert table.loc[table["verdict"] != "not checked", "p_value"].between(0, 1).all()
    assert not recwarn.list


def test_plot_tables_stay_small_and_keep_the_extremes():
    data = sweep(groups=50, seeds=10)
    data.loc[1234, "y"] += 30
    tables = diagnose(ss.fit(LINEAR, data), ROLES)
    assert len(tables["residuals"]) <= 600
    assert tables["residuals"].set_index("position")["residual"].idxmax() == 1235
    assert all(first.equals(tables[name]) for name, first in diagnose(ss.fit(LINEAR, data), ROLES).items())


def test_an_unknown_order_is_refused():
    with pytest.raises(ss.SweepError, match='no column "sed"'):
        diagnose(ss.fit(LINEAR, sweep()), order="sed")


def test_levels_that_were_run_once_do_not_look_free_of_noise():
    data = sweep(levels=(2, 2), seeds=2).assign(variant="base")
    data.loc[data.index[::3], "variant"] = [f"v{i}" for i in range(16)]
    tables = diagnose(ss.fit("y ~ a + b + variant", data))
    assert remarks(tables["diagnostics"]) == []
    assert len(tables["residuals"]) == len(data) - 16


def test_the_automatic_model_is_checked_under_its_own_roles():
    data = sweep(mixed=True).assign(y=BREAKS["influential run"], a=lambda d: 2 ** (d.a + 6))
    table = diagnose(ss.fit_sweep(data, "y", ["a", "b"], "group", "seed"))["diagnostics"]
    assert "The run with a = 256 and b = 3" in row(table, "influential run")["message"]
