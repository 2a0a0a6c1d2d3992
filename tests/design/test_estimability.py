import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from sweepstats.design.audit import audit_design
from sweepstats.design.design import Design
from sweepstats.design.estimability import alias_sets
from sweepstats.design.scales import choose_scales
from sweepstats.roles import Roles
from tests.design.layouts import grid, ragged


def estimable(data):
    scales = choose_scales(data, data.columns, "auto")
    return audit_design(Design(data, Roles("y", tuple(data)), scales), [])["estimable"].set_index("effect")


def test_gvif_equals_cars():
    expected = json.loads((Path(__file__).parents[1] / "reference" / "vif.json").read_text())
    data = grid(lr=[1, 2, 4, 8], opt=["adam", "lion", "sgd"], size=list("LMS"), drop=[0, 0.1, 0.2]).query(
        "(lr < 4 or opt != 'sgd') and (size != 'L' or opt == 'adam') and (drop == 0 or lr > 1 or size == 'S')"
    )
    assert estimable(data).vif[list(expected)].to_dict() == pytest.approx(expected, rel=1e-9)


def test_a_full_grid_estimates_everything_without_inflation():
    table = estimable(grid(a=[1, 2, 3], b=list("xyz"), c=[1, 2, 3]))
    assert table.estimable.all()
    assert table.vif.to_numpy() == pytest.approx(1)


def test_what_a_ragged_grid_can_and_cannot_estimate():
    assert "8 of their 12" in estimable(ragged()).reason["steps:alpha"]
    labelled = estimable(ragged().astype({"steps": str, "alpha": str}))
    assert labelled.estimable[["steps", "alpha", "steps:vocab"]].all()
    assert not labelled.estimable["steps:alpha"]


def test_one_at_a_time_gives_no_interaction_and_two_levels_no_curve():
    table = estimable(pd.DataFrame({"a": [1, 2, 3, 1], "b": [1, 1, 1, 2], "c": 5}))
    assert table.estimable.to_dict() == {
        "a": True,
        "b": True,
        "c": False,
        "a (curvature)": True,
        "b (curvature)": False,
        "a:b": False,
    }


@pytest.mark.parametrize(
    ("derive", "expected"),
    [
        (lambda d: 2 * d.a, "aw"),
        (lambda d: 1e-9 * d.a + 1e-3, "aw"),
        (lambda d: np.sqrt(d.a), "aw"),
        (lambda d: d.a.map({1: "S", 2: "M", 5: "L"}), "aw"),
        (lambda d: d.a + 3 * d.b, "abw"),
        (lambda d: d.a * d.b, "abw"),
    ],
    ids=["multiple", "tiny", "curve", "label", "sum", "product"],
)
def test_aliases_name_exactly_those_involved(derive, expected):
    data = grid(a=[1, 2, 5], b=[10, 20, 30], c=[1, 2]).assign(w=derive)
    sets = alias_sets(Design.of(data, Roles("y", tuple(data))))
    assert ["".join(sorted(names)) for names in sets] == [expected]
    assert estimable(data).estimable[list("abcw")].tolist() == [name not in expected for name in "abcw"]


def test_many_factors_give_a_short_table():
    table = estimable(pd.DataFrame(np.random.default_rng(0).random((100, 30))).rename(columns=str))
    assert len(table) == 61
    assert table.index[-1] == "435 other pairs"
