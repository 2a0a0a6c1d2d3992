"""The first stages in this process, writing nothing: what `check` and `init` show."""

from sweepstats.analysis.audit import audit_plan
from sweepstats.analysis.finishing import with_training_findings
from sweepstats.analysis.plans import plans_of
from sweepstats.errors import SweepError
from sweepstats.ingest.measured import looks_planned
from sweepstats.ingest.sweep import Sweep
from sweepstats.ingest.values import is_numeric
from sweepstats.pipeline.request import Request
from sweepstats.pipeline.stages import ingest
from sweepstats.pipeline.unscored import read_design
from sweepstats.tables import TABLES
from sweepstats.tables.design import COVERAGE
from sweepstats.tables.results import Results
from sweepstats.tables.stacking import stack


def read_only(request: Request) -> Sweep:
    with request.naming_the_config():
        return ingest.read(request).sweep


def audit_only(request: Request) -> Results:
    try:
        sweep = read_only(request)
    except SweepError:
        with request.naming_the_config():
            if (planned := read_design(request)) is None:
                raise
        sweep = planned
    with request.naming_the_config():
        response = sweep.roles[0].response
        if response and is_numeric(scores := sweep.scores[response]) and looks_planned(scores.to_numpy()):
            sweep = read_design(request) or sweep
        plans = [plan for name in request.config.analyses for plan in plans_of(sweep, request.config, name)]
        tables = stack(piece for plan in plans for piece in audit_plan(plan))
    tables |= {name: table for name, table in vars(sweep).items() if name in TABLES}
    tables = with_training_findings(tables, tables[COVERAGE.name])
    n_scores = len(sweep.scores) if sweep.roles[0].response else 0
    return Results(tables, {plan.name: plan.design.roles for plan in plans}, {"n_scores": n_scores})
