from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.stats import qmc

from benchmarks import planning as simulated
from benchmarks.selection import crossed
from sweepstats.analysis.power import detectable_effects
from sweepstats.cli import main
from sweepstats.config.space import Space
from sweepstats.design.planning.plan import make_plan
from sweepstats.selection.pilot import pilot_noise

SPACE = (
    "space: {lr: {low: 1e-5, high: 1e-2, log: true}, dropout: {low: 0, high: 0.3}, optimizer: [adam, sgd]}\n"
)


def plan(space, budget, **keys):
    return make_plan(Space.model_validate({"space": space, "budget": budget, **keys}))


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(*words, space=None):
        if space:
            (tmp_path / "space.yaml").write_text(space)
        with pytest.raises(SystemExit) as stop:
            main(words)
        return stop.value.code, "".join(capsys.readouterr())

    return run


@pytest.mark.parametrize(
    ("n_factors", "levels", "size"), [(7, [0, 1], 8), (11, [0, 1], 12), (4, list("abc"), 9)]
)
def test_known_orthogonal_arrays_are_found(n_factors, levels, size):
    runs = plan({f"x{i}": levels for i in range(n_factors)}, size).runs
    for pair in combinations(runs, 2):
        assert runs.value_counts(list(pair)).tolist() == [size // len(levels) ** 2] * len(levels) ** 2


@pytest.mark.parametrize("size", [30, 256])
def test_ranges_get_a_latin_hypercube_that_is_more_even_than_random_ones(size):
    runs = plan({"lr": {"low": 1e-5, "high": 0.01, "log": True}, "p": {"low": 0.99, "high": 1}}, size).runs
    unit = np.c_[(np.log10(runs["lr"].astype(float)) + 5) / 3, (runs["p"].astype(float) - 0.99) * 100]
    assert (np.arange(size) == np.sort((unit * size).astype(int), axis=0).T).all()
    assert qmc.discrepancy(unit) < min(
        qmc.discrepancy(qmc.LatinHypercube(2, rng=i).random(size)) for i in range(20)
    )


def test_a_large_part_of_a_grid_repeats_no_configuration():
    made = plan({"a": list(range(7)), "b": list("uvwxyz"), "c": list(range(7))}, 210)
    assert made.n_configurations == 210 and set(made.runs["b"].value_counts()) == {35}


def test_a_grid_that_fits_is_repeated_and_a_conditional_setting_is_blank_elsewhere():
    made = plan({"opt": ["adam", "sgd"], "momentum": {"values": [0, 0.9], "when": "opt == 'sgd'"}}, 11)
    assert (made.n_configurations, made.runs["seed"].tolist()) == (3, [1, 1, 1, 2, 2, 2, 3, 3, 3])
    assert made.runs["momentum"].isna().equals(made.runs["opt"] == "adam")


def test_the_budget_is_a_total_cost():
    runs = plan(
        {"epochs": {"low": 1, "high": 40}, "p": {"low": 0, "high": 1}}, 900, cost="epochs", seeds=2
    ).runs
    assert 900 - 2 * 40 < runs["epochs"].sum() <= 900
    assert all(type(value) is int for value in runs["epochs"]) and runs["p"].nunique() == len(runs) / 2


def test_two_labels_need_the_difference_that_rs_power_t_test_gives():
    assert detectable_effects(plan({"opt": ["a", "b"]}, 16))[0].change == approx(1.506645, rel=0.015)


def test_the_analysis_finds_the_stated_effects_four_times_in_five():
    found = simulated.power(simulated.SPACES["30 runs, two ranges"], 40, np.random.default_rng(0))
    assert found[["lr", "optimizer"]].mean() == approx(0.8, abs=0.12)


def test_a_pilot_tells_noise_that_averages_out_from_noise_that_does_not():
    noise = pilot_noise(crossed(np.random.default_rng(0), np.zeros(600), 4, 5, noise=2, run=1)[0])
    assert [noise.std_dev(1), noise.std_dev(), noise.std_dev(100)] == approx(np.sqrt([5, 2, 1.04]), rel=0.1)


def test_a_plan_is_written_and_can_be_checked(command, tmp_path):
    code, text = command("plan", "space.yaml", space=SPACE + "budget: 30\nnoise: 0.5")
    assert code == 0 and "between adam and sgd" in text
    runs = pd.read_csv("plan.csv")
    assert (list(runs), len(runs)) == (["lr", "dropout", "optimizer"], 30)
    assert command("plan", "space.yaml") == (0, text)
    runs.assign(optimizer=np.where(runs["lr"] > 3e-4, "sgd", "adam"), accuracy=None).to_csv(
        "bad.csv", index=False
    )
    for words in (["plan.csv"], ["plan.csv", "--factor", "lr", "--factor", "optimizer"]):
        code, text = command("check", *words)
        assert code == 0 and "no scores yet" in text and "Nothing in the design limits" in text
    code, text = command("check", "bad.csv")
    assert code == 0 and "Nothing in the design limits" not in text


def test_a_plan_that_was_filled_in_is_kept(command, tmp_path):
    (tmp_path / "plan.csv").write_text("lr,accuracy\n1,2\n")
    code, text = command("plan", "space.yaml", space=SPACE + "budget: 8")
    assert code == 2 and "will not be overwritten" in text
    assert (tmp_path / "plan.csv").read_text() == "lr,accuracy\n1,2\n"


def test_a_pilots_noise_is_in_the_scores_units(command):
    scores = {"lr": [1, 1, 2, 2, 3, 3], "seed": [1, 2] * 3, "accuracy": [70, 72, 75, 73, 80, 82]}
    pd.DataFrame(scores).to_csv("pilot.csv", index=False)
    assert "varies by 1.41" in command("plan", "space.yaml", space=SPACE + "budget: 20\npilot: pilot.csv")[1]


@pytest.mark.parametrize(
    ("space", "message"),
    [
        (SPACE + "budget: 1", "fewer than two"),
        (SPACE + "budget: 1e12", "100,000 runs"),
        (SPACE + "budgit: 9", 'Did you mean "budget"'),
        (SPACE + "budget: 9\ncost: width", '"width"'),
        (SPACE + "budget: 9\npilot: absent.csv", "absent.csv"),
        ("space: {lr: {low: 0, high: 1, log: true}}\nbudget: 9", "space.lr: a range with"),
        ("space: {lr: {min: 0, high: 1}}\nbudget: 9", "space.lr.min: unknown key"),
        ("space: {lr: [[1, 2], [3]]}\nbudget: 9", "space.lr"),
        ("space: {lr: 0.1}\nbudget: 9", "no setting varies"),
    ],
)
def test_a_bad_space_gets_a_message_and_no_file(command, tmp_path, space, message):
    code, text = command("plan", "space.yaml", space=space)
    assert code == 2 and message in text and not (tmp_path / "plan.csv").exists()


@pytest.mark.parametrize(
    "odd", ["time_mask: {low: 0, high: 100}", "mixup: {low: 0, high: 0.8}", "mixup: [0, 0.2]"]
)
def test_check_takes_no_setting_of_a_plan_for_its_score(command, odd):
    momentum = "momentum: {low: 0.5, high: 0.99, when: \"optimizer == 'sgd'\"}"
    space = f"space: {{optimizer: [adam, sgd], {momentum}, loss: [ce, focal], {odd}}}\nbudget: 24"
    assert command("plan", "space.yaml", space=space)[0] == 0
    code, text = command("check", "plan.csv")
    assert code == 0
    for words in (f"varies optimizer, momentum, loss and {odd.partition(':')[0]}", "exists only under sgd"):
        assert words in " ".join(text.split())


def test_check_leaves_out_what_follows_from_a_plans_settings(command, tmp_path):
    lines = [f"{width},{depth},{12 * depth * width**2}" for width in (64, 128, 256) for depth in (2, 3, 5)]
    (tmp_path / "mine.csv").write_text("\n".join(["width,depth,n_params", *lines]))
    assert "The plan varies width and depth." in command("check", "mine.csv")[1]
