"""Which parts of a nested document are its runs."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sized
from dataclasses import dataclass
from typing import Any

import numpy as np

from sweepstats.errors import Option, Question, SweepError
from sweepstats.ingest import known_labels
from sweepstats.ingest import vocabulary as vocab
from sweepstats.ingest.cells import parse
from sweepstats.ingest.limits import CELLS, NESTING
from sweepstats.ingest.measured import is_counter, looks_measured
from sweepstats.ingest.readers.records import OUTCOME_SECTIONS, Record, flatten
from sweepstats.ingest.rows import Source, unused
from sweepstats.ingest.vocabulary import SETTING_SECTIONS, Kind
from sweepstats.wording import quoted


@dataclass
class Unnester:
    """The flat records of a file's documents. What stands beside a list of records is repeated in each."""

    source: Source
    chosen: Collection[str]
    """The lists to read, where a document has several."""
    skipped: list[str]
    """Gets the names of the training histories that were left out beside final scores."""
    responses: Collection[str] = ()
    """As the user names them. `tuned.f1` keeps `tuned` a part of the name, and no level."""

    def records(self, document: Any, depth: int = 0) -> Iterator[Record]:
        source = self.source
        NESTING.check(depth, str(source))
        if isinstance(document, list):
            for item in document:
                yield from self.records(item, depth + 1)
        elif not isinstance(document, dict):
            raise SweepError(
                f'{source} must hold records such as {{"lr": 0.1, "accuracy": 71.2}}, not bare values.'
            )
        elif (table := _as_table(document)) is not None:
            yield from self.records(table, depth + 1)
        elif _is_keyed_by_label(document) and not self._is_named(document):
            yield from self._labelled(document, depth)
        else:
            shared = flatten(document, source, depth=depth)
            inner = self._inner(shared) or _curve(shared, self.responses) or self._parts(document, shared)
            CELLS.check(len(shared) * len(inner), str(source))
            yield from (shared | own for own in self.records(inner, depth + 1)) if inner else [shared]

    def runs_within(self, document: Any) -> list[Record]:
        """For a file that gave one record: the runs that it keeps by name, beside its date or its config."""
        parts = dict(_like_parts(document, self.source))
        names = [name for name in parts if name in self.chosen] or list(parts)
        if len(names) > 1:
            raise self._which({name: parts[name] for name in names})
        return [
            own for name in names if not self._is_named(document) for own in self._labelled(parts[name], 1)
        ]

    def _parts(self, document: Record, shared: Record) -> list[Record]:
        """Take out the runs that a record keeps by name, if the score that the user named is only in them."""
        ends = tuple(f".{name}" for name in self.responses)
        holders = {name.partition(".")[0] for name in shared if name.endswith(ends)}
        if len(holders) != 1 or shared.keys() & set(self.responses) or self._is_named(document):
            return []
        part = document.get(key := holders.pop())
        if not isinstance(part, dict) or key in SETTING_SECTIONS or not _is_keyed_by_label(part):
            return []
        for name in [name for name in shared if name.startswith(f"{key}.")]:
            del shared[name]
        return [{key: label} | own for label, own in part.items()]

    def _is_above(self, shared: Record, lists: Collection[list[Record]]) -> bool:
        """Whether the scores that the user named stand beside the lists, and in none of their records."""
        inner = {name for own in lists for item in own[:1] for name in flatten(item, self.source)}
        return bool(self.responses) and all(name in shared and name not in inner for name in self.responses)

    def _is_score(self, name: str) -> bool:
        return name.endswith(tuple(self.responses)) if self.responses else vocab.kind_of(name) is Kind.SCORE

    def _is_named(self, document: Record) -> bool:
        return any(name.startswith(f"{key}.") for name in self.responses for key in document)

    def _labelled(self, document: Record, depth: int) -> Iterator[Record]:
        found = [(key, own) for key, value in document.items() for own in self.records(value, depth + 1)]
        name = unused(_name_of_keys(document), {column for _, own in found for column in own})
        return ({name: key} | own for key, own in found)

    def _which(self, parts: Mapping[str, Sized]) -> Question:
        return Question(
            f"{self.source} has several sets of records. Which holds the runs: {quoted(parts, 6, 'or')}?",
            [Option(name, {"sheets": [name]}) for name in sorted(parts, key=lambda name: -len(parts[name]))],
        )

    def _inner(self, shared: Record) -> list[Record]:
        """Take the lists of records out of a flat record, and give the one to read."""
        found = [name for name, own in shared.items() if _holds_scores(own)]
        if not found and not any(map(self._is_score, shared)):
            found = [name for name, own in shared.items() if _holds_records(own)]
        lists = {name: shared.pop(name) for name in found}
        if lists and not self.chosen and self._is_above(shared, lists.values()):
            self.skipped += lists
            return []
        names = [name for name in lists if name in self.chosen]
        names = (
            names
            or [name for name in lists if name in {*OUTCOME_SECTIONS, "runs", "trials", "data"}]
            or [*lists]
        )
        if len(names) < 2:
            return lists[names[0]] if names else []
        if all(map(_is_history, lists.values())) and Kind.SCORE in map(vocab.kind_of, shared):
            self.skipped += names
            return []
        parents = {name.partition(".")[0] for name in names}
        keyed = {name.partition(".")[2]: lists[name] for name in names}
        if len(parents) == 1 and _is_keyed_by_label(keyed):
            return list(self._labelled(keyed, 1))
        keyed = {name.rpartition(".")[0]: lists[name] for name in names}
        if len({name.rpartition(".")[2] for name in names}) == 1 and _is_keyed_by_label(keyed):  # `a.runs`
            for name in [name for name in shared if name.startswith(tuple(f"{key}." for key in keyed))]:
                del shared[name]
            return list(self._labelled(keyed, 1))
        raise self._which({name: lists[name] for name in names})


def _name_of_keys(keys: Collection[str]) -> str:
    numbers = [number.value for key in keys if (number := parse(key))]
    if len(numbers) == len(keys) and not is_counter(np.unique(numbers)):
        return "seed" if 42 in numbers else "level"
    return known_labels.group_name(keys) or ("method" if known_labels.names_methods(keys) else "name")


def _like_parts(document: Any, source: Source, path: str = "") -> Iterator[tuple[str, Record]]:
    """The outermost dicts in which several values hold the same scores, with their paths."""
    if not isinstance(document, dict):
        return
    scores = {
        key: frozenset(name for name in flatten(own, source) if vocab.kind_of(name) is Kind.SCORE)
        for key, own in document.items()
        if isinstance(own, dict) and key not in {*SETTING_SECTIONS, *OUTCOME_SECTIONS, *vocab.SPLITS}
    }
    usual = next(iter(Counter(filter(None, scores.values())).most_common(1)), (frozenset[str](), 0))[0]
    alike = {key: document[key] for key, own in scores.items() if 2 * len(own & usual) > len(own | usual)}
    if len(alike) > 1:
        yield path or "(top)", alike
    for key in [key for key in document if len(alike) < 2 or key not in alike]:
        yield from _like_parts(document[key], source, f"{path}.{key}".lstrip("."))


def _curve(shared: Record, responses: Collection[str]) -> list[Record]:
    """Take the lists of scores out of a record, unless a final score is wanted: a record for each entry."""
    named = [name for name in responses if name in shared]
    others = [] if named else list(shared)
    scores = {name: shared[name] for name in named or others if named or vocab.kind_of(name) is Kind.SCORE}
    means = [name for name in others if "mean" in vocab.words(name) and isinstance(shared[name], float)]
    if not scores or not all(
        isinstance(shared.get(name, []), list) for name in [*scores, *means, *responses]
    ):
        return []
    length = max(map(len, scores.values()))
    lists = {
        name: shared.pop(name)
        for name, own in list(shared.items())
        if isinstance(own, list)
        and len(own) == length >= (1 if named else 2)
        and name.partition(".")[0] not in SETTING_SECTIONS
        and all(isinstance(item, int | float | None) for item in own)
    }
    return _by_entry(lists) if lists else []


def _by_entry(lists: Record) -> list[Record]:
    """Lists of nothing but measurements are numbered, as they run along epochs or repeats."""
    if all(vocab.metrics_in(name) or vocab.kind_of(name) is Kind.OUTCOME for name in lists):
        lists = {"iteration": range(1, len(next(iter(lists.values()))) + 1)} | lists
    return [dict(zip(lists, row, strict=True)) for row in zip(*lists.values(), strict=True)]


def _first_records(value: Any) -> list[Record]:
    return value[:20] if isinstance(value, list) and all(isinstance(item, dict) for item in value) else []


def _holds_records(value: Any) -> bool:
    """Whether it is a list of records with scores, or with measurements of any name."""
    numbers = [own for item in _first_records(value) for own in item.values() if isinstance(own, float)]
    return _holds_scores(value) or (bool(numbers) and looks_measured(numbers))


def _holds_scores(value: Any) -> bool:
    names = {str(key) for item in _first_records(value) for key in item}
    return (
        bool(names & {*SETTING_SECTIONS, *OUTCOME_SECTIONS})
        or any(vocab.kind_of(name) is Kind.SCORE for name in names)
        or bool(known_labels.group_name(names))
    )


def _is_history(records: list[Record]) -> bool:
    return any(vocab.kind_of(str(name)) is Kind.CHECKPOINT for name in records[0])


def _as_table(document: Record) -> list[Record] | None:
    """The records of a table stored by column, by row name, or as pandas' `columns` and `data`."""
    values = list(document.values())
    names, data = document.get("columns"), document.get("data")
    if isinstance(names, list) and isinstance(data, list) and all(isinstance(row, list) for row in data):
        return [dict(zip(map(str, names), row, strict=False)) for row in data]
    if "schema" in document and isinstance(data, list):
        return data
    if len(values) < 2:
        return None
    if all(isinstance(value, list) and not _holds_records(value) for value in values):
        if len(set(map(len, values))) > 1:
            return None
        return _by_entry(document)
    if all(map(_is_keyed_by_row, values)) and not all(map(str.isdigit, document)):
        return [{name: own.get(row) for name, own in document.items()} for row in values[0]]
    return None


def _is_keyed_by_row(value: Any) -> bool:
    return isinstance(value, dict) and all(
        key.isdigit() and not isinstance(value[key], dict) for key in value
    )


def _is_keyed_by_label(document: Record) -> bool:
    """Whether the keys name runs, methods or datasets, each with results of the same form."""
    values = list(document.values())
    if (
        len(values) < 2
        or document.keys() & {*SETTING_SECTIONS, *OUTCOME_SECTIONS}
        or document.keys() <= vocab.SPLITS
    ):
        return False
    if all(map(_holds_records, values)):
        return all(own[0].keys() == values[0][0].keys() for own in values)
    return all(isinstance(own, dict) and own.keys() & values[0].keys() for own in values)
