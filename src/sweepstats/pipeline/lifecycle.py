"""The start and the end of a Snakemake run, however it was started."""

import shutil
import sys
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

from sweepstats.errors import Question, SweepError
from sweepstats.pipeline import digests, locks, ownership, status
from sweepstats.pipeline.location import EXAMPLE
from sweepstats.pipeline.messages import assignment, say_error, say_question
from sweepstats.pipeline.plan import DECLARED, KEY_FILE, PUBLISHED, REQUEST_FILE, Plan
from sweepstats.pipeline.request import Request

PREPARED = "sweepstats_prepared"
"""The config key by which the command line says that the working directory is a prepared results folder."""
_HELD: list[IO[str]] = []
"""A Snakefile's locks, which last as long as Snakemake's process."""


def begin(workflow: Any, config: dict[str, Any]) -> Plan:
    """The run's plan. Unless this is a dry run or a remote job, the results folder is made ready too."""
    if PREPARED in config:
        return Plan.stored_in(Path())
    try:
        if workflow.modifier.is_main_snakefile():  # `config` holds the files too, but as YAML 1.1 reads them
            overrides = workflow.config_settings.config
            files = workflow.overwrite_configfiles or ([] if "data" in overrides else [EXAMPLE])
            plan = Plan(Request.of(files, overrides, "--config"))
        else:
            request = Request.of([], config, "the config of the sweepstats module")
            plan = Plan(replace(request, is_module=True))
        if not workflow.is_main_process:
            return Plan.stored_in(plan.request.out)
        _ = plan.data_key  # missing data are reported before anything is written
        if not workflow.output_settings.dryrun:
            _HELD.append(claim(plan))
            prepare(plan)
    except (SweepError, OSError) as error:
        say_error(error)
        sys.exit(2)
    return plan


def explain_failure(workflow: Any, plan: Plan) -> None:
    """End a failed run with the job's own message and exit code 2, where the input was at fault."""

    def command(keys: Mapping[str, Any]) -> list[str]:
        settings = workflow.config_settings.config | dict(keys)  # only the last --config counts
        return ["snakemake", *sys.argv[1:], "--config", *(assignment(*item) for item in settings.items())]

    error = None if PREPARED in workflow.config else status.failure(plan.work)
    if isinstance(error, Question):
        say_question(error, command)
    elif error:
        say_error(error)
    if error:
        sys.exit(2)


def claim(plan: Plan) -> IO[str]:
    """Lock the results folder until the returned file is closed, and store the request for the jobs."""
    out = plan.request.out
    if set(str(out)) & set("{}"):
        raise SweepError(f"{out}: Snakemake cannot write to a path with braces. Choose another `output`.")
    ownership.refuse_as_data(out, plan.files)
    lock = locks.hold_run(plan.work.resolve())
    (out / REQUEST_FILE).write_text(plan.request.dumps())
    return lock


def prepare(plan: Plan) -> None:
    """Remove each job that is unfinished, or was made from other data, settings or software.

    Snakemake's record of settings lives in the working directory, so it cannot speak for a results folder
    that was moved or last written from elsewhere. A job's own key can. No result is touched here.
    """
    status.clear(plan.work)
    jobs = sorted((plan.work / "jobs").glob("*"), key=lambda job: job.name == "ingest")
    outdated = jobs
    if _is_ingested(plan):
        keys = {analysis: plan.analysis_key(analysis) for analysis in plan.analyses}
        keys["report"] = plan.report_key() if _is_published(plan) else ""
        # `fit.auto-1f2e3d4c.0` has the key of its analysis.
        outdated = [job for job in jobs[:-1] if _key_of(job) != keys.get(job.name.split(".")[:2][-1], "")]
    if outdated or not plan.is_done("report"):
        ownership.check(plan.request.out, [*DECLARED, *ownership.written(plan.request.out)])
    for job in outdated:
        (job / KEY_FILE).unlink(missing_ok=True)
        shutil.rmtree(job)


def _is_ingested(plan: Plan) -> bool:
    try:
        shape = plan.shape()
    except (OSError, ValueError, TypeError):  # unfinished, or from another version
        return False
    return _key_of(Path(plan.job("ingest"))) == plan.ingest_key(plan.file_digests, shape)


def _is_published(plan: Plan) -> bool:
    """Whether the results are all there, and those that other rules may read are the report job's own."""
    out, own = plan.request.out, Path(plan.job("report"), PUBLISHED)
    try:
        return all((out / name).exists() for name in ownership.written(out)) and all(
            digests.of_file(out / name) == digests.of_file(own / name)
            for name in (*DECLARED, ownership.PROVENANCE)
        )
    except OSError:
        return False


def _key_of(job: Path) -> str | None:
    return ((job / KEY_FILE).read_text() or None) if (job / KEY_FILE).exists() else None
