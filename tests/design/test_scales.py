import json
from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest

from sweepstats import SweepError
from sweepstats.design.scales import Scale, apply_scales, choose_scales, scales_table


def scale_of(values, name="auto"):
    return choose_scales(pd.DataFrame({"x": values}), ["x"], name)["x"]


@pytest.mark.parametrize(
    ("name", "expected", "unit"),
    [
        ("none", [1e5, 2e5, 4e5], "per unit"),
        ("min", [1, 2, 4], "per 100k"),
        ("log2", np.log2([1e5, 2e5, 4e5]), "per doubling"),
        ("log10", np.log10([1e5, 2e5, 4e5]), "per tenfold increase"),
        ("center", np.array([-4, -1, 5]) * 1e5 / 3, "per unit"),
        ("zscore", np.array([-4, -1, 5]) / np.sqrt(21), "per standard deviation (152,753)"),
        ("auto", [-1, 0, 1], "per doubling"),
    ],
)
def test_each_scale_its_unit_and_its_inverse(name, expected, unit):
    steps = [100_000, 200_000, 400_000]
    scale = scale_of(steps, name)
    assert scale.apply(steps) == pytest.approx(expected)
    assert scale.invert(expected) == pytest.approx(steps)
    assert scale.unit == unit
    assert Scale(**json.loads(json.dumps(asdict(scale)))) == scale


@pytest.mark.parametrize(
    ("values", "unit"),
    [
        ([16386, 32770, 65538], "per doubling"),
        ([32000, 64000], "per doubling"),
        ([1e-5, 3e-5, 1e-4, 3e-4], "per tenfold increase"),
        ([0.1, 0.2, 0.3, 0.4], "per 0.1"),
        ([0.05, 0.1, 0.2, 0.3, 0.4], "per 0.1"),
        ([0, 100_000, 200_000, 400_000], "per 100k"),
        ([0, 0.01, 0.1], "per 0.01"),
        ([0.001, *np.arange(1, 10) / 10], "per 0.1"),
        ([0, 1e-4, 1e-3, 1e-2], "per tenfold increase (0 counts as 1e-5)"),
        ([-2, 0, 2], "per 2"),
        ([0, 1], "per unit"),
        ([7, 7], "per unit"),
    ],
)
def test_auto_follows_the_spacing_is_centred_and_loses_no_row(values, unit):
    scale = scale_of(values)
    scaled = scale.apply(values)
    assert scale.unit == unit
    assert scaled.mean() == pytest.approx(0, abs=1e-12)
    assert scale.invert(scaled) == pytest.approx(values, rel=1e-12, abs=1e-14)


def test_zero_lies_one_step_below_a_log_grid():
    values = [0, 1e-4, 1e-3, 1e-2]
    assert scale_of(values).apply(values) == pytest.approx([-1.5, -0.5, 0.5, 1.5])


@pytest.mark.parametrize("seed", range(10))
def test_auto_recovers_how_a_random_search_was_drawn(seed):
    rng = np.random.default_rng(seed)
    assert scale_of(10 ** rng.uniform(-5, -2, 40)).log
    assert not scale_of(rng.uniform(0, 0.5, 40)).log


def test_an_untrained_baseline_does_not_make_the_steps_linear():
    data = pd.DataFrame({"steps": [0, *[100, 200, 400] * 2], "alpha": [np.nan, *[0.1] * 3, *[0.2] * 3]})
    scale = choose_scales(data, data.columns, "auto")["steps"]
    assert scale.unit == "per doubling"
    assert np.diff(scale.apply([0, 100, 200, 400])) == pytest.approx(1)


def test_min_passes_over_zero():
    assert scale_of([0, 0.01, 0.1], "min").apply([0, 0.01, 0.1]) == pytest.approx([0, 1, 10])


def test_a_map_leaves_labels_and_blanks_as_they_are():
    data = pd.DataFrame({"a b": [2, 4, np.nan], "n": [1, 2, 4], "opt": list("xyz"), "on": [True] * 3})
    scales = choose_scales(data, data.columns, {"a b": "min"}, others="none")
    pd.testing.assert_frame_equal(apply_scales(data, scales), data.assign(**{"a b": [1, 2, np.nan]}))
    assert scales_table(scales).scale.tolist() == ["min", "none"]
    assert data["a b"][0] == 2


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        ("log2", '"decay" has the value 0'),
        ({"decy": "min"}, 'Did you mean "decay"'),
        ({"opt": "min"}, "holds labels"),
        ("zcore", 'Did you mean "zscore"'),
    ],
)
def test_impossible_scales_are_refused(spec, words):
    with pytest.raises(SweepError, match=words):
        choose_scales(pd.DataFrame({"decay": [0, 0.1], "opt": ["a", "b"]}), ["decay", "opt"], spec)
