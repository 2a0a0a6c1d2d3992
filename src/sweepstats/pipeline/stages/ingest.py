"""Data files -> the tidy table, its roles, and the account of what was left out."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from sweepstats.config.reading import Reading
from sweepstats.errors import located
from sweepstats.formula import expressions
from sweepstats.ingest.files import display_names
from sweepstats.ingest.sweep import Sweep, read_sweep
from sweepstats.pipeline import bundles


def read(settings: Mapping[str, Any]) -> Sweep:
    responses = list(settings["responses"])
    for left_side in settings["left_sides"]:
        with located(f"analyses: in the formula `{left_side}~ …`"):
            responses += expressions.columns(left_side)[:1]
    implied = {"response": list(dict.fromkeys(responses))} if responses else {}
    spec = Reading.model_validate(settings["reading"] | implied)
    return read_sweep(
        [Path(file) for file in settings["files"]], spec, Path(settings["base"]), settings["named"]
    )


def write(sweep: Sweep, settings: Mapping[str, Any], folder: Path) -> None:
    files = [Path(file) for file in settings["files"]]
    names = display_names(files, Path(settings["base"]))
    inputs = [
        {"file": name, "sha256": digest, "bytes": file.stat().st_size}
        for file, name, digest in zip(files, names, settings["files"].values(), strict=True)
    ]
    bundles.write(
        folder,
        {name: table for name, table in vars(sweep).items() if name != "roles"},
        {
            "roles": [asdict(roles) for roles in sweep.roles],
            "inputs": inputs,
            "paths": list(settings["files"]),
            "n_scores": len(sweep.scores),
        },
    )
