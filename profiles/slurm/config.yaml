# Needs the `slurm` extra. Each rule declares its own threads, memory and time.
# To name a partition or an account, copy this folder and add
#   default-resources: {slurm_partition: short, slurm_account: lab}
executor: slurm
jobs: 100
latency-wait: 60
# The plugin would first look at a job after 40 seconds.
slurm-init-seconds-before-status-checks: 5
# Jobs of seconds run on the submitting host, which others share.
local-cores: 2
