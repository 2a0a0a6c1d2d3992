"""Results -> the figures, drawn on as many cores as the job was given."""

import multiprocessing
import sys
from pathlib import Path

from sweepstats.pipeline.messages import progress
from sweepstats.report.figures.catalog import plan
from sweepstats.report.figures.drawing import draw
from sweepstats.tables.results import Results


def write(results: Results, folder: Path, threads: int) -> None:
    figures = plan(results)
    progress(f"drawing {len(figures)} figures")
    # A forked worker starts with matplotlib imported. Only Linux forks safely.
    shares = min(threads, len(figures)) if sys.platform == "linux" else 1
    fork = multiprocessing.get_context("fork")
    workers = [
        fork.Process(target=draw, args=(results, figures[n::shares], folder)) for n in range(1, shares)
    ]
    for worker in workers:
        worker.start()
    draw(results, figures[:: max(shares, 1)], folder)
    for n, worker in enumerate(workers, start=1):
        worker.join()
        if worker.exitcode:  # drawing its share here raises its error where the job can report it
            draw(results, figures[n::shares], folder)
