"""Which of the settings are factors, which labels are groups or strata, and when to ask."""

from collections.abc import Sequence

import pandas as pd

from sweepstats.config.reading import Reading
from sweepstats.errors import Option, Question, SweepError
from sweepstats.ingest import vocabulary as vocab
from sweepstats.ingest.kinds import IDENTIFYING, determine, of_kind, varies
from sweepstats.ingest.rows import Rows, count_combinations
from sweepstats.ingest.values import is_numeric
from sweepstats.ingest.vocabulary import Kind
from sweepstats.roles import Roles
from sweepstats.wording import quoted

_MANY_TASKS = 5
_MANY_LABELS = 10


def has_levels(rows: Rows, scored: pd.DataFrame, name: str) -> bool:
    """Two values, or one value and blanks that no other setting accounts for."""
    values = scored[name]
    if varies(values) or (is_numeric(values) and varies(rows.data[name])):
        return True
    if rows.kinds[name] is not Kind.SETTING or not 0 < values.count() < len(values):
        return False
    others = [other for other in of_kind(rows, *IDENTIFYING) if varies(scored[other])]
    return not determine(scored, others, [name])


def groups_and_strata(
    rows: Rows, spec: Reading, groups: list[str], per: list[str], taken: set[str]
) -> tuple[list[str], list[str]]:
    """A few tasks get their own regressions. Many tasks, with no other groups, are the groups."""
    data = rows.data
    tasks = [
        name
        for name in of_kind(rows, Kind.PER)
        if vocab.words(name)[:1] in (("task",), ("tasks",)) and name not in taken
    ]
    if spec.groups is None and not groups:
        groups = [
            name
            for name in tasks
            if data[name].nunique() >= _MANY_TASKS or (spec.per is not None and name in per)
        ]
    groups = [
        name
        for at, name in enumerate(groups)
        if not any(
            determine(data, [name], [other]) and determine(data, [other], [name]) for other in groups[:at]
        )
    ]
    groups = list(groups if spec.groups is None else spec.groups)
    chosen = [
        name
        for name in of_kind(rows, Kind.PER)
        if name in per or (name in tasks and data[name].notna().all())
    ]
    return groups, list(spec.per if spec.per is not None else (name for name in chosen if name not in groups))


def redundant(rows: Rows, names: list[str], strata: list[str], replicate: str | None) -> dict[str, str]:
    """The settings that only describe a group, such as its amount of data, or restate others; and why."""
    data = rows.data
    found = {
        name: f"it follows from {quoted(strata)}"
        for name in names
        if strata and determine(data, strata, [name])
    }
    found = found if len(found) < len(names) else {}
    context = [*strata, *([replicate] if replicate else [])]
    for name in names[::-1]:
        others = [other for other in names if other != name and other not in found]
        if name not in found and others and (reason := _restatement(rows, name, others, context)):
            found[name] = reason
    return found


def _restatement(rows: Rows, name: str, others: list[str], context: list[str]) -> str | None:
    """A tracker's second copy of a setting, or a label made up from the settings."""
    data = rows.data
    for other in others if rows.tracker else ():
        if data[name].equals(data[other]):
            return f'it is a copy of "{other}"'
    for other in others if 2 * data[name].count() < len(data) else ():
        if not is_numeric(data[other]) and data[other].notna().all() and determine(data, [other], [name]):
            return f'it follows from "{other}"'  # a table of models, each with its own best settings
    if is_numeric(data[name]) or data[name].nunique() <= _MANY_TASKS or not determine(data, [name], others):
        return None
    is_generic = vocab.kind_of(name) is None or bool({"name", "path"} & set(vocab.words(name)))
    is_fixed = (len(others) > 1 or is_generic) and determine(data, [*others, *context], [name])
    return "it names each combination of the settings" if is_fixed else None


def last_resort(rows: Rows, spec: Reading, names: list[str], taken: set[str]) -> list[str]:
    """With no settings in the file, the derived columns or else the runs' names are what was compared."""
    derived = [name for name in spec.derive if name not in taken and rows.kinds[name] is Kind.OUTCOME]
    labels = [name for name in names if not is_numeric(rows.data[name]) and not rows.data[name].is_unique]
    return derived or [name for name in labels if vocab.kind_of(name) is Kind.NAME][:1]


def no_settings(rows: Rows, taken: set[str]) -> SweepError:
    data = rows.data
    free = [name for name in data if name not in taken and varies(data[name])]
    offered = [name for name in free if rows.kinds[name] is Kind.NAME or name in rows.doubtful]
    message = (
        f"{rows.files}: which columns are the swept settings? None of {quoted(data)} looks like one. Name "
        "them with --factor, or take them from the file or run names, as in --pattern 'lr{lr}_seed{seed}'."
    )
    options = [Option(name, {"factors": [name]}) for name in offered]
    return Question(message, options) if options else SweepError(message)


def doubt(rows: Rows, spec: Reading, roles: Roles, settled: Sequence[str]) -> Question | None:
    """The question that the evidence leaves open about the factors. Columns in `settled` are not in doubt."""
    factors = list(roles.factors)
    unsure = [name for name in rows.data if name in rows.doubtful and name not in settled]
    if not unsure:
        return None if roles.groups or spec.groups is not None else _factor_or_group(rows, factors, settled)
    kept = [name for name in factors if name not in unsure]
    single = [[*kept, name] for name in unsure] if len(unsure) > 1 else []
    choices = dict.fromkeys(
        tuple(name for name in rows.data if name in own)
        for own in (factors, kept, [*kept, *unsure], *single[:5])
    )
    verb = "Was" if len(unsure) == 1 else "Were"
    return Question(
        f"{rows.files}: which columns are the swept settings? {verb} {quoted(unsure)} set before each run, "
        "or only recorded?",
        [Option(", ".join(own), {"factors": list(own)}) for own in choices if own],
    )


def _factor_or_group(rows: Rows, factors: list[str], settled: Sequence[str]) -> Question | None:
    """A label with many levels, beside other settings, is as often a benchmark's tasks as a setting."""
    data = rows.data
    for name in factors if len(factors) > 1 else ():
        is_open = name not in settled and vocab.kind_of(name) is None and not is_numeric(data[name])
        if is_open and not rows.tracker and count_combinations(data, [name]) >= _MANY_LABELS:
            others = [other for other in factors if other != name]
            return Question(
                f'{rows.files}: is "{name}" what each model was scored on, like a dataset, or a setting?',
                [
                    Option("what models were scored on", {"factors": others, "groups": [name]}),
                    Option("a swept setting", {"factors": factors}),
                ],
            )
    return None
