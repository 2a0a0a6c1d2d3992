"""The tables that say whether a conclusion depends on a choice of the analyst."""

from sweepstats.tables.schema import FLAG, REAL, TEXT, Table

QUESTIONS = Table(
    "questions",
    "The usual modelling questions, answered from these data. Topic is `split`, `tasks`, `scale`, "
    "`random`, `groups` or `null`; the stratum is `all` where the answer spans the strata.",
    {"topic": TEXT, "question": TEXT, "answer": TEXT, "p_value": REAL},
    key=("analysis", "stratum"),
)
ROBUSTNESS = Table(
    "robustness",
    "Each factor's headline effect under other reasonable analyses.",
    {"factor": TEXT, "check": TEXT, "variant": TEXT, "estimate": REAL, "conf_low": REAL, "conf_high": REAL}
    | {"p_value": REAL, "survives": FLAG, "note": TEXT},
    key=("analysis", "stratum"),
)
