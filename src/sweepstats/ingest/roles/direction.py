"""Whether a higher or a lower score is better, by its name and by the table around it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from sweepstats.config.reading import Reading
from sweepstats.errors import Option, Question, SweepError, suggest
from sweepstats.ingest import known_labels
from sweepstats.ingest import vocabulary as vocab
from sweepstats.ingest.curves import run_columns
from sweepstats.ingest.goals import (
    goal_from_name,
    is_generic,
    is_nameless,
    is_only_a_metric,
    names_a_cost_or_a_change,
)
from sweepstats.ingest.kinds import of_kind, some_rows, varies
from sweepstats.ingest.measured import has_trend
from sweepstats.ingest.rows import Rows, combinations
from sweepstats.ingest.values import is_numeric
from sweepstats.ingest.vocabulary import Goal, Kind

BETTER = {"max": "higher", "min": "lower"}
_NEARLY_ALL = 0.9
_FEWEST_PAIRS = 10


class Direction(NamedTuple):
    goal: Goal | None
    why: str = ""
    """The evidence, where the score's name gives none."""


def choose_directions(
    rows: Rows, spec: Reading, responses: Sequence[str], checkpoint: str | None
) -> dict[str, Direction]:
    """As the user, else the file, else the name, else the table says. Labels have no direction to find."""
    for name in spec.goal if isinstance(spec.goal, dict) else ():
        if name not in rows.data:
            raise SweepError(f'{rows.files} has no column "{name}". {suggest(name, responses)}', place="goal")
    found = {}
    for name in responses:
        goal = spec.goal_of(name) or rows.goals.get(name) or _named_goal(rows, name)
        if goal or not has_order(rows, name):
            found[name] = Direction(goal or "max")
        elif is_nameless(name) and is_numeric(rows.data[name]):
            signs = list(_signs(rows, name, checkpoint))
            found[name] = signs[0] if len({own.goal for own in signs}) == 1 else Direction(None)
        else:
            found[name] = Direction(None)
    return found


def has_order(rows: Rows, name: str) -> bool:
    values = rows.data[name]
    return is_numeric(values) or values.dropna().str.lower().isin(["true", "false"]).all()


def _named_goal(rows: Rows, name: str) -> Goal | None:
    """A bare `score` is better high only by convention, which the rest of the table must not contradict."""
    goal = goal_from_name(name)
    if goal == "min" and vocab.words(name)[-1:] == ("rank",):  # standardized, it may have its sign turned
        return None if min(_agreement(rows, name), default=0) > 0.5 else goal
    if goal != "max" or not vocab.metrics_in(name) or not is_generic(name) or not is_numeric(rows.data[name]):
        return goal
    if _is_unnamed(rows, name):
        return None
    return None if max(_agreement(rows, name), default=0) < -0.5 else goal


def _signs(rows: Rows, name: str, checkpoint: str | None) -> Iterator[Direction]:
    """What the table shows of a score such as `value` or `mean`.

    It shows nothing of a named quantity, as toxicity or forgetting may well rise in training.
    """
    titles = rows.titles | _shared_labels(rows)
    if _is_unnamed(rows, name):
        if goal := _titled_goal(rows, name, titles):
            yield Direction(goal, "the table is named after such a metric")
            return
        is_another = rows.data[name].min() < 0 or any(map(names_a_cost_or_a_change, titles))
        groups = of_kind(rows, Kind.GROUP)
        if not is_another and any(known_labels.are_scored_high(_some_labels(rows, own)) for own in groups):
            yield Direction("max", "that is so on these benchmarks")
    elif goal := _titled_goal(rows, name, set(filter(is_only_a_metric, titles))):
        yield Direction(goal, "the table is named after such a metric")
    for column in filter(vocab.lists_metrics, of_kind(rows, Kind.PER, Kind.OUTCOME)):
        for goal in set(map(goal_from_name, _some_labels(rows, column))):
            yield Direction(goal, f'"{column}" names such a metric')
    if checkpoint and (goal := _learned_goal(rows, name, checkpoint)):
        yield Direction(goal, f'it {"rises" if goal == "max" else "falls"} along "{checkpoint}"')
    agreement = _agreement(rows, name) if rows.data[name].count() >= _FEWEST_PAIRS else []
    if any(abs(own) > _NEARLY_ALL for own in agreement):
        for own in [own for own in agreement if abs(own) > 0.5]:
            goal = "max" if own > 0 else "min"
            yield Direction(goal, f"it is {BETTER[goal]} where the table's other metrics are better")
    held_out = vocab.SPLITS - vocab.TRAINING
    stem = [word for word in vocab.words(name) if word not in held_out]
    for other in rows.data if held_out & set(vocab.words(name)) else ():
        is_twin = [word for word in vocab.words(other) if word not in vocab.TRAINING] == stem
        if is_twin and vocab.TRAINING & set(vocab.words(other)) and is_numeric(rows.data[other]):
            gaps = (rows.data[other] - rows.data[name]).dropna()
            if len(gaps) >= _FEWEST_PAIRS and (goal := _usual_sign(gaps)):
                yield Direction(goal, f'it is {BETTER[goal]} on the training data, in "{other}"')


def _learned_goal(rows: Rows, name: str, checkpoint: str) -> Goal | None:
    """The way in which nearly every run's score moves."""
    scores, steps = rows.data[name], rows.data[checkpoint]
    run = combinations(rows.data, run_columns(rows, [checkpoint], [name]))
    if not has_trend(scores, run, steps):
        return None
    ranks = pd.DataFrame({"score": scores, "step": steps}).where(scores.notna()).groupby(run).rank()
    centred = ranks - ranks.groupby(run).transform("mean")
    return _usual_sign((centred["score"] * centred["step"]).groupby(run).sum())


def _usual_sign(changes: pd.Series) -> Goal | None:
    rising, falling = np.mean(changes > 0), np.mean(changes < 0)
    return "max" if rising >= _NEARLY_ALL else "min" if falling >= _NEARLY_ALL else None


def _agreement(rows: Rows, name: str) -> list[float]:
    """Its rank correlation with each metric of known direction, positive if it rises as they improve."""
    some = some_rows(rows.data)
    metrics = [other for other in some if vocab.kind_of(other) is Kind.SCORE and not is_generic(other)]
    signs = {other: {"max": 1, "min": -1, None: 0}[goal_from_name(other)] for other in metrics}
    pairs = [(some[[name, other]].dropna(), sign) for other, sign in signs.items() if sign and other != name]
    return [
        sign * float(both.corr(method="spearman").to_numpy()[0, 1])
        for both, sign in pairs
        if all(is_numeric(own) and varies(own) for _, own in both.items())
    ]


def _is_unnamed(rows: Rows, name: str) -> bool:
    """Whether these are the cells of a wide sheet, which got their name in reading."""
    return name == "score" and rows.sources[0].header(name).casefold() != name


def _some_labels(rows: Rows, name: str) -> list[str]:
    return [] if is_numeric(rows.data[name]) else rows.labels(name)[:200]


def _shared_labels(rows: Rows) -> set[str]:
    """A label that all rows have, as their `task`, is a title too."""
    labels = [_some_labels(rows, own) for own in of_kind(rows, Kind.PER)]
    return {own[0] for own in labels if len(own) == 1}


def _titled_goal(rows: Rows, name: str, titles: set[str]) -> Goal | None:
    """A metric that has a column of its own is another one."""
    others = {metric for other in rows.data if other != name for metric in vocab.metrics_in(other)}
    goals = {goal_from_name(own) for own in titles if not (is_generic(own) or vocab.metrics_in(own) & others)}
    if not goals and _is_unnamed(rows, name):
        goals = {goal_from_name(own.header(name)) for own in rows.sources}  # each ends in `(ms)`
    return goals.pop() if len(goals) == 1 else None


def which_goal(rows: Rows, goals: dict[str, Goal | None]) -> Question:
    name = next(name for name, goal in goals.items() if goal is None)
    known = {other: goal for other, goal in goals.items() if goal}
    options = [
        Option(f"{BETTER[goal]} is better", {"goal": known | {name: goal} if len(goals) > 1 else goal})
        for goal in sorted(BETTER, key=lambda goal: goal != _likely_goal(rows, name))
    ]
    return Question(
        f'{rows.files}: is a higher or a lower "{name}" better? Neither the file nor the name says.', options
    )


def _likely_goal(rows: Rows, name: str) -> Goal:
    """As the other metrics suggest. Or else: good runs crowd together, so the long tail is the bad end."""
    if abs(closest := max(_agreement(rows, name), key=abs, default=0)) > 0.5:
        return "max" if closest > 0 else "min"
    values = rows.data[name]
    is_skewed_up = is_numeric(values) and values.nunique() > 2 and values.mean() > values.median()
    return "min" if is_skewed_up else "max"
