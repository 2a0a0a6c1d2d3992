"""The tables that come from the surrogate: a model of the score over all the settings at once."""

from sweepstats.tables.schema import BAND, COUNT, FLAG, REAL, STRATUM, TEXT, Table

IMPORTANCE = Table(
    "importance",
    "Each factor's or pair's share of the variation that the settings cause. A pair is written `a:b`. "
    "`clear` says that the interval excludes 0.",
    {"term": TEXT, "share": REAL, "conf_low": REAL, "conf_high": REAL, "factor": TEXT, "other": TEXT}
    | {"clear": FLAG},
    key=STRATUM,
)
GOOD_RANGES = Table(
    "good_ranges",
    "Where each factor does about as well as at its best, with the others tuned: from `low` to `high`, or at "
    "these `levels`. `at_edge` says that the best may lie beyond the `low` or `high` `edge` of the range "
    "that was swept, and `narrowed` that some of that range does worse.",
    {"factor": TEXT, "low": REAL, "high": REAL, "levels": TEXT, "at_edge": FLAG, "edge": TEXT}
    | {"narrowed": FLAG},
    key=STRATUM,
)
OPTIMA = Table(
    "optima",
    "Each factor's best value with the others tuned: overall, or at one level of `given`. For a factor "
    "with a few levels, `probability` is the chance that this one is the best.",
    {"factor": TEXT, "given": TEXT, "given_level": TEXT, "level": TEXT, "value": REAL, "conf_low": REAL}
    | {"conf_high": REAL, "probability": REAL, "given_value": REAL},
    key=STRATUM,
)
SLICES = Table(
    "slices",
    "The surrogate's score along each factor, with the others tuned.",
    {"factor": TEXT, "level": TEXT, "value": REAL, **BAND},
    key=STRATUM,
    public=False,
)
CONTOUR = Table(
    "contour",
    "The surrogate's score on a grid of the two most important factors, with the others tuned.",
    {"factor": TEXT, "other": TEXT, "level": TEXT, "value": REAL, "other_level": TEXT, "other_value": REAL}
    | {"estimate": REAL},
    key=STRATUM,
    public=False,
)
NEXT_RUNS = Table(
    "next_runs",
    "One list of runs for the whole sweep. Purpose is `improve` (a better score) or `separate` (close a gap "
    "in the design). `estimate` and its interval are the predicted score. One column per factor follows.",
    {"rank": COUNT, "cost": REAL, "settings": TEXT, "gain": REAL, "std_error_ratio": REAL}
    | {"power_before": REAL, "power_after": REAL, "helps": TEXT, "purpose": TEXT}
    | {**BAND, "failure_risk": REAL},
    key=STRATUM,
)
