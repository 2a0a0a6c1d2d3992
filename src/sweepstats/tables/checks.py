"""The tables that say whether a fit's assumptions hold."""

from sweepstats.tables.schema import COUNT, REAL, TEXT, Table

DIAGNOSTICS = Table(
    "diagnostics",
    "Checks of a fit, those that matter most first. Verdict is `problem`, `note`, `ok` or `not checked`.",
    {"rank": COUNT, "check": TEXT, "verdict": TEXT, "statistic": REAL, "p_value": REAL, "message": TEXT}
    | {"remedy": TEXT},
)
FIT_QUALITY = Table(
    "fit_quality",
    "R², marginal and conditional, and the intraclass correlation.",
    {"measure": TEXT, "estimate": REAL, "conf_low": REAL, "conf_high": REAL},
)
