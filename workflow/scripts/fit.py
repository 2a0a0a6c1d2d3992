from pathlib import Path

from sweepstats.pipeline.job import running
from sweepstats.pipeline.stages import audit, fit

with running(snakemake) as folder:
    settings = snakemake.params.settings
    strata = audit.read_part(Path(snakemake.input.audit), int(snakemake.wildcards.part), settings)
    fit.write(strata, [Path(one) for one in snakemake.input.refits], settings, folder)
