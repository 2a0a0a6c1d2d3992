from sweepstats.pipeline.job import running
from sweepstats.pipeline.stages import collect, figures

with running(snakemake) as folder:
    results = collect.collect(snakemake.input, snakemake.params.settings["config"])
    figures.write(results, folder, snakemake.threads)
