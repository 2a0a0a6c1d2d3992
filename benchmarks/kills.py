"""Kill runs at random moments, start each again, and compare the results with an undisturbed run's.

python -m benchmarks.kills [TIMES]
"""

import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from sweepstats.pipeline.location import EXAMPLE


def start(out: Path) -> subprocess.Popen[bytes]:
    command = [sys.executable, "-m", "sweepstats", "run", str(EXAMPLE), "--out", str(out)]
    return subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, start_new_session=True
    )


def results(out: Path) -> dict[Path, bytes]:
    files = [*out.glob("[!.]*"), *out.glob("[!.]*/**/*")]
    return {file.relative_to(out): file.read_bytes() for file in files if file.is_file()}


def main(times: int, folder: Path) -> int:
    began = time.perf_counter()
    start(folder / "calm").wait()
    seconds, expected = time.perf_counter() - began, results(folder / "calm")
    rng, failures = random.Random(0), 0
    for number in range(times):
        out, moment = folder / f"killed-{number}", (number + rng.random()) / times * seconds
        run = start(out)
        time.sleep(moment)
        if run.poll() is None:  # every other time, its jobs outlive it
            (os.kill if number % 2 else os.killpg)(run.pid, signal.SIGKILL)
        run.wait()
        whole = results(out).items() <= expected.items()
        resumed = start(out).wait() == 0 and results(out) == expected
        failures += not (whole and resumed)
        print(f"killed at {moment:4.1f} s: no partial file {whole}, resumed to the same bytes {resumed}")
    print(f"{times - failures} of {times}, on {len(expected)} files")
    return failures


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 20, Path(scratch)) > 0)
