"""The tables that say where training broke."""

from sweepstats.tables.schema import COUNT, REAL, STRATUM, TEXT, Table

FAILURES = Table(
    "failures",
    "The share of runs that failed, were stopped or collapsed, at each level or range of each factor. "
    "`p_value` and `verdict` say whether that share depends on the factor.",
    {"factor": TEXT, "level": TEXT, "n_trainings": COUNT, "n_failed": COUNT, "n_stopped": COUNT}
    | {"n_collapsed": COUNT, "rate": REAL, "conf_low": REAL, "conf_high": REAL, "low": REAL, "high": REAL}
    | {"p_value": REAL, "verdict": TEXT},
    key=STRATUM,
)
RUN_COUNTS = Table(
    "run_counts",
    "How the runs ended, with the median score of those that trained and of those that collapsed. "
    "Where a run collapsed on only some groups, each run counts once for each group, as `unit` then says.",
    {"n_configs": COUNT, "n_trainings": COUNT, "n_failed": COUNT, "n_stopped": COUNT, "n_collapsed": COUNT}
    | {"trained_score": REAL, "collapsed_score": REAL, "unit": TEXT},
    key=STRATUM,
)
COLLAPSED = Table(
    "collapsed",
    "Each score that lies far below the rest of its group, and so is left out of the effects.",
    {"settings": TEXT, "replicate": TEXT, "group_level": TEXT, "score": REAL, "trained_score": REAL},
    key=STRATUM,
)
