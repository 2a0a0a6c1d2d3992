import numpy as np
import pandas as pd
import pytest

import sweepstats as ss
from sweepstats.design.audit import audit_design
from sweepstats.design.design import Design
from sweepstats.design.subgrids import find_subgrids
from sweepstats.roles import Roles
from tests.design.cases import tables
from tests.design.layouts import grid, ragged

LANGUAGES = list("abcdef")
FACTORS = ["steps", "vocab", "alpha"]


def only(findings, kind):
    (row,) = findings[findings.kind == kind].itertuples()
    return row


def test_a_full_grid_with_seeds_has_no_findings():
    assert ss.audit(grid(a=[1, 2, 3], b=list("xy"), seed=[1, 2]), ["a", "b"], replicate="seed").empty


def test_a_ragged_grid_has_empty_cells_and_no_failures():
    data = ragged(language=LANGUAGES, seed=[1, 2])
    found = ss.audit(data, FACTORS, ["language"], "seed")
    assert found.kind.tolist() == ["empty_cells", "correlated", "shared_run"]
    assert found.variables.tolist() == ["steps,alpha", "steps,alpha", "language"]
    assert found.message[0].startswith("alpha 0.3 and 0.4 were only run at steps 100k (12 of 36 combinations")
    assert "Sub-grids A and B" in found.message[0]
    assert f"r = {np.corrcoef(np.log(data.steps), data.alpha)[0, 1]:.2f}" in found.message[1]


def test_a_block_left_out_across_three_factors_is_no_failure():
    data = grid(a=range(6), b=range(6), c=range(6)).query("a < 3 or b < 3 or c < 3")
    assert set(ss.audit(data, list("abc")).kind) == {"empty_cells"}


def test_the_whole_study_has_empty_cells_and_conditions(uralic):
    factors = ["lapt_steps", "vocab_size", "lapt_alpha", "vocab_alpha"]
    found = ss.audit(uralic, factors, ["language"], "seed", per=["task", "setting"])
    assert found.stratum.nunique() == 6
    first = found[found.stratum == "uas / few-shot"]
    assert (first.kind.iloc[0], first.variables.iloc[0]) == ("empty_cells", "lapt_steps,lapt_alpha")
    assert "conditional" in set(first.kind)
    assert "failures_cluster" not in set(found.kind)


def test_a_multiple_cannot_be_separated():
    data = grid(g=list("abc"), x=[1, 2, 3, 4]).assign(w=lambda d: 2 * d.x)
    row = only(ss.audit(data, ["x", "w"], ["g"]), "aliased")
    assert (row.severity, row.variables) == ("problem", "x,w")
    assert row.message.startswith("x and w cannot be separated")


def test_momentum_exists_only_under_sgd():
    data = pd.DataFrame({"opt": ["sgd", "sgd", "adam", "adam"], "momentum": [0, 0.9, np.nan, np.nan]})
    found = ss.audit(data, ["opt", "momentum"])
    assert found.kind.tolist() == ["shared_run", "conditional"]
    assert found.message[1].startswith("momentum exists only under sgd")


@pytest.mark.parametrize(
    "data",
    [
        pd.DataFrame({"inner": ["b1", "b2", "g1", "g2"], "outer": ["bert", "bert", "gpt", "gpt"]}),
        pd.DataFrame({"inner": [1e-4, 2e-4, 4e-4, 0.1, 0.2, 0.4], "outer": ["adam"] * 3 + ["sgd"] * 3}),
    ],
)
def test_nested_factors(data):
    found = ss.audit(data, ["outer", "inner"])
    assert only(found, "nested").variables == "inner,outer"
    assert not {"aliased", "too_few_runs", "empty_cells"} & set(found.kind)


def test_groups_nested_in_a_factor():
    data = pd.DataFrame({"g": list("aabbccdd"), "opt": [0, 0, 0, 0, 1, 1, 1, 1]})
    found = ss.audit(data, ["opt"], ["g"])
    assert only(found, "nested").variables == "g,opt"
    assert only(found, "few_groups").variables == "g"


def test_one_at_a_time_levels():
    data = grid(a=range(3), b=range(3), c=range(3)).query("(a > 0) * 1 + (b > 0) * 1 + (c > 0) * 1 <= 1")
    assert "a 1 and 2; b 1 and 2" in only(ss.audit(data, list("abc")), "one_at_a_time").message


def test_groups_that_only_some_runs_were_scored_on():
    data = grid(width=[1, 2, 4], lr=[1, 2], task=LANGUAGES).query("task < 'e' or width == 2")
    found = ss.audit(data, ["width", "lr"], ["task"])
    assert "task e (2) and f (2)" in only(found, "partial_groups").message
    assert "failures_cluster" not in set(found.kind)


def test_checkpoints_share_a_run():
    data = grid(size=[1, 2, 4], step=range(10))
    found = audit_design(Design(data, Roles("y", ("size", "step"), checkpoint="step"), {}), [])["findings"]
    assert "30 scores come from 3 configurations" in only(found, "shared_run").message


@pytest.mark.parametrize(
    ("scores", "expected"),
    [
        (np.linspace(0.93, 0.995, 12), True),
        (np.linspace(93, 99.5, 12), True),
        (np.minimum(np.linspace(100, 900, 12), 500), True),
        (np.linspace(60, 90, 12), False),
        (np.arange(12) % 2, False),
    ],
)
def test_ceiling(scores, expected):
    found = ss.audit(pd.DataFrame({"x": range(12), "y": scores}), ["x"], response="y")
    assert ("ceiling" in set(found.kind)) == expected


def test_an_adaptive_search_is_told_from_a_random_one():
    rng = np.random.default_rng(0)
    random = pd.DataFrame({"lr": 10 ** rng.uniform(-5, -1, 100), "drop": rng.random(100)})
    adaptive = random.assign(lr=[*random.lr[:30], *10 ** rng.normal(-3, 0.2, 70)])
    assert ss.audit(random, list(random)).empty
    assert only(ss.audit(adaptive, list(random)), "search").variables == "lr"


@pytest.mark.parametrize("n_runs", [20, 40, 300])
@pytest.mark.parametrize("n_levels", [2, 4, 10_000])
def test_thirty_factors_are_no_flood(n_runs, n_levels):
    data = pd.DataFrame(np.random.default_rng(0).integers(0, n_levels, (n_runs, 30))).rename(columns=str)
    found = ss.audit(data, list(data))
    assert len(found) <= (0 if n_runs == 300 else 3)
    assert ("too_few_runs" in set(found.kind)) == (n_runs == 20)


def test_many_findings_of_a_kind_are_cut_short_but_name_everything():
    data = grid(**dict.fromkeys("abcde", (1, 2)))
    data = data.join(data.rename(columns=str.upper) * 3)
    found = ss.audit(data, list(data))
    assert found.kind.tolist() == ["aliased"] * 3
    assert set(",".join(found.variables).split(",")) == set(data)


def test_factors_that_never_vary():
    assert ss.audit(grid(lr=[1], seed=[1, 2]), ["lr"], replicate="seed").kind.tolist() == ["constant"]


def test_any_column_name_works():
    names = {"steps": "run", "vocab": "vocab size", "alpha": "β₁", "language": "stratum"}
    found = ss.audit(ragged(language=LANGUAGES).rename(columns=names), ["run", "vocab size", "β₁"], "stratum")
    assert only(found, "empty_cells").variables == "run,β₁"


def test_a_mistyped_column_is_refused():
    with pytest.raises(ss.SweepError, match='Did you mean "steps"'):
        ss.audit(ragged(), ["step"])


def test_coverage_lists_each_run_with_its_subgrids_and_the_failed_ones():
    data, roles = ragged(seed=[1, 2]), Roles("y", tuple(FACTORS))
    failed = pd.DataFrame({"steps": [400_000, 100_000], "vocab": 16, "alpha": 0.4})
    table = audit_design(Design(data, roles, {}, failed), find_subgrids(data, roles))["coverage"]
    runs = table[table.factor == "steps"]
    assert runs.subsets.value_counts().to_dict() == {"A": 12, "A,B": 6, "B": 6, "": 1}
    assert runs[runs.failed].level.tolist() == ["400k"]
    assert runs.n_scores.sum() == len(data)


@pytest.mark.parametrize("step", [1, 100_000])
def test_a_singular_fit_names_its_empty_terms_in_any_units(step):
    data = grid(x=[0, step, 2 * step], z=[-1, 1], g=range(8))
    # Each group has its own slope in x, and all have the same in z.
    data["y"] = data.g * (1 + 1.5 * data.x / step) + data.z * (1 + 0.1 * (data.x / step - 1) * (-1) ** data.g)
    found = tables(data, Roles("y", ("x", "z"), ("g",)), formula="y ~ x + z + (1 + x + z || g)")["findings"]
    assert "left for z by g." in only(found, "singular").message
