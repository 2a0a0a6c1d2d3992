"""What each running job is doing, and why one failed: a small file beside its log, gone once it succeeds."""

import json
import logging
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from sweepstats.errors import Option, Question, SweepError
from sweepstats.pipeline.messages import LESS_MEMORY, describe


class Status(logging.Handler):
    """A job's side. As a log handler, it takes each of our INFO records as what the job is now doing."""

    def __init__(self, work: Path, job: str) -> None:
        super().__init__()
        self.file = work / "logs" / f"{job}.status"
        self.addFilter(lambda record: record.levelno == logging.INFO)

    def emit(self, record: logging.LogRecord) -> None:
        with suppress(OSError):  # a full disk is reported by the write that matters
            self._write(doing=record.getMessage())

    def start(self) -> None:
        self._write(doing="starting")

    def fail(self, error: BaseException) -> None:
        """The file's own space is reused, so this works on a full disk too."""
        if isinstance(error, Question):
            self._write(error=error.question, options=error.options)
        else:
            self._write(error=describe(error))

    def end(self) -> None:
        self.file.unlink(missing_ok=True)

    def _write(self, **state: Any) -> None:
        self.file.write_text(json.dumps(state))


def clear(work: Path) -> None:
    for file in work.glob("logs/*.status"):
        file.unlink()


def activities(work: Path) -> list[str]:
    return [state["doing"] for _, state in _states(work) if "doing" in state]


def failure(work: Path) -> SweepError | None:
    """Why a run that has ended failed, unless the fault is in sweepstats or in Snakemake."""
    states = list(_states(work))
    for _, state in states:
        if "options" in state:
            return Question(state["error"], [Option(*option) for option in state["options"]])
        if "error" in state:
            return SweepError(state["error"])
    for job, state in states:  # it had no chance to say why
        return SweepError(
            f"the job {job} was killed while {state['doing']}, most likely for lack of memory. {LESS_MEMORY}"
        )
    return None


def _states(work: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    for file in sorted(work.glob("logs/*.status")):
        with suppress(OSError, ValueError):  # it is being rewritten or removed
            yield file.stem, json.loads(file.read_text())
