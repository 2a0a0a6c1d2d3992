"""A kind for every column, with the reason for it."""

import re
from dataclasses import replace

import pandas as pd

from sweepstats.ingest import known_labels
from sweepstats.ingest import vocabulary as vocab
from sweepstats.ingest.kinds import IDENTIFYING, determine, of_kind, some_rows, traces_curves, varies
from sweepstats.ingest.reasons import Reason
from sweepstats.ingest.roles.appearance import Verdict, judge
from sweepstats.ingest.roles.candidates import Candidates
from sweepstats.ingest.roles.checkpoints import COUNTS_UP, other_counters, unnamed_counter
from sweepstats.ingest.roles.dependence import descriptions, settle_dependent
from sweepstats.ingest.roles.evidence import Evidence
from sweepstats.ingest.roles.structure import FILE, Structure
from sweepstats.ingest.rows import Rows, combinations
from sweepstats.ingest.values import is_numeric
from sweepstats.ingest.vocabulary import Kind


def classify(rows: Rows) -> Rows:
    some = some_rows(rows.data)
    first = {name: judge(name, some[name].dropna(), rows) for name in some}
    first |= _akin_to_scores(rows, first)
    if counter := unnamed_counter(rows, first):
        first[counter] = COUNTS_UP
    first |= other_counters(rows, first)
    columns = Candidates(rows, first)
    settle_dependent(columns)
    Evidence(columns).settle()
    verdicts, declared = columns.verdicts, set(rows.kinds)
    found = replace(
        rows,
        kinds={name: verdict.kind or Kind.SETTING for name, verdict in verdicts.items()},
        reasons={name: verdict.reason for name, verdict in verdicts.items()},
        doubtful=tuple(columns.doubtful),
    )
    return _with_schedules(_with_inner_groups(found, declared, columns.table), declared)


def _akin_to_scores(rows: Rows, verdicts: dict[str, Verdict]) -> dict[str, Verdict]:
    """`train_x` or `x_std` beside the score `validation_x`, and `holdout.tp` beside `holdout.acc`."""

    def stems(name: str) -> list[object]:
        parts, section = vocab.words(name), re.match(r"[^\W\d]\w+[./](?=[^\W\d])", name)
        rest = tuple(word for word in parts if word not in vocab.SPLITS | vocab.SPREADS | {"mean"})
        return [*([rest] if rest and rest != parts else []), *([section[0]] if section else [])]

    named = [name for name, own in verdicts.items() if own.kind is Kind.SCORE and varies(rows.data[name])]
    scores = {stem: name for name in named for stem in stems(name)}
    numbers = [
        name
        for name, verdict in verdicts.items()
        if not verdict.is_final and verdict.kind in (None, Kind.SETTING) and is_numeric(rows.data[name])
    ]
    spreads = {
        stem: name for name in verdicts if vocab.SPREADS & set(vocab.words(name)) for stem in stems(name)
    }
    later = set(list(verdicts)[list(verdicts).index(named[0]) :] if named else ())
    known = {
        name: scores | spreads if "mean" in vocab.words(name) and name in later else scores
        for name in numbers
    }
    # A logger's `train/lr` is where the schedule ended, if the file has the settings too.
    has_settings = any(vocab.lean(name) > 1 and "/" not in name for name in numbers)
    return {
        name: Verdict(Kind.OUTCOME, Reason(f'it was logged with "{known[name][stem]}"'))
        for name in numbers
        for stem in stems(name)
        if stem in known[name] and (vocab.lean(name) < 2 or (has_settings and "/" in name))
    }


def _varying(rows: Rows, *kinds: Kind) -> list[str]:
    return [name for name in of_kind(rows, *kinds) if varies(rows.data[name])]


def _with_inner_groups(rows: Rows, declared: set[str], table: Structure) -> Rows:
    """Where a file declares each run's settings, another label that changes within a run is no setting.

    Nor is a `class`, a `target` or a part of a dataset on which every configuration was scored.
    """
    settings, groups = _varying(rows, Kind.SETTING), _varying(rows, Kind.GROUP)
    sure = [name for name in settings if name not in rows.doubtful and not vocab.is_tally(name)]
    parts = [
        name
        for name in _varying(rows, Kind.SETTING, Kind.PER)
        if (vocab.kind_of(name) is None or name.casefold() == "split")
        and any(table.count(name) > table.count(own) and table.determines([name], own) for own in groups)
    ]
    for name in [*(name for name in settings if _is_scored_on(rows, name)), *parts]:
        others = [other for other in sure if not table.determines([name], other)]
        if (
            others
            and name not in declared
            and not is_numeric(rows.data[name])
            and table.is_crossed(others, name)
        ):
            rows = rows.marked({name: Kind.GROUP}, "each configuration has a score for each of its labels")
    own = [name for name in settings if name in declared]
    for name in settings if own else ():
        if name in declared or vocab.kind_of(name) or is_numeric(rows.data[name]):
            continue
        for run in [*_varying(rows, Kind.NAME), FILE]:
            if all(table.determines([run], other) for other in own) and table.is_crossed([run], name):
                rows = rows.marked({name: Kind.GROUP}, "each run has a score for each of its labels")
    return rows


def _is_scored_on(rows: Rows, name: str) -> bool:
    """By its name or, if that is unknown, by that of a column which follows from it."""
    if not is_numeric(rows.data[name]) and vocab.kind_of(name) is Kind.BOOKKEEPING:
        return bool(known_labels.group_name(rows.labels(name)[:200]))
    names = [name, *([] if vocab.kind_of(name) else descriptions(rows, name))]
    return any(map(vocab.is_scored_on, names)) or "support" in names[1:]  # a classification report's classes


def _with_schedules(rows: Rows, declared: set[str]) -> Rows:
    """A learning rate that is logged at every step of a curve is no setting."""
    data, counters = rows.data, _varying(rows, Kind.CHECKPOINT)
    for name in dict.fromkeys([*_varying(rows, Kind.SETTING), *rows.doubtful]) if counters else ():
        skipped = [name, *counters, *rows.doubtful]
        run = [other for other in _varying(rows, *IDENTIFYING, Kind.NAME) if other not in skipped]
        if name in declared or not is_numeric(data[name]) or not determine(data, [*run, *counters], [name]):
            continue
        if traces_curves(data, run, counters, length=5) and _changes_along(data, run, counters[0], name):
            rows = rows.marked({name: Kind.OUTCOME}, "it changes along each run's curve")
            rows = replace(rows, doubtful=tuple(other for other in rows.doubtful if other != name))
    return rows


def _changes_along(data: pd.DataFrame, run: list[str], counter: str, name: str) -> bool:
    """Whether it changes as the counter goes on. A setting changes where the counter starts again."""
    if not is_numeric(data[counter]):
        return not determine(data, run, [name])
    changes = data[[counter, name]].groupby(combinations(data, run)).diff().dropna()
    return bool((changes.loc[changes[name] != 0, counter] > 0).mean() > 0.5)
