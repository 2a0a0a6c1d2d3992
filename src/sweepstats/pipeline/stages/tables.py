"""Results -> the CSV tables, the paper's files and the resolved config."""

import os
from collections.abc import Sequence
from pathlib import Path

from sweepstats.config.loading import write_yaml
from sweepstats.pipeline import bundles
from sweepstats.report.paper import write_paper
from sweepstats.report.spreadsheet import write_csv
from sweepstats.tables import ALWAYS_WRITTEN, TABLES
from sweepstats.tables.results import Results


def write(results: Results, data_files: Sequence[str], folder: Path) -> None:
    """Write the user's files under `files/`, and the Results beside them for the jobs that follow."""
    files = folder / "files"
    (files / "tables").mkdir(parents=True)
    for name, table in TABLES.items():
        if name in ALWAYS_WRITTEN or (table.public and len(results[table])):
            write_csv(results[table], files / "tables" / f"{name}.csv")
    write_paper(results, files / "paper")
    out = folder.resolve().parents[2]
    data = [os.path.relpath(file, out) for file in data_files]
    (files / "config.resolved.yaml").write_text(
        write_yaml(results.provenance["config"] | {"data": data}), "utf-8"
    )
    bundles.write_results(results, folder)
