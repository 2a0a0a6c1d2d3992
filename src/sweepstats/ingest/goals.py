"""Whether a high or a low score is better."""

import re
from itertools import pairwise

from sweepstats.ingest import known_labels
from sweepstats.ingest import vocabulary as vocab
from sweepstats.ingest.vocabulary import Goal

_MUTE = {"objective", "result", "fitness"}
_GENERIC = {"score", "scores", "performance", "perf"}
_PLAIN = vocab.SPLITS | vocab.QUALIFIERS | known_labels.DATASETS
_PLAIN |= {"cv", "oof", "main", "combined", "composite", "glue", "on", "over", "datasets", "tasks"}
_RATES = {"throughput", "speed", "speedup", "tflops", "mfu", "fps", "qps", "wps"}
_TIME = {"s", "sec", "secs", "second", "seconds", "ms", "min", "minute", "hour"}
_BAD = {"diverged", "failed", "failures", "crashed", "distance", "divergence", "kl"}
_ENDURANCE = {"survival", "alive", "episode", "traveled", "travelled"}
"""With these, a time or a distance is as often the reward as a cost."""
_GOOD = {"converged", "solved", "ok", "profit", "quality"}
_GOOD_LAST = {"revenue", "similarity", "sim", "cosine"}
_BAD_LAST = {"violation", "violations", "co2", "emissions"}
"""These count only as the last word, qualifiers aside: `revenue_lost` and `sim_steps` are other things."""
_AT_A_CUTOFF = re.compile(r"(?i)(?<![^\W_])(r|p|hr|ar) ?@\d")
"""Recall, precision and hit rate."""
_NEGATIVE = {"neg", "negative", "drop", "degradation", "reduction", "decrease"}
_ARE_RATIOS = {"sharpe", "success", "hit", "win"}
_UNCLEAR = vocab.SPREADS | {"gap", "diff", "difference", "delta", "change", "ratio", "inverse"}


def goal_from_name(name: str) -> Goal | None:
    """The direction that a score's name gives, or None if it says nothing or contradicts itself."""
    if "↓" in name or "↑" in name:
        return "min" if "↓" in name else "max"
    parts = vocab.words(name)
    unclear = _UNCLEAR - {"ratio"} if _ARE_RATIOS & set(parts) else _UNCLEAR
    goal = None if unclear & set(parts) else _plain_goal(name, parts)
    if parts[:1] == ("drop",):  # a drop in the score, or the score on the DROP benchmark
        return None
    if goal and _NEGATIVE & set(parts):
        is_a_class = {"neg", "negative"} & set(parts) and goal == "max" and "likelihood" not in parts
        return None if is_a_class else "max" if goal == "min" else "min"
    return goal


def _plain_goal(name: str, parts: tuple[str, ...]) -> Goal | None:
    present, metrics = set(parts), vocab.metrics_in(name)
    specific = metrics - _MUTE - _GENERIC
    if "to" in present and present & (vocab.COSTS | {"steps", "epochs"}):
        return "min"  # time_to_accuracy
    if specific:
        are_low = {metric in vocab.LOWER_IS_BETTER for metric in specific}
        is_a_loss = "loss" in specific and vocab.metrics_in(parts[-1]) == {"loss"}  # dice_loss
        return "min" if are_low == {True} or is_a_loss else "max" if are_low == {False} else None
    is_rate = any(left == "per" and right in _TIME for left, right in pairwise(parts))
    if is_rate or present & _RATES or name.casefold().rstrip(")]").endswith(("/s", "/sec")):
        return "max"
    if "reciprocal" in present or _AT_A_CUTOFF.search(name):
        return "max"
    if present & ((vocab.COSTS - {"flops", "flos"}) | _BAD) or parts[-1:] == ("rank",):
        return None if present & _ENDURANCE else "min"
    last = next((word for word in reversed(parts) if word not in _PLAIN and word not in {"kg", "g"}), "")
    if last in _GOOD_LAST | _BAD_LAST and "per" not in present:
        return "max" if last in _GOOD_LAST else "min"
    # A toxicity score or an energy score is better low, so only a plain score is taken at its word.
    is_plain = all(word in _PLAIN or word in metrics or word.isdigit() for word in parts)
    return "max" if (metrics & _GENERIC and is_plain) or present & _GOOD else None


def is_generic(name: str) -> bool:
    """Whether it names no metric, as `score` and `mean_result` do not."""
    return vocab.metrics_in(name) <= _MUTE | _GENERIC


def is_nameless(name: str) -> bool:
    """Whether it names no quantity at all, as `value`, `val_mean` and `best_fitness` do not."""
    return set(vocab.words(name)) <= _MUTE | _GENERIC | vocab.SPLITS | vocab.QUALIFIERS | {"value", "y", "cv"}


def is_only_a_metric(title: str) -> bool:
    """Whether a file's name is like `val_rewards.csv`, and unlike `focal_loss_tuning.csv`."""
    rest = {word for word in vocab.words(title.rpartition(".")[0] or title) if not vocab.is_metric(word)}
    return rest <= _PLAIN | {"results", "log", "curve", "curves", "history", "all"}


def names_a_cost_or_a_change(title: str) -> bool:
    return bool(set(vocab.words(title)) & (vocab.COSTS | _UNCLEAR | _NEGATIVE | {"tokens", "forgetting"}))
