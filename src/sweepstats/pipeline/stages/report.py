"""Results and figures -> report.html and provenance.json, and then every result into its place."""

import json
from pathlib import Path

from sweepstats.pipeline import bundles, digests, ownership
from sweepstats.report.html import write_report


def write(ingested: Path, tables: Path, figures: Path, folder: Path) -> dict[str, Path]:
    """Return every result, by its name in the results folder."""
    results = bundles.read_results(tables)
    write_report(results, figures, folder / "report.html")
    made = sorted(file for file in (tables / "files").rglob("*") if file.is_file())
    files = {file.relative_to(tables / "files").as_posix(): file for file in made}
    files |= {
        f"figures/{file.name}": file for file in sorted(figures.iterdir()) if file.suffix in (".pdf", ".svg")
    }
    files |= {"data.parquet": ingested / "scores.parquet", "report.html": folder / "report.html"}
    record = {**results.provenance, "outputs": {name: digests.of_file(file) for name, file in files.items()}}
    (folder / ownership.PROVENANCE).write_text(
        json.dumps(record, indent=2, ensure_ascii=False) + "\n", "utf-8"
    )
    return files | {ownership.PROVENANCE: folder / ownership.PROVENANCE}
