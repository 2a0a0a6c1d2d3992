"""Running the workflow for the command line: Snakemake in this process, its chatter kept off the screen."""

import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from sweepstats.errors import SweepError
from sweepstats.pipeline import locks
from sweepstats.pipeline.job import KEY_FILE
from sweepstats.pipeline.lifecycle import REQUEST
from sweepstats.pipeline.location import PROFILES, SNAKEFILE
from sweepstats.pipeline.messages import DISK_FULL, ERROR, MARK, PROGRESS
from sweepstats.pipeline.ownership import WORK
from sweepstats.pipeline.request import Request
from sweepstats.pipeline.screen import captured_stderr

_OURS = {"--config", "-C", "--configfile", "--configfiles", "--directory", "-d", "--snakefile", "-s"}
_SCHEDULING = {"--cores", "-c", "--jobs", "-j", "--profile"}


def launch(request: Request, extra: Sequence[str], meanwhile: Callable[[], object]) -> Path | None:
    """Run the workflow, and return the folder of its tables; or None if `extra` asked for something else."""
    request.files()
    out = request.out.resolve()
    arguments = _arguments(out, extra)
    locks.hold_run(out / WORK)
    (out / WORK / "request.json").write_text(request.dumps())
    from snakemake.cli import main

    with captured_stderr(meanwhile) as lines:
        try:
            main(arguments)
        except SystemExit as stop:
            code = stop.code
    for line in lines:
        if line.startswith(MARK + ERROR):
            raise SweepError(line.removeprefix(MARK + ERROR).rstrip())
    if code and any("No space left on device" in line or "Disk quota exceeded" in line for line in lines):
        raise SweepError(DISK_FULL)
    ran = any(line.startswith((MARK + PROGRESS, "Finished jobid")) for line in lines)
    if code or (extra and not ran):
        sys.stderr.writelines(lines)
        if code:
            raise SystemExit(code)
        return None
    return out / WORK / "jobs" / "tables" if (out / WORK / "jobs" / "report" / KEY_FILE).exists() else None


def _arguments(out: Path, extra: Sequence[str]) -> list[str]:
    flags = {word.split("=")[0] if word.startswith("--") else word[:2] for word in extra}
    if taken := flags & _OURS:
        raise SweepError(f"sweepstats sets Snakemake's {min(taken)} itself. Use a config file, or --out.")
    given = list(extra)
    for position, word in enumerate(given[1:], start=1):
        if given[position - 1] == "--profile" and word == "slurm" and not Path(word).exists():
            given[position] = str(PROFILES / word)
    return [
        *given,
        *([] if flags & _SCHEDULING else ["--cores", "all"]),
        *([] if "--workflow-profile" in flags else ["--workflow-profile", str(PROFILES / "default")]),
        *("--snakefile", SNAKEFILE, "--directory", str(out)),
        *("--config", f"{REQUEST}={Path(WORK, 'request.json')}"),
    ]
