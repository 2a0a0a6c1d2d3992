"""A share of one analysis's strata -> their tables."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from sweepstats.analysis.case import Case
from sweepstats.analysis.cases import cases
from sweepstats.analysis.scope import Stratum
from sweepstats.analysis.stratum import across_strata, tabulate
from sweepstats.config.analysis import NextRuns
from sweepstats.pipeline import bundles
from sweepstats.pipeline.messages import progress
from sweepstats.pipeline.stages.bootstrap import read_intervals
from sweepstats.tables.stacking import Piece, stack


def write(
    strata: Sequence[Stratum], refits: Sequence[Path], settings: Mapping[str, Any], folder: Path
) -> None:
    bundles.write(folder, stack(_pieces(strata, refits, settings)))


def _pieces(
    strata: Sequence[Stratum], refits: Sequence[Path], settings: Mapping[str, Any]
) -> Iterator[Piece]:
    budget = NextRuns.model_validate(settings["next_runs"])
    for number, stratum in enumerate(strata):
        scope = stratum.scope
        progress(f"fitting {scope.name}, {stratum.name}")
        outcomes = list(cases(stratum, settings["seed"]))
        yield from tabulate(stratum, outcomes, budget)
        for case in outcomes:
            if refits and isinstance(case, Case):
                yield (scope.name, stratum.name, case.subset), read_intervals(refits, number, case)
        if stratum.rows.index[0] == 0 and len(stratum.rows) < len(scope.data):  # the first of several strata
            yield across_strata(scope)
