"""The first stages in this process, writing nothing: what `check` and `init` show."""

from collections.abc import Iterator
from contextlib import contextmanager

from sweepstats.analysis.scope import scopes
from sweepstats.analysis.survey import survey
from sweepstats.errors import SweepError
from sweepstats.ingest.sweep import Sweep
from sweepstats.pipeline.plan import Plan
from sweepstats.pipeline.request import Request
from sweepstats.pipeline.stages import ingest
from sweepstats.tables.inputs import ASSUMPTIONS, EXCLUDED
from sweepstats.tables.results import Results
from sweepstats.tables.stacking import stack


def read_only(request: Request) -> Sweep:
    with _naming_the_config(request):
        return ingest.read(Plan(request).ingest_settings())


def audit_only(request: Request) -> Results:
    sweep = read_only(request)
    with _naming_the_config(request):
        found = [
            scope
            for name, spec in request.config.analyses.items()
            for scope in scopes(
                name, spec, request.config.next_runs.cost, sweep.scores, sweep.failed, sweep.roles
            )
        ]
    tables = stack(piece for scope in found for piece in survey(scope).tables)
    tables |= {ASSUMPTIONS.name: sweep.assumptions, EXCLUDED.name: sweep.excluded}
    return Results(tables, {scope.name: scope.roles for scope in found}, {"n_scores": len(sweep.scores)})


@contextmanager
def _naming_the_config(request: Request) -> Iterator[None]:
    try:
        yield
    except SweepError as error:
        raise SweepError(request.place(str(error))) from None
