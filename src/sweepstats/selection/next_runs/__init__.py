"""One list of runs to launch next, and advice on seeds and groups. See docs/surrogate.md."""

from sweepstats.selection.next_runs.proposals import next_runs

__all__ = ["next_runs"]
