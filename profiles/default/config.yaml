# sweepstats locks the results folder itself, with a lock that a killed run cannot leave behind.
nolock: true
rerun-incomplete: true
# The jobs are few and alike, so solving for the best schedule costs more than it saves.
scheduler: greedy
