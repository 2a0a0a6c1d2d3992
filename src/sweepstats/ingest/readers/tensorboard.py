"""TensorBoard's event files, through TensorBoard itself: scalars, and the settings of its HParams plugin."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sweepstats.config.reading import Reading
from sweepstats.errors import SweepError
from sweepstats.ingest.limits import CELLS
from sweepstats.ingest.readers.declared import Table
from sweepstats.ingest.readers.marking import as_logged
from sweepstats.ingest.readers.opening import File
from sweepstats.ingest.rows import Rows
from sweepstats.ingest.vocabulary import Kind
from sweepstats.wording import listing

NAME = "TensorBoard scalars"
_SPLITS = {"train", "validation"}
"""Keras gives each of these a folder inside the run's."""


@dataclass
class _Run:
    file: File
    settings: dict[str, Any] = field(default_factory=dict)
    steps: dict[int, dict[str, float]] = field(default_factory=dict)


def read(files: Sequence[File], spec: Reading) -> Iterator[Rows]:
    files[0].require("tensorboard", "a TensorBoard event file")
    runs: dict[Path, _Run] = {}
    for file in sorted(files, key=lambda file: file.path):  # a resumed run's later file has the last word
        folder = file.path.parent
        prefix = f"{folder.name}/" if folder.name in _SPLITS else ""
        _load(file, runs.setdefault(folder.parent if prefix else folder, _Run(file)), prefix)
    table, place = Table(NAME), listing(map(str, files), 3)
    tags = {tag for run in runs.values() for values in run.steps.values() for tag in values}
    CELLS.check(len(tags) * sum(len(run.steps) for run in runs.values()), place)
    for folder, run in _with_summaries_joined(runs).items():
        name = "/".join(Path(str(run.file)).parts[: -len(run.file.path.relative_to(folder).parts)])
        steps: list[Any] = sorted(run.steps)
        for step in steps or ([None] if run.settings else []):
            values: dict[Kind, dict[str, Any]] = {
                Kind.NAME: {"run": name},
                Kind.INPUT: run.settings,
                Kind.CHECKPOINT: {"step": step},
            }
            for tag, value in run.steps.get(step, {}).items():
                is_own = tag in {"epoch", "hp_metric"} or tag.startswith("lr-")  # Lightning's
                values.setdefault(Kind.OUTCOME if is_own else as_logged(tag), {})[tag] = value
            table.add(run.file.source, values)
    yield table.rows(place)


def _load(file: File, run: _Run, prefix: str) -> None:
    from google.protobuf.message import DecodeError
    from tensorboard.backend.event_processing.event_file_loader import EventFileLoader
    from tensorboard.plugins.hparams.plugin_data_pb2 import HParamsPluginData
    from tensorboard.util.tensor_util import make_ndarray

    logging.getLogger("tensorboard").setLevel(logging.ERROR)
    plugins: dict[str, str] = {}
    try:
        for event in EventFileLoader(str(file.path)).Load():
            for value in event.summary.value:
                about = value.metadata.plugin_data
                plugin = plugins.setdefault(value.tag, about.plugin_name)  # only a tag's first value names it
                if plugin == "scalars":
                    number = make_ndarray(value.tensor).reshape(-1)[0]
                    # By way of text, so that a single-precision 0.1 stays 0.1.
                    run.steps.setdefault(event.step, {})[prefix + value.tag] = float(str(number))
                elif plugin == "hparams":
                    given = HParamsPluginData.FromString(about.content).session_start_info.hparams
                    run.settings |= {
                        name: getattr(own, own.WhichOneof("kind") or "string_value")
                        for name, own in sorted(given.items())
                    }
    except (DecodeError, ValueError, TypeError, IndexError):
        raise SweepError(
            f"{file} is not a whole TensorBoard event file. Copy it again, or remove it."
        ) from None


def _with_summaries_joined(runs: dict[Path, _Run]) -> dict[Path, _Run]:
    """PyTorch's `add_hparams` puts the settings and final scores in a folder inside the run's."""
    inner: dict[Path, list[Path]] = {}
    for folder, run in runs.items():
        if run.settings and len(run.steps) <= 1 and folder.parent in runs:
            inner.setdefault(folder.parent, []).append(folder)
    for folder, (only, *others) in inner.items():
        if not others:
            run, summary = runs[folder], runs.pop(only)
            run.settings |= summary.settings
            for values in summary.steps.values():
                run.steps.setdefault(max(run.steps, default=0), {}).update(values)
    return runs
