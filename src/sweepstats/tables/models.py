"""The tables that every kind of model yields."""

from sweepstats.tables.schema import COUNT, ESTIMATE, FLAG, REAL, TEST, TEXT, Table

COEFFICIENTS = Table(
    "coefficients",
    "One row per fixed term. A term that cannot be estimated has an empty estimate and a note.",
    {"term": TEXT, "unit": TEXT, **ESTIMATE, "design_p_value": REAL}
    | {"design_conf_low": REAL, "design_conf_high": REAL, "factor": TEXT, "note": TEXT}
    | dict.fromkeys(["standardized", "ratio", "ratio_low", "ratio_high"], REAL)
    | {"verdict": TEXT},
)
FACTOR_TESTS = Table(
    "factor_tests",
    "One test of all of a factor's terms at once.",
    {"factor": TEXT, **TEST, "variance_share": REAL, "design_p_value": REAL},
)
GROUP_EFFECTS = Table(
    "group_effects",
    "Each group's shrunken coefficient, beside the one from its own scores.",
    {"group": TEXT, "level": TEXT, "term": TEXT, "estimate": REAL, "own_estimate": REAL}
    | dict.fromkeys(["own_std_error", "own_df", "own_p_value", "own_p_holm"], REAL)
    | {"own_conf_low": REAL, "own_conf_high": REAL},
)
VARIANCE = Table(
    "variance",
    "The standard deviation of each random term, and of the residual.",
    {"group": TEXT, "term": TEXT, "std_dev": REAL},
)
CORRELATIONS = Table(
    "correlations",
    "The correlation between two random terms of one grouping.",
    {"group": TEXT, "term": TEXT, "other": TEXT, "correlation": REAL},
)
FITS = Table(
    "fits",
    "One row per model, fitted or not.",
    {"formula": TEXT, "status": TEXT, "n_obs": COUNT, "n_runs": COUNT, "loglik": REAL, "aic": REAL}
    | {"singular": FLAG, "bic": REAL, "response": TEXT, "model": TEXT, "family": TEXT, "method": TEXT}
    | {"automatic": FLAG, "design_formula": TEXT, "note": TEXT}
    | {"random_groups": TEXT, "transform": TEXT, "weighted": FLAG, "errors": TEXT, "df_method": TEXT},
)
COMPARISONS = Table(
    "comparisons",
    "Nested models on their common rows, by maximum likelihood; the test is on the larger model's row.",
    {"formula": TEXT, "n_obs": COUNT, "n_parameters": COUNT, "loglik": REAL, "aic": REAL, "bic": REAL}
    | {"statistic": REAL, "df": REAL, "p_value": REAL, "bootstrap_p_value": REAL, "note": TEXT}
    | {"verdict": TEXT},
)
INTERVALS = Table(
    "intervals",
    "Parametric bootstrap intervals for coefficients, standard deviations and per-group slopes.",
    {"kind": TEXT, "group": TEXT, "level": TEXT, "term": TEXT, "estimate": REAL, "conf_low": REAL}
    | {"conf_high": REAL, "n_refits": COUNT, "n_failed": COUNT},
)
DEVIANCE = Table(
    "deviance",
    "How well a generalized model fits. Overdispersion is Pearson's χ² over its degrees of freedom: "
    "about 1 if the scores vary as the family says.",
    {"link": TEXT, "deviance": REAL, "null_deviance": REAL, "df": REAL, "pearson_chi2": REAL}
    | {"overdispersion": REAL, "p_value": REAL, "dispersion": REAL, "theta": REAL, "separation": FLAG},
)
MISTAKES = Table(
    "mistakes",
    "The fits that failed through the analysis's own settings. If none succeeded, the run stops.",
    {"message": TEXT},
    public=False,
)
