"""The figures of the further model families."""

from sweepstats.report.families import estimates, outcomes, path_diagram, penalty

KINDS = (*estimates.KINDS, outcomes.KIND, penalty.KIND, path_diagram.KIND)
