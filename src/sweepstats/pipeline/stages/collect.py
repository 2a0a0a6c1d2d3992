"""The jobs' pieces -> the Results that everything written is made from."""

import platform
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

import sweepstats
from sweepstats.config.resolving import resolve
from sweepstats.config.sweep import FORMAT_VERSION
from sweepstats.errors import SweepError
from sweepstats.pipeline import bundles, digests
from sweepstats.roles import Roles
from sweepstats.tables import TABLES
from sweepstats.tables.design import FINDINGS
from sweepstats.tables.models import FITS, MISTAKES
from sweepstats.tables.results import Results


def collect(inputs: Any, config: Mapping[str, Any]) -> Results:
    """`inputs` has the folders of the `ingest`, `audits` and `fits` jobs."""
    ingested, audits = Path(inputs.ingest), [Path(folder) for folder in inputs.audits]
    tables = bundles.gather([ingested, *audits, *map(Path, inputs.fits)], TABLES)
    _require_fits(tables[FITS.name], tables.get(MISTAKES.name))
    if FINDINGS.name in tables:
        tables[FINDINGS.name] = _in_order(tables[FINDINGS.name], tables[FITS.name])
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


def _require_fits(fits: pd.DataFrame, mistakes: pd.DataFrame | None) -> None:
    fitted = set(fits["analysis"][fits["status"] == "ok"])
    for mistake in () if mistakes is None else mistakes.itertuples():
        if mistake.analysis not in fitted:
            raise SweepError(f"analyses.{mistake.analysis}: {mistake.message}")
    if not fitted:
        first = fits.iloc[0]
        where = "" if first["stratum"] == "all" else f" In {first['stratum']}:"
        raise SweepError(
            f"analyses.{first['analysis']}: nothing could be fitted.{where} {first['status']} "
            "`sweepstats check` shows what the design allows."
        )


def _in_order(findings: pd.DataFrame, fits: pd.DataFrame) -> pd.DataFrame:
    """Each stratum's findings together, those of the audit before those of its fits."""
    key = list(FINDINGS.key)
    position = pd.MultiIndex.from_frame(fits[key].drop_duplicates()).get_indexer(
        pd.MultiIndex.from_frame(findings[key])
    )
    return findings.take(position.argsort(kind="stable")).reset_index(drop=True)
