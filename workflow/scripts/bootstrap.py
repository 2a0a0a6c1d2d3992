from pathlib import Path

from sweepstats.pipeline.job import running
from sweepstats.pipeline.stages import audit, bootstrap

with running(snakemake) as folder:
    settings = snakemake.params.settings
    strata = audit.read_part(Path(snakemake.input.audit), int(snakemake.wildcards.part), settings)
    bootstrap.write(strata, int(snakemake.wildcards.first), settings, folder)
