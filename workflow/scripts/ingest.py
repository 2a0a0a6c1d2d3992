from sweepstats.pipeline.job import running
from sweepstats.pipeline.stages import ingest

with running(snakemake) as folder:
    sweep = ingest.read(snakemake.params.settings)
    ingest.write(sweep, snakemake.params.settings, folder)
