"""A share of one analysis's strata -> their tables."""

from collections.abc import Iterator, Mapping
from logging import getLogger

import pandas as pd

from sweepstats.analysis.case import Case
from sweepstats.analysis.cases import cases
from sweepstats.analysis.scope import Scope, Stratum, scopes
from sweepstats.analysis.stratum import across_strata, tabulate
from sweepstats.analysis.survey import survey
from sweepstats.config.sweep import Config
from sweepstats.ingest.sweep import Sweep
from sweepstats.models.bootstrap import draws, intervals
from sweepstats.tables.models import INTERVALS
from sweepstats.tables.results import Results
from sweepstats.tables.stacking import Piece, stack

_log = getLogger(__name__)


def analyze_share(
    sweep: Sweep,
    config: Config,
    name: str,
    part: int = 0,
    n_parts: int = 1,
    refits: Mapping[str, pd.DataFrame] | None = None,
) -> Results:
    found = scopes_of(sweep, config, name)
    pieces: list[Piece] = [piece for scope in found for piece in survey(scope).tables] if part == 0 else []
    for number, stratum in enumerate(share_of(found, part, n_parts)):
        scope = stratum.scope
        _log.info("fitting %s, %s", scope.name, stratum.name)
        outcomes = list(cases(stratum, config.seed))
        pieces += tabulate(stratum, outcomes, config.next_runs)
        for case in outcomes:
            if scope.spec.bootstrap and not scope.spec.kind and isinstance(case, Case):
                drawn = (
                    draws(case.fit, scope.spec.bootstrap, case.seed, slopes=True)
                    if refits is None
                    else refits[f"{number}-{case.subset}"]
                )
                key = (scope.name, stratum.name, case.subset)
                pieces.append((key, {INTERVALS.name: intervals(case.fit, drawn)}))
        if stratum.rows.index[0] == 0 and len(stratum.rows) < len(scope.data):  # the first of several strata
            pieces.append(across_strata(scope))
    return Results(stack(pieces), {scope.name: scope.roles for scope in found})


def scopes_of(sweep: Sweep, config: Config, name: str) -> list[Scope]:
    spec = config.analyses[name]
    scores = pd.concat([sweep.scores, sweep.unscored], ignore_index=True) if spec.impute else sweep.scores
    return scopes(name, spec, config.next_runs.cost, scores, sweep.failed, sweep.roles)


def share_of(found: list[Scope], part: int, n_parts: int) -> list[Stratum]:
    """The shares are consecutive, so their tables stack in order."""
    strata = list(_strata(found))
    return strata[part * len(strata) // n_parts : (part + 1) * len(strata) // n_parts]


def _strata(found: list[Scope]) -> Iterator[Stratum]:
    for scope in found:
        subgrids = survey(scope).subgrids
        for name, rows, failed in scope.strata():
            yield Stratum(scope, name, rows, failed, subgrids[name])
