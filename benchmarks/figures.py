"""The CPU time that a finished run's figures take, with matplotlib's import.

python benchmarks/figures.py RESULTS_FOLDER [ANALYSIS]
"""

import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from sweepstats.pipeline.bundles import read_results
from sweepstats.report.figures.catalog import plan

results = read_results(Path(sys.argv[1], ".sweepstats", "jobs", "tables"))
figures = [figure for figure in plan(results) if sys.argv[2:] in ([], [figure.analysis])]
with TemporaryDirectory() as folder:
    start = time.process_time()
    from sweepstats.report.figures.drawing import draw

    draw(results, figures, Path(folder))
    print(f"{len(figures)} figures, as PDF and SVG: {time.process_time() - start:.1f} s")
