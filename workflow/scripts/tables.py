from sweepstats.pipeline.job import running
from sweepstats.pipeline.stages import collect, tables

with running(snakemake) as folder:
    results = collect.collect(snakemake.input, snakemake.params.settings["config"])
    tables.write(results, collect.data_files(snakemake.input), folder)
