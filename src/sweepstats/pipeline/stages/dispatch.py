"""A job's name -> its stage, run on the folders of the jobs before it."""

from logging import getLogger
from pathlib import Path

from sweepstats.analysis.finishing import finish
from sweepstats.ingest.sweep import Sweep
from sweepstats.pipeline import bundles, ownership
from sweepstats.pipeline.messages import say
from sweepstats.pipeline.plan import KEY_FILE, PUBLISHED, REFITS_PER_JOB, Plan
from sweepstats.pipeline.stages import ingest
from sweepstats.pipeline.stages.provenance import with_provenance
from sweepstats.pipeline.workload import SHAPE_FILE, require_memory
from sweepstats.tables import TABLES
from sweepstats.tables.results import Results

_log = getLogger(__name__)


def run_job(plan: Plan, name: str, threads: int = 1) -> None:
    """Fill the job's folder, then mark it complete with its key. Each stage imports only what it needs."""
    folder = Path(plan.job(name))
    folder.mkdir(parents=True, exist_ok=True)
    with plan.request.naming_the_config():
        match name.split("."):
            case ["ingest"]:
                key = _ingest(plan, folder)
            case ["bootstrap" | "quick_bootstrap", analysis, part, first]:
                key = _bootstrap(plan, folder, analysis, int(part), int(first))
            case ["fit" | "quick_fit", analysis, part]:
                key = _fit(plan, folder, analysis, int(part))
            case _:
                key = _report(plan, folder, threads)
    (folder / KEY_FILE).write_text(key)


def _ingest(plan: Plan, folder: Path) -> str:
    _log.info("reading the data")
    ingested = ingest.read(plan.request)
    ingested.save(folder)
    shape = ingest.shape_of(ingested.sweep, plan.request.config)
    (folder / SHAPE_FILE).write_text(shape.dumps())
    read = {path: one["sha256"] for path, one in zip(ingested.paths, ingested.inputs, strict=True)}
    return plan.ingest_key(read, shape)


def _bootstrap(plan: Plan, folder: Path, analysis: str, part: int, first: int) -> str:
    name, spec = plan.analyses[analysis]
    require_memory(name, spec, plan.shape())
    from sweepstats.analysis.loop import bootstrap_share

    sweep, count = _ingested(plan).sweep, min(REFITS_PER_JOB, spec.bootstrap - first)
    n_parts = plan.workload(analysis).parts
    bundles.write(folder, bootstrap_share(sweep, plan.request.config, name, part, n_parts, first, count))
    return plan.analysis_key(analysis)


def _fit(plan: Plan, folder: Path, analysis: str, part: int) -> str:
    name, spec = plan.analyses[analysis]
    require_memory(name, spec, plan.shape())
    from sweepstats.analysis.loop import analyze_share

    drawn = [Path(job) for job in plan.bootstraps(analysis, part)]
    refits = bundles.gather(drawn, [file.stem for file in drawn[0].glob("*.parquet")]) if drawn else None
    n_parts = plan.workload(analysis).parts
    share = analyze_share(_ingested(plan).sweep, plan.request.config, name, part, n_parts, refits)
    bundles.write_results(share, folder)
    return plan.analysis_key(analysis)


def _report(plan: Plan, folder: Path, threads: int) -> str:
    ingested, out = _ingested(plan), plan.request.out
    results = _gather(plan, ingested.sweep) if plan.fits() else _analyze(plan, ingested.sweep)
    results = with_provenance(results, plan.request.config, ingested)
    from sweepstats.pipeline.stages import report

    bundles.write_results(results, folder)
    for note in ownership.publish(out, report.write(results, ingested, out, folder / PUBLISHED, threads)):
        say(note)
    return plan.report_key()


def _analyze(plan: Plan, sweep: Sweep) -> Results:
    require_memory(*next(iter(plan.analyses.values())), plan.shape())
    from sweepstats.analysis.loop import analyze_sweep

    return analyze_sweep(sweep, plan.request.config)


def _gather(plan: Plan, sweep: Sweep) -> Results:
    fits = [Path(job) for job in plan.fits()]
    tables = bundles.gather([Path(plan.job("ingest")), *fits], TABLES)
    for analysis, (name, _) in plan.analyses.items():
        if plan.workload(analysis).parts > 1:
            from sweepstats.analysis.loop import analyze_across

            _log.info("comparing the strata of %s", name)
            tables = analyze_across(sweep, plan.request.config, name, tables)
    roles = {name: one for fit in fits for name, one in bundles.read_roles(fit).items()}
    return Results(finish(tables), roles)


def _ingested(plan: Plan) -> ingest.Ingested:
    return ingest.Ingested.load(Path(plan.job("ingest")))
