"""The start and the end of a Snakemake run, whichever door it came through."""

import shlex
import shutil
import sys
from pathlib import Path
from typing import Any

from sweepstats.errors import SweepError
from sweepstats.pipeline import locks, ownership
from sweepstats.pipeline.job import KEY_FILE, exit_on_error
from sweepstats.pipeline.location import EXAMPLE
from sweepstats.pipeline.messages import ERROR, say
from sweepstats.pipeline.plan import DECLARED, Plan
from sweepstats.pipeline.request import Request

REQUEST = "sweepstats_request"
"""The config key by which the command line hands its request to the Snakefile."""


def begin(workflow: Any, config: dict[str, Any]) -> Plan:
    """The run's plan. Unless this is a dry run or a remote job, the results folder is made ready too."""
    sys.executable = _ShellWord(sys.executable)
    with exit_on_error():
        is_module = not workflow.modifier.is_main_snakefile()
        if is_module:
            request = Request.of([], config, "the config of the sweepstats module")
        elif REQUEST in config:
            request = Request.loads(Path(config[REQUEST]).read_text(), out=Path())
        else:  # `config` holds these files too, but as YAML 1.1 reads them
            overrides = workflow.config_settings.config
            files = workflow.overwrite_configfiles or ([] if "data" in overrides else [EXAMPLE])
            request = Request.of(files, overrides, "--config")
        plan = Plan(request, is_module)
        if workflow.is_main_process:
            keys = plan.keys()
            if not workflow.output_settings.dryrun:
                _secure(plan)
                _drop_outdated(plan, keys)
    return plan


def explain_failure(plan: Plan) -> None:
    """End a failed run with the job's own message and exit code 2, where the input was at fault."""
    for file in sorted(plan.work.glob("logs/*.error")):
        say(ERROR + plan.request.place(file.read_text()))
        sys.exit(2)


def _secure(plan: Plan) -> None:
    """Lock the results folder, and protect the user's files in it: Snakemake deletes what it will remake."""
    out = plan.request.out
    if set(str(out)) & set("{}"):
        raise SweepError(f"{out}: Snakemake cannot write to a path with braces. Choose another `output`.")
    locks.hold_run(plan.work.resolve())
    results = {(out / name).resolve() for name in ownership.written(out)}
    if reread := results & {file.resolve() for file in plan.files}:
        raise SweepError(f"{min(reread)} would be both the data and a result. Choose another --out.")
    ownership.claim(out, DECLARED)
    for file in plan.work.glob("logs/*.error"):
        file.unlink()


def _drop_outdated(plan: Plan, keys: dict[str, str]) -> None:
    """Remove each job that is unfinished, or was made from other data, settings or software.

    Snakemake's record of settings lives in the working directory, so it cannot speak for a results folder
    that was moved or last written from elsewhere. A job's own key can.
    """
    out, ours = plan.request.out, ownership.written(plan.request.out)
    if not all((out / name).exists() for name in ours):
        keys = keys | {"report": ""}
    jobs = sorted((plan.work / "jobs").glob("*"), key=lambda job: job.name == "ingest")
    # `fit.auto-1f2e3d4c.0` has the key of its analysis.
    outdated = {job.name for job in jobs if _key_of(job) != keys.get(job.name.split(".")[:2][-1], "")}
    if "ingest" in outdated or not Path(plan.job("ingest")).exists():
        outdated = {job.name for job in jobs}
    for job in jobs:
        if job.name in outdated:
            (job / KEY_FILE).unlink(missing_ok=True)
            shutil.rmtree(job)


def _key_of(job: Path) -> str | None:
    return ((job / KEY_FILE).read_text() or None) if (job / KEY_FILE).exists() else None


class _ShellWord(str):
    """Snakemake formats the interpreter's path into commands unquoted, which breaks on a space or a quote."""

    def __format__(self, _: str) -> str:
        return shlex.quote(str.__str__(self))
