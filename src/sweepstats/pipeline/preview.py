"""The first stages in this process, writing nothing: what `check` and `init` show."""

from sweepstats.analysis.scope import scopes
from sweepstats.analysis.survey import survey
from sweepstats.ingest.sweep import Sweep
from sweepstats.pipeline.request import Request
from sweepstats.pipeline.stages import ingest
from sweepstats.tables import TABLES
from sweepstats.tables.results import Results
from sweepstats.tables.stacking import stack


def read_only(request: Request) -> Sweep:
    with request.naming_the_config():
        return ingest.read(request).sweep


def audit_only(request: Request) -> Results:
    sweep = read_only(request)
    with request.naming_the_config():
        found = [
            scope
            for name, spec in request.config.analyses.items()
            for scope in scopes(
                name, spec, request.config.next_runs.cost, sweep.scores, sweep.failed, sweep.roles
            )
        ]
    tables = stack(piece for scope in found for piece in survey(scope).tables)
    tables |= {name: table for name, table in vars(sweep).items() if name in TABLES}
    return Results(tables, {scope.name: scope.roles for scope in found}, {"n_scores": len(sweep.scores)})
