import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, sparse

from sweepstats.errors import FitError
from sweepstats.models.mixed import RandomTerm, descent, search, solve, structure
from tests.models.mixed.designs import Design, one_way, sweep, term

BARS = ("1 a | group", "1 | run", "1 | cell", "1 | trial")


def assert_same_fit(one, other, rtol=1e-5):
    contrasts = np.eye(len(one.beta))
    assert one.converged and other.converged
    assert one.loglik == pytest.approx(other.loglik, abs=1e-5)
    assert_allclose(np.diag(one.vcov), np.diag(other.vcov), rtol=rtol)
    assert_allclose(one.satterthwaite(contrasts), other.satterthwaite(contrasts), rtol=rtol)


@pytest.mark.parametrize("spread", [1, 1e2, 1e4])
def test_a_balanced_design_gives_the_analysis_of_variance(spread):
    random = np.random.default_rng(0)
    y = 1e6 + spread * random.normal(size=(8, 1)) + random.normal(size=(8, 5))
    between, within = 5 * y.mean(axis=1).var(ddof=1), y.var(axis=1, ddof=1).mean()
    fit = one_way(y.ravel(), 5).solve()
    assert fit.converged and not fit.singular
    assert_allclose([fit.sigma**2, fit.covariances[0][0, 0]], [within, (between - within) / 5], rtol=1e-4)
    assert_allclose([fit.vcov[0, 0], fit.satterthwaite([1])[0]], [between / 40, 7], rtol=1e-4)


def test_a_variance_of_zero_is_reached_exactly():
    fit = one_way([9, 11, 11, 9, 8, 12], 2).solve()
    assert fit.converged and fit.singular and fit.covariances[0][0, 0] == 0
    assert fit.satterthwaite([1])[0] == pytest.approx(5)


@pytest.mark.parametrize("reml", [True, False])
def test_the_fit_agrees_with_dense_algebra_at_its_own_variances(reml):
    design = sweep(*BARS, weighted=True)
    fit = design.solve(reml=reml)
    covariance = design.covariance(fit.covariances, fit.sigma)
    projection, vcov = design.projection(covariance)
    residual, group = projection @ design.y, design.terms[0]
    scores = np.array([np.bincount(group.codes, residual * column) for column in group.values.T])
    assert_allclose(-2 * fit.loglik, design.deviance(fit.covariances, fit.sigma, reml))
    assert_allclose(fit.vcov, vcov)
    assert_allclose(fit.beta, vcov @ design.x.T @ np.linalg.solve(covariance, design.y))
    assert_allclose(fit.modes[0], scores.T @ fit.covariances[0])
    assert_allclose(fit.fitted, design.y - residual * fit.sigma**2 / design.weights)
    assert_allclose(fit.leverage(), 1 - np.diag(projection) * fit.sigma**2 / design.weights)
    assert_same_fit(fit.with_criterion(not reml), design.solve(reml=not reml))


def dense_search(design, reml, sigma=None):
    """The least deviance that a general optimizer finds over lme4's parameters."""
    sizes = [t.k for t in design.terms]

    def deviance(point):
        roots = np.split(point[:-1], np.cumsum([k * k for k in sizes])[:-1])
        roots = [np.tril(root.reshape(k, k)) for root, k in zip(roots, sizes, strict=True)]
        return design.deviance([root @ root.T for root in roots], sigma or np.exp(point[-1]), reml)

    return optimize.minimize(deviance, np.r_[*(np.eye(k).ravel() for k in sizes), 0]).fun


@pytest.mark.parametrize("seed", range(2))
def test_no_general_optimizer_does_better_on_the_boundary(seed):
    design = sweep("1 b z | group", "z | run", "1 | run", seed=seed, runs=6, groups=4, seeds=2)
    fit = design.solve(reml=seed % 2 == 0)
    assert fit.converged and fit.singular
    assert -2 * fit.loglik <= dense_search(design, fit.reml) + 1e-6


def test_a_known_residual_variance_is_kept():
    design = sweep("1 | group", "1 | run", weighted=True, runs=5)
    fit = design.solve(sigma=2.5)
    assert (fit.sigma, fit.n_parameters) == (pytest.approx(2.5), 2)
    assert -2 * fit.loglik == pytest.approx(dense_search(design, True, sigma=2.5), abs=1e-5)


def test_the_higher_of_two_peaks_is_found():
    """Two large groups that agree and one stray score: the ML deviance dips at zero, and again far out."""
    y = np.r_[np.tile([-1.0, 1.0], 40), 3.6]
    design = Design(np.ones((81, 1)), [term(np.arange(81) // 40)], y)

    def profiled(ratio):
        variance = y @ design.projection(design.covariance([np.array([[ratio]])]))[0] @ y / len(y)
        return design.deviance([np.array([[ratio * variance]])], variance**0.5, False)

    deviances = np.array([profiled(ratio) for ratio in np.r_[0, np.geomspace(1e-3, 30, 40)]])
    assert (np.diff(np.sign(np.diff(deviances))) > 0).any() and deviances.argmin() == 0
    assert -2 * design.solve(reml=False).loglik == pytest.approx(deviances[0])


def test_units_and_row_order_do_not_matter():
    design = sweep(*BARS, weighted=True)
    change, rows = np.diag([1, 1e-6, 1e7, 1]), np.random.default_rng(0).permutation(len(design.y))
    change[0, 1] = 1e-3
    values = [design.terms[0].values @ change[:2, :2], *(t.values * 300 for t in design.terms[1:])]
    terms = [
        RandomTerm(t.codes[rows], t.n_levels, v[rows]) for t, v in zip(design.terms, values, strict=True)
    ]
    plain = design.solve()
    fit = solve(
        design.x[rows] @ change, terms[::-1], design.y[rows] * 1e-9 + 1e-4, design.weights[rows] * 1e6
    )
    assert_allclose(
        (fit.beta / np.diag(fit.vcov) ** 0.5)[1:], (plain.beta / np.diag(plain.vcov) ** 0.5)[1:], 1e-5
    )
    assert_allclose(fit.satterthwaite(np.eye(4)[1:]), plain.satterthwaite(np.eye(4)[1:]), rtol=1e-5)


def test_approximate_first_steps_and_a_given_start_reach_the_same_fit(monkeypatch):
    design = sweep(*BARS, runs=40)
    exact = design.solve()
    assert exact.problem.structure.n_cells and exact.problem.structure.n_blocked
    assert_same_fit(design.solve(start=sweep(*BARS, seed=1).solve()), exact, rtol=1e-4)
    monkeypatch.setattr(structure, "_COSTLY_FROM", 0)
    assert_same_fit(design.solve(), exact, rtol=3e-3)


def test_sparse_fixed_effects_give_the_same_fit():
    design = sweep("1 | run", "1 | cell", "1 | group", runs=30, groups=12)
    dummies = np.eye(12)[design.terms.pop().codes]
    design = replace(design, x=np.hstack([dummies, dummies * design.x[:, 1:2]]))
    assert_same_fit(replace(design, x=sparse.csr_array(design.x)).solve(), design.solve())


def test_many_labels_take_no_dense_matrix_and_give_the_anova_results():
    models, tasks = 300, 200
    model, task = np.indices((models, tasks)).reshape(2, -1)
    random = np.random.default_rng(0)
    table = random.normal(size=(models, 1)) + random.normal(size=tasks) + random.normal(size=(models, tasks))
    identity = sparse.eye_array(models, format="csr")
    tracemalloc.start()
    fit = solve(identity[model], [term(task)], table.ravel())
    df = fit.satterthwaite(identity[1:] - identity[:-1])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    residuals = table - table.mean(axis=0) - table.mean(axis=1, keepdims=True) + table.mean()
    assert peak < 8 * table.size * models / 3
    assert_allclose(fit.beta, table.mean(axis=1), atol=1e-9)
    assert_allclose(df, (models - 1) * (tasks - 1), rtol=1e-4)
    assert_allclose(fit.sigma**2 * df, (residuals**2).sum(), rtol=1e-4)


def test_without_random_terms_it_is_least_squares():
    design = sweep()
    fit, (beta, (square,), *_) = design.solve(), np.linalg.lstsq(design.x, design.y)
    df = len(design.y) - 4
    assert_allclose(fit.beta, beta)
    assert_allclose([fit.sigma**2, fit.satterthwaite_joint(np.eye(4))], [square / df, df])


def test_what_the_data_cannot_see_has_no_variance():
    design = sweep("1 | group", "1 | run")
    group, run = design.terms
    spanned = replace(design, x=np.c_[np.eye(5)[group.codes], design.x[:, 1:]])
    assert_same_fit(spanned.solve(), replace(spanned, terms=[run]).solve())
    assert spanned.solve().covariances[0][0, 0] == 0
    padded = RandomTerm(2 * group.codes, 10, np.c_[group.values, 0 * design.y, 3 * group.values])
    fit = replace(design, terms=[padded, run]).solve()
    assert_same_fit(fit, design.solve(), rtol=1e-4)
    assert fit.singular and not fit.modes[0][1::2].any()


@pytest.mark.parametrize("y", [[7.0] * 12, [0.0] * 12, [0.1, 0.1, 0.1, 5, 5, 5, 2, 2, 2, 9, 9, 9]])
def test_an_exact_fit_is_refused(y):
    with pytest.raises(FitError, match="exactly"):
        one_way(y, 3).solve()


def test_a_search_cut_short_is_a_failure_without_numbers(monkeypatch):
    monkeypatch.setattr(descent, "MAX_STEPS", 0)
    fit = sweep(*BARS).solve()
    assert not fit.converged
    assert np.isnan([*fit.beta, fit.loglik, *fit.satterthwaite(np.eye(4))]).all()


def test_a_failed_search_is_restarted(monkeypatch):
    design = sweep(*BARS)
    fit, other, calls = design.solve(), sweep(*BARS, seed=1).solve(), []

    def stall_twice(*arguments):
        calls.append(arguments)
        return calls[0][3] if len(calls) <= 2 else descent.descend(*arguments)

    monkeypatch.setattr(search, "descend", stall_twice)
    assert_same_fit(design.solve(start=other), fit, rtol=1e-4)


@pytest.mark.parametrize(("groups", "other"), [(6, False), (40, False), (200, False), (200, True)])
def test_a_variance_that_only_the_noisy_groups_show_is_found(groups, other):
    """Zero is a local optimum here, held by the precise groups. A search that starts there must leave."""
    random = np.random.default_rng(0)
    group, slope = np.arange(groups * 8) // 8, np.tile([-1.0, 1.0], groups * 4)
    noisy = group >= groups // 3
    noise = random.normal(size=(groups, 4)).repeat(2, axis=1).ravel() * np.tile([1, 1, -1, -1], groups * 2)
    weights, terms = np.where(noisy, 1, 1e4), [term(group, slope), *[term(group)] * other]
    flat = Design(np.c_[slope**2, slope], terms, noise / weights**0.5, weights)
    design = replace(flat, y=flat.y + noisy * slope * 3 * (-1) ** group)
    start = flat.solve()
    fit = design.solve(start=start)
    assert start.covariances[0][0, 0] == 0
    assert 3 < fit.covariances[0][0, 0] < 9
    assert_allclose(start.refit([flat.y, design.y]).loglik, [start.loglik, fit.loglik])
