# Needs the `slurm` extra. Each rule declares its own threads, memory and time.
# To name a partition or an account, copy this folder and add
#   default-resources: {slurm_partition: short, slurm_account: lab}
executor: slurm
jobs: 100
latency-wait: 60
# Most jobs take seconds, and the plugin would first look at them after 40.
slurm-init-seconds-before-status-checks: 5
