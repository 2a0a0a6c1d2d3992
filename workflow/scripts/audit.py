from pathlib import Path

from sweepstats.pipeline.job import running
from sweepstats.pipeline.stages import audit

with running(snakemake) as folder:
    scopes = audit.normalize(Path(snakemake.input.ingest), snakemake.params.settings)
    audit.write(scopes, folder)
