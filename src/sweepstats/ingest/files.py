"""Finding the data files. Only the standard library, since the Snakefile calls this while it is parsed."""

import os
import re
from collections.abc import Iterable, Sequence
from fnmatch import fnmatch
from glob import glob
from pathlib import Path

from sweepstats.errors import SweepError
from sweepstats.ingest.limits import FILES

DELIMITED = (".csv", ".tsv", ".tab")
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
PARQUET = (".parquet", ".pq")
JSON = (".json", ".jsonl", ".ndjson")

HOME = re.compile(
    r"(?:[A-Za-z]:)?(?:[/\\]+[\w.-]{1,40}){0,3}?[/\\]+(?:home\d*|homes|[Uu]sers?|scratch)[/\\]+[^/\\\s,;'\"]+|/root(?=/)"
)
"""A path up to and including a user's name."""

# Lock files, lm-evaluation-harness's per-example logs and Ray Tune's own state hold no run's score.
_NOT_DATA = (".*", "~$*", "samples_*.jsonl", "experiment_state-*", "basic-variant-state-*", "search*-state-*")


def find(patterns: Iterable[str], base: Path) -> list[Path]:
    """The files that names, folders and globs stand for: absolute, each once, in the order given."""
    found: dict[Path, Path] = {}
    for pattern in patterns:
        matches = [file for path in _expand(pattern, base) for file in _files_at(path)]
        if not matches:
            raise SweepError(
                f'No data file matches "{pattern}". Check the name; in a config it is relative to the '
                "config file. A folder is searched for CSV, TSV, Excel, ODS, Parquet and JSON files."
            )
        for file in matches:
            found.setdefault(file.resolve(), file)
        FILES.check(len(found), f'"{pattern}"')
    return list(found.values())


def display_names(files: Sequence[Path], base: Path) -> list[str]:
    """Distinct names to show, which say nothing of where the data is kept on this machine."""
    paths = [_absolute(file) for file in files]
    root = _absolute(base)
    if not all(path.is_relative_to(root) for path in paths):
        root = Path(os.path.commonpath([path.parent for path in paths]))
    names = []
    for path in paths:
        home = HOME.match(path.as_posix())
        shows_user = home and len(root.as_posix()) < home.end()
        name = HOME.sub("~", path.as_posix(), count=1) if shows_user else path.relative_to(root).as_posix()
        names.append(name)
    return names


def _absolute(path: Path) -> Path:
    return Path(os.path.normpath(path.absolute()))


def _expand(pattern: str, base: Path) -> list[Path]:
    pattern = os.path.expanduser(pattern)  # noqa: PTH111 (Path.expanduser raises on "~$lock.xlsx")
    if os.path.exists(base / pattern):  # noqa: PTH110 (Path.exists raises on a name that is too long)
        return [_absolute(base / pattern)]
    names = glob(pattern, root_dir=base, recursive=True)  # noqa: PTH207 (Path.glob refuses absolute patterns)
    return [_absolute(base / name) for name in sorted(names) if not Path(name).name.startswith("~$")]


def _files_at(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path] if path.is_file() else []
    files: list[Path] = []
    for folder, children, names in os.walk(path):
        children[:] = sorted(name for name in children if not name.startswith((".", "checkpoint_0")))
        if {"result.json", "params.json"} <= set(
            names
        ):  # a Ray Tune trial, whose other files repeat this one
            names = ["result.json"]
        files += [Path(folder, name) for name in sorted(names) if _is_data(name)]
        FILES.check(len(files), f'The folder "{path.name}"')
    return [file for file in files if file.is_file()]


def _is_data(name: str) -> bool:
    known = name.lower().endswith(DELIMITED + WORKBOOKS + PARQUET + JSON)
    return known and not any(fnmatch(name, pattern) for pattern in _NOT_DATA)
