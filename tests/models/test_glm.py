import numpy as np
import pandas as pd
import pytest
from pytest import approx

import sweepstats as ss
from tests.models.small_inputs import by_term
from tests.reference.model_cases import sweep

pytestmark = pytest.mark.filterwarnings("error")
TWO = pd.DataFrame({"opt": ["adam", "sgd"], "right": [30, 160], "n": [200, 400]})
ODDS_RATIO, ERROR = (160 / 240) / (30 / 170), np.sqrt(1 / 30 + 1 / 170 + 1 / 160 + 1 / 240)


@pytest.mark.parametrize(
    ("left", "options"),
    [
        ("cbind(right, n - right)", {}),
        ("right", {"trials": "n"}),
        ("right / n", {"trials": "n"}),
        ("right / n", {"weights": "n"}),
    ],
)
def test_every_way_to_give_trials_has_the_tables_odds_ratio(left, options):
    row = by_term(ss.fit(f"{left} ~ opt", TWO, "binomial", **options)).loc["opt[sgd]"]
    assert [row.ratio, row.std_error] == approx([ODDS_RATIO, ERROR])
    assert row.ratio_high == approx(ODDS_RATIO * np.exp(1.959964 * ERROR))
    assert row.unit == "log odds, sgd vs adam"


def test_percentages_are_recognised_and_the_fit_says_so():
    fit = ss.fit("accuracy ~ opt", TWO.assign(accuracy=[15.5, 40.0]), "binomial", trials=200)
    assert fit.fitted == approx([0.155, 0.4])
    assert "percentage" in fit.notes[0]


@pytest.mark.parametrize("left", ["state", "state == 'finished'", "factor(state)"])
def test_labels_and_conditions_as_the_response(left):
    data = pd.DataFrame({"state": ["diverged", "finished", "finished", "finished"]})
    assert ss.fit(f"{left} ~ 1", data, "binomial").fitted == approx(0.75)


@pytest.mark.parametrize("family", ["binomial", "poisson"])
def test_a_level_without_events_has_no_estimate_but_its_factor_has_a_test(family):
    data = sweep(10).assign(passed=lambda rows: rows.passed * (rows.opt != "sgd"))
    fit = ss.fit("passed ~ z + opt", data, family)
    table, others = by_term(fit), by_term(ss.fit("passed ~ z + opt", data[data.opt != "sgd"], family))
    assert table.loc["opt[sgd]", ["estimate", "p_value", "ratio"]].isna().all()
    assert "separation" in table.note["opt[sgd]"]
    assert table.std_error[others.index].tolist() == approx(others.std_error.tolist())
    gain = fit.loglik - ss.fit("passed ~ z", data, family).loglik
    assert fit.factor_tests().statistic[1] == approx(2 * gain / 2)
    assert fit.extra_tables()["deviance"].separation.item()


def test_every_high_learning_rate_diverged():
    data = pd.DataFrame({"lr": np.geomspace(1e-5, 1e-1, 20), "diverged": [0] * 10 + [1] * 10})
    fit = ss.fit("diverged ~ log10(lr)", data, "binomial")
    assert fit.coefficients().estimate.isna().all()
    assert fit.factor_tests().statistic.item() == approx(2 * 20 * np.log(2))


def test_a_far_point_is_no_separation():
    data = pd.DataFrame({"x": [1, 2, 3, 4, 5, 6, 500], "y": [0, 0, 1, 0, 1, 1, 1]})
    assert ss.fit("y ~ x", data, "binomial").coefficients().estimate.notna().all()


def test_overdispersion_is_flagged_only_where_there_is_some():
    data = sweep(11, spread=(0, 0, 0, 0))
    assert "negative_binomial" in ss.fit("bursts ~ x + z + opt", data, "poisson").notes[0]
    assert not ss.fit("errors ~ x + z + opt + offset(log(hours))", data, "poisson").notes


def test_a_negative_binomial_without_excess_variance_is_the_poisson():
    data = sweep(11).assign(steady=lambda rows: 5 + rows.passed)
    poisson, wider = (ss.fit("steady ~ x", data, family) for family in ("poisson", "negative_binomial"))
    assert wider.loglik == approx(poisson.loglik, abs=1e-4)
    assert wider.vcov == approx(poisson.vcov, rel=1e-5)


@pytest.mark.parametrize(
    ("formula", "options", "message"),
    [
        ("right ~ x", {"family": "binomial"}, "Set `trials`"),
        ("opt ~ x", {"family": "binomial"}, "two outcomes"),
        ("200 * time ~ x", {"family": "binomial", "trials": "n"}, "count, share or percentage"),
        ("time ~ x", {"family": "poisson"}, "needs counts"),
        ("y ~ x", {"family": "gamma"}, "above 0"),
        ("opt ~ x", {}, 'labels such as "adam"'),
        ("y ~ x", {"family": "gausian"}, 'Did you mean "gaussian"'),
        ("passed ~ x", {"family": "binomial", "link": "sqrt"}, "not a known link"),
        ("y ~ x", {"weights": "z"}, "not negative"),
        ("y ~ x", {"weights": [1, 2]}, "one number for each"),
        ("y ~ x + (1 | g)", {"errors": "robust"}, "without random terms"),
        ("y ~ half", {"errors": "cluster"}, "finer `cluster`"),
    ],
)
def test_bad_input_gets_its_remedy(formula, options, message):
    with pytest.raises(ss.SweepError, match=message):
        ss.fit(formula, sweep(12), **options)
