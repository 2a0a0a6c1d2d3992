"""A share of one analysis's strata -> a range of their bootstrap refits."""

from functools import partial
from logging import getLogger

import pandas as pd

from sweepstats.analysis.case import Case
from sweepstats.analysis.cases import cases
from sweepstats.config.sweep import Config
from sweepstats.ingest.sweep import Sweep
from sweepstats.models.bootstrap import draws
from sweepstats.pipeline.stages.fit import scopes_of, share_of

_log = getLogger(__name__)


def bootstrap_share(
    sweep: Sweep, config: Config, name: str, part: int, n_parts: int, first: int, count: int
) -> dict[str, pd.DataFrame]:
    refits = {}
    for number, stratum in enumerate(share_of(scopes_of(sweep, config, name), part, n_parts)):
        for case in cases(stratum, config.seed):
            if isinstance(case, Case):
                what = f"{stratum.scope.name}, {stratum.name}, {case.subset}"
                show = partial(_show, what, first, stratum.scope.spec.bootstrap)
                refits[f"{number}-{case.subset}"] = draws(
                    case.fit, count, case.seed, first, show, slopes=True
                )
    return refits


def _show(what: str, first: int, total: int, done: int) -> None:
    _log.info("bootstrapping %s: refit %d of %d", what, first + done, total)
