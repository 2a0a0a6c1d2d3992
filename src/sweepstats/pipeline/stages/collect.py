"""The jobs' pieces -> the Results that everything written is made from."""

import platform
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import sweepstats
from sweepstats.analysis.finishing import finish
from sweepstats.config.resolving import resolve
from sweepstats.config.sweep import FORMAT_VERSION
from sweepstats.pipeline import bundles, digests
from sweepstats.roles import Roles
from sweepstats.tables import TABLES
from sweepstats.tables.results import Results


def collect(inputs: Any, config: Mapping[str, Any]) -> Results:
    """`inputs` has the folders of the `ingest`, `audits` and `fits` jobs."""
    ingested, audits = Path(inputs.ingest), [Path(folder) for folder in inputs.audits]
    tables = finish(bundles.gather([ingested, *audits, *map(Path, inputs.fits)], TABLES))
    facts = bundles.read_facts(ingested)
    roles = {
        one["name"]: Roles.restore(one["roles"]) for folder in audits for one in bundles.read_facts(folder)
    }
    provenance = {
        "program": "sweepstats",
        "version": sweepstats.__version__,
        "format_version": FORMAT_VERSION,
        "python": platform.python_version(),
        "packages": digests.versions(),
        "inputs": facts["inputs"],
        "n_scores": facts["n_scores"],
        "seed": config.get("seed", 0),
        "config": resolve(config, [Roles.restore(one) for one in facts["roles"]])
        | {"data": [one["file"] for one in facts["inputs"]]},
    }
    return Results(tables, roles, provenance)


def data_files(inputs: Any) -> list[str]:
    return bundles.read_facts(Path(inputs.ingest))["paths"]
