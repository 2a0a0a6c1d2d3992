"""A design that has no scores yet, as `sweepstats check` reads it."""

import numpy as np
import pandas as pd

from sweepstats.ingest.kinds import of_kind
from sweepstats.ingest.measured import looks_planned
from sweepstats.ingest.roles.columns import is_derived
from sweepstats.ingest.rows import Rows
from sweepstats.ingest.sweep import Sweep
from sweepstats.ingest.tidying import raise_problems, tidy
from sweepstats.ingest.values import is_numeric
from sweepstats.ingest.vocabulary import Kind, kind_of
from sweepstats.pipeline.request import Request
from sweepstats.pipeline.stages.ingest import reading
from sweepstats.roles import Roles
from sweepstats.tables.inputs import ASSUMPTIONS, EXCLUDED

NO_RESPONSE = ""


def read_design(request: Request) -> Sweep | None:
    """The rows as planned runs, with stand-ins for their scores. None if some column may hold scores."""
    spec = reading(request.config)
    rows = tidy(request.files(), spec, request.base).kept
    data, taken = rows.data, set(spec.roles_named)
    unclaimed = [name for name in data if name not in taken]
    scores = spec.response or [name for name in unclaimed if _may_be_a_score(rows, name)]
    if any(name not in data or data[name].notna().any() for name in scores):
        return None

    def guessed(*kinds: Kind) -> tuple[str, ...]:
        return tuple(name for name in of_kind(rows, *kinds) if name not in taken and data[name].nunique() > 1)

    # Where nothing was measured yet, a column that is named or placed like a measurement is a setting too.
    misjudged = [
        name
        for name in guessed(Kind.OUTCOME, Kind.SCORE)
        if not is_derived(rows, name) and name not in spec.derive
    ]
    settings = [name for name in data if name in {*guessed(Kind.SETTING, Kind.CHECKPOINT), *misjudged}]
    factors = settings if spec.factors is None else spec.factors
    roles = Roles(
        NO_RESPONSE,
        tuple(dict.fromkeys([*filter(None, [spec.method]), *factors])),
        guessed(Kind.GROUP) if spec.groups is None else spec.groups,
        spec.replicate or next(iter(guessed(Kind.REPLICATE)), None),
        guessed(Kind.PER) if spec.per is None else spec.per,
        method=spec.method,
    )
    used = [name for name in roles.columns if name != NO_RESPONSE]
    if not roles.factors or not len(data) or not set(used) <= set(data.columns):
        return None
    raise_problems(rows, used)
    planned = data[used].assign(**{NO_RESPONSE: np.linspace(-1, 1, len(data))})
    note = {"topic": "response", "message": "There are no scores yet, so each row is taken as a planned run."}
    empty = pd.DataFrame(planned[:0])
    return Sweep(planned, EXCLUDED.frame(), empty, (roles,), ASSUMPTIONS.frame([note]), empty)


def _may_be_a_score(rows: Rows, name: str) -> bool:
    kind, column = kind_of(name), rows.data[name]
    is_score = kind is Kind.SCORE and rows.kinds[name] is not Kind.SETTING  # as is a `loss` of focal
    may_be_measured = kind in (None, Kind.OUTCOME) and is_numeric(column) and column.nunique() > 1
    return is_score or (may_be_measured and not looks_planned(column.to_numpy()))
