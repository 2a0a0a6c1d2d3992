"""A job's output: a folder of Parquet tables and one JSON file, complete once it holds its key."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from sweepstats.roles import Roles
from sweepstats.strings import STR
from sweepstats.tables import TABLES
from sweepstats.tables.results import Results

_TEXT = {pa.string(): STR, pa.large_string(): STR}


def write(folder: Path, tables: Mapping[str, pd.DataFrame], facts: Any = None) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, table in tables.items():
        write_table(table, folder / f"{name}.parquet")
    if facts is not None:
        (folder / "facts.json").write_text(json.dumps(facts, default=lambda scalar: scalar.item()))


def write_table(table: pd.DataFrame, path: Path) -> None:
    pq.write_table(pa.Table.from_pandas(table, preserve_index=False), path)


def read_table(folder: Path, name: str) -> pd.DataFrame:
    with pq.ParquetFile(folder / f"{name}.parquet") as file:  # read_table would import pyarrow.dataset
        return file.read().to_pandas(types_mapper=_TEXT.get)


def read_facts(folder: Path) -> Any:
    return json.loads((folder / "facts.json").read_text())


def gather(folders: Iterable[Path], names: Iterable[str]) -> dict[str, pd.DataFrame]:
    """Each of these tables that some folder holds, stacked in the folders' order."""
    folders = list(folders)
    parts = {
        name: [read_table(folder, name) for folder in folders if (folder / f"{name}.parquet").exists()]
        for name in names
    }
    return {name: pd.concat(found, ignore_index=True) for name, found in parts.items() if found}


def write_results(results: Results, folder: Path) -> None:
    roles = {name: asdict(one) for name, one in results.roles.items()}
    write(folder, results.tables, {"roles": roles, "provenance": results.provenance})


def read_results(folder: Path) -> Results:
    return Results(gather([folder], TABLES), read_roles(folder), read_facts(folder)["provenance"])


def read_roles(folder: Path) -> dict[str, Roles]:
    return {name: Roles.restore(one) for name, one in read_facts(folder)["roles"].items()}
