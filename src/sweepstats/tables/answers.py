"""The tables that say what each factor did, in the user's units, from the design-based model."""

from sweepstats.tables.schema import ESTIMATE, FLAG, REAL, TEST, TEXT, Table

_BAND = {"estimate": REAL, "conf_low": REAL, "conf_high": REAL}

MODEL_TERMS = Table(
    "model_terms",
    "Why each term is in the automatic model, or was left out.",
    {"term": TEXT, "kept": FLAG, "reason": TEXT},
)
EFFECTS = Table(
    "effects",
    "Each factor's headline: the change in the response between two of its levels. "
    "Shape is `linear`, `curved`, `categorical` or `inseparable`.",
    {"factor": TEXT, "shape": TEXT, "from_level": TEXT, "to_level": TEXT, **_BAND, "p_value": REAL}
    | {"slope": REAL, "slope_low": REAL, "slope_high": REAL, "unit": TEXT, "response_unit": TEXT}
    | {"detectable": REAL, "optimum": REAL, "optimum_low": REAL, "optimum_high": REAL, "note": TEXT},
)
MARGINAL_MEANS = Table(
    "marginal_means",
    "The expected response at each level, averaged over the other factors and the groups.",
    {"factor": TEXT, "level": TEXT, "value": REAL, **_BAND, "std_error": REAL, "df": REAL},
)
CONTRASTS = Table(
    "contrasts",
    "Pairwise differences between marginal means, Holm-adjusted within each factor.",
    {"factor": TEXT, "level": TEXT, "versus": TEXT, **ESTIMATE, "p_holm": REAL},
)
GROUP_TESTS = Table(
    "group_tests",
    "Whether a factor's effect differs between groups.",
    {"group": TEXT, "factor": TEXT, **TEST},
)
INTERACTIONS = Table(
    "interactions",
    "Whether one factor's effect depends on another, Holm-adjusted over the pairs.",
    {"factor": TEXT, "other": TEXT, **TEST, "p_holm": REAL},
)
CURVES = Table(
    "curves",
    "Fitted lines for the figures: overall where `group` is empty, else for one of its levels. "
    "The band is for the change from the average run.",
    {"factor": TEXT, "group": TEXT, "group_level": TEXT, "level": TEXT, "value": REAL, **_BAND},
    public=False,
)
POINTS = Table(
    "points",
    "The data under those lines: mean scores, with the other factors' fitted effects taken out.",
    {"factor": TEXT, "group": TEXT, "group_level": TEXT, "level": TEXT, "value": REAL, "score": REAL},
    public=False,
)
CELL_MEANS = Table(
    "cell_means",
    "Adjusted mean scores by the levels of two factors, for the interaction figure.",
    {"factor": TEXT, "other": TEXT, "level": TEXT, "value": REAL, "other_level": TEXT, "score": REAL},
    public=False,
)
