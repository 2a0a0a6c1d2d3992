"""Time `sweepstats` reading a long CSV file beside `pandas.read_csv`.

python benchmarks/reading.py [ROWS]
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

import sweepstats as ss
from sweepstats.config.reading import Reading
from sweepstats.ingest.sweep import read_sweep


def long_sweep(rows: int) -> pd.DataFrame:
    """A grid of three factors, scored on 100 languages with 5 seeds for 2 tasks."""
    levels = {
        "task": ["pos", "uas"],
        "lr": np.geomspace(1e-5, 1e-2, 10).round(7),
        "optimizer": ["adam", "sgd", "lion", "adafactor"],
        "steps": 1000 * np.arange(1, -(-rows // 40_000) + 1),
        "language": [f"lang{number}" for number in range(100)],
        "seed": range(5),
    }
    data = pd.MultiIndex.from_product(levels.values(), names=list(levels)).to_frame(index=False).iloc[:rows]
    return data.assign(accuracy=np.random.default_rng(0).normal(70, 5, len(data)).round(4))


def cpu_seconds(job) -> float:
    """The best of five, summed over all threads."""
    times = []
    for _ in range(5):
        start = time.process_time()
        job()
        times.append(time.process_time() - start)
    return min(times)


def main(rows: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "runs.csv")
        long_sweep(rows).to_csv(path, index=False)
        jobs = {
            "pandas.read_csv": lambda: pd.read_csv(path),
            "sweepstats.read": lambda: ss.read(path),
            "read_sweep, inferring the roles": lambda: read_sweep(
                [path], Reading(data=[path.name]), path.parent
            ),
        }
        times = {name: cpu_seconds(job) for name, job in jobs.items()}
    for name, seconds in times.items():
        print(f"{name:32} {seconds:6.2f} s  {seconds / times['pandas.read_csv']:4.1f}x")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1_000_000)
