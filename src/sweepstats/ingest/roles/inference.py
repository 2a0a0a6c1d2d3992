"""The response, factors, groups, strata and replicate of a classified table."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from sweepstats.config.reading import Reading
from sweepstats.errors import SweepError, suggest
from sweepstats.ingest.kinds import IDENTIFYING, determine, of_kind, varies
from sweepstats.ingest.roles import checkpoints, doubts, group_doubts, redundancy
from sweepstats.ingest.roles import factors as choice
from sweepstats.ingest.roles.descriptions import find_descriptions
from sweepstats.ingest.roles.direction import BETTER, Direction, choose_directions, which_goal
from sweepstats.ingest.roles.response import choose_responses, find_spread, which_columns
from sweepstats.ingest.rows import Rows
from sweepstats.ingest.values import is_numeric
from sweepstats.ingest.vocabulary import Kind
from sweepstats.roles import Roles
from sweepstats.wording import quoted


class MissingColumns(SweepError):
    """Roles were given to columns that the table lacks."""

    def __init__(self, message: str, names: Collection[str] = (), *, place: str = "") -> None:
        super().__init__(message, place=place)
        self.names = names


@dataclass(frozen=True)
class Inferred:
    rows: Rows
    """With the kinds that took the response to settle, and with notes on what was assumed."""
    roles: tuple[Roles, ...]
    """One for each response."""
    curve: str | None
    """The column along which rows are checkpoints, if only one of them is to be kept."""


def infer_roles(rows: Rows, spec: Reading, named: Collection[str] = (), ask: bool = True) -> Inferred:
    """The roles that `spec` gives are kept, and the others come from the evidence.

    `named`: the columns that the analyses use. `ask`: whether a doubt about the factors or the direction
    raises a `Question`; one about the response always does.
    """
    if question := which_columns(rows, spec):
        raise question
    _check_named(rows, spec)
    if ask and rows.question:
        raise rows.question
    responses = choose_responses(rows, spec)
    rows = checkpoints.with_counted_repeats(rows, spec, responses)
    rows = checkpoints.with_row_counter(rows, spec, responses)
    data, taken = rows.data, {*spec.roles_named, *responses}
    has_score = data[responses].notna().any(axis=1)
    scored = data if has_score.all() else data[has_score]
    free = {
        kind: choice.with_levels(rows, scored, [name for name in of_kind(rows, kind) if name not in taken])
        for kind in (*IDENTIFYING, Kind.NAME)
    }
    replicate = spec.replicate or choice.replicate(rows, free[Kind.REPLICATE])
    folds = [name for name in free[Kind.REPLICATE] if name != replicate and choice.is_fold(name)]
    groups, per = choice.groups_and_strata(rows, spec, [*free[Kind.GROUP], *folds], free[Kind.PER], taken)
    checkpoint = checkpoints.find_checkpoint(rows, spec, free[Kind.CHECKPOINT], responses)
    mode = spec.curve or checkpoints.default_curve(rows, checkpoint, spec)

    strata = [*groups, *per]
    settings = {*free[Kind.SETTING], *free[Kind.GROUP], *free[Kind.PER]} - set(strata)
    settings.update(
        () if checkpoint else checkpoints.training_lengths(rows, free[Kind.CHECKPOINT], responses[0])
    )
    redundant = redundancy.redundant(rows, [name for name in data if name in settings], strata, replicate)
    swept = [name for name in data if name in settings and name not in redundant]
    if spec.factors is None:
        context = [*strata, *filter(None, [replicate, checkpoint])]
        redundant |= doubts.parts_of_runs(rows, responses[0], [*swept, *context], swept)
        swept = [name for name in swept if name not in redundant]
        unsure = [name for name in rows.doubtful if name in data and name not in {*taken, *redundant}]
        redundant |= find_descriptions(rows, swept, unsure, context, responses[0])
        swept = [name for name in swept if name not in redundant]
    factors = list(swept if spec.factors is None else spec.factors)
    if spec.method and spec.method not in factors:
        factors.insert(0, spec.method)
    if spec.factors is None and all(choice.only_describes(rows, name, responses[0]) for name in factors):
        names = [
            name
            for name in free[Kind.NAME]
            if not determine(data, [*strata, *free[Kind.REPLICATE]], [name])
            and determine(data, [name], factors)
        ]
        factors = choice.last_resort(rows, spec, names, taken) or factors
        factors = factors or [
            name for name in named if name in data and name not in {*taken, *strata, replicate}
        ]
        mode = mode if factors or spec.curve else "all"
    if checkpoint and mode in ("all", "none") and checkpoint not in [*factors, *strata]:
        factors.append(checkpoint)
    if spec.factors is None and scored.empty:
        raise SweepError(
            f"{rows.files} has no value of {quoted(responses)}. "
            "Check that the runs finished, or name another --response."
        )
    if spec.factors is None and not factors:
        raise doubts.no_settings(rows, taken)
    first = Roles(
        response=responses[0],
        factors=tuple(factors),
        groups=tuple(groups),
        replicate=replicate,
        method=spec.method,
        per=tuple(per),
        checkpoint=checkpoint if mode == "all" and checkpoint in factors else None,
        paired=bool(replicate and choice.is_fold(replicate)),
        folds=choice.count_folds(rows, [*groups, *filter(None, [replicate])]),
    )
    directions = choose_directions(rows, spec, responses, checkpoint)
    goals = {name: own.goal for name, own in directions.items()}
    if ask and spec.factors is None:
        settled = {*taken, *redundant}
        settled |= {
            name
            for name in data
            if name in rows.doubtful and name not in factors and not varies(scored[name])
        }
        question = doubts.about_factors(rows, first, checkpoint, settled)
        if not question and spec.groups is None:
            question = group_doubts.question(rows, first, settled)
        if question:
            raise question
    if ask and None in goals.values():
        raise which_goal(rows, goals)
    roles = tuple(
        replace(first, response=name, goal=goal or "max", spread=find_spread(rows, name))
        for name, goal in goals.items()
    )
    rows = replace(rows, reasons={**rows.reasons, **{k: v for k, v in redundant.items() if k not in factors}})
    unused = [
        name for name in swept if name not in factors and not determine(data, [*factors, *strata], [name])
    ]
    notes = (*_guesses(first, spec), *_directions(rows, spec, directions), *_repeats(unused), *rows.notes)
    return Inferred(replace(rows, notes=notes), roles, checkpoint if mode in ("last", "best") else None)


def _check_named(rows: Rows, spec: Reading) -> None:
    given = {"response": spec.response, "factors": spec.factors, "groups": spec.groups, "per": spec.per}
    single = {"replicate": spec.replicate, "method": spec.method, "checkpoint": spec.checkpoint}
    given |= {role: (name,) for role, name in single.items() if name}
    role_of: dict[str, str] = {}
    for role, names in given.items():
        for name in names or ():
            if name not in rows.data:
                message = f'{rows.files} has no column "{name}". {suggest(name, rows.data)}'
                missing = [own for own in spec.roles_named if own not in rows.data]
                raise MissingColumns(message, missing, place=role)
            if name in role_of and role != "checkpoint" and (role, role_of[name]) != ("method", "factors"):
                raise SweepError(
                    f'"{name}" is named under {role_of[name]} and again under {role}. Give it one role.'
                )
            role_of[name] = role
    if spec.checkpoint and not is_numeric(rows.data[spec.checkpoint]):
        raise SweepError(
            f'"{spec.checkpoint}" holds labels. Name a column that counts steps or epochs.',
            place="checkpoint",
        )


def _guesses(roles: Roles, spec: Reading) -> list[tuple[str, str]]:
    guesses = []
    if spec.response is None:
        guesses.append(f'the score is "{roles.response}"')
    if spec.factors is None:
        guesses.append(f"the swept settings are {quoted(roles.factors)}")
    if spec.groups is None and roles.groups:
        guesses.append(f"models are scored on each {quoted(roles.groups)}")
    if spec.replicate is None and roles.replicate:
        guesses.append(f'"{roles.replicate}" is the replicate')
    if spec.per is None and roles.per:
        guesses.append(f"each {quoted(roles.per)} gets its own regressions")
    return [("guessed", f"Assumed that {'; '.join(guesses)}.")] if guesses else []


def _directions(rows: Rows, spec: Reading, directions: dict[str, Direction]) -> list[tuple[str, str]]:
    notes = []
    for name, (goal, why) in directions.items():
        if goal is None:
            advice = 'Where the text says "best", it means the highest; if lower is better, add --goal min.'
            notes.append(("roles", f'Nothing says whether a higher or a lower "{name}" is better. {advice}'))
        elif why:
            notes.append(("guessed", f'Assumed that a {BETTER[goal]} "{name}" is better, as {why}.'))
        elif not spec.goal_of(name) and name not in rows.goals and (goal == "min" or name == "score"):
            notes.append(("guessed", f'Assumed that a {BETTER[goal]} "{name}" is better.'))
    return notes


def _repeats(unused: list[str]) -> list[tuple[str, str]]:
    message = f"Rows that differ only in {quoted(unused)} count as repeats of one run."
    return [("roles", message)] if unused else []
