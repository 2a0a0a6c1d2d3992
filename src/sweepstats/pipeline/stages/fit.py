"""A share of one analysis's strata -> their tables."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from sweepstats.analysis.cases import cases
from sweepstats.analysis.stratum import across_strata, tabulate
from sweepstats.config.analysis import NextRuns
from sweepstats.pipeline import bundles
from sweepstats.pipeline.messages import progress
from sweepstats.pipeline.stages.audit import Stratum
from sweepstats.tables.stacking import Piece, stack


def write(strata: Sequence[Stratum], settings: Mapping[str, Any], folder: Path) -> None:
    bundles.write(folder, stack(_pieces(strata, settings)))


def _pieces(strata: Sequence[Stratum], settings: Mapping[str, Any]) -> Iterator[Piece]:
    budget = NextRuns.model_validate(settings["next_runs"])
    for scope, stratum, rows, subgrids in strata:
        progress(f"fitting {scope.name}, {stratum}")
        outcomes = list(cases(scope, stratum, rows, subgrids, settings["seed"]))
        yield from tabulate(scope, stratum, outcomes, budget)
        if rows.index[0] == 0 and len(rows) < len(scope.data):  # the first of several strata
            yield across_strata(scope)
