"""The export of a Weights & Biases line chart: the x axis, and a column for each run and metric."""

import re
from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from sweepstats.errors import SweepError
from sweepstats.ingest import known_labels
from sweepstats.ingest.limits import CELLS
from sweepstats.ingest.readers.marking import as_logged, is_filled
from sweepstats.ingest.rows import Rows, stack, unused
from sweepstats.ingest.vocabulary import Kind
from sweepstats.strings import STR

NAME = "a Weights & Biases chart"
_BAND = re.compile(r"(?i)__(min|max)(_\d+)?$")


def matches(columns: Collection[str]) -> bool:
    return any(re.search(r"_-_.+__(min|max)$", name[-300:]) for name in columns)


def tidy(rows: Rows) -> Rows:
    """A row for each point of each run's curve. The bands around the lines are left out."""
    axis, *others = sorted(rows.data, key=lambda name: " - " in name)
    runs: dict[str, dict[str, str]] = {}
    for name in [name for name in others if not _BAND.search(name)]:
        line, _, copy = name.rpartition("_")
        is_a_copy = copy.isdigit() and f"{line}__MIN_{copy}" in rows.data  # two runs have one name
        run, dash, metric = (line if is_a_copy else name).rpartition(" - ")
        if not dash:
            raise SweepError(
                f'{rows.files} looks like the export of {NAME}, but its column "{name}" names no run. '
                "Remove that column, or export the chart again."
            )
        runs.setdefault(f"{run} ({copy})" if is_a_copy else run, {})[name] = unused(metric, [axis])
    if not runs or known_labels.are_drawn(runs):
        raise SweepError(
            f"{rows.files} is the export of {NAME}, and names none of the runs' settings. Open the project's "
            "Runs table, show the config and metric columns, and export that as CSV."
        )
    metrics = dict.fromkeys(metric for own in runs.values() for metric in own.values())
    CELLS.check(len(rows.data) * len(runs) * (len(metrics) + 2), f"{rows.files}, made long,")
    label = unused("run", [axis, *metrics])
    kinds = {label: Kind.NAME, axis: Kind.CHECKPOINT} | {name: as_logged(name) for name in metrics}
    return stack([_curve(rows, axis, own, {label: run}) for run, own in runs.items()]).marked(kinds)


def _curve(rows: Rows, axis: str, metrics: dict[str, str], labels: dict[str, str]) -> Rows:
    """The x axis holds the steps of all runs, so each has blanks."""
    own = replace(rows, data=rows.data[[axis, *metrics]]).renamed(metrics)
    own = own.take(np.flatnonzero(own.data[list(metrics.values())].apply(is_filled).any(axis=1)))
    names = pd.DataFrame(labels, index=own.data.index, dtype=STR)
    kept = {axis, *metrics.values()}
    sources = tuple(
        replace(source, columns={name: at for name, at in source.columns.items() if name in kept})
        for source in own.sources
    )
    return replace(own, data=pd.concat([names, own.data], axis=1), sources=sources, aliases={})
