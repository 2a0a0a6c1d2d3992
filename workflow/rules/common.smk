"""The functions behind the rules' inputs, settings and resources."""


wildcard_constraints:
    analysis=r"[\w-]+",
    part=r"\d+",
    first=r"\d+",


def ingest_settings(wildcards, input):
    # Naming `input` makes Snakemake ask again once another rule has written the data.
    return plan.ingest_settings()


def analysis_settings(wildcards):
    return plan.analysis_settings(wildcards.analysis)


def report_settings(wildcards):
    return plan.report_settings()


def memory(wildcards, attempt):
    return plan.memory_mb(attempt)


def borrowed_core(wildcards):
    """Locally, `tables` runs on a core that `figures` leaves idle while it imports. A cluster wants one."""
    return 0 if workflow.local_exec and workflow.is_main_process else 1


def refits(wildcards):
    firsts = plan.first_refits(wildcards.analysis)
    return [plan.job(f"bootstrap.{wildcards.analysis}.{wildcards.part}.{first}") for first in firsts]


def audits(wildcards):
    return [plan.job(f"audit.{analysis}") for analysis in plan.analyses]


def fits(wildcards):
    """Each analysis's audit decides how many jobs share its strata."""
    return [
        plan.job(f"fit.{analysis}.{part}")
        for analysis in plan.analyses
        for part in plan.parts(checkpoints.audit.get(analysis=analysis).output.job)
    ]
