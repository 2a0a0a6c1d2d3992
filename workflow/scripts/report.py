from pathlib import Path

from sweepstats.pipeline.job import running
from sweepstats.pipeline.ownership import publish
from sweepstats.pipeline.stages import report

with running(snakemake) as folder:
    given = snakemake.input
    files = report.write(Path(given.ingest), Path(given.tables), Path(given.figures), folder)
    publish(Path(snakemake.output.html).parent, files)
