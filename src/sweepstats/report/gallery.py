"""Hands out each planned figure once, to the section that asks for its kind."""

from collections import defaultdict
from collections.abc import Iterable

from sweepstats.report import labels
from sweepstats.report.document import Block, Picture
from sweepstats.report.figures.catalog import Figure
from sweepstats.tables.results import Key, Results


class Gallery:
    def __init__(self, figures: Iterable[Figure] = ()) -> None:
        self._left: dict[Key, list[Figure]] = defaultdict(list)
        for figure in figures:
            self._left[(figure.analysis, figure.stratum) if figure.stratum else (figure.analysis,)].append(
                figure
            )

    def take(self, place: Results, *kinds: str) -> list[Block]:
        """`place` is a task, or an analysis for the figures that span its tasks."""
        left = self._left[place.key[:2]]
        taken = [figure for kind in kinds for figure in left if figure.kind == kind]
        left[:] = [figure for figure in left if figure.kind not in kinds]
        return [
            Picture(figure.name, labels.titled(place.at(*place.key[:2]), figure.caption), figure.width)
            for figure in taken
        ]

    def first(self, place: Results, *kinds: str) -> list[Block]:
        """Of the first of these kinds that there is."""
        return next((found for kind in kinds if (found := self.take(place, kind))), [])

    def rest(self, place: Results) -> list[Block]:
        return self.take(place, *dict.fromkeys(figure.kind for figure in self._left[place.key[:2]]))
