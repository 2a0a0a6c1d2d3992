"""Which columns of a sheet hold the same score for different groups, so that the sheet is wide."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from statistics import median

from sweepstats.config.reading import Reading
from sweepstats.errors import SweepError, suggest
from sweepstats.ingest import known_labels
from sweepstats.ingest import vocabulary as vocab
from sweepstats.ingest.cells import is_word, parse_either
from sweepstats.ingest.goals import goal_from_name
from sweepstats.ingest.layout.grid import Grid
from sweepstats.ingest.layout.header import Header
from sweepstats.ingest.layout.keys import METRIC_WORDS, is_condition, is_no_setting, split_metric, without
from sweepstats.ingest.measured import looks_measured
from sweepstats.ingest.vocabulary import Kind


@dataclass(frozen=True)
class Profile:
    """What a sample of a column's cells shows."""

    numeric: bool
    measured: bool
    size: float
    is_empty: bool
    largest: float

    @classmethod
    def of(cls, cells: list[str]) -> "Profile":
        numbers = [number.value for cell in cells if (number := parse_either(cell))]
        numeric = len(numbers) == len(cells) or len(numbers) >= sum(map(is_word, cells))
        sizes = list(map(abs, numbers or [0]))
        return cls(numeric, numeric and looks_measured(numbers), median(sizes), not numbers, max(sizes))


def score_columns(header: Header, body: Grid, profiles: dict[int, Profile], spec: Reading) -> list[int]:
    """Their positions, summary columns among them; none if the table is long."""
    names = {at: header.name(at) for at in header.labels}
    if spec.scores:
        return _listed(header, body, spec.scores)
    taken = {name.casefold() for name in spec.roles_named}
    numeric = [at for at in names if profiles[at].numeric and any(header.labels[at])]
    if header.depth > 1:
        for at in numeric:
            if (
                heads_settings(header, at)
                and vocab.kind_of(names[at]) is Kind.SCORE
                and profiles[at].measured
            ):
                raise SweepError(
                    f'{body.source.cell(header.line, at)}: the score "{names[at]}" stands below '
                    f'"{header.labels[at][0]}". Put each spanning label above the first of its columns, or '
                    "merge its cells."
                )
        return _below_spans(header, numeric, profiles)
    free = {at: names[at] for at in numeric if names[at].casefold() not in taken}
    known = {name.casefold() for name in [*names.values(), *spec.derive]}
    wanted = bool(spec.header) or (
        not spec.pattern and any(name.casefold() not in known for name in spec.groups or ())
    )
    has_response = any(name.casefold() in known for name in spec.response or ())
    if has_response and not wanted:
        return []
    found = _sharing_a_metric(free, profiles, wanted, spec.response or ())
    if not has_response and not {split_metric(names[at])[0] for at in found} & set(spec.response or ()):
        found = _naming(free, spec.response or ()) or found
    if not found and (spec.header or not has_response):
        found = (
            _bare(free, profiles, wanted)
            or _numbered(free, profiles)
            or _beside_groups(names, free, profiles)
        )
    if len(found) < 2:
        return []
    # Left of the scores, `rank` or `delta` is a setting.
    beside = [
        at
        for at in free
        if at > found[0] or (profiles[at].measured and vocab.kind_of(names[at]) is not Kind.SETTING)
    ]
    family = [names[at] for at in found]
    return sorted({*found, *(at for at in beside if _is_summary_of(names[at], family))})


def _listed(header: Header, body: Grid, listed: Collection[str]) -> list[int]:
    known = {label.casefold(): label for labels in header.labels.values() for label in labels if label}
    for name in listed:
        if name.casefold() not in known:
            raise SweepError(
                f'{body.source} has no column "{name}". {suggest(name, known.values())}', place="scores"
            )
    wanted = {name.casefold() for name in listed}
    return [at for at, labels in header.labels.items() if wanted & {label.casefold() for label in labels}]


def _below_spans(header: Header, numeric: list[int], profiles: dict[int, Profile]) -> list[int]:
    """The columns that have several labels, apart from settings that were given a spanning label too."""

    def is_setting(at: int) -> bool:
        name = header.name(at)
        is_named = vocab.kind_of(name) not in (None, Kind.SCORE, Kind.OUTCOME) and not is_condition(name)
        return (is_named or at == min(header.labels) or heads_settings(header, at)) and not profiles[
            at
        ].measured

    stacked = [at for at in numeric if len(set(header.labels[at]) - {""}) > 1 and not is_setting(at)]
    measured = [at for at in stacked if profiles[at].measured] or stacked
    spans, names = {header.labels[at][:-1] for at in measured}, {header.name(at) for at in measured}
    found = {at for at in stacked if header.labels[at][:-1] in spans or at > measured[0]}
    found |= {at for at in numeric if header.name(at) in names}
    if len(found) < 2:
        return []
    unspanned = [at for at in numeric if at > min(found) and vocab.kind_of(header.name(at)) is None]
    return sorted(found | {at for at in unspanned if profiles[at].measured})


def heads_settings(header: Header, position: int) -> bool:
    return any(label.casefold() in vocab.SETTING_SECTIONS for label in header.labels[position][:-1])


def _sharing_a_metric(
    names: dict[int, str], profiles: dict[int, Profile], wanted: bool, responses: Collection[str]
) -> list[int]:
    """Columns such as `acc_en`, `acc_de`, `f1_en` and `f1_de`."""
    packed = {at: parts for at, name in names.items() if all(parts := split_metric(name))}
    families: dict[str, list[int]] = {}
    for at, (metric, _) in packed.items():
        families.setdefault(metric, []).append(at)
    groups: set[str] = set()
    for metric, family in families.items():
        rests = [packed[at][1] for at in family]
        is_score = any(map(vocab.is_metric, vocab.words(metric))) and any(
            profiles[at].measured for at in family
        )
        # Parts of a loss, such as `policy_loss` and `entropy_loss`, are different scores.
        many = len(family) > 2 and goal_from_name(metric) != "min" and not any(map(vocab.kind_of, rests))
        many &= 2 * sum(packed[at][1] in rests for at in packed) > sum(profiles[at].measured for at in names)
        if is_score and len(family) > 1 and (wanted or many or metric in responses or _are_groups(rests)):
            groups.update(rests)
    return [at for at in packed if packed[at][1] in groups]


def _naming(names: dict[int, str], responses: Collection[str]) -> list[int]:
    """The columns whose headers hold the score that the user named, beside a known dataset or method."""
    rests = {at: rest for at, name in names.items() for own in responses if (rest := without(own, name))}
    forms = (METRIC_WORDS | vocab.COSTS) - {"ms"}  # as in `svm_train_acc` or `svm_test_time`
    is_a_form = any(forms & set(vocab.words(rest)) for rest in rests.values())
    labels = list(rests.values())
    are_known = _are_groups(labels) or known_labels.names_methods(labels)
    return list(rests) if are_known and not is_a_form and len(responses) == 1 else []


def _beside_groups(names: dict[int, str], free: dict[int, str], profiles: dict[int, Profile]) -> list[int]:
    """With only datasets or seeds beside them, columns of one scale are the methods that were compared."""
    stub = [at for at in names if is_no_setting(names[at])]
    rest = [at for at in names if at not in stub and names[at]]
    if not stub or len(rest) < 3 or not all(at in free and profiles[at].measured for at in rest):
        return []
    sizes = sorted(profiles[at].largest for at in rest)
    are_named = any(
        vocab.kind_of(names[at]) in (Kind.SCORE, Kind.OUTCOME) or vocab.lean(names[at]) > 1 for at in rest
    )
    return rest if not are_named and sizes[-1] <= 2 * sizes[0] else []


def _are_groups(labels: list[str]) -> bool:
    return bool(known_labels.group_name(labels)) or all(map(is_condition, labels))


def _bare(names: dict[int, str], profiles: dict[int, Profile], wanted: bool) -> list[int]:
    """Columns headed by nothing but a group or a value: `en`, `de`, `fr`, or `1e-4`, `3e-4`."""
    names = {at: name for at, name in names.items() if not known_labels.is_summary(name)}
    kinds = {at: vocab.kind_of(name) for at, name in names.items()}
    known = {at for at, name in names.items() if _are_groups([split_metric(name)[1]] * 2)}
    unknown = {at for at in names if kinds[at] is None} - known
    has_score = any(kinds[at] is Kind.SCORE for at in names.keys() - known)
    has_sizes = any(vocab.is_size(names[at]) for at in unknown)
    found = {at for at in known if profiles[at].measured or kinds[at] is None}
    if len(found) < 3 and sum(profiles[at].measured for at in found) < (1 if wanted else 2):
        found = {at for at in found | unknown if profiles[at].measured and at > min(profiles)}
        sizes = sorted(profiles[at].largest for at in found)
        is_one_scale = len(found) > 4 or (len(found) > 2 and sizes[-1] <= 10 * sizes[0])
        methods = {at for at in unknown if profiles[at].measured and known_labels.is_known_method(names[at])}
        if len(methods) > 1 and not has_score and not is_one_scale:
            found = methods
        elif not found or not (wanted or (is_one_scale and not has_score and not has_sizes)):
            return []
    # Scores at a ceiling, or headed by a rarer name, stand among the others or are of their size.
    low, high = min(profiles[at].size for at in found) / 2, max(profiles[at].size for at in found) * 2
    first, last = min(found), max(found)
    for at in known | unknown:
        is_alike = low <= profiles[at].size <= high
        if at < first:
            found |= {at} if is_alike and profiles[at].measured else set()
        elif at < last or is_alike or (profiles[at].measured and not has_score) or profiles[at].is_empty:
            found.add(at)
    high = 2 * max(profiles[at].size for at in found if at <= last)
    alike = [at for at in names if profiles[at].measured and low <= profiles[at].size <= high]
    found |= {at for at in alike if first < at < last and kinds[at] is not Kind.SCORE}
    found |= {
        at
        for at in alike
        if at > last and at - 1 in found and vocab.lean(names[at]) == 1 and not vocab.is_size(names[at])
    }
    # `b_k` suggests a setting, but not beside `a_j`, `a_k` and `b_j`.
    used = {word for at in found for word in vocab.words(names[at])}
    return sorted(found | {at for at in alike if used.issuperset(vocab.words(names[at]))})


def _numbered(names: dict[int, str], profiles: dict[int, Profile]) -> list[int]:
    """`size 100`, `size 1000` and `size 10000`, if they end the table and nothing else in it was measured."""
    forms = {at: re.sub(r"\d+", "", name) for at, name in names.items() if profiles[at].measured}
    is_family = len(forms) > 2 and len(set(forms.values())) == 1 and max(forms) == max(profiles)
    return list(forms) if is_family and Kind.SCORE not in map(vocab.kind_of, names.values()) else []


def _is_summary_of(name: str, family: list[str]) -> bool:
    """`Avg`, or `avg_acc` beside `acc_en` and `acc_de`."""
    shared = set(vocab.words(split_metric(family[0])[0]))
    own = " ".join(word for word in vocab.words(name) if word not in shared)
    return name not in family and (known_labels.is_summary(own) or (bool(shared) and own in {"", "all"}))
