"""Kenward-Roger and Satterthwaite, against tests/reference/kenward_roger.R and against exact tests."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

from tests.models.mixed.designs import one_way, sweep

CASES = json.loads((Path(__file__).parents[2] / "reference" / "kenward_roger.json").read_text())
SLOPES = np.eye(4)[1:]


@pytest.mark.parametrize("case", CASES, ids=lambda case: ", ".join(case["bars"]))
def test_the_tests_match_pbkrtest_and_lmertest(case):
    fit = sweep(*case["bars"], seed=case["seed"], runs=case["runs"]).solve()
    single, joint = fit.kenward_roger(np.eye(4)), fit.kenward_roger_joint(SLOPES)
    assert fit.singular == case["singular"]
    assert_allclose([single.variance**0.5, single.df], [case["std_error"], case["df"]], rtol=1e-4)
    assert_allclose([joint.statistic, joint.df], [case["statistic"], case["joint_df"]], rtol=1e-4)
    assert_allclose(fit.satterthwaite(np.eye(4)), case["satterthwaite"], rtol=1e-3)
    assert_allclose(fit.satterthwaite_joint(SLOPES), case["satterthwaite_joint"], rtol=1e-3)


@pytest.mark.parametrize("runs", [4, 5, 7, 12])
def test_a_balanced_design_gives_the_exact_f_test_of_the_run_means(runs):
    random = np.random.default_rng(runs)
    settings = np.c_[np.ones(runs), random.normal(size=(runs, 2))]
    y = 9 * random.normal(size=(runs, 1)) + random.normal(size=(runs, 3))
    fit = replace(one_way(y.ravel(), 3), x=settings.repeat(3, axis=0)).solve()
    means, df = y.mean(axis=1), runs - 3
    left = np.linalg.lstsq(settings, means)[1][0]
    joint = fit.kenward_roger_joint(np.eye(3)[1:])
    assert_allclose(
        [joint.statistic, joint.df], [(runs * means.var() - left) / 2 / (left / df), df], rtol=1e-5
    )
    assert_allclose([fit.kenward_roger(np.eye(3)).df, fit.satterthwaite(np.eye(3))], df, rtol=1e-5)
    assert fit.satterthwaite_joint(np.eye(3)[1:]) == pytest.approx(df, rel=1e-5)


def test_weights_are_the_same_as_rescaled_rows():
    design = sweep("1 a | group", "1 | run", "1 | cell", weighted=True)
    root = np.sqrt(design.weights)[:, None]
    terms = [replace(term, values=term.values * root) for term in design.terms]
    rescaled = replace(design, x=design.x * root, terms=terms, y=design.y * root[:, 0], weights=None)
    one, other = (vars(d.solve().kenward_roger_joint(SLOPES)) for d in (design, rescaled))
    assert one == pytest.approx(other, rel=1e-4)


def test_an_ml_fit_is_refitted_and_a_repeated_contrast_counts_once():
    design = sweep("1 a | group", "1 | run")
    test = design.solve(reml=False).kenward_roger_joint(np.r_[SLOPES, SLOPES[:1] + SLOPES[1:2]])
    assert vars(test) == pytest.approx(vars(design.solve().kenward_roger_joint(SLOPES)))
    assert test.df_num == 3
