"""Which parameters a path model has. The defaults are those of lavaan's `sem`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from itertools import combinations

import numpy as np

from sweepstats.arrays import Floats
from sweepstats.config.paths import Link, latent_names, observed_names
from sweepstats.errors import SweepError

MOST_VARIABLES = 60

Pair = tuple[int, int]


@dataclass(frozen=True)
class Structure:
    """Variables are numbered, the observed first. An arrow is (to, from)."""

    names: tuple[str, ...]
    n_observed: int
    regressions: tuple[Pair, ...]
    loadings: tuple[Pair, ...]
    markers: tuple[Pair, ...]
    """Each latent factor's first loading, which is fixed at one to give the factor a unit."""
    covariances: tuple[Pair, ...]
    """Between the errors of two variables."""

    @property
    def arrows(self) -> tuple[Pair, ...]:
        """Those that are estimated."""
        return self.regressions + self.loadings

    @cached_property
    def given(self) -> list[int]:
        """The observed variables that nothing points at. The model takes them as they are."""
        explained = {to for to, _ in self.arrows + self.markers}
        return [index for index in range(self.n_observed) if index not in explained]

    @cached_property
    def spreads(self) -> tuple[Pair, ...]:
        """The variances and covariances that are estimated."""
        variances = [(index, index) for index in range(len(self.names)) if index not in self.given]
        return (*variances, *self.covariances)

    def parents(self, index: int) -> list[int]:
        return sorted(source for to, source in self.arrows + self.markers if to == index)

    def routes(self, start: int) -> Iterator[tuple[int, ...]]:
        """Every chain of regressions that begins at `start`."""
        for to, source in self.regressions:
            if source == start:
                yield start, to
                yield from ((start, *rest) for rest in self.routes(to))

    def scales(self, observed: Floats) -> Floats:
        """A scale for every variable, given those of the observed: a latent factor takes its marker's."""
        scales = np.append(observed, np.ones(len(self.markers)))
        for _ in self.markers:
            for marker, latent in self.markers:
                scales[latent] = scales[marker]
        return scales

    @property
    def is_least_squares(self) -> bool:
        """Whether one regression per outcome is the maximum-likelihood fit.

        It is when errors covary only within complete sets of outcomes that have the same causes.
        """
        partners = {index: {index} for pair in self.covariances for index in pair}
        for first, second in self.covariances:
            partners[first].add(second)
            partners[second].add(first)
        alike = all(
            partners[a] == partners[b] and self.parents(a) == self.parents(b) for a, b in self.covariances
        )
        return alike and not self.markers


def structure(links: Sequence[Link]) -> Structure:
    observed, latent = observed_names(tuple(links)), latent_names(links)
    names = (*observed, *latent)
    if len(names) > MOST_VARIABLES:
        raise SweepError(f"The path model has {len(names)} variables; the limit is {MOST_VARIABLES}.")

    def pairs(operator: str) -> list[Pair]:
        return [
            (names.index(link.left), names.index(link.right)) for link in links if link.operator == operator
        ]

    measured = [(indicator, factor) for factor, indicator in pairs("=~")]
    markers = [next(pair for pair in measured if pair[1] == names.index(name)) for name in latent]
    regressions = [pair for pair in pairs("~") if pair not in measured]
    _refuse_loops(names, regressions + measured)

    indicators = {indicator for indicator, _ in measured}
    outcomes, causes = {to for to, _ in regressions}, {source for _, source in regressions}
    explained = outcomes | indicators
    given = set(range(len(observed))) - explained
    written = [pair for pair in pairs("~~") if pair[0] != pair[1] and not given.issuperset(pair)]
    for pair in written:
        if given.intersection(pair) or len(indicators.intersection(pair)) == 1:
            raise SweepError(
                f'"{names[pair[0]]} ~~ {names[pair[1]]}" is not supported: ~~ joins two indicators, or two '
                "other variables that the model explains. Write a path with ~ instead."
            )
    covariances = [
        *combinations(sorted(outcomes - causes - indicators), 2),
        *combinations(sorted(set(range(len(observed), len(names))) - explained), 2),
        *((min(pair), max(pair)) for pair in written),
    ]
    loadings = tuple(pair for pair in measured if pair not in markers)
    return Structure(
        names, len(observed), tuple(regressions), loadings, tuple(markers), tuple(dict.fromkeys(covariances))
    )


def _refuse_loops(names: Sequence[str], arrows: Sequence[Pair]) -> None:
    order: TopologicalSorter[str] = TopologicalSorter()
    for to, source in arrows:
        order.add(names[to], names[source])
    try:
        order.prepare()
    except CycleError as error:
        raise SweepError(f"The paths form a loop: {' → '.join(error.args[1])}. Remove one of them.") from None
