import numpy as np
import pytest
from pytest import approx
from scipy import optimize, special, stats

import sweepstats as ss
from sweepstats.models.mixed.laplace import Laplace
from sweepstats.models.mixed.structure import find_structure
from sweepstats.models.options import Options
from sweepstats.models.problem import prepare
from tests.models.small_inputs import by_term
from tests.reference.model_cases import sweep

pytestmark = pytest.mark.filterwarnings("error")
DATA = sweep(20, runs=10, groups=6)


@pytest.mark.parametrize(
    ("response", "family", "link"),
    [
        ("passed", "binomial", "logit"),
        ("cbind(right, n - right)", "binomial", "cloglog"),
        ("errors", "poisson", "log"),
        ("bursts", "negative_binomial", "log"),
        ("time", "gamma", "log"),
    ],
)
def test_the_gradient_is_the_deviances_slope(response, family, link):
    problem = prepare(f"{response} ~ z + (x | g) + (1 | run) + (1 | run:g)", DATA, Options(family, link=link))
    structure = find_structure(problem.x, problem.random_terms)
    model = Laplace(
        structure,
        problem.y,
        problem.size,
        problem.offset,
        problem.distribution,
        problem.link,
        1 + DATA.z.to_numpy() ** 2,
    )
    gamma = structure.gamma([np.array([[0.5, 0.1], [0.1, 0.3]]), np.array([[0.2]]), np.array([[0.1]])])
    point = np.r_[0.2, -0.1, gamma, 0.15, [0.3] * problem.distribution.has_dispersion]
    state = model.evaluate(point, np.zeros(len(DATA)))
    slopes = [
        (model.evaluate(point + step, state.eta).deviance - model.evaluate(point - step, state.eta).deviance)
        / 2e-5
        for step in 1e-5 * np.eye(len(point))
    ]
    assert state.gradient == approx(slopes, rel=1e-4, abs=1e-4)


def test_the_gamma_against_numerical_integration():
    nodes, weights = np.polynomial.hermite_e.hermegauss(150)
    time, z, codes = DATA.time.to_numpy(), DATA.z.to_numpy(), DATA.run.to_numpy()

    def loss(parameters):
        intercept, slope, deviation, dispersion = parameters
        mean = np.exp(intercept + slope * z + deviation * nodes[:, None])
        by_run = stats.gamma.logpdf(time, 1 / dispersion, scale=mean * dispersion) @ np.eye(10)[codes]
        return -special.logsumexp(by_run, axis=0, b=weights[:, None] / weights.sum()).sum()

    exact = optimize.minimize(loss, [0, 0, 0.2, 0.2], bounds=[(-2, 2), (-1, 1), (0.01, 1), (0.05, 1)])
    fit = ss.fit("time ~ z + (1 | run)", DATA, "gamma")
    assert fit.loglik == approx(-exact.fun, abs=0.05)
    assert [*fit.beta, fit.variance().std_dev.item(), fit.dispersion] == approx(exact.x, abs=0.015)


def test_many_trials_give_the_tests_of_a_linear_model_of_the_log_odds():
    data = DATA.assign(share=special.expit(DATA.y / 2))
    fit = ss.fit("share ~ x + (1 | run/g/seed) + (1 | g)", data, "binomial", trials=10**6)
    linear = ss.fit("y / 2 ~ x + (1 | run/g) + (1 | g)", data).coefficients()
    for column in ("estimate", "std_error", "df"):
        assert fit.coefficients("kenward-roger")[column].tolist() == approx(linear[column].tolist(), rel=0.01)


def test_units_change_no_test():
    tables = [
        by_term(ss.fit("errors ~ x + (x | g) + (1 | run)", data, "poisson")).loc["x"]
        for data in (DATA, DATA.assign(x=1e5 * DATA.x + 3e5))
    ]
    assert [tables[1].statistic, tables[1].df] == approx([tables[0].statistic, tables[0].df], rel=1e-3)


def test_a_negative_binomial_without_excess_variance_is_the_poisson():
    data = DATA.assign(steady=5 + 3 * (DATA.run % 2) + DATA.passed)
    poisson, wider = (
        ss.fit("steady ~ z + (1 | run)", data, name) for name in ("poisson", "negative_binomial")
    )
    assert wider.loglik == approx(poisson.loglik, abs=1e-4)
    assert "Poisson" in wider.notes[0]


def test_a_separated_level_leaves_the_other_estimates_alone():
    data = DATA.assign(passed=DATA.passed * (DATA.opt != "sgd"))
    fit = ss.fit("passed ~ z + opt + (1 | g)", data, "binomial")
    table = by_term(fit)
    others = by_term(ss.fit("passed ~ z + opt + (1 | g)", data[data.opt != "sgd"], "binomial"))
    assert np.isnan(table.estimate["opt[sgd]"])
    for column in ("estimate", "std_error"):
        assert table[column][others.index].tolist() == approx(others[column].tolist(), abs=1e-3)
    gain = fit.loglik - ss.fit("passed ~ z + (1 | g)", data, "binomial").loglik
    assert fit.factor_tests().statistic[1] == approx(gain, abs=1e-4)


def test_overdispersion_is_flagged_until_each_row_has_a_term():
    formula = "bursts ~ x + z + (x | g) + (1 | run)"
    assert "Overdispersion" in ss.fit(formula, DATA, "poisson").notes[0]
    assert not ss.fit(formula + " + (1 | run:g:seed)", DATA, "poisson").notes
