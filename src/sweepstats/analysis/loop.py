"""The one loop: each analysis, on each stratum, through each step."""

from sweepstats.analysis.cases import cases
from sweepstats.analysis.finishing import finish
from sweepstats.analysis.scope import Stratum, scopes
from sweepstats.analysis.stratum import tabulate
from sweepstats.analysis.survey import survey
from sweepstats.config.sweep import Config
from sweepstats.ingest.sweep import Sweep
from sweepstats.tables import TABLES
from sweepstats.tables.results import Results
from sweepstats.tables.stacking import Piece, stack


def analyze_sweep(sweep: Sweep, config: Config) -> Results:
    """Every table and each analysis's roles, in this process. The caller adds the provenance."""
    pieces: list[Piece] = [((), {name: table for name, table in vars(sweep).items() if name in TABLES})]
    roles = {}
    for name, spec in config.analyses.items():
        for scope in scopes(name, spec, config.next_runs.cost, sweep.scores, sweep.failed, sweep.roles):
            surveyed, roles[scope.name] = survey(scope), scope.roles
            pieces += surveyed.tables
            for label, rows, failed in scope.strata():
                stratum = Stratum(scope, label, rows, failed, surveyed.subgrids[label])
                pieces += tabulate(stratum, list(cases(stratum, config.seed)), config.next_runs)
    return Results(finish(stack(pieces)), roles)
