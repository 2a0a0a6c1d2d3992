"""Screening every pair of factors for an interaction, by least squares on the configurations' means."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from sweepstats.arrays import Floats
from sweepstats.design import runs
from sweepstats.design.two_way import column_effects
from sweepstats.models.algebra import orthonormal
from sweepstats.models.automatic.flexibility import SPARE
from sweepstats.models.automatic.spec import MainEffects, Pair
from sweepstats.models.links import LINKS
from sweepstats.models.terms.products import product
from sweepstats.models.tests import Test, f_test
from sweepstats.tables.verdicts import ALPHA

MOST_COLUMNS = 24
MOST_IN_MODEL = 6
LEAST_SHARE = 0.01
"""An interaction matters if it explains this share of the variation between configurations."""


@dataclass(frozen=True)
class Screen:
    tests: dict[Pair, Test]
    """Every pair that the runs can test, each beside the pairs that were chosen before it."""
    chosen: list[Pair]


def screen(main: MainEffects) -> Screen:
    """Forward selection, with Holm's adjustment over all the pairs."""
    design, terms = (
        main.design,
        {name: main.terms[name] for name in main.terms if name not in main.unresolved},
    )
    if len(terms) < 2:
        return Screen({}, [])
    means, noise, noise_df = _means(main)
    leading = {name: term.leading(term.basis(design.settings)) for name, term in terms.items()}
    open_ = [
        pair
        for pair in combinations(terms, 2)
        if np.prod([leading[n].shape[1] for n in pair]) <= MOST_COLUMNS
    ]
    basis, total = orthonormal(main.matrix), np.var(means) * len(means)
    tests: dict[Pair, Test] = {}
    chosen: list[Pair] = []
    while True:
        left, gains = means - basis @ (basis.T @ means), {}
        for pair in open_:
            columns = product(*(leading[name] for name in pair))
            added = orthonormal(columns, basis)
            gain, spare = float(np.sum((left @ added) ** 2)), len(means) - basis.shape[1] - added.shape[1]
            error, df = (noise, noise_df) if noise_df and spare < SPARE else (left @ left - gain, spare)
            if added.shape[1] == columns.shape[1] and df > 0 and error > 1e-20 * total:
                tests[pair], gains[pair] = (
                    f_test(gain / added.shape[1] / (error / df), added.shape[1], df),
                    gain,
                )
        matter = [pair for pair, gain in gains.items() if gain >= LEAST_SHARE * total]
        best = min(matter, key=lambda pair: (tests[pair].p_value, -gains[pair]), default=None)
        if best is None or tests[best].p_value * len(gains) >= ALPHA or len(chosen) == MOST_IN_MODEL:
            return Screen(tests, chosen)
        chosen.append(best)
        open_ = [pair for pair in gains if pair != best]
        basis = np.hstack([basis, orthonormal(product(*(leading[name] for name in best)), basis)])


def _means(main: MainEffects) -> tuple[Floats, float, int]:
    """Each configuration's mean on the link's scale; and the squares and df that the seeds give for it."""
    design, options, y = main.design, main.options, main.y
    if main.offset:
        y = y / np.exp(main.offset.basis(design.data)[:, 0])
    if options.family != "gaussian" or options.link:
        link = LINKS[options.link or options.distribution.links[0]]
        y = link.apply(0.95 * y + 0.05 * y.mean())  # Off the limits, where the link is infinite.
    if n_groups := design.group.max():
        y = y - column_effects(design.configuration, design.group, y, n_groups + 1)[design.group]
    means = runs.means(design.configuration, y)
    unit = runs.combine([design.configuration, design.replicate], len(y))
    owner = design.configuration[runs.first_rows(unit)]
    squares = np.sum((runs.means(unit, y) - means[owner]) ** 2) * np.mean(1 / np.bincount(owner))
    return means, float(squares), len(owner) - len(means) if design.tested_by_seeds else 0
