"""Which columns of a sheet hold the same score for different groups, so that the sheet is wide."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from statistics import median

from sweepstats.config.reading import Reading
from sweepstats.errors import SweepError, suggest
from sweepstats.ingest import vocabulary as vocab
from sweepstats.ingest.cells import is_word, parse_either
from sweepstats.ingest.layout.grid import Grid
from sweepstats.ingest.layout.header import Header
from sweepstats.ingest.layout.keys import is_condition, split_metric
from sweepstats.ingest.measured import looks_measured
from sweepstats.ingest.vocabulary import Kind


@dataclass(frozen=True)
class Profile:
    """What a sample of a column's cells shows."""

    numeric: bool
    measured: bool
    size: float

    @classmethod
    def of(cls, cells: list[str]) -> "Profile":
        numbers = [number.value for cell in cells if (number := parse_either(cell))]
        numeric = len(numbers) >= sum(map(is_word, cells))
        return cls(numeric, numeric and looks_measured(numbers), median(map(abs, numbers or [0])))


def score_columns(header: Header, body: Grid, profiles: dict[int, Profile], spec: Reading) -> list[int]:
    """Their positions, summary columns among them; none if the table is long."""
    names = {at: header.name(at) for at in header.labels}
    if spec.scores:
        return _listed(header, body, spec.scores)
    taken = {name.casefold() for name in spec.roles_named}
    numeric = [at for at in names if profiles[at].numeric and any(header.labels[at])]
    if header.depth > 1:
        return _below_spans(header, numeric, profiles)
    free = [at for at in numeric if names[at].casefold() not in taken]
    known = {name.casefold() for name in [*names.values(), *spec.derive]}
    wanted = bool(spec.header) or (
        not spec.pattern and any(name.casefold() not in known for name in spec.groups or ())
    )
    if not wanted and any(name.casefold() in known for name in spec.response or ()):
        return []
    found = _sharing_a_metric(names, free, profiles, wanted) or _bare(names, free, profiles, wanted)
    summaries = [at for at in free if found and _is_summary_of(names[at], [names[own] for own in found])]
    return sorted({*found, *summaries}) if len(found) > 1 else []


def _listed(header: Header, body: Grid, listed: Collection[str]) -> list[int]:
    known = {label.casefold(): label for labels in header.labels.values() for label in labels if label}
    for name in listed:
        if name.casefold() not in known:
            raise SweepError(f'scores: {body.source} has no column "{name}". {suggest(name, known.values())}')
    wanted = {name.casefold() for name in listed}
    return [at for at, labels in header.labels.items() if wanted & {label.casefold() for label in labels}]


def _below_spans(header: Header, numeric: list[int], profiles: dict[int, Profile]) -> list[int]:
    def is_setting(at: int) -> bool:
        name = header.name(at)
        named = vocab.kind_of(name) not in (None, Kind.SCORE, Kind.OUTCOME) and not is_condition(name)
        return named and not profiles[at].measured

    stacked = [at for at in numeric if len(set(header.labels[at]) - {""}) > 1 and not is_setting(at)]
    stacked = [at for at in stacked if at > 0 or profiles[at].measured]
    spans = {header.labels[at][:-1] for at in stacked if profiles[at].measured} or {
        header.labels[at][:-1] for at in stacked
    }
    stacked = [
        at
        for at in stacked
        if header.labels[at][:-1] in spans
        or vocab.kind_of(header.name(at)) is Kind.SCORE
        or header.name(at) in {header.name(own) for own in stacked if own != at}
    ]
    if len(stacked) < 2:
        return []
    lower = {header.name(at) for at in stacked}
    return [
        at
        for at in numeric
        if at in stacked
        or (header.name(at) in lower and at > 0)
        or (at > stacked[0] and profiles[at].measured and vocab.kind_of(header.name(at)) is None)
    ]


def _sharing_a_metric(
    names: dict[int, str], free: list[int], profiles: dict[int, Profile], wanted: bool
) -> list[int]:
    """Columns such as `acc_en`, `acc_de`, `f1_en` and `f1_de`."""
    packed = {at: parts for at in free if all(parts := split_metric(names[at]))}
    found = []
    for metric, count in Counter(metric for metric, _ in packed.values()).items():
        family = [at for at in packed if packed[at][0] == metric]
        rests = [packed[at][1] for at in family]
        if (
            count < 2
            or not any(map(vocab.is_metric, vocab.words(metric)))
            or not any(profiles[at].measured for at in family)
        ):
            continue
        many = (
            count > 2
            and not vocab.lower_is_better(metric)
            and all(vocab.kind_of(rest) is None for rest in rests)
        )
        if wanted or many or vocab.group_name(rests) or all(map(is_condition, rests)):
            found += family
    rests_found = {packed[at][1] for at in found}
    return [at for at in packed if packed[at][1] in rests_found]


def _bare(names: dict[int, str], free: list[int], profiles: dict[int, Profile], wanted: bool) -> list[int]:
    """Columns headed by nothing but a group or a value: `en`, `de`, `fr`, or `1e-4`, `3e-4`."""
    first = min(names)
    free = [at for at in free if at != first and not vocab.is_summary(names[at])]
    kinds = {at: None if is_condition(names[at]) else vocab.kind_of(names[at]) for at in free}
    subjects = {at: split_metric(names[at])[1] for at in free}
    known = [at for at in free if vocab.group_name([subjects[at]] * 2) or is_condition(names[at])]
    found = [at for at in free if profiles[at].measured and (kinds[at] is None or at in known)]
    if len(known) > 1 and len(set(found) & set(known)) + 2 * (len(known) > 2) > 1:
        found = sorted(
            {*found, *(at for at in known if kinds[at] is None or at - 1 in known or at + 1 in known)}
        )
    sure = wanted or 2 * len(set(found) & set(known)) >= len(found)
    if len(found) < 2:
        return []
    if not sure:
        sizes = sorted(profiles[at].size for at in found)
        if len(found) < 3 or Kind.SCORE in kinds.values() or (len(found) < 5 and sizes[-1] > 10 * sizes[0]):
            return []
    elif Kind.SCORE in kinds.values() and not wanted and len(set(found) & set(known)) < 3:
        return []
    last = max(free) if all(kinds[at] is None for at in free if at > found[-1]) else found[-1]
    inside = [
        at
        for at in free
        if found[0] < at <= last
        and kinds[at] is None
        and (at < found[-1] or _alike(profiles[at], profiles[found[-1]]))
    ]
    return sorted({*found, *inside})


def _alike(one: Profile, other: Profile) -> bool:
    return one.size == 0 or other.size / 2 <= one.size <= other.size * 2


def _is_summary_of(name: str, family: list[str]) -> bool:
    """`Avg`, or `avg_acc` beside `acc_en` and `acc_de`."""
    shared = set(vocab.words(split_metric(family[0])[0]))
    own = " ".join(word for word in vocab.words(name) if word not in shared)
    return name not in family and (vocab.is_summary(own) or (bool(shared) and own in {"", "all"}))
