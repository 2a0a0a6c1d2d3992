"""Scores that their metric cannot have meant."""

from sweepstats.errors import SweepError
from sweepstats.ingest.goals import goal_from_name
from sweepstats.ingest.rows import Rows
from sweepstats.ingest.values import is_numeric
from sweepstats.ingest.vocabulary import metrics_in, words
from sweepstats.wording import count

_RATES = frozenset({"acc", "accuracy", "f1", "auc", "precision", "recall"})
_NEVER_ZERO = frozenset({"ppl", "perplexity", "bpb", "bpc", "bpd"})


def refuse_mixed_units(rows: Rows, name: str) -> None:
    """Accuracies of 0.81 beside 80.1, which would pass for collapsed runs."""
    values = rows.data[name]
    if not (
        is_numeric(values) and _RATES & metrics_in(name) and values.min() < 0.95 < 30 < values.max() <= 100
    ):
        return
    shares, percentages = values[values <= 1], values[values > 1]
    is_apart = shares.nunique() > 1 and min(100 * shares.min(), percentages.min()) > 30
    if is_apart and abs(100 * shares.median() - percentages.median()) < 10 and shares.median() < 0.95:
        raise SweepError(
            f"{rows.place(shares.index[0], name)}: {shares.iloc[0]:g} looks like a share, but "
            f'{percentages.iloc[0]:g} in column "{name}" is a percentage. Write them all the same way. '
            "If they are, `derive` a copy of the column and make that the response."
        )


def without_placeholders(rows: Rows, name: str) -> Rows:
    """Scripts log a perplexity of 0 for a run that crashed, which would make it the best."""
    values = rows.data[name]
    is_plain = _NEVER_ZERO & metrics_in(name) and goal_from_name(name) == "min" and "log" not in words(name)
    if not (is_plain and is_numeric(values) and values.min() == 0 < values.max()):
        return rows
    zeros = count(int((values == 0).sum()), "row")
    message = f'"{name}" is 0 in {zeros}, which no model can score. That was read as no score.'
    return rows.with_columns({name: values.where(values != 0)}).noted("values", message)
