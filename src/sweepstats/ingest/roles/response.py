"""Which column is the score, and where its spread is."""

from itertools import takewhile

from sweepstats.config.reading import Reading
from sweepstats.errors import Option, Question, SweepError
from sweepstats.ingest import vocabulary as vocab
from sweepstats.ingest.goals import goal_from_name
from sweepstats.ingest.kinds import of_kind, some_rows, varies
from sweepstats.ingest.measured import is_odd, looks_typed
from sweepstats.ingest.reasons import Basis
from sweepstats.ingest.roles.direction import has_order
from sweepstats.ingest.rows import Rows
from sweepstats.ingest.values import holds_lists, is_numeric
from sweepstats.ingest.vocabulary import Kind
from sweepstats.wording import quoted

_MOST_OPTIONS = 20
_SERVING = {"latency", "throughput", "qps"}
"""Unlike a run's duration, these are measured on purpose, and may be what the sweep is about."""
_DEVIATION = {"sd", "std", "stdev", "stddev"}
_MEAN = {"mean", "avg", "average"}


def choose_responses(rows: Rows, spec: Reading) -> list[str]:
    return list(
        spec.response or [name for name in rows.objectives if name in rows.data] or [_only(rows, spec)]
    )


def _only(rows: Rows, spec: Reading) -> str:
    """The one column that can be the score. Unless something marks it as one, all measurements compete."""
    data = rows.data
    free = [name for name in data if name not in spec.roles_named and varies(data[name])]
    numbers = [name for name in free if is_numeric(data[name])]
    scores = [name for name in free if rows.kinds[name] is Kind.SCORE]
    outcomes = [name for name in numbers if rows.kinds[name] is Kind.OUTCOME]
    candidates = [name for name in scores if rows.reason(name).basis is not Basis.PLACE]
    if not candidates and rows.problems:
        raise SweepError(next(iter(rows.problems.values())))
    if not candidates:
        some = some_rows(data)
        unnamed = [name for name in numbers if rows.kinds[name] is Kind.SETTING and vocab.lean(name) < 1]
        measured = [name for name in unnamed[::-1] if not looks_typed(some[name].to_numpy())]
        flags = [
            name for name in free if name not in numbers and vocab.metrics_in(name) and has_order(rows, name)
        ]
        candidates = [*flags, *scores, *outcomes, *(name for name in measured if not rows.is_declared(name))]
        if lists := [name for name in free if vocab.kind_of(name) is Kind.SCORE and holds_lists(data[name])]:
            raise _which_score(rows, [*lists, *candidates])  # lists become rows only once they are named
    elif all(map(_is_on_training_data, candidates)):
        candidates += [name for name in outcomes if vocab.kind_of(name) is None]
    else:
        candidates = [name for name in candidates if not _is_on_training_data(name)]
        candidates += [name for name in outcomes if _SERVING & set(vocab.words(name))]
    if len(candidates) == 1:
        return candidates[0]
    constant = [name for name in of_kind(rows, Kind.SCORE) if name not in free and data[name].count() > 1]
    if constant and not candidates:
        raise SweepError(
            f'{rows.files}: "{constant[0]}" is the same in every row, so no setting made a difference to it. '
            "Check that it holds the scores, or name another --response."
        )
    if len(data) == 1:
        raise SweepError(
            f"{rows.files} holds a single run, so there is nothing to compare. Name the folder or the glob "
            "that has the files of all runs, or save one record for each run, all with the same keys."
        )
    if not numbers:
        found = f"Only text differs between them, in {quoted(free, 6)}" if free else "They are all the same"
        raise SweepError(
            f"{rows.files}: no score was found in its {len(data):,} rows. {found}. Each row needs its score "
            "as a number in a column of its own; for a score that is a label, name it with --response."
        )
    raise _which_score(rows, candidates or numbers[::-1])


def _which_score(rows: Rows, candidates: list[str]) -> Question:
    def rank(name: str) -> tuple[int, ...]:
        parts, goal = set(vocab.words(name)), goal_from_name(name)
        is_cost = vocab.kind_of(name) is Kind.OUTCOME or bool(vocab.SPREADS & parts)
        is_held_out = bool((vocab.SPLITS - vocab.TRAINING) & parts)
        filled = rows.data[name].count()
        return name in rows.doubtful, is_cost, -filled, not is_held_out, goal is None, goal == "min"

    candidates = sorted(candidates, key=rank)
    options = [Option(name, {"response": name}) for name in candidates[:_MOST_OPTIONS]]
    if len(candidates) > 1 and all(vocab.kind_of(name) is None for name in candidates):
        options.append(Option("each is the same score on another dataset", {"groups": ["dataset"]}))
    shown = quoted(candidates, _MOST_OPTIONS, "or")
    return Question(f"{rows.files}: which column is the score to analyse: {shown}?", options)


def which_columns(rows: Rows, spec: Reading) -> Question | None:
    """A metric that the user names, in a table that names none, may be what its last columns all hold."""
    missing = [name for name in spec.roles_named if name not in rows.data]
    if rows.tracker or spec.scores or missing != list(spec.response or ()) or len(missing) != 1:
        return None
    if not vocab.metrics_in(missing[0]) or any(vocab.kind_of(name) is Kind.SCORE for name in rows.data):
        return None
    some = some_rows(rows.data)
    numbers = [name for name in some if is_numeric(some[name]) and rows.kinds[name] is not Kind.CHECKPOINT]
    measured = takewhile(lambda name: name in numbers and is_odd(some[name].to_numpy()), list(some)[::-1])
    if len(scores := list(measured)[::-1]) < 2:
        return None
    return Question(
        f'{rows.files} has no column "{missing[0]}". Is it what {quoted(scores, 6)} hold?',
        [
            Option("yes, for each method or setting", {"scores": scores, "header": ["method"]}),
            Option("yes, on each dataset", {"scores": scores, "groups": ["dataset"]}),
        ],
    )


def _is_on_training_data(name: str) -> bool:
    splits = vocab.SPLITS & set(vocab.words(name))
    return bool(splits) and splits <= vocab.TRAINING


def find_spread(rows: Rows, response: str) -> str | None:
    """`acc_sd` beside `acc`, which is also where a cell's ± part goes, or `std_acc` beside `mean_acc`."""
    stem = [word for word in vocab.words(response) if word not in _MEAN]
    for name in rows.data:
        parts = vocab.words(name)
        is_deviation = name != response and _DEVIATION & set(parts) and is_numeric(rows.data[name])
        if is_deviation and [word for word in parts if word not in _DEVIATION | _MEAN] == stem:
            return name
    return None
