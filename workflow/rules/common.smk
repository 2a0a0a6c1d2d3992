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


def shares():
    """Each analysis with each of its parts, whose number its audit decides."""
    for analysis in plan.analyses:
        for part in plan.parts(checkpoints.audit.get(analysis=analysis).output.job):
            yield analysis, part


def fitted(wildcards):
    return {
        "ingest": plan.job("ingest"),
        "audits": [plan.job(f"audit.{analysis}") for analysis in plan.analyses],
        "fits": [plan.job(f"fit.{analysis}.{part}") for analysis, part in shares()],
    }


def bootstrapped(wildcards):
    return [
        plan.job(f"bootstrap.{analysis}.{part}.{first}")
        for analysis, part in shares()
        for first in plan.first_refits(analysis)
    ]
