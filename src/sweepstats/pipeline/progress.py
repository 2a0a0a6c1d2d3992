"""What is shown while the workflow runs: a spinner on a terminal, and otherwise a line now and then."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event, Thread
from time import monotonic

from rich.console import Console
from rich.live import Live
from rich.spinner import Spinner
from rich.text import Text

from sweepstats.pipeline.messages import printable, say

LOG_SECONDS = 10.0
_REDRAW_SECONDS = 0.25


@contextmanager
def showing(activity: Callable[[], str]) -> Iterator[None]:
    """Show `activity()`, and the time so far, until the block ends."""
    began, ended = monotonic(), Event()

    def line() -> str:
        return printable(f"{activity()} ({monotonic() - began:.0f} s)")

    def spin() -> None:
        console = Console(stderr=True)
        spinner = "line" if console.options.ascii_only else "dots"
        with Live(console=console, transient=True, redirect_stdout=False, redirect_stderr=False) as live:
            live.update(shown := Spinner(spinner))
            while not ended.wait(_REDRAW_SECONDS):
                shown.update(text=Text(line(), no_wrap=True, overflow="crop"))

    def log() -> None:
        while not ended.wait(max(LOG_SECONDS, (monotonic() - began) / 4)):  # a long run writes less often
            say(line())

    thread = Thread(target=spin if sys.stderr.isatty() else log, daemon=True)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join()
