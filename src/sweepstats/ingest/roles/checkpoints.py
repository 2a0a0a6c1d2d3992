"""Whether rows are checkpoints along learning curves, and which column counts them."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from sweepstats.arrays import Floats, Ints
from sweepstats.config.reading import Reading
from sweepstats.ingest import vocabulary as vocab
from sweepstats.ingest.curves import run_columns
from sweepstats.ingest.kinds import IDENTIFYING, LONG_CURVE, determine, of_kind, traces_curves, varies
from sweepstats.ingest.measured import are_round, has_trend, is_counter
from sweepstats.ingest.reasons import Basis, Reason
from sweepstats.ingest.roles.appearance import Verdict
from sweepstats.ingest.roles.structure import FILE, FILLED
from sweepstats.ingest.rows import Rows, combinations, count_combinations, unused
from sweepstats.ingest.values import is_numeric
from sweepstats.ingest.vocabulary import Kind

_ALSO_REPEATS = {"iteration", "iter", "itr", "round", "episode"}
_PROGRESS = _ALSO_REPEATS | {
    "step",
    "timestep",
    "epoch",
    "frame",
    "generation",
    "gen",
    "evaluation",
    "update",
    "seen",
    "cycle",
}
_PLANNED = {"warmup", "max", "accumulation", "accum", "sampling", "inference", "decay", "local"}
_SHORTEST_CURVE, _LONGEST_GRID = 4, 50
_NEARLY_ALL = 0.9
"""A run that was resumed, or that logged only its end, joins the stretch before it."""
_EVIDENT = 0.05
"""Among thousands of numbered items, a far weaker trend is significant."""
COUNTS_UP = Verdict(
    Kind.CHECKPOINT, Reason("it counts up within each run, and the score follows", Basis.COUNTING)
)


def find_checkpoint(rows: Rows, spec: Reading, free: list[str], responses: list[str]) -> str | None:
    """The counter that takes several values within one run; of `epoch` and `step`, the finer one."""
    if spec.checkpoint:
        return spec.checkpoint
    data = rows.data
    named = [name for name in spec.factors or () if rows.kinds[name] is Kind.CHECKPOINT]
    counters = named or [name for name in free if is_numeric(data[name])]
    if not counters:
        return None
    run = run_columns(rows, counters, responses)
    moving = [name for name in counters if _traces_curves(rows, run, name)]
    return max(moving, key=lambda name: data[name].nunique(), default=None)


def _traces_curves(rows: Rows, run: list[str], name: str) -> bool:
    if _was_found(rows, name) or traces_curves(rows.data, run, [name]):
        return True
    steps = rows.data[name].groupby(combinations(rows.data, run))
    changes, lengths = steps.diff().dropna(), steps.nunique()
    has_seeds = any(rows.kinds[own] is Kind.REPLICATE and varies(rows.data[own]) for own in run)
    is_long = (has_seeds and lengths.mean() >= _SHORTEST_CURVE) or (
        lengths.max() >= LONG_CURVE and not rows.data[name].is_unique
    )
    if is_long and (changes > 0).mean() >= FILLED:  # the steps at which repeats stopped are in no order
        return True
    ids = [own for own in of_kind(rows, Kind.NAME) if rows.is_declared(own)]
    return rows.is_declared(name) and bool(ids) and not determine(rows.data, [*ids, *run], [name])


def default_curve(rows: Rows, checkpoint: str | None, spec: Reading) -> str:
    """The last checkpoint, unless the user made it a factor or its levels look chosen, as 2, 3 and 4."""
    if checkpoint is None or checkpoint in (spec.factors or ()):
        return "all"
    if rows.is_declared(checkpoint):
        return "last"
    levels = np.sort(rows.data[checkpoint].dropna().unique())
    looks_chosen = len(levels) < 3 or (
        len(levels) < 6 and (levels[0] > levels[1] - levels[0] or _is_a_ladder(levels))
    )
    return "all" if (looks_chosen or _was_found(rows, checkpoint)) and not spec.checkpoint else "last"


def _is_a_ladder(levels: Floats) -> bool:
    """Like 50, 100, 200, 500."""
    return len(levels) > 3 and levels[0] >= 5 and bool((levels[1:] >= 2 * levels[:-1]).all())


def training_lengths(rows: Rows, counters: list[str], response: str) -> list[str]:
    """Of counters that trace no curve, those that were set: they are round, and stand before the score."""
    before = rows.data.columns[: rows.data.columns.get_loc(response)]
    numbers = [name for name in counters if name in before and is_numeric(rows.data[name])]
    levels = {name: np.unique(rows.data[name].dropna()) for name in numbers if not rows.is_declared(name)}
    return [name for name, own in levels.items() if own[0] >= 5 and are_round(own)]


def _was_found(rows: Rows, name: str) -> bool:
    """Such runs end at different counts, so their last scores cannot be compared."""
    return rows.reason(name).basis is Basis.COUNTING


def with_counted_repeats(rows: Rows, spec: Reading, responses: list[str]) -> Rows:
    """An `iteration` along which the score does not move counts repeats, not training."""
    data, scores = rows.data, rows.data[responses[0]]
    if spec.curve or not is_numeric(scores):
        return rows
    for name in of_kind(rows, Kind.CHECKPOINT):
        if name.casefold() in _ALSO_REPEATS and name not in spec.roles_named and is_numeric(data[name]):
            run = run_columns(rows, [name], responses)
            is_count = is_counter(np.unique(data[name])) and traces_curves(data, run, [name])
            if is_count and not has_trend(scores, combinations(data, run), data[name]):
                rows = rows.marked({name: Kind.REPLICATE}, "the score has no trend along it")
    return rows


def with_row_counter(rows: Rows, spec: Reading, responses: list[str]) -> Rows:
    """In a file or a column for each run, rows along which the score has a trend are checkpoints."""
    data, scores = rows.data, rows.data[responses[0]]
    if of_kind(rows, Kind.CHECKPOINT) or spec.curve == "none" or not is_numeric(scores):
        return rows
    if not _SHORTEST_CURVE < len(data) / len(rows.sources) < len(data):
        return rows
    run, file = run_columns(rows, [], responses), rows.source
    if count_combinations(data[run].assign(**{FILE: file}), [*run, FILE]) > len(np.unique(file)):
        return rows
    name, place = unused("row_in_file", data), scores.groupby(file).cumcount() + 1
    if not has_trend(scores, file, place):
        return rows
    return rows.with_columns({name: place}).marked({name: Kind.CHECKPOINT}, "the score has a trend along it")


def unnamed_counter(rows: Rows, verdicts: Mapping[str, Verdict]) -> str | None:
    """A column that counts up in equal steps within each run, to an end that differs between runs.

    If all runs had the same steps, they could as well be the levels of a setting, unless they are very many,
    or many and named like `train_steps`. The latter need not be equal.
    """
    data = rows.data
    scores = [name for name, own in verdicts.items() if own.kind is Kind.SCORE and is_numeric(data[name])]
    if not scores or any(verdict.kind is Kind.CHECKPOINT for verdict in verdicts.values()):
        return None
    for name in sorted(
        _open(verdicts), key=lambda own: (not _names_progress(own), data[own].dtype.kind != "i")
    ):
        run = _stretches(data[name]) if vocab.lean(name) < 2 else None
        if run is None:
            continue
        length = np.bincount(run).max()
        is_a_log = length >= LONG_CURVE and _names_progress(name)
        is_no_grid = data[name].nunique() > 2 * length or (length > _LONGEST_GRID and not vocab.lean(name))
        if not is_a_log and not (is_no_grid and _is_even(data[name], run)):
            continue
        fixed = [
            other
            for other, own in verdicts.items()
            if own.kind in (None, *IDENTIFYING, Kind.NAME) and _is_fixed(data[other], run)
        ]
        are_runs = is_a_log or 2 * (combinations(data, fixed).max() + 1) > run.max() + 1
        if are_runs and has_trend(data[scores[0]], run, data[name], 0 if is_a_log else _EVIDENT):
            return name
    return None


def other_counters(rows: Rows, verdicts: Mapping[str, Verdict]) -> dict[str, Verdict]:
    """The columns that rise with each checkpoint of every run, as tokens and compute do."""
    data = rows.data
    for counter in [name for name, own in verdicts.items() if own.kind is Kind.CHECKPOINT]:
        if (run := _stretches(data[counter])) is not None:
            within = np.diff(run, prepend=-1) == 0
            return {
                name: Verdict(
                    Kind.OUTCOME, Reason(f'it follows from "{counter}" within each run', Basis.DERIVED)
                )
                for name in _open(verdicts)
                if is_numeric(data[name]) and (data[name].diff() > 0)[within].mean() > _NEARLY_ALL
            }
    return {}


def places_in_runs(rows: Rows, counter: str) -> pd.Series:
    """The counter or, where each run counts in steps of its own, 0, 1, 2 … in its place."""
    values = rows.data[counter]
    run = _stretches(values) if _was_found(rows, counter) else None
    return values if run is None or values.nunique() < len(values) / 2 else values.groupby(run).cumcount()


def _is_fixed(values: pd.Series, run: Ints) -> bool:
    return bool((values.groupby(run).nunique() <= 1).mean() > _NEARLY_ALL)


def _open(verdicts: Mapping[str, Verdict]) -> list[str]:
    return [name for name, own in verdicts.items() if not own.is_final and own.kind in (None, Kind.SETTING)]


def _names_progress(name: str) -> bool:
    """`current_steps` does, and `warmup_steps` does not."""
    rest = [word for word in vocab.words(name) if word.removesuffix("s") not in _PROGRESS]
    return len(rest) < len(vocab.words(name)) and not _PLANNED & set(rest)


def _stretches(values: pd.Series) -> Ints | None:
    """Each row's stretch, if the column is several stretches that each rise."""
    if not is_numeric(values) or len(values) < 2 * _SHORTEST_CURVE:
        return None
    numbers = values.to_numpy(dtype=float)
    if not np.isfinite(numbers).all() or not (np.diff(numbers[:_SHORTEST_CURVE]) > 0).all():
        return None
    steps = np.diff(numbers, prepend=np.inf)
    run = np.cumsum(steps < 0) - 1
    rises = run[-1] and (steps == 0).mean() < 0.1
    return run if rises and np.median(np.bincount(run)) >= _SHORTEST_CURVE else None


def _is_even(values: pd.Series, run: Ints) -> bool:
    """Whether each stretch rises in equal steps from near zero."""
    steps = values.groupby(run).diff()
    step = steps.groupby(run).transform("median")
    return bool(
        np.where(steps.isna(), values <= 1.05 * step, (steps - step).abs() <= 0.05 * step).mean() >= 0.9
    )
