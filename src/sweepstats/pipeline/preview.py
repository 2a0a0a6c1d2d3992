"""The first stages in this process, writing nothing: what `check` and `init` show."""

from sweepstats.analysis.audit import audit_plan
from sweepstats.analysis.plans import plans_of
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
        plans = [plan for name in request.config.analyses for plan in plans_of(sweep, request.config, name)]
        tables = stack(piece for plan in plans for piece in audit_plan(plan))
    tables |= {name: table for name, table in vars(sweep).items() if name in TABLES}
    return Results(tables, {plan.name: plan.design.roles for plan in plans}, {"n_scores": len(sweep.scores)})
