"""Whether a high or a low score is better."""

from sweepstats.ingest import vocabulary as vocab
from sweepstats.ingest.vocabulary import Goal


def goal_from_name(name: str) -> Goal | None:
    """The direction that a score's name gives, or None if it says nothing."""
    if vocab.lower_is_better(name):
        return "min"
    neutral = {"objective", "result"}
    return "max" if any(vocab.is_metric(word) and word not in neutral for word in vocab.words(name)) else None
