"""Hands out each planned figure once, to the section that asks for its kind."""

from collections import defaultdict
from collections.abc import Iterable
from typing import TYPE_CHECKING

from sweepstats.report.document import Block, Name, Picture

if TYPE_CHECKING:
    from sweepstats.report.figures.catalog import Figure


class Gallery:
    def __init__(self, figures: Iterable["Figure"] = ()) -> None:
        self._left: dict[Name, list[Figure]] = defaultdict(list)
        for figure in figures:
            self._left[figure.analysis, figure.stratum].append(figure)

    def take(self, place: Name, *kinds: str) -> list[Block]:
        """`place` is an analysis and a stratum, which is empty for figures that span the strata."""
        taken = [figure for kind in kinds for figure in self._left[place] if figure.kind == kind]
        self._left[place] = [figure for figure in self._left[place] if figure.kind not in kinds]
        return [Picture(figure.name, figure.caption, figure.columns) for figure in taken]

    def rest(self, place: Name) -> list[Block]:
        return self.take(place, *dict.fromkeys(figure.kind for figure in self._left[place]))
