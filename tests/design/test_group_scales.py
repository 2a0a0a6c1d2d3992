import numpy as np
import pandas as pd
from pytest import approx

from sweepstats.design.design import Design
from sweepstats.design.group_scales import group_scales
from sweepstats.roles import Roles

QUALITY = np.linspace(-1, 1, 40)


def sweep(**groups):
    """Each group's (centre, slope), with a little noise."""
    rng = np.random.default_rng(0)
    return pd.concat(
        pd.DataFrame({"x": range(40), "g": name, "y": centre + slope * (QUALITY + rng.normal(0, 0.02, 40))})
        for name, (centre, slope) in groups.items()
    )


def scales(data, name="y"):
    return group_scales(Design.of(data.rename(columns={"y": name}), Roles(name, ("x",), ("g",))))


def test_scores_of_one_size_and_percentages_are_left_alone():
    assert scales(sweep(a=(900, 2), b=(500, 300))) is None
    assert scales(sweep(a=(2, 0.5), b=(60, 30)), "accuracy") is None
    assert scales(sweep(a=(2, 0.5), b=(60, 30))) is not None


def test_one_exploded_score_is_no_scale():
    data = sweep(a=(2, 0.5), b=(3, 0.5)).reset_index(drop=True)
    data.loc[0, "y"] = -1e6
    assert scales(data) is None


def test_a_group_scored_only_at_good_configurations_gets_the_scale_of_all():
    found = scales(sweep(a=(0, 1), b=(5, 2), c=(3000, 600)).query("g != 'c' or x >= 25"))
    assert found.spreads == approx(np.array([1, 2, 600]) * QUALITY.std(ddof=1), rel=0.1)
    assert found.centres[2] == approx(3000, abs=40)


def test_groups_scored_at_a_few_configurations_decide_and_change_nothing():
    extra = pd.DataFrame({"x": [3, 4, 5], "g": list("yzz"), "y": [1e5, 0.01, 0.02]})
    assert scales(pd.concat([sweep(a=(2, 1), b=(3, 1)), extra])) is None
    wide = sweep(a=(0, 1), b=(3000, 600))
    both = scales(pd.concat([wide, extra]))
    assert np.r_[both.spreads[:2], both.centres[:2]] == approx(
        np.r_[scales(wide).spreads, scales(wide).centres]
    )
    assert (both.spreads > 0).all()
