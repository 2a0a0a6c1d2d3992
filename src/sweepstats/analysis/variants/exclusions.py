"""Variants that leave scores out: a group, the outliers, or the runs that diverged."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from sweepstats import wording
from sweepstats.analysis.sweep_fit import SweepFit
from sweepstats.analysis.variants import Outcome, Variant
from sweepstats.analysis.variants.working import Working, group_part
from sweepstats.arrays import Bools, Floats, Ints
from sweepstats.design import runs
from sweepstats.design.automatic.groups import Grouping
from sweepstats.models.inference import f_test, t_tests, wald

MOST_GROUPS = 12
MOST_REFITTED_SCORES = 90_000
"""Over all the groups left out. The most influential one is left out whatever the size."""
MANY_GROUPS = 30
"""From here on, one group hardly moves the variances, so a large sweep holds them and needs no refit."""
DIVERGED = 5.0
"""In robust standard deviations."""


def without_each_group(design: SweepFit) -> Iterator[Variant]:
    groups, whole = design.plan.groups, Working.of(design)
    for group in groups.given:
        check = f"leaving out one {group.name}"
        affordable = np.clip(MOST_REFITTED_SCORES // design.n_obs, 1, MOST_GROUPS)
        levels, note = np.arange(group.n_levels), ""
        if group.n_levels > affordable:
            shifts = _shifts(whole, group)
            rows = np.array([rows[0] for rows in whole.targets.values()])
            pull = np.max((shifts @ rows.T) ** 2 / np.vecdot(rows @ design.vcov, rows), axis=1)
            levels = np.argsort(-pull, kind="stable")
            within = all(group.varies_within(design.x @ row) for row in rows)
            if affordable < MOST_GROUPS and group.n_levels >= MANY_GROUPS and within:
                note = f"The most influential of {group.n_levels:,}, left out with the variances held."
                for level in levels[:5]:
                    yield Variant(
                        check,
                        f"without {group.labels[level]}",
                        _held(design, shifts[level], group.n_levels),
                        note,
                    )
                continue
            levels = levels[:affordable]
            note = f"Only the most influential of the {group.n_levels:,} were left out."
        for level in levels:
            keep = group.codes != level
            part = whole.rows(keep)
            if groups.fixed:
                average = _average_of(part.x, groups.fixed.codes[keep], design.margins.main_places)
                part = replace(part, targets={name: rows @ average for name, rows in whole.targets.items()})
            yield part.variant(check, f"without {group.labels[level]}", note)


def without_extremes(design: SweepFit) -> Iterator[Variant]:
    if design.family != "gaussian":
        yield Variant("dropping outliers", "", note="Not checked: it needs the Gaussian family.")
        return
    whole, roles = Working.of(design), design.plan.roles
    # The largest of n normal scores seldom passes this.
    outlying = np.abs(_robust_z(design.pearson_residuals)) > np.sqrt(2 * np.log(20 * design.n_obs))
    yield _without(whole, outlying, "dropping outliers", int(outlying.sum()), "outlying score")
    model = runs.codes(design.data, [*roles.factors, *filter(None, [roles.replicate])])
    main = design.margins.main_places
    left = whole.y - group_part(design) - design.x[:, main] @ design.beta[main]
    luck = np.bincount(model, left * whole.weights) / np.bincount(model, whole.weights)
    diverged = _robust_z(luck) * (1 if roles.goal == "min" else -1) > DIVERGED
    yield _without(whole, diverged[model], "dropping diverged runs", int(diverged.sum()), "diverged run")


def _without(whole: Working, dropped: Bools, check: str, count: int, noun: str) -> Variant:
    if not count:
        return Variant(check, "", note=f"There is no {noun}.")
    return whole.rows(~dropped).variant(check, f"without {wording.count(count, noun)}")


def _robust_z(values: Floats) -> Floats:
    """Distance from the median, in standard deviations as the median distance implies them."""
    gaps = values - np.median(values)
    spread = 1.4826 * np.median(np.abs(gaps))
    return gaps / spread if spread > 1e-6 * gaps.std() and len(values) >= 8 else np.zeros(len(values))


def _shifts(whole: Working, group: Grouping) -> Floats:
    """(levels, p): how leaving out each level moves the coefficients, by least squares within the groups."""
    products = []
    for rows in np.split(np.argsort(group.codes, kind="stable"), np.bincount(group.codes).cumsum()[:-1]):
        both, weights = np.column_stack([whole.x[rows], whole.y[rows]]), whole.weights[rows]
        both -= both[0]
        both -= np.average(both, axis=0, weights=weights)
        products.append(both.T * weights @ both)
    total = np.sum(products, axis=0)
    sizes = np.sqrt(np.where(total.diagonal() > 0, total.diagonal(), 1))
    fits = np.array([total, *(total - own for own in products)]) / np.outer(sizes, sizes)
    beta = np.matvec(np.linalg.pinv(fits[:, :-1, :-1], rcond=1e-10, hermitian=True), fits[:, :-1, -1])
    return (beta[1:] - beta[0]) * sizes[-1] / sizes[:-1]


def _held(design: SweepFit, shift: Floats, n_groups: int) -> dict[str, Outcome]:
    beta, vcov = design.beta + shift, design.vcov * n_groups / (n_groups - 1)
    outcomes = {}
    for name, line in design.headlines.items():
        row, terms = line.row[None], design.margins.terms(name)
        found = t_tests(row @ beta, np.vecdot(row @ vcov, row), design.contrast(row)["df"])
        test = f_test(wald(terms @ beta, terms @ vcov @ terms.T) / len(terms), len(terms), line.test.df)
        outcomes[name] = Outcome.of(found, test.p_value)
    return outcomes


def _average_of(x: Floats, group: Ints, main: list[int]) -> Floats:
    """(p, p): turns a contrast for the average of all fixed groups into one for those that remain.

    Within one group, every column is a combination of the main columns.
    """
    average = np.zeros((x.shape[1], x.shape[1]))
    for level in (levels := np.unique(group)):
        own = x[group == level]
        average[main] += np.linalg.lstsq(own[:, main], own)[0] / len(levels)
    return average
