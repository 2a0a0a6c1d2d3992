import numpy as np
import pandas as pd
import pytest

import sweepstats as ss
from sweepstats.design.collapse import find_collapsed
from tests.design.layouts import grid

RATES = [1e-5, 1e-4, 1e-3, 1e-2, 1e-1]


def clusters(findings):
    return findings[findings.kind == "failures_cluster"]


def search(seed, n=40):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {"lr": 10 ** rng.uniform(-5, -1, n), "drop": rng.random(n), "opt": rng.choice(list("ab"), n)}
    )


def test_failed_runs_at_high_lr_in_a_search():
    data = search(0).sort_values("lr")
    (found,) = clusters(ss.audit(data[:-4], list(data), failed=data[-4:])).itertuples()
    assert found.variables == "lr"
    assert found.message.startswith("Of 40 runs, 4 left no score, and their share depends on lr")


def test_blank_scores_at_the_highest_level_of_a_small_grid():
    data = grid(lr=RATES[:3], batch=[16, 32]).assign(y=[1, 2, 3, 4, np.nan, np.nan])
    assert clusters(ss.audit(data, ["lr", "batch"], response="y")).variables.tolist() == ["lr"]


def test_a_run_with_one_blank_score_has_not_failed():
    data = grid(lr=RATES, g=list("abcde")).assign(y=[np.nan, *range(200, 224)])
    assert set(ss.audit(data, ["lr"], ["g"], response="y").kind) == {"shared_run", "partial_groups"}


def test_failures_at_random_are_counted_and_seldom_flagged():
    kinds = [set(ss.audit((d := search(seed))[6:], list(d), failed=d[:6]).kind) for seed in range(40)]
    assert sum("failed_runs" in found for found in kinds) >= 36


@pytest.mark.parametrize("unit", [{}, {"seed": range(3)}], ids=["runs", "seeds"])
def test_holes_cluster_only_when_they_depend_on_a_setting(unit):
    full = grid(lr=RATES, batch=[16, 32, 64], decay=[0, 0.1, 0.2], warmup=[0, 1], **unit)
    draw = np.random.default_rng(0).random(len(full))
    roles = {"factors": list(full)[:4], "replicate": next(iter(unit), None)}
    diverged = clusters(ss.audit(full[draw > np.where(full.lr > 5e-3, 0.5, 0.02)], **roles))
    assert diverged.variables.tolist() == ["lr"]
    assert clusters(ss.audit(full[draw > 0.2], **roles)).empty


def test_fewer_seeds_for_the_costly_size_are_no_failure():
    data = grid(size=[1, 2, 4], lr=RATES, decay=[0, 1], seed=range(5)).query("size < 4 or seed < 2")
    assert clusters(ss.audit(data, ["size", "lr", "decay"], replicate="seed")).empty


def test_the_ppo_sweep_lost_its_runs_at_high_actor_lr(shared_data):
    data = pd.read_csv(shared_data / "wild" / "ppo_sensitivity.csv")
    found = ss.audit(data, ["alg_type", "gae_lambda", "ent_coef", "actor_lr", "critic_lr"], ["env_name"])
    assert found.kind[0] == "failures_cluster"
    assert "cluster at high actor_lr" in found.message[0]


def test_methods_far_below_a_precise_best_one_are_an_effect():
    rng, method = np.random.default_rng(0), np.repeat([0, 1, 2], 10)
    merit = np.array([4.5, 2.8, 1.9])[method] + rng.normal(0, np.array([0.03, 0.3, 0.3])[method])
    assert not find_collapsed(merit, np.zeros(30, dtype=int), np.arange(30), [method]).any()


def test_a_combination_whose_runs_all_failed_was_not_never_run():
    data = grid(lr=[1e-4, 3e-4, 1e-3, 3e-3], depth=[4, 8, 12], seed=[1, 2, 3])
    data = data[["lr", "depth", "seed"]].assign(acc=np.random.default_rng(0).normal(70, 1, 36))
    broke = (data["lr"] == 3e-3) & (data["depth"] == 12)
    for runs, words in [
        (data.assign(acc=data["acc"].mask(broke)), "never scored"),
        (data[~broke], "never run"),
    ]:
        found = ss.analyze(runs).tables["findings"]
        assert words in found.loc[found["kind"] == "empty_cells", "message"].item()
