"""What the Snakefile needs to know: each job's paths, settings and key."""

import os
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from sweepstats.config.analysis import Analysis
from sweepstats.config.reading import Reading
from sweepstats.ingest.named import named_in_analyses
from sweepstats.pipeline import digests
from sweepstats.pipeline.ownership import WORK
from sweepstats.pipeline.request import Request
from sweepstats.tables import ALWAYS_WRITTEN

REFITS_PER_JOB = 2000
PARTS_FILE = "parts"
"""Where an audit job says how many jobs should share its strata."""
DECLARED = (
    "report.html",
    "data.parquet",
    "config.resolved.yaml",
    *(f"tables/{name}.csv" for name in ALWAYS_WRITTEN),
)
"""The results that always exist, and that other rules may therefore ask for."""

Settings = dict[str, Any]
"""A job's own slice of the config, as plain values, with a `key` that changes when the job must rerun."""


@dataclass(frozen=True)
class Plan:
    request: Request
    is_module: bool = False

    @property
    def work(self) -> Path:
        return self.request.out / WORK

    def job(self, name: str) -> str:
        return str(self.work / "jobs" / name)

    def log(self, name: str) -> str:
        return str(self.work / "logs" / f"{name}.log")

    def result(self, name: str) -> str:
        return str(self.request.out / name)

    @cached_property
    def files(self) -> list[Path]:
        named = [self.request.base / pattern for pattern in self.request.config.data]
        is_literal = not set("".join(self.request.config.data)) & set("*?[")
        if self.is_module and is_literal and not all(path.exists() for path in named):
            return named  # another rule is yet to write them
        return self.request.files()

    @property
    def inputs(self) -> list[str]:
        """The data files that another pipeline's rules may write. Otherwise their digests are enough."""
        return [os.path.relpath(file) for file in self.files] if self.is_module else []

    @cached_property
    def analyses(self) -> dict[str, tuple[str, Analysis]]:
        """Each analysis's name and settings, by a wildcard that is safe as a file name."""
        return {
            f"{re.sub('[^A-Za-z0-9]+', '_', name)[:30]}-{digests.of_value(name)[:8]}": (name, spec)
            for name, spec in self.request.config.analyses.items()
        }

    def ingest_settings(self) -> Settings:
        config = self.request.config
        specs = config.analyses.values()
        implied = config.response is None and all(
            spec.formula or spec.response or spec.outcome for spec in specs
        )
        return _keyed(
            reading={key: value for key, value in config.plain().items() if key in Reading.model_fields},
            responses=[spec.response or spec.outcome for spec in specs if implied and not spec.formula],
            left_sides=[spec.formula.split("~")[0] for spec in specs if implied and spec.formula],
            named=named_in_analyses(config),
            base=str(self.request.base),
            files={str(file): digests.of_file(file) if file.exists() else "" for file in self.files},
        )

    def analysis_settings(self, wildcard: str) -> Settings:
        config, (name, spec) = self.request.config, self.analyses[wildcard]
        return _keyed(name=name, spec=spec.plain(), seed=config.seed, next_runs=config.next_runs.plain())

    def report_settings(self) -> Settings:
        return _keyed(config=self.request.config.model_copy(update={"output": None}).plain())

    def keys(self) -> dict[str, str]:
        """The key that a finished job must hold, by its analysis or else by its name."""
        keys = {wildcard: self.analysis_settings(wildcard)["key"] for wildcard in self.analyses}
        keys |= dict.fromkeys(("tables", "figures", "report"), self.report_settings()["key"])
        return keys | {"ingest": self.ingest_settings()["key"]}

    def parts(self, audit: str) -> range:
        return range(int(Path(audit, PARTS_FILE).read_text()))

    def first_refits(self, wildcard: str) -> range:
        """Where each of an analysis's bootstrap jobs starts."""
        spec = self.analyses[wildcard][1]
        return range(0, 0 if spec.kind else spec.bootstrap, REFITS_PER_JOB)

    def memory_mb(self, attempt: int) -> int:
        """Room for a job on these files, doubled with each retry."""
        size = sum(file.stat().st_size for file in self.files if file.exists())
        return (2000 + 100 * size // 1_000_000) * 2 ** (attempt - 1)


def _keyed(**settings: Any) -> Settings:
    return settings | {"key": digests.of_value([settings, digests.of_software()])}
