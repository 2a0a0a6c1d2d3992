"""What the terminal shows while the workflow runs: our own lines, and none of Snakemake's."""

import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Thread
from time import monotonic
from typing import TextIO

from rich.console import Console
from rich.text import Text

from sweepstats.pipeline.messages import ERROR, MARK, PROGRESS

_STEPS = re.compile(r"\d+ of \d+ steps")
_LOG_SECONDS = 5
"""How often progress is written where there is no terminal to redraw it on."""


@contextmanager
def captured_stderr(meanwhile: Callable[[], object]) -> Iterator[list[str]]:
    """Collect all that this process and its jobs write to stderr. The list is complete after the block.

    `meanwhile` is called once the first job has ended, as this process then only waits.
    """
    lines: list[str] = []
    reading, writing = os.pipe()
    sys.stderr.flush()
    with os.fdopen(os.dup(2), "w", errors="replace") as screen, os.fdopen(reading, errors="replace") as pipe:
        os.dup2(writing, 2)
        os.close(writing)
        watcher = Thread(target=_watch, args=(pipe, Console(file=screen), lines, meanwhile), daemon=True)
        watcher.start()
        try:
            yield lines
        finally:
            sys.stderr.flush()
            os.dup2(screen.fileno(), 2)
            watcher.join()


def _watch(pipe: TextIO, console: Console, lines: list[str], meanwhile: Callable[[], object]) -> None:
    logged = monotonic()
    with console.status("reading the data") as status:
        for line in pipe:
            lines.append(line)
            if line.startswith("1 of "):
                meanwhile()
            text = line.removeprefix(MARK).rstrip()
            if line.startswith(MARK + PROGRESS) or (
                _STEPS.match(line) and monotonic() > logged + _LOG_SECONDS
            ):
                status.update(Text(text.removeprefix(PROGRESS)))
                if not console.is_terminal and monotonic() > logged + _LOG_SECONDS:
                    console.print(Text(text), soft_wrap=True)
                    logged = monotonic()
            elif line.startswith(MARK) and not text.startswith(ERROR):
                console.print(Text(text), soft_wrap=True)
