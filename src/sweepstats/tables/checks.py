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
RESIDUALS = Table(
    "residuals",
    "A sample of the standardized residuals that includes the extremes, in the scores' order.",
    {"position": COUNT, "fitted": REAL, "residual": REAL, "quantile": REAL, "leverage": REAL},
    public=False,
)
RESIDUAL_TRENDS = Table(
    "residual_trends",
    "All residuals, in bins of the fitted value: their mean, and the mean root of their size.",
    {"fitted": REAL, "mean": REAL, "root_size": REAL},
    public=False,
)
AUTOCORRELATION = Table(
    "autocorrelation",
    "The correlation of residuals that are `lag` scores apart, and the bound that chance stays within.",
    {"lag": COUNT, "correlation": REAL, "bound": REAL},
    public=False,
)
ADDED_VARIABLE = Table(
    "added_variable",
    "A sample of each term and of the response, both with the other terms taken out.",
    {"term": TEXT, "x": REAL, "y": REAL, "slope": REAL},
    public=False,
)
PREDICTIVE = Table(
    "predictive",
    "The share of scores in each bin, beside its median and 95% range in data simulated from the fit.",
    {"left": REAL, "right": REAL, "observed": REAL, "simulated": REAL, "low": REAL, "high": REAL},
    public=False,
)
