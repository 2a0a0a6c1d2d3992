"""The deviance and its derivatives at a fixed γ, which tells a fault of algebra from one of search."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from sweepstats.models.mixed import blocks, columns, ordering, products, stacks, structure
from sweepstats.models.mixed.batches import MixedProblem
from sweepstats.models.mixed.leverage import fitted_variances
from sweepstats.models.mixed.terms import packing
from tests.models.mixed.designs import sweep

BARS = ("1 a | group", "b | group", "1 | run", "1 z | trial", "z | run", "1 | cell")
ORDERINGS = {  # the cell term, and a term whose codes are the blocks
    "remainder only": (None, None),
    "cells": (5, None),
    "slopes as cells": (4, None),
    "blocks by run": (None, 2),
    "cells in runs": (5, 2),
    "cells in groups": (5, 0),
}
STORAGES = {
    "small": [],
    "large": [
        (columns, "_DENSE_UP_TO", 0),
        (products, "_DENSE_POOL_UP_TO", 0),
        (products, "_FILL_UP_TO", 0),
        (blocks, "_PLAIN_MATRIX_UP_TO", 0),
        (stacks, "_TRIANGULAR_FROM", 2),
        (stacks, "_PANEL", 5),
    ],
    "sparse": [(columns, "_DENSE_UP_TO", 0)],
    "long": [
        (columns, "_DENSE_UP_TO", 0),
        (columns, "_ROWS_AT_ONCE", 16),
        (products, "_SPLIT_FROM", 0),
        (products, "_ENTRIES_AT_ONCE", 50),
        (products, "_CHUNK_OVER_RESULT", 0),
    ],
}


def problem_for(design, order, reml, monkeypatch):
    cell, by = ORDERINGS[order]

    def forced(terms, n_fixed):
        nesting = ordering._Nesting(terms)
        parents = {} if by is None else nesting.parents(terms[by].codes)
        return nesting._ordering(cell, {i: parent for i, parent in parents.items() if i != cell}, n_fixed)

    monkeypatch.setattr(structure, "choose_ordering", forced)
    return MixedProblem.of(structure.find_structure(design.x, design.terms), design.weights, reml, None)


def some_gammas(found):
    """One inside the cone, and one where every term has lost a dimension."""
    random, gammas = np.random.default_rng(0), np.empty((2, found.n_parameters))
    for placed in found.terms:
        k = len(placed.basis)
        root = random.normal(size=(k, k))
        gammas[:, placed.parameters] = packing(k).pack(np.array([root @ root.T, root[:, 1:] @ root[:, 1:].T]))
    return gammas


@pytest.mark.parametrize("storage", STORAGES)
@pytest.mark.parametrize("order", ORDERINGS)
@pytest.mark.parametrize(("reml", "weighted"), [(True, False), (False, True)])
def test_every_ordering_and_storage_gives_the_textbook_values(order, storage, reml, weighted, monkeypatch):
    for module, name, value in STORAGES[storage]:
        monkeypatch.setattr(module, name, value)
    design = sweep(*BARS, weighted=weighted, runs=6, groups=4)
    problem = problem_for(design, order, reml, monkeypatch)
    found, likelihood, y = problem.structure, problem.likelihood, design.y
    gammas, responses = some_gammas(found), likelihood.products.responses(np.array([y, y]))
    point, model, _ = likelihood.evaluate(gammas, responses)
    assert_allclose(likelihood.evaluate(gammas, responses, exact=False).point.gradient, point.gradient)

    def in_caller_units(gamma):
        return [covariance[0] / problem.unit for covariance in found.covariances(gamma[None])]

    slopes = np.array([design.random_covariance(in_caller_units(e)) for e in np.eye(found.n_parameters)])
    for i, gamma in enumerate(gammas):
        covariance = design.covariance(in_caller_units(gamma))
        projection, df = design.projection(covariance)[0], likelihood.df
        variance = y @ projection @ y / df
        moved = slopes @ projection @ y
        explained = moved @ projection @ y / variance
        each = (projection if reml else np.linalg.inv(covariance)) @ slopes
        single, pairs = np.einsum("ijj->i", each), np.einsum("iab,jba->ij", each, each)
        hessian = 2 * moved @ projection @ moved.T / variance - pairs - np.outer(explained, explained) / df
        scaled = [variance * g for g in in_caller_units(gamma)]
        assert_allclose(point.deviance[i], design.deviance(scaled, variance**0.5, reml), rtol=1e-9)
        assert_allclose(point.gradient[i], single - explained, rtol=1e-6, atol=1e-7)
        assert_allclose(point.information[i], pairs - np.outer(single, single) / df, rtol=1e-6, atol=1e-7)
        assert_allclose(point.hessian[i], hessian, rtol=1e-6, atol=1e-6)
    weights = np.ones(len(y)) if design.weights is None else design.weights
    hat = 1 - np.diag(design.projection(design.covariance(in_caller_units(gammas[0])))[0]) / weights
    assert_allclose(fitted_variances(model) * weights / problem.unit, hat, atol=1e-9)


def test_cells_that_are_not_pooled_give_the_same_products(monkeypatch):
    monkeypatch.setattr(columns, "_DENSE_UP_TO", 0)
    design = sweep(*BARS, weighted=True)
    found = problem_for(design, "cells in runs", True, monkeypatch).structure
    pooled, plain = (products.cross_products(found, design.weights, pool) for pool in (True, False))
    factors = np.random.default_rng(0).random((2, len(pooled.counts)))
    assert plain.pooled is None
    assert_allclose(plain.over_cells(factors), pooled.over_cells(factors), atol=1e-9)


@pytest.mark.parametrize("bars", [("1 | run", "1 | group"), ("1 | cell", "1 | run", "1 | group")])
@pytest.mark.parametrize("width", [3, 4])  # without z, the rows of a cell are alike
def test_leverages_of_sparse_designs(bars, width, monkeypatch):
    monkeypatch.setattr(columns, "_DENSE_UP_TO", 0)
    monkeypatch.setattr(ordering, "_STAGE_COST", 0)
    design = sweep(*bars, weighted=True, runs=20)
    design = replace(design, x=design.x[:, :width])
    fit = design.solve()
    projection = design.projection(design.covariance(fit.covariances, fit.sigma))[0]
    assert fit.problem.structure.n_cells
    assert_allclose(fit.leverage(), 1 - np.diag(projection) * fit.sigma**2 / design.weights, atol=1e-9)


def test_a_matrix_that_is_not_positive_definite_spoils_only_its_own_member():
    for count in (3, 300):
        stack = np.tile([[4.0, 2], [2, 2]], (count, 1, 1))
        stack[1, 1, 1] = 0
        with np.errstate(invalid="ignore"):
            roots = stacks.inverse_root(stack)
        assert np.isnan(roots[1]).any()
        assert_allclose(roots[2], [[0.5, 0], [-0.5, 1]])
