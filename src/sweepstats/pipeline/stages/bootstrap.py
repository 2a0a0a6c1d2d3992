"""A share of one analysis's strata -> a range of their bootstrap refits; and those ranges -> intervals."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from sweepstats.analysis.case import Case, Tables
from sweepstats.analysis.cases import cases
from sweepstats.analysis.scope import Stratum
from sweepstats.models.bootstrap import draws, intervals
from sweepstats.pipeline import bundles
from sweepstats.pipeline.messages import progress
from sweepstats.pipeline.plan import REFITS_PER_JOB
from sweepstats.tables.models import INTERVALS


def write(strata: Sequence[Stratum], first: int, settings: Mapping[str, Any], folder: Path) -> None:
    for number, stratum in enumerate(strata):
        scope = stratum.scope
        total = scope.spec.bootstrap
        for case in cases(stratum, settings["seed"]):
            if isinstance(case, Case):
                show = partial(_show, f"{scope.name}, {stratum.name}, {case.subset}", first, total)
                table = draws(
                    case.fit, min(REFITS_PER_JOB, total - first), case.seed, first, show, slopes=True
                )
                bundles.write(folder, {f"{number}-{case.subset}": table})


def read_intervals(folders: Sequence[Path], number: int, case: Case) -> Tables:
    """The intervals of a case of the share's stratum `number`, from all the ranges of its refits."""
    table = pd.concat(bundles.read_table(folder, f"{number}-{case.subset}") for folder in folders)
    return {INTERVALS.name: intervals(case.fit, table)}


def _show(what: str, first: int, total: int, done: int) -> None:
    progress(f"bootstrap of {what}: refit {first + done:,} of {total:,}")
