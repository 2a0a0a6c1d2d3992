"""The tables that say which configuration or method to use. Scores are in the response's own units."""

from sweepstats.tables.schema import BAND, COUNT, FLAG, REAL, STRATUM, TEXT, Table

LEADERBOARD = Table(
    "leaderboard",
    "Each configuration's score, best first. `tied` marks those that cannot be told from the best. "
    "One column per factor follows.",
    {"rank": COUNT, "settings": TEXT, "n_scores": COUNT, **BAND, "tied": FLAG, "response_unit": TEXT},
    key=STRATUM,
)
BEST = Table(
    "best",
    "The best configuration. Its estimate is corrected for having been picked, by the means in `basis`. "
    "One column per factor follows.",
    {"settings": TEXT, "observed": REAL, **BAND, "n_tied": COUNT, "n_configs": COUNT, "basis": TEXT}
    | {"response_unit": TEXT},
    key=STRATUM,
)
BASELINES = Table(
    "baselines",
    "The best configuration's score less each baseline's.",
    {"baseline": TEXT, **BAND, "p_value": REAL, "verdict": TEXT, "baseline_score": REAL},
    key=STRATUM,
)
SCORE_MEANS = Table(
    "score_means",
    "The mean and standard deviation over seeds, by configuration or baseline and by group. `rank` is the "
    "leaderboard's, and the average over the groups has an empty `group_level`. `tied` is within its column.",
    {"rank": COUNT, "baseline": TEXT, "group_level": TEXT, "mean": REAL, "std_dev": REAL, "n_scores": COUNT}
    | {"best": FLAG, "tied": FLAG},
    key=STRATUM,
    public=False,
)
METHODS = Table(
    "methods",
    "Each method's score when tuned with the same number of tries, best first.",
    {"method": TEXT, "n_configs": COUNT, **BAND, "rank_low": COUNT, "rank_high": COUNT, "sensitivity": REAL}
    | {"budget": COUNT, "mean_rank": REAL, "iqm": REAL, "iqm_low": REAL, "iqm_high": REAL},
    key=STRATUM,
)
METHOD_PAIRS = Table(
    "method_pairs",
    "One tuned method's score less another's.",
    {"method": TEXT, "versus": TEXT, **BAND, "p_value": REAL, "prob_improvement": REAL, "verdict": TEXT},
    key=STRATUM,
)
TUNING_CURVES = Table(
    "tuning_curves",
    "The median best score after `budget` random tries.",
    {"method": TEXT, "budget": COUNT, **BAND},
    key=STRATUM,
)
