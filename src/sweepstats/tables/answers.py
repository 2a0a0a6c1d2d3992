"""The tables that say what each factor did, in the user's units, from the design-based model."""

from sweepstats.tables.schema import BAND, ESTIMATE, FLAG, REAL, TEST, TEXT, Table

MODEL_TERMS = Table(
    "model_terms",
    "Why each term is in the automatic model, or was left out.",
    {"term": TEXT, "kept": FLAG, "reason": TEXT},
)
EFFECTS = Table(
    "effects",
    "Each factor's headline: the change in the response between two of its levels, among the runs that "
    "trained unless `with_collapsed`. It is for groups in general, and in the `fixed_` columns for just "
    "those that were scored. Shape is `linear`, `curved`, `categorical` or `inseparable`.",
    {"factor": TEXT, "shape": TEXT, "from_level": TEXT, "to_level": TEXT, **BAND, "p_value": REAL}
    | {"slope": REAL, "slope_low": REAL, "slope_high": REAL, "unit": TEXT, "response_unit": TEXT}
    | {"detectable": REAL, "optimum": REAL, "optimum_low": REAL, "optimum_high": REAL, "note": TEXT}
    | {"verdict": TEXT, "fixed_estimate": REAL, "fixed_conf_low": REAL, "fixed_conf_high": REAL}
    | {"fixed_p_value": REAL, "is_log_ratio": FLAG, "with_collapsed": FLAG},
)
GROUP_CHANGES = Table(
    "group_changes",
    "Each factor's headline change in each group, from that group's own scores. `conf_low`, `conf_high`, "
    "`p_value` and `verdict` allow for looking at every group.",
    {"factor": TEXT, "group": TEXT, "level": TEXT, **BAND, "p_value": REAL, "verdict": TEXT},
)
MARGINAL_MEANS = Table(
    "marginal_means",
    "The expected response at each level, averaged over the other factors and the groups.",
    {"factor": TEXT, "level": TEXT, "value": REAL, **BAND, "std_error": REAL, "df": REAL},
)
CONTRASTS = Table(
    "contrasts",
    "Pairwise differences between marginal means, Holm-adjusted within each factor.",
    {"factor": TEXT, "level": TEXT, "versus": TEXT, **ESTIMATE, "p_holm": REAL},
)
GROUP_TESTS = Table(
    "group_tests",
    "Whether a factor's effect differs between groups.",
    {"group": TEXT, "factor": TEXT, **TEST, "verdict": TEXT},
)
INTERACTIONS = Table(
    "interactions",
    "Whether one factor's effect depends on another, Holm-adjusted over the pairs. Taking `factor` from "
    "`from_level` to `to_level` changes the score by `change_low` where `other` is `other_low`, and by "
    "`change_high` where it is `other_high`.",
    {"factor": TEXT, "other": TEXT, **TEST, "p_holm": REAL, "verdict": TEXT, "in_model": FLAG}
    | {"fixed_p_holm": REAL}
    | {"from_level": TEXT, "to_level": TEXT, "other_low": TEXT, "other_high": TEXT}
    | {"change_low": REAL, "change_high": REAL},
)
CURVES = Table(
    "curves",
    "Fitted lines for the figures: overall where `group` is empty, else for one of its levels. "
    "The band is for the change from the average run.",
    {"factor": TEXT, "group": TEXT, "group_level": TEXT, "level": TEXT, "value": REAL, **BAND},
    public=False,
)
POINTS = Table(
    "points",
    "The data under those lines: mean scores, with the other factors' fitted effects taken out.",
    {"factor": TEXT, "group": TEXT, "group_level": TEXT, "level": TEXT, "value": REAL, "score": REAL}
    | {"settings": TEXT},
    public=False,
)
CELL_MEANS = Table(
    "cell_means",
    "Adjusted mean scores by the levels of two factors, for the interaction figure.",
    {"factor": TEXT, "other": TEXT, "level": TEXT, "value": REAL, "other_level": TEXT, "score": REAL},
    public=False,
)
