"""What the header of a wide sheet says about each column of scores."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from math import prod

from sweepstats.ingest import known_labels
from sweepstats.ingest import vocabulary as vocab
from sweepstats.ingest.cells import parse_either
from sweepstats.ingest.fields import keyed_fields, numbered_fields
from sweepstats.ingest.vocabulary import Kind

_REPLICATE = re.compile(
    r"(?<![^\W_])(seed|run|fold|split|trial|rep|repeat)[ _#-]?(\d+)(?![^\W_])", re.IGNORECASE
)
_SEPARATORS = " _/.,:|-()[]%↑↓"
METRIC_WORDS = (vocab.SPLITS | vocab.QUALIFIERS | vocab.SPREADS) - known_labels.LANGUAGES


@dataclass(frozen=True)
class Key:
    """One thing that tells columns of scores apart, with its value for each of them."""

    name: str | None
    values: list[str]
    kind: Kind | None = None
    """SCORE: the values are the names of metrics, and become columns."""


def split_metric(label: str) -> tuple[str, str]:
    """`eval/en_acc` gives `eval_acc` and `en`. A label that names no metric is all rest."""
    pieces = re.split(r"([^\W_]+(?:@\d+)?)", label[:300])
    tokens = {at: pieces[at].casefold().partition("@")[0] for at in range(1, len(pieces), 2)}
    if not any(
        vocab.is_metric(token) or token in vocab.SPREADS | {"mean", "avg"} for token in tokens.values()
    ):
        return "", label
    taken = [at for at, token in tokens.items() if vocab.is_metric(token) or token in METRIC_WORDS]
    rest = "".join(piece for at, piece in enumerate(pieces) if at not in taken).strip(_SEPARATORS)
    return "_".join(pieces[at] for at in taken) if rest else label, rest


def split_metrics(labels: list[str]) -> tuple[list[str], list[str]]:
    """The metrics and the rests of a header row, in which `se` may be a language."""
    summaries = set(known_labels.summaries(list(dict.fromkeys(labels))))
    parts = [
        ("", label) if known_labels.is_summary(label) and label not in summaries else split_metric(label)
        for label in labels
    ]
    return [metric for metric, _ in parts], [rest for _, rest in parts]


def without(metric: str, label: str) -> str | None:
    """The rest of a label that has the metric's name among its words."""
    rest, found = re.subn(rf"(?i)[\W_]?(?<![^\W_]){re.escape(metric)}(?![^\W_])", "", label, count=1)
    return rest.strip(_SEPARATORS) if found else None


def is_no_setting(name: str) -> bool:
    """Whether a column of row labels says what was scored on, or which repeat it was."""
    return vocab.kind_of(name) in (Kind.GROUP, Kind.PER, Kind.REPLICATE) or vocab.is_scored_on(name)


def is_replicate(label: str) -> bool:
    return bool(_REPLICATE.search(label))


def is_condition(label: str) -> bool:
    """Whether a header such as `1e-4`, `lr=0.1` or `seed 2` names a value, not a variable."""
    return bool(parse_either(label) or keyed_fields([label]) or is_replicate(label))


def unpack(labels: list[str]) -> list[Key]:
    """The keys that one header row holds."""
    keys = []
    found = [match for label in labels if (match := _REPLICATE.search(label))]
    if len(found) == len(labels) and len({match[2] for match in found}) > 1:
        word = found[0][1].lower()
        name = {"seed": "seed", "fold": "fold", "split": "fold"}.get(word, "replicate")
        keys.append(Key(name, [match[2] for match in found], Kind.REPLICATE))
        labels = [_REPLICATE.sub("", label).strip(_SEPARATORS) for label in labels]
    metrics, rests = split_metrics(labels)
    if all(metrics) and len(set(metrics)) > 1 and keyed_fields(rests):  # `acc k=1`, `f1 k=1`
        keys, labels = [*keys, Key(None, metrics, Kind.SCORE)], rests
    if fields := keyed_fields(labels):
        return keys + [Key(name, values) for name, values in fields.items()]
    plain = [
        vocab.kind_of(label) in (Kind.SCORE, Kind.OUTCOME) and not split_metric(label)[1] for label in labels
    ]
    if 2 * sum(plain) >= len(labels) or all(
        set(vocab.words(label) or "?") <= vocab.SPLITS - {"tr"} for label in labels
    ):
        return [*keys, Key(None, labels, Kind.SCORE)]
    if all(metrics) or any(set(vocab.words(metric)) & vocab.SPREADS for metric in metrics):
        keys.append(Key(None, metrics, Kind.SCORE))
        labels = rests
    return keys + ((_twins(labels) or _split_rest(labels)) if any(labels) else [])


def _twins(labels: list[str]) -> list[Key]:
    """`BBH Raw` beside `BBH`, for every dataset, is another form of its score."""
    stems = {label.rpartition(" ")[0]: label.rpartition(" ")[2] for label in labels}
    stems = {stem: suffix for stem, suffix in stems.items() if stem in labels}
    if (
        2 * len(stems) < len(labels) - 1
        or len(set(stems.values())) != 1
        or not known_labels.group_name(stems)
    ):
        return []
    parts = [label.rpartition(" ") for label in labels]
    return [
        Key(None, [suffix if stem in stems else "" for stem, _, suffix in parts], Kind.SCORE),
        Key(
            None,
            [stem if stem in stems else label for label, (stem, _, _) in zip(labels, parts, strict=True)],
        ),
    ]


def _split_rest(labels: list[str]) -> list[Key]:
    if not known_labels.group_name(labels):
        fields = numbered_fields(labels)
        if fields and all(vocab.kind_of(name) in (Kind.SETTING, Kind.CHECKPOINT) for name in fields):
            return [Key(name, values) for name, values in fields.items()]
    for separator in ("/", "|", "_", " - ", ":", " "):
        parts = [[part.strip() for part in label.split(separator)] for label in labels]
        if len({len(own) for own in parts}) == 1 and len(parts[0]) > 1:
            columns = [list(column) for column in zip(*parts, strict=True)]
            if are_crossed(columns) and min(len(set(column)) for column in columns) > 1:
                return [key for column in columns for key in _split_rest(column)]
    return [Key(None, labels)]


def are_crossed(columns: Sequence[Sequence[str]]) -> bool:
    """Whether (nearly) every combination of the columns' values occurs."""
    return len(set(zip(*columns, strict=True))) > 0.75 * prod(len(set(column)) for column in columns)
