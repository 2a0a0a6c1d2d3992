"""Whether a reading explains the table, and the question to ask if it does not.

Each column's kind was decided on its own. Taken together, the roles must also say why any two rows differ,
and every factor must be something that the score can depend on.
"""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from sweepstats.errors import Option, Question, SweepError
from sweepstats.ingest import vocabulary as vocab
from sweepstats.ingest.kinds import determine, of_kind, varies
from sweepstats.ingest.measured import are_round, has_trend, is_counter, looks_measured
from sweepstats.ingest.reasons import Basis, Reason
from sweepstats.ingest.roles.checkpoints import places_in_runs
from sweepstats.ingest.roles.columns import is_derived
from sweepstats.ingest.rows import Rows, combinations, count_combinations
from sweepstats.ingest.values import is_numeric
from sweepstats.ingest.vocabulary import Kind
from sweepstats.roles import Roles
from sweepstats.wording import quoted

_SERIAL = r"(?i)[0-9a-f]{6,}|^[a-z]?\d+|(?:run|seed|trial|exp|fold|rep)[\W_]?\d+|(?:^|[\W_])[a-z]?\d+$|[\W_]"
"""What only numbers the repeats in `base_1` and `base_seed2_v1`."""
_MOST_LABELS = 20
_DESCRIPTIONS = {"description", "notes", "note", "comment"}


def no_settings(rows: Rows, taken: set[str]) -> SweepError:
    data = rows.data
    free = [name for name in data if name not in taken and varies(data[name])]
    offered = [name for name in free if rows.kinds[name] is Kind.NAME or name in rows.doubtful]
    # Free text is published only if the user chooses it.
    offered += [
        name
        for name, (role, _) in rows.omitted.items()
        if role == "bookkeeping" and name.casefold() in _DESCRIPTIONS
    ]
    offered = offered or [
        name for name in data.columns[:1] if name in free and rows.kinds[name] is Kind.OUTCOME
    ]
    message = (
        f"{rows.files}: which columns are the swept settings? None of {quoted(data)} looks like one. Name "
        "them with --factor, or take them from the file or run names, as in --pattern 'lr{lr}_seed{seed}'."
    )
    options = [Option(name, {"factors": [name]}) for name in offered]
    return Question(message, options) if options else SweepError(message)


def about_factors(rows: Rows, roles: Roles, curve: str | None, settled: Collection[str]) -> Question | None:
    """`curve` counts the checkpoints, if there are any. The columns in `settled` are not in doubt."""
    rows = rows.with_columns({curve: places_in_runs(rows, curve)}) if curve else rows
    data, strata = rows.data, [*roles.groups, *roles.per]
    key = list(dict.fromkeys([*roles.factors, *strata, *filter(None, [roles.replicate, curve])]))
    unsure = [name for name in data if name in rows.doubtful and name not in settled]
    models = [[name, *strata] for name in roles.factors if unsure and "model" in vocab.words(name)[:1]]
    described = [strata, *(own for own in models if not is_numeric(data[own[0]]))]
    unsure = [  # what only describes each dataset, or each model, changes no comparison if it is left out
        name
        for name in unsure
        if not any(own and determine(data, own, [name]) for own in ([strata] if name in key else described))
    ]
    telling = [name for name in _unexplained(rows, key, roles.response) if name not in {*settled, *unsure}]
    telling = telling if telling and not determine(data, key, [roles.response]) else []
    numbers = [name for name in telling if is_numeric(data[name])]
    guess = replace(roles, factors=(*roles.factors, *numbers))
    if unsure:
        unsure += numbers  # one answer settles all factors
        verb = "Was" if len(unsure) == 1 else "Were"
        return _which(rows, guess, unsure, f"{verb} {quoted(unsure)} set before each run, or only recorded?")
    if telling:
        why = f"Some rows differ only in {quoted(telling)}: are they repeats, or different configurations?"
        return _which(rows, guess, telling, why)
    for name in [name for name in roles.factors if name not in settled]:
        if _is_inert(rows, roles.response, key, name):
            return _which(rows, roles, [name], f'"{roles.response}" is the same at every "{name}".')
        if not roles.replicate and _may_count_repeats(rows, roles.response, key, name):
            others = [other for other in roles.factors if other != name]
            return Question(
                f'{rows.files}: does "{name}" count repeats, or is it a setting? It shows no trend.',
                [
                    Option("it counts repeats", {"factors": others, "replicate": name}),
                    Option("a swept setting", {"factors": list(roles.factors)}),
                ],
            )
    return None


def _which(rows: Rows, roles: Roles, unsure: list[str], why: str) -> Question:
    kept = [name for name in roles.factors if name not in unsure]
    single = [[*kept, name] for name in unsure] if len(unsure) > 1 else []
    choices = dict.fromkeys(
        tuple(name for name in rows.data if name in own)
        for own in (roles.factors, kept, [*kept, *unsure], *single[:5])
    )
    curve = {"checkpoint": roles.checkpoint} if roles.checkpoint else {}
    return Question(
        f"{rows.files}: which columns are the swept settings? {why}",
        [Option(", ".join(own), {"factors": list(own), **curve}) for own in choices if own],
    )


def _unexplained(rows: Rows, key: list[str], response: str) -> list[str]:
    """The columns that were left out, look chosen, and tell apart rows that would count as repeats."""
    data, found = rows.data, []
    before = data.columns[: data.columns.get_loc(response)]
    for name in of_kind(rows, Kind.OUTCOME, Kind.NAME):
        values = data[name]
        if (
            name in key
            or rows.is_declared(name)
            or (is_derived(rows, name) and rows.kinds[name] is Kind.NAME)
        ):
            continue
        if rows.kinds[name] is Kind.NAME:
            if is_numeric(values) or rows.reason(name).basis is Basis.VALUES:
                continue
            if not values.str.contains(r"[^\W\d_]").any():  # a list of numbers names nothing
                continue
            values = values.str.replace(_SERIAL, "", regex=True)
        elif (
            (vocab.kind_of(name) not in (None, Kind.SETTING) and not _may_be_a_budget(values, name in before))
            or 2 * values.nunique() > len(values)
            or vocab.lean(name) < 0
            or not _may_be_chosen(values, vocab.lean(name) > 0 and name in before)
        ):
            continue
        if not determine(data[key].assign(**{name: values})[values.notna()], key, [name]):
            found.append(name)
    return found


def _may_be_chosen(values: pd.Series, is_likely: bool) -> bool:
    if not is_numeric(values):
        return values.nunique() <= _MOST_LABELS
    return are_round(values.unique()) or (is_likely and values.dtype.kind == "i")


def _may_be_a_budget(values: pd.Series, precedes_score: bool) -> bool:
    """Such as `hours` of audio. A duration that was measured has rare values."""
    is_cost = bool(vocab.COSTS & set(vocab.words(str(values.name))))
    return is_cost and precedes_score and is_numeric(values) and values.value_counts().min() > 2


def _is_inert(rows: Rows, response: str, key: list[str], name: str) -> bool:
    """Whether one score is merely copied to each level, as a clustering's is to each of its clusters."""
    if rows.is_declared(name) or vocab.kind_of(name) or not is_numeric(rows.data[response]):
        return False
    data, others = rows.data, [other for other in key if other != name]
    return (
        (not is_numeric(data[name]) or is_counter(np.unique(data[name])))
        and determine(data, others, [response])
        and 1.5 * count_combinations(data, others) <= len(data)
        and looks_measured(data[response].drop_duplicates())
    )


def _may_count_repeats(rows: Rows, response: str, key: list[str], name: str) -> bool:
    """Whether a column of unknown name runs 0, 1, 2 under every configuration, to no effect."""
    data, others = rows.data, [other for other in key if other != name]
    if (
        rows.is_declared(name)
        or vocab.kind_of(name)
        or not (is_numeric(data[name]) and is_numeric(data[response]))
    ):
        return False
    levels = np.unique(data[name])
    if not of_kind(rows, Kind.SETTING)[1:] or not is_counter(levels) or len(levels) < 3 + levels[0]:
        return False
    run = combinations(data, others)
    return (run.max() + 1) * len(levels) == len(data) and not has_trend(data[response], run, data[name])


def parts_of_runs(rows: Rows, response: str, key: list[str], settings: list[str]) -> dict[str, Reason]:
    """The columns that only divide a run for other scores, as its classes do, and why they are no factors."""
    others = [name for name in of_kind(rows, Kind.SCORE) if name != response]
    for name in settings if others and len(settings) > 1 else ():
        rest = [other for other in key if other != name]
        if _is_inert(rows, response, key, name) and not determine(rows.data, rest, others):
            return {name: Reason(f'"{response}" is only copied to each of its levels')}
    return {}
