"""ingest -> audit (normalize, then check the design) -> bootstrap -> fit -> tables, figures -> report"""

from sweepstats.pipeline import lifecycle
from sweepstats.pipeline.plan import DECLARED

plan = lifecycle.begin(workflow, config)


include: "workflow/rules/common.smk"


rule all:
    input: [plan.result(name) for name in DECLARED], plan.job("report"), plan.job("figures")
    default_target: not plan.is_module


rule ingest:
    input: plan.inputs
    output: job=directory(plan.job("ingest"))
    log: plan.log("ingest")
    params: settings=ingest_settings
    threads: 2
    resources: mem_mb=memory, runtime=20
    conda: "workflow/envs/host.yaml"
    script: "workflow/scripts/ingest.py"


checkpoint audit:
    input: ingest=plan.job("ingest")
    output: job=directory(plan.job("audit.{analysis}"))
    log: plan.log("audit.{analysis}")
    params: settings=analysis_settings
    threads: 1
    resources: mem_mb=memory, runtime=20
    conda: "workflow/envs/host.yaml"
    script: "workflow/scripts/audit.py"


rule bootstrap:
    input: audit=plan.job("audit.{analysis}")
    output: job=directory(plan.job("bootstrap.{analysis}.{part}.{first}"))
    log: plan.log("bootstrap.{analysis}.{part}.{first}")
    params: settings=analysis_settings
    threads: 1
    resources: mem_mb=memory, runtime=240
    conda: "workflow/envs/host.yaml"
    script: "workflow/scripts/bootstrap.py"


rule fit:
    input: audit=plan.job("audit.{analysis}"), refits=refits
    output: job=directory(plan.job("fit.{analysis}.{part}"))
    log: plan.log("fit.{analysis}.{part}")
    params: settings=analysis_settings
    threads: 1  # so that the last digits do not depend on the machine's cores
    resources: mem_mb=memory, runtime=120
    conda: "workflow/envs/host.yaml"
    script: "workflow/scripts/fit.py"


rule tables:
    input: ingest=plan.job("ingest"), audits=audits, fits=fits
    output: job=report(directory(plan.job("tables")), patterns=["files/tables/{table}.csv"], category="Tables")
    log: plan.log("tables")
    params: settings=report_settings
    threads: borrowed_core
    resources: mem_mb=memory, runtime=20
    conda: "workflow/envs/host.yaml"
    script: "workflow/scripts/tables.py"


rule figures:
    input: ingest=plan.job("ingest"), audits=audits, fits=fits
    output: job=report(directory(plan.job("figures")), patterns=["{figure}.svg"], category="Figures")
    log: plan.log("figures")
    params: settings=report_settings
    threads: 4
    resources: mem_mb=memory, runtime=20
    conda: "workflow/envs/host.yaml"
    script: "workflow/scripts/figures.py"


rule report:
    input: ingest=plan.job("ingest"), tables=plan.job("tables"), figures=plan.job("figures")
    output:
        [plan.result(name) for name in DECLARED if name != "report.html"],
        html=report(plan.result("report.html"), category="Report"),
        job=directory(plan.job("report")),
    log: plan.log("report")
    params: settings=report_settings
    threads: 1
    resources: mem_mb=memory, runtime=20
    conda: "workflow/envs/host.yaml"
    script: "workflow/scripts/report.py"


onerror:
    lifecycle.explain_failure(plan)
