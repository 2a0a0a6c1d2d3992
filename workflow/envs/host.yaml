# Deliberately without Python. Under `--software-deployment-method conda`, Snakemake then runs each job with
# the interpreter that has sweepstats installed, whose libraries constraints.txt pins.
channels: [conda-forge, nodefaults]
dependencies: []
