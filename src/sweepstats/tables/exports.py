"""What reproduce.R needs to refit each model."""

from sweepstats.tables.schema import FLAG, REAL, TEXT, Table

EXPORTS = Table(
    "exports",
    "One row per model that R can refit: the reported one, and the design's when that is another. "
    "`arguments` is R code; `scores` and `contrasts` each hold a CSV file. `effects` lists, as JSON, the "
    "factors whose headline R can check.",
    {"reported": FLAG, "design": FLAG, "arguments": TEXT, "scores": TEXT, "contrasts": TEXT, "loglik": REAL}
    | {"plain_slopes": FLAG, "effects": TEXT},
    public=False,
)
