"""The tidy table -> one analysis's rows, scales, sub-grids and findings."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from math import sqrt
from pathlib import Path
from typing import Any

import pandas as pd

from sweepstats.analysis.scope import Scope, Stratum, scopes
from sweepstats.analysis.survey import survey
from sweepstats.config.analysis import Analysis, NextRuns
from sweepstats.design.scales import Scale
from sweepstats.design.subgrids import Subgrid
from sweepstats.pipeline import bundles
from sweepstats.pipeline.plan import PARTS_FILE
from sweepstats.roles import Roles
from sweepstats.tables.stacking import stack

MOST_PARTS = 64
_SCALES = ("scales", "design_scales")


def normalize(ingested: Path, settings: Mapping[str, Any]) -> list[Scope]:
    spec = Analysis.model_validate(settings["spec"])
    scores, failed = (bundles.read_table(ingested, name) for name in ("scores", "failed"))
    if spec.impute:
        scores = pd.concat([scores, bundles.read_table(ingested, "unscored")], ignore_index=True)
    roles = [Roles.restore(stored) for stored in bundles.read_facts(ingested)["roles"]]
    cost = NextRuns.model_validate(settings["next_runs"]).cost
    return scopes(settings["name"], spec, cost, scores, failed, roles)


def write(found: Sequence[Scope], folder: Path) -> None:
    """Audit each scope, and store it for the jobs that will share out its strata."""
    surveys = [survey(scope) for scope in found]
    facts = []
    for number, (scope, surveyed) in enumerate(zip(found, surveys, strict=True)):
        bundles.write(folder / str(number), {"data": scope.data, "failed": scope.failed})
        subgrids = {stratum: [asdict(grid) for grid in grids] for stratum, grids in surveyed.subgrids.items()}
        scales = {name: {k: asdict(v) for k, v in getattr(scope, name).items()} for name in _SCALES}
        facts.append({"name": scope.name, "roles": asdict(scope.roles), "subgrids": subgrids} | scales)
    bundles.write(folder, stack(piece for surveyed in surveys for piece in surveyed.tables), facts)
    n_strata = sum(len(surveyed.subgrids) for surveyed in surveys)
    seconds = n_strata + sum(len(scope.data) for scope in found) / 10_000
    # Each job pays for its imports, so their number grows more slowly than the work.
    (folder / PARTS_FILE).write_text(str(min(round(sqrt(seconds)), n_strata, MOST_PARTS)))


def read_part(folder: Path, part: int, settings: Mapping[str, Any]) -> list[Stratum]:
    """One job's share of the strata. The shares are consecutive, so their tables stack in order."""
    strata = list(_read_strata(folder, Analysis.model_validate(settings["spec"])))
    n_parts = int((folder / PARTS_FILE).read_text())
    return strata[part * len(strata) // n_parts : (part + 1) * len(strata) // n_parts]


def _read_strata(folder: Path, spec: Analysis) -> Iterator[Stratum]:
    for number, stored in enumerate(bundles.read_facts(folder)):
        data, failed = (bundles.read_table(folder / str(number), name) for name in ("data", "failed"))
        scales = ({column: Scale(**scale) for column, scale in stored[name].items()} for name in _SCALES)
        scope = Scope(stored["name"], spec, Roles.restore(stored["roles"]), data, failed, *scales)
        for name, rows, lost in scope.strata():
            yield Stratum(scope, name, rows, lost, [Subgrid(**grid) for grid in stored["subgrids"][name]])
