"""Which column is the response, and which are factors, groups, strata and the replicate."""

from dataclasses import dataclass, replace

import pandas as pd

from sweepstats.config.reading import Reading
from sweepstats.errors import SweepError, suggest
from sweepstats.ingest import vocabulary as vocab
from sweepstats.ingest.curves import default_curve, find_checkpoint
from sweepstats.ingest.folds import count_folds
from sweepstats.ingest.kinds import IDENTIFYING, determine, of_kind, varies
from sweepstats.ingest.rows import Rows
from sweepstats.ingest.values import is_numeric
from sweepstats.ingest.vocabulary import Kind
from sweepstats.roles import Roles
from sweepstats.wording import listing

_MANY_TASKS = 5
_SIZES = {"params", "parameters", "param", "flops"}


@dataclass(frozen=True)
class Inferred:
    roles: tuple[Roles, ...]
    """One for each response."""
    curve: str | None
    """The column along which rows are checkpoints, if only one of them is to be kept."""
    notes: list[tuple[str, str]]


def infer_roles(rows: Rows, spec: Reading) -> Inferred:
    """The roles that `spec` gives are kept, and the others are guessed."""
    _check_named(rows, spec)
    data = rows.data
    responses = list(
        spec.response or [name for name in rows.objectives if name in data] or [_response(rows, spec)]
    )
    taken = {*spec.roles_named, *responses}
    has_score = data[responses].notna().any(axis=1)
    scored = data if has_score.all() else data[has_score]
    free = {
        kind: [name for name in of_kind(rows, kind) if name not in taken and _has_levels(rows, scored, name)]
        for kind in (*IDENTIFYING, Kind.NAME)
    }
    replicate = spec.replicate or min(
        free[Kind.REPLICATE], key=lambda name: name.casefold() != "seed", default=None
    )
    folds = [name for name in free[Kind.REPLICATE] if name != replicate and _is_fold(name)]
    groups, per = _groups_and_strata(rows, spec, [*free[Kind.GROUP], *folds], free[Kind.PER], taken)
    checkpoint = find_checkpoint(rows, spec, free[Kind.CHECKPOINT], responses)
    mode = spec.curve or default_curve(data, checkpoint, spec)

    others = [name for name in [*free[Kind.GROUP], *free[Kind.PER]] if name not in [*groups, *per]]
    settings = _settings(rows, [*free[Kind.SETTING], *others], [*groups, *per], replicate)
    factors = list(settings if spec.factors is None else spec.factors)
    if spec.factors is None and not factors and not spec.method:
        factors = _last_resort(rows, spec, free[Kind.NAME], taken)
        if not factors and not spec.curve:
            mode = "all"
    if spec.method and spec.method not in factors:
        factors.insert(0, spec.method)
    if checkpoint and mode in ("all", "none") and checkpoint not in [*factors, *per, *groups]:
        factors.append(checkpoint)
    if spec.factors is None and not factors:
        raise SweepError(
            f"{rows.files}: which columns are the swept settings? "
            f"None of {_quoted(list(data))} looks like one. Name "
            "them with --factor, or take them from the file or run names, "
            "as in --pattern 'lr{lr}_seed{seed}'."
        )
    first = Roles(
        response=responses[0],
        factors=tuple(factors),
        groups=tuple(groups),
        replicate=replicate,
        method=spec.method,
        per=tuple(per),
        checkpoint=checkpoint if mode == "all" and checkpoint in factors else None,
        paired=bool(replicate and _is_fold(replicate)),
        folds=count_folds(rows, [*groups, *filter(None, [replicate])]),
    )
    roles = tuple(
        replace(first, response=name, goal=spec.goal or rows.goals.get(name) or _goal(name))
        for name in responses
    )
    unused = [
        name
        for name in settings
        if name not in factors and not determine(data, [*factors, *per, *groups], [name])
    ]
    return Inferred(roles, checkpoint if mode in ("last", "best") else None, _notes(roles, spec, unused))


def _check_named(rows: Rows, spec: Reading) -> None:
    given = {"response": spec.response, "factors": spec.factors, "groups": spec.groups, "per": spec.per}
    given["replicate"] = (spec.replicate,) if spec.replicate else None
    role_of: dict[str, str] = {}
    for role, names in [*given.items(), ("checkpoint", [spec.checkpoint] if spec.checkpoint else None)]:
        for name in names or ():
            if name not in rows.data:
                raise SweepError(f'{role}: {rows.files} has no column "{name}". {suggest(name, rows.data)}')
            if name in role_of and role != "checkpoint":
                raise SweepError(
                    f'"{name}" is named under {role_of[name]} and again under {role}. Give it one role.'
                )
            role_of[name] = role
    if spec.checkpoint and not is_numeric(rows.data[spec.checkpoint]):
        raise SweepError(
            f'checkpoint: "{spec.checkpoint}" holds labels. Name a column that counts steps or epochs.'
        )


def _has_levels(rows: Rows, scored: pd.DataFrame, name: str) -> bool:
    """Two values, or one value and blanks that no other setting accounts for."""
    values = scored[name]
    if varies(values) or (is_numeric(values) and varies(rows.data[name])):
        return True
    if rows.kinds[name] is not Kind.SETTING or not 0 < values.count() < len(values):
        return False
    others = [other for other in of_kind(rows, *IDENTIFYING) if varies(scored[other])]
    return not determine(scored, others, [name])


def _response(rows: Rows, spec: Reading) -> str:
    data = rows.data
    free = [name for name in data if name not in spec.roles_named and varies(data[name])]
    scores = [name for name in free if rows.kinds[name] is Kind.SCORE]
    scores = [name for name in scores if not _is_on_training_data(name)] or scores
    if len(scores) == 1:
        return scores[0]
    numbers = [name for name in free if is_numeric(data[name])]
    outcomes = [name for name in numbers if rows.kinds[name] is Kind.OUTCOME]
    if not scores and len(outcomes) == 1:
        return outcomes[0]
    candidates = scores or outcomes or numbers[::-1]
    if not candidates:
        problem = next(iter(rows.problems.values()), None)
        raise SweepError(
            problem or f"{rows.files} has no column of numbers that vary. Check that it holds the scores."
        )
    candidates.sort(
        key=lambda name: (
            -data[name].count(),
            not vocab.SPLITS & set(vocab.words(name)),
            vocab.lower_is_better(name),
        )
    )
    wide = (
        " If each is the same score on another dataset, add --group dataset."
        if all(vocab.kind_of(name) is None for name in candidates)
        else ""
    )
    raise SweepError(
        f"{rows.files}: which column is the score to analyse: {_quoted(candidates, 'or', 20)}? "
        f'Add --response "{candidates[0]}" (`response:` in a config); repeat it to analyse several.{wide}'
    )


def _groups_and_strata(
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


def _settings(rows: Rows, names: list[str], strata: list[str], replicate: str | None) -> list[str]:
    """Leave out what only describes a group, such as its amount of data, or only restates other settings."""
    data = rows.data
    names = sorted(names, key=list(data).index)
    names = [name for name in names if not (strata and determine(data, strata, [name]))] or names
    for name in names[::-1]:
        others = [other for other in names if other != name]
        if others and _restates(rows, name, others, [*strata, *([replicate] if replicate else [])]):
            names = others
    return names


def _restates(rows: Rows, name: str, others: list[str], context: list[str]) -> bool:
    """A count of parameters, a name made up from the settings, or a tracker's second copy of a setting."""
    data = rows.data
    if rows.tracker and any(data[name].equals(data[other]) for other in others):
        return True
    if is_numeric(data[name]):
        return (
            len(others) > 1 and bool(_SIZES & set(vocab.words(name)[-1:])) and determine(data, others, [name])
        )
    if data[name].nunique() <= _MANY_TASKS or not determine(data, [name], others):
        return False
    is_generic = vocab.kind_of(name) is None or {"name", "path"} & set(vocab.words(name))
    return bool(is_generic and data[name].is_unique) or (
        (len(others) > 1 or bool(is_generic)) and determine(data, [*others, *context], [name])
    )


def _last_resort(rows: Rows, spec: Reading, names: list[str], taken: set[str]) -> list[str]:
    """With no settings in the file, the derived columns or else the runs' names are what was compared."""
    derived = [name for name in spec.derive if name not in taken and rows.kinds[name] is Kind.OUTCOME]
    repeated = [name for name in names if not is_numeric(rows.data[name]) and not rows.data[name].is_unique]
    return derived or repeated[:1]


def _is_on_training_data(name: str) -> bool:
    splits = vocab.SPLITS & set(vocab.words(name))
    return bool(splits) and splits <= {"train", "training"}


def _is_fold(name: str) -> bool:
    return "fold" in "".join(vocab.words(name))


def _goal(name: str) -> vocab.Goal:
    return "min" if vocab.lower_is_better(name) else "max"


def _quoted(names: list[str] | tuple[str, ...], last: str = "and", most: int = 12) -> str:
    return listing((f'"{name}"' for name in names), most, last)


def _notes(roles: tuple[Roles, ...], spec: Reading, unused: list[str]) -> list[tuple[str, str]]:
    first, guesses = roles[0], []
    if spec.response is None:
        guesses.append(f'the score is "{first.response}"')
    if spec.factors is None:
        guesses.append(f"the swept settings are {_quoted(first.factors)}")
    if spec.groups is None and first.groups:
        guesses.append(f"models are scored on each {_quoted(first.groups)}")
    if spec.replicate is None and first.replicate:
        guesses.append(f'"{first.replicate}" is the replicate')
    if spec.per is None and first.per:
        guesses.append(f"each {_quoted(first.per)} gets its own regressions")
    notes = [("guessed", f"Assumed that {'; '.join(guesses)}.")] if guesses else []
    for own in roles if spec.goal is None else ():
        if own.goal == "min":
            notes.append(("guessed", f'Assumed that a lower "{own.response}" is better.'))
        elif vocab.words(own.response)[:1] in (("value",), ("values",), ("objective",)):
            notes.append(
                ("roles", f'Assumed that a higher "{own.response}" is better; if not, add --goal min.')
            )
    if unused:
        notes.append(("roles", f"Rows that differ only in {_quoted(unused)} count as repeats of one run."))
    return notes
