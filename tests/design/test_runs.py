import numpy as np
import pandas as pd

from sweepstats.design import runs


def test_codes_ascend_and_count_a_blank_as_a_level():
    data = pd.DataFrame({"opt": ["sgd", "adam", "sgd", "adam", None], "m": [0.9, np.nan, 0, np.nan, 0]})
    assert runs.codes(data, ["opt", "m"]).tolist() == [2, 0, 1, 0, 3]
    assert runs.codes(data, []).tolist() == [0] * 5
    assert len(runs.distinct(data, ["opt", "m"])) == 4


def test_codes_do_not_overflow_with_many_continuous_columns():
    values = np.random.default_rng(0).integers(0, 50, (200, 30)).repeat(2, axis=0)
    data = pd.DataFrame(values).rename(columns=str)
    assert (runs.codes(data, data.columns) == np.unique(values, axis=0, return_inverse=True)[1]).all()


def test_a_condition_names_the_switch_and_not_a_sibling():
    blank = np.nan
    data = pd.DataFrame(
        {
            "nesterov": ["no", "yes", None, None],
            "momentum": [0, 0.9, blank, blank],
            "opt": ["sgd", "sgd", "adam", "adam"],
            "lr": [1, 2, 1, 2],
        }
    )
    found = runs.conditions(data, list(data))
    assert found == {name: runs.Condition(name, "opt", ("sgd",)) for name in ("nesterov", "momentum")}


def test_a_continuous_factor_explains_no_blanks():
    data = pd.DataFrame({"lr": np.linspace(1, 2, 8), "decay": [1, np.nan, 2, 1, np.nan, 2, 1, 2]})
    assert runs.conditions(data, list(data)) == {}
