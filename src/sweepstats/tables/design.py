"""The tables that describe what was run."""

from sweepstats.tables.schema import COUNT, FLAG, REAL, TEXT, Table

FINDINGS = Table(
    "findings",
    "What limits the conclusions, in plain words, each with its cost and remedy. "
    "Severity is `problem`, `warning` or `note`.",
    {"kind": TEXT, "severity": TEXT, "variables": TEXT, "message": TEXT},
    key=("analysis", "stratum"),
)
SUBGRIDS = Table(
    "subgrids",
    "The levels of each factor in each complete sub-grid.",
    {"factor": TEXT, "levels": TEXT, "n_runs": COUNT},
)
ESTIMABLE = Table(
    "estimable",
    "Which effects and interactions the runs can estimate.",
    {"effect": TEXT, "estimable": FLAG, "vif": REAL, "reason": TEXT},
    key=("analysis", "stratum"),
)
SCALES = Table(
    "scales",
    "How each numeric variable was rescaled, and why. A log scale puts a level of 0 at `zero_at`.",
    {"factor": TEXT, "scale": TEXT, "log": FLAG, "origin": REAL, "step": REAL, "unit": TEXT, "reason": TEXT}
    | {"zero_at": REAL},
    key=("analysis",),
)
COVERAGE = Table(
    "coverage",
    "One row per run and factor: the level that it had, and the sub-grids that hold the run.",
    {"run": COUNT, "factor": TEXT, "level": TEXT, "value": REAL, "n_scores": COUNT, "failed": FLAG}
    | {"subsets": TEXT},
    key=("analysis", "stratum"),
    public=False,
)
