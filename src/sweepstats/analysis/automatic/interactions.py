"""Whether one factor's effect depends on another, which the automatic model takes it not to."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import asdict
from itertools import combinations
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from sweepstats.analysis.automatic.by_group import RUNS_PER_TERM
from sweepstats.analysis.automatic.margins import Margins, honest_method, level_columns, stacked
from sweepstats.analysis.case import Tables
from sweepstats.arrays import Floats, Ints
from sweepstats.design import runs
from sweepstats.design.automatic import random_terms
from sweepstats.design.automatic.draft import Draft
from sweepstats.design.automatic.encoding import Curve
from sweepstats.design.automatic.factors import misfit, rank_of
from sweepstats.design.automatic.groups import Grouping
from sweepstats.design.automatic.plan import fit_frame
from sweepstats.design.automatic.random_terms import Slope
from sweepstats.errors import FitError
from sweepstats.formula.names import quote
from sweepstats.models.inference import Test, f_test
from sweepstats.models.multiplicity import holm
from sweepstats.tables.answers import CELL_MEANS, INTERACTIONS

if TYPE_CHECKING:
    from sweepstats.analysis.sweep_fit import SweepFit

MOST_REFITS = 6
MOST_REFITTED_SCORES = 200_000
"""Over all the refits. The likeliest pair is tested whatever the size."""
GLMM_COST = 20
"""About how many linear mixed models can be fitted in the time of one generalized one."""
MOST_COLUMNS = 12
MOST_LEVELS = 7


def interaction_tables(design: SweepFit, left: Floats) -> Tables:
    """The likeliest pairs are tested, and Holm's adjustment counts every pair. left: `curves.leftovers`."""
    margins, fixed = design.margins, design.plan.fixed
    by_run, promise = fixed.run.means(left), {}
    before = misfit(fixed.matrix, by_run)[0]
    for pair in combinations(margins.effects, 2):
        if (columns := _products(margins, *pair)) is not None:
            after, after_df = misfit(np.hstack([fixed.matrix, columns]), by_run)
            gain_df, df = columns.shape[1], max(after_df, 1)
            promise[pair] = f_test((before - after) / gain_df / (after / df + 1e-100), gain_df, df).p_value
    cost = design.n_obs * (GLMM_COST if design.model == "glmer" else 1)
    affordable = np.clip(MOST_REFITTED_SCORES // cost, 1, MOST_REFITS)
    chosen = sorted(promise, key=promise.__getitem__)[:affordable]
    tests = {pair: pair_test(design, *pair) for pair in promise if pair in chosen}
    tests = {pair: test for pair, test in tests.items() if not np.isnan(test.p_value)}
    adjusted = holm([*(test.p_value for test in tests.values()), *[1.0] * (len(promise) - len(tests))])
    rows = [
        {"factor": factor, "other": other, **asdict(test), "p_holm": p_holm}
        for ((factor, other), test), p_holm in zip(tests.items(), adjusted, strict=False)
    ]
    cells = stacked([_cell_means(margins, *pair, by_run) for pair in tests])
    return {INTERACTIONS.name: INTERACTIONS.frame(rows), CELL_MEANS.name: CELL_MEANS.frame(cells)}


def pair_test(design: SweepFit, factor: str, other: str) -> Test:
    """The test that two factors interact; empty where the runs cannot tell. Each pair is fitted once."""
    if (pair := frozenset([factor, other])) not in design.pair_tests:
        tested = _affordable(design)
        margins = tested.margins
        products = _products(margins, factor, other) if pair <= margins.effects.keys() else None
        design.pair_tests[pair] = Test() if products is None else _test(tested, products)
    return design.pair_tests[pair]


def _affordable(design: SweepFit) -> SweepFit:
    """Of a huge sweep, the model of a random sample of the runs: two whole ones would double the memory."""
    run, fewest = design.plan.fixed.run, RUNS_PER_TERM * len(design.terms)
    size = max(run.n_levels * MOST_REFITTED_SCORES // 2 // design.n_obs, fewest)
    if design.n_obs <= MOST_REFITTED_SCORES or size >= run.n_levels:
        return design
    sample = np.random.default_rng(0).choice(run.n_levels, size, replace=False)
    return design.refit(design.data[np.isin(run.codes, sample)])


def _products(margins: Margins, factor: str, other: str) -> Floats | None:
    """(runs, columns) of two factors' slopes or labels; None if too many, or not all estimable."""
    first, second = (
        effect.values[:, :1] / effect.encoding.spread if isinstance(effect.encoding, Curve) else effect.values
        for effect in (margins.effects[factor], margins.effects[other])
    )
    main, width = margins.plan.fixed.matrix, first.shape[1] * second.shape[1]
    if width > MOST_COLUMNS:
        return None
    products = (first[:, :, None] * second[:, None]).reshape(len(first), width)
    return products if rank_of(np.hstack([main, products])) == rank_of(main) + width else None


def _test(design: SweepFit, products: Floats) -> Test:
    """Add the products to the model, and let them differ by group as every other effect may."""
    plan, values = design.plan, products[design.plan.fixed.run.codes]
    draft = Draft(set(plan.frame.columns))
    slopes = [Slope("", draft.add(f"product{at}", column), column) for at, column in enumerate(values.T)]
    added = [term for group in plan.groups.random for term in random_terms.varying(group, slopes, group)]
    residual = random_terms.has_residual(design.family, design.trials)
    terms = random_terms.select([*plan.terms, *added], np.hstack([design.x, values]), residual, draft)
    fixed = " + ".join([design.formula.fixed, *(quote(slope.column) for slope in slopes)])
    frame = pd.concat([plan.frame, pd.DataFrame(draft.columns, index=plan.frame.index)], axis=1)
    with suppress(FitError):
        wider = fit_frame(random_terms.complete_formula(fixed, terms), frame, plan.weights, design.spec)
        places = [wider.terms.index(slope.column) for slope in slopes]
        return wider.joint_test(np.eye(len(wider.terms))[places], honest_method(wider, design.spec.df))
    return Test()


def _cell_means(margins: Margins, factor: str, other: str, by_run: Floats) -> pd.DataFrame:
    settings, beta = margins.plan.fixed.settings, margins.fit.beta
    rows = margins.rows(factor, settings[factor]) + margins.effects[other].values @ margins.terms(other)
    (first, first_levels), (second, second_levels) = _binned(margins, factor), _binned(margins, other)
    known = (first >= 0) & (second >= 0)
    cells = Grouping((), runs.combine([first[known], second[known]], int(known.sum())))
    leaders = np.flatnonzero(known)[runs.first_rows(cells.codes)]
    table = level_columns(margins.effects[factor].encoding, [first_levels[at] for at in first[leaders]])
    others = level_columns(margins.effects[other].encoding, [second_levels[at] for at in second[leaders]])
    scores = cells.means((rows @ beta + by_run)[known])
    return pd.DataFrame(table | {"other": other, "other_level": others["level"], "score": scores})


def _binned(margins: Margins, factor: str) -> tuple[Ints, list[Any]]:
    """Each run's level, or -1, and the levels. A factor with many values is cut in three at its terciles."""
    encoding = margins.effects[factor].encoding
    levels = list(encoding.levels)
    codes = pd.Index(levels).get_indexer(margins.plan.fixed.settings[factor])
    if not isinstance(encoding, Curve) or len(levels) <= MOST_LEVELS:
        return codes, levels
    middles = [float(f"{levels[len(levels) * sixth // 6]:.3g}") for sixth in (1, 3, 5)]
    return np.where(codes < 0, -1, codes * 3 // len(levels)), middles
