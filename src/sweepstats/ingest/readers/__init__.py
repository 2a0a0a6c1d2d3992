"""One module per file format or tracker, and the lists that say which module reads what.

Only the standard library is imported here, since files are found before pandas is loaded. A module is
imported when a file needs it, and has the functions that its list names.
"""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from fnmatch import translate
from functools import cached_property
from importlib import import_module
from pathlib import Path
from types import ModuleType

PACKINGS = (".gz", ".bz2", ".xz", ".zst", ".zip")
EVENTS = "*tfevents*"
_HEAD = 2000


def _packed(patterns: str) -> str:
    return " ".join(pattern + packing for pattern in patterns.split() for packing in ("", *PACKINGS))


@dataclass(frozen=True)
class Format:
    module: str
    patterns: str
    """The names of its files, in lower case."""
    signature: bytes = b""
    """A regular expression for the start of its files."""
    companions: Callable[[Path], list[Path]] = lambda _: []
    """The other files that are read with one of its files."""
    is_store: bool = False
    """A tracker's own record, which a search of a folder takes only if the folder has no tables."""
    lies_in: Callable[[Path], bool] = lambda _: True
    """Whether its files can be in a folder."""

    @cached_property
    def names(self) -> re.Pattern[str]:
        return re.compile("|".join(map(translate, self.patterns.split())))

    def is_signed(self, path: Path) -> bool:
        try:
            with path.open("rb") as file:
                return re.match(self.signature, file.read(_HEAD)) is not None
        except OSError:
            return False


def _is_mlflow_run(folder: Path) -> bool:
    has_parts = any((folder / name).is_dir() for name in ("params", "metrics", "tags"))
    return has_parts and re.fullmatch("[0-9a-f]{32}", folder.name) is not None


def _mlflow_metrics(meta: Path) -> list[Path]:
    return sorted(meta.with_name("metrics").rglob("*"))


def _write_ahead_log(database: Path) -> list[Path]:
    return [database.with_name(f"{database.name}-wal")]


def _ray_notes(file: Path) -> list[Path]:
    return [file.with_name("params.json"), file.with_name("error.txt")]


DELIMITED = Format("delimited", _packed("*.csv *.tsv *.tab"))
PARQUET = Format("arrow", "*.parquet *.pq")
FORMATS = (
    Format("optuna_storage", "*.log *.journal *.jsonl *.json", rb'\{.*"op_code" ?:', is_store=True),
    Format("sqlite", "*.db *.sqlite *.sqlite3", b"SQLite format 3", _write_ahead_log, is_store=True),
    Format("mlflow_store", "meta.yaml", companions=_mlflow_metrics, is_store=True, lies_in=_is_mlflow_run),
    Format("tensorboard", EVENTS, is_store=True),
    Format("documents", "result.json", companions=_ray_notes),
    Format("documents", _packed("*.json *.jsonl *.ndjson")),
    Format("workbook", "*.xlsx *.xlsm *.xls *.ods"),
    PARQUET,
    Format("arrow", "*.feather", b"ARROW1"),
    Format("arrow", "*.feather"),
    DELIMITED,
)
"""The first that fits reads a file. `read(files, spec)` takes all of a format's files and yields tables."""

SETTINGS_FILES = {".hydra/overrides.yaml": "hydra", "hparams.yaml": "lightning", "args.yaml": "ultralytics"}
"""Files with the settings of the run in whose folder they lie.

`settings(files)` gives a dict for each. `HOUSEKEEPING` and `declare(rows)` are optional.
"""
_HYDRA_DEPTH = 4
"""How far below a Hydra job's folder its scores may lie, as in `csv/lightning_logs/version_0`."""

DOCUMENTS = ("harness", "hf_trainer", "keras_tuner", "mteb", "ax")
"""Tools with a JSON layout of their own. `wrote(document)` tells it, and `read(documents)` gives a table."""

EXPORTS = ("sklearn", "mlflow", "optuna", "ax", "ray", "wandb_chart", "wandb", "ultralytics")
"""Tools whose tables `matches(columns)` tells by their `plain` headers. `tidy(rows)` declares the columns."""


def module(name: str) -> ModuleType:
    return import_module(f"{__name__}.{name}")


def format_by_name(path: Path) -> Format | None:
    name = path.name.lower()
    fitting = (own for own in FORMATS if own.names.match(name) and own.lies_in(path.parent))
    return next((own for own in fitting if not own.signature or own.is_signed(path)), None)


def format_of(path: Path) -> Format:
    """A file that the user named is read whatever it is called."""
    signed = (own for own in FORMATS if own.signature and own.is_signed(path))
    return format_by_name(path) or next(signed, DELIMITED)


def companions(file: Path) -> list[Path]:
    return [other for other in format_of(file).companions(file) if other.is_file()]


def is_settings_file(file: Path) -> bool:
    return any(file.as_posix().endswith(f"/{name}") for name in SETTINGS_FILES)


def settings_files(file: Path) -> list[Path]:
    """The files with the settings of the run that wrote this one."""
    found = []
    for name in () if is_settings_file(file) else SETTINGS_FILES:
        folders = file.parents[: _HYDRA_DEPTH if name.startswith(".hydra") else 1]
        found += [folder / name for folder in folders if (folder / name).is_file()][:1]
    return found


def results_in(folder: Path, names: Collection[str], children: Collection[str]) -> list[Path] | None:
    """If this is one run's folder, its results. Its other files repeat them or hold no scores."""
    if "result.json" in names and "params.json" in names:  # Ray Tune
        return [folder / "result.json"]
    if "trial.json" in names and folder.name.startswith("trial_"):  # Keras Tuner
        return [folder / "trial.json"]
    if "oracle.json" in names and (trials := sorted(folder.glob("trial_*/trial.json"))):
        return trials
    if "meta.yaml" in names and _is_mlflow_run(folder):
        return [folder / "meta.yaml"]
    if "meta.yaml" in names and "artifacts" in children:  # a model that MLflow logged
        return []
    if "args.yaml" in names and "results.csv" in names and "weights" in children:  # Ultralytics
        return [folder / "results.csv"]
    saved = [name for name in children if re.fullmatch(r"checkpoint-\d+", name)]  # Hugging Face's Trainer
    places = [".", *sorted(saved, key=lambda name: -int(name.rpartition("-")[2]))]
    states = (folder / name / "trainer_state.json" for name in places)
    return next(([state] for state in states if state.is_file()), None)


def recognise(columns: Collection[str]) -> ModuleType | None:
    """The tool that exported a table with these headers."""
    names = set(map(module("marking").plain, columns))
    return next((tool for tool in map(module, EXPORTS) if tool.matches(names)), None)
