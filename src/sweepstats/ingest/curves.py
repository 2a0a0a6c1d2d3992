"""Learning curves: several checkpoints of one trained model, and the runs that fell short of their budget."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from sweepstats.ingest import status
from sweepstats.ingest import vocabulary as vocab
from sweepstats.ingest.exclusions import ExclusionLog
from sweepstats.ingest.kinds import of_kind
from sweepstats.ingest.readers.marking import plain
from sweepstats.ingest.rows import Rows, combinations
from sweepstats.ingest.values import is_numeric
from sweepstats.ingest.vocabulary import Kind
from sweepstats.roles import Roles
from sweepstats.strings import STR
from sweepstats.wording import count, level, listing

_ROW_NUMBERS = {"id", "ID", "number"}
_TRACKERS_COUNTERS = {"_step", "training_iteration"}
_COUNTS_OF_EPOCHS = {"epoch", "stopped_epoch", "epochs_trained"}
_STAGES = {"iteration", "iter", "itr", "round", "generation"}
_FEWEST_NUMBERED = 6
_CUT_SHORT = "the run was cut short"
COMPLETE = 0.95
"""The share of its budget at which a run counts as complete."""
MOST = 2 / 3
"""The share of the runs that a common budget must keep in the comparison."""
_LENGTHS = {"epoch", "epochs", "steps", "iterations", "iters", "budget", "resources"}
_BATCHES = {"batch", "batchsize", "bs", "bsz", "accumulation"}


def run_columns(rows: Rows, counters: list[str], responses: list[str]) -> list[str]:
    """The columns that tell learning curves apart. A number for every row is no run's name."""
    kinds = (Kind.SETTING, Kind.GROUP, Kind.PER, Kind.REPLICATE, Kind.NAME)
    names = [name for name in of_kind(rows, *kinds) if name not in [*counters, *responses]]
    return [
        name
        for name in names
        if not (rows.kinds[name] is Kind.NAME and name in _ROW_NUMBERS and rows.data[name].is_unique)
    ]


def choose_checkpoints(
    log: ExclusionLog, checkpoint: str, run: list[str], roles: Roles, curve: str
) -> pd.DataFrame:
    """Keep one row of each curve. `run` holds the columns that tell curves apart.

    Returns a row for each run that was stopped too early to be compared with the others.
    """
    data = log.kept.data
    table = pd.DataFrame(
        {
            "curve": _curves(log.kept, run, checkpoint),
            "step": data[checkpoint].fillna(np.inf),  # a final evaluation is often logged without a step
            "score": data[roles.response],
        }
    )
    is_ranked = is_numeric(table["score"])
    table["score"] = table["score"] if is_ranked else np.where(table["score"].notna(), 0, np.nan)
    table["score"] *= -1 if roles.goal == "min" else 1
    scored = table[np.isfinite(table["score"])].sort_values("step", kind="stable")
    ends = scored.groupby("curve")["step"].max()
    # A run whose scores cease where others go on has diverged: its earlier score is no result.
    broken = table[table["step"].isin(scored["step"]) & ~(table["step"] <= table["curve"].map(ends))]
    if curve == "best":
        broken = broken[~broken["curve"].isin(ends.index)]
    limit, stopped = _equal_budget(log, scored[~scored["curve"].isin(broken["curve"])], checkpoint, roles)
    first = scored.groupby("curve")["step"].min()[limit.index]
    is_beyond = table["step"] > table["curve"].map(np.maximum(limit, first))
    scored = scored[~is_beyond[scored.index]]
    if curve == "best" and is_ranked:
        scored = scored.sort_values(["score", "step"], ascending=[True, False], kind="stable")
    unscored = table[~table["curve"].isin(scored["curve"])]
    chosen = pd.concat([unscored, scored, broken]).drop_duplicates("curve", keep="last")
    is_chosen, is_stopped = table.index.isin(chosen.index), table["curve"].isin(stopped)
    reasons = pd.Series(f'not the {curve} "{checkpoint}" of its run', index=table.index, dtype=STR)
    reasons[is_beyond] = f'past the "{checkpoint}" at which the runs are compared'
    reasons[is_stopped] = _CUT_SHORT
    log.exclude(is_stopped | ~is_chosen, reasons[is_stopped | ~is_chosen], summarize=True)
    how = "the best, which flatters noisy runs" if curve == "best" else "the last"
    log.note(
        "checkpoints",
        f'The rows are learning curves along "{checkpoint}". Of each run\'s checkpoints'
        f"{' within the common budget' if len(limit) else ''}, {how} was kept (--curve last, best or all).",
    )
    return data[is_stopped & is_chosen]


def with_final_states(rows: Rows, checkpoint: str, run: list[str]) -> Rows:
    """A log says `running` at every checkpoint but a run's last, whose state holds for them all."""
    order, columns = rows.data[checkpoint].sort_values(kind="stable").index, {}
    for name in of_kind(rows, Kind.STATUS):
        if (is_open := status.unfinished(states := rows.data[name])).any():
            final = states[order].groupby(_curves(rows, run, checkpoint)[order]).transform("last")
            columns[name] = states.mask(is_open, final)
    return rows.with_columns(columns)


def _curves(rows: Rows, run: list[str], checkpoint: str) -> np.ndarray:
    """Runs with the same settings and no seed column follow one another, each starting its count again."""
    parts = pd.DataFrame({"run": combinations(rows.data, run), "step": rows.data[checkpoint]})
    before = parts.groupby("run")["step"]
    restarts = (parts["step"] < before.shift()) & (parts["step"] == before.transform("min"))
    is_repeat = parts.duplicated(["run", "step"])
    parts["attempt"] = (restarts & is_repeat).groupby(parts["run"]).cumsum()
    if is_repeat.any() and not (restarts & is_repeat).any():  # sorted by step: the repeats are in step
        complete = rows.data[of_kind(rows, Kind.SCORE)].notna().all(axis=1)
        parts["attempt"] = parts.groupby(["run", "step"]).cumcount() if complete.all() else 0
    return combinations(parts, ["run", "attempt"])


def _equal_budget(
    log: ExclusionLog, scored: pd.DataFrame, name: str, roles: Roles
) -> tuple[pd.Series, pd.Index]:
    """The count at which each curve is compared, unless that is its end, and the curves that end before it.

    A run that stopped on its own because it no longer improved is complete, however short.
    """
    last = scored.drop_duplicates("curve", keep="last")
    runs = log.kept.data.loc[last.index].set_axis(last["curve"])
    last = last.set_index("curve")
    ends = last["step"].where(np.isfinite(last["step"]))
    budget = budgets(runs, ends, name, roles)
    short = ends < COMPLETE * budget
    passed = scored.loc[~scored["curve"].isin(short.index[short]), "step"]
    suspects = short & ends.isin(passed) & ~_in_state(log.kept, runs, status.finished)
    was_improving = last["score"] >= scored.groupby("curve")["score"].max()[last.index]
    cut = _in_state(log.kept, runs, status.stopped)
    if suspects.any() and (was_improving[suspects].mean() > 0.5 or on_rungs(ends[suspects])):
        cut |= suspects
    reached = (ends / budget).where(cut, 1).fillna(1)
    share = common_share(reached) if cut.any() else 1
    if share >= COMPLETE:
        _note_short(log, name, ends, budget, cut)
        return pd.Series(dtype=float), cut.index[cut]
    limit = budget * share * (1 + 1e-9)
    at = (budget * share).round(6).dropna().unique()
    message = (
        f"{cut.sum():,} of {count(len(runs), 'run')} were stopped early, so the runs are compared at equal "
        f'budget: at "{name}" {listing(map(level, np.sort(at)), 3, "or")} of up to {level(budget.max())}, '
        "and the conclusions are about that early stage of training."
    )
    if not cut.all() and not (roles.per or roles.groups):
        best = runs.loc[last["score"][~cut].idxmax()]
        settings = listing(f"{factor} = {level(best[factor])}" for factor in roles.factors)
        message += f" Of the {count(int((~cut).sum()), 'run')} that finished, the best had {settings}."
    log.note("stopped early", message)
    return limit, cut.index[reached < share]


def _in_state(rows: Rows, runs: pd.DataFrame, test: Callable[[pd.Series], pd.Series]) -> pd.Series:
    found = pd.Series(False, index=runs.index)
    for name in of_kind(rows, Kind.STATUS):
        found |= test(runs[name])
    return found


def _note_short(log: ExclusionLog, name: str, ends: pd.Series, budget: pd.Series, cut: pd.Series) -> None:
    short = ends < COMPLETE * budget
    consequences = (
        ("cut short", short & cut, "They were cut short, and count as stopped runs, without a score."),
        (
            "stopped early",
            short & ~cut,
            "They count with the score that they had then, so a setting's effect includes how long its runs "
            "went on.",
        ),
    )
    for topic, chosen, consequence in consequences:
        if chosen.any():
            shortest = ends[chosen].idxmin()
            log.note(
                topic,
                f'{chosen.sum():,} of {count(len(ends), "run")} stopped early, one at "{name}" '
                f"{level(ends[shortest])} of {level(budget[shortest])}. {consequence}",
            )


def drop_short_runs(log: ExclusionLog, roles: Roles) -> pd.DataFrame:
    """With one row per run, a logged `epoch` or `_step` tells how far each got. Returns those cut short.

    Without curves to look at, that takes a tracker's own counter at under half of an evident budget.
    """
    rows, runs = log.kept, log.kept.data
    counters = [
        name
        for name in [*of_kind(rows, Kind.CHECKPOINT), *of_kind(rows, Kind.OUTCOME)]
        if rows.kinds[name] is Kind.CHECKPOINT or name.rpartition("/")[2] in _COUNTS_OF_EPOCHS
        if is_numeric(runs[name]) and name not in roles.columns and not _counts_trials(name, runs[name])
    ]
    if not counters:
        return runs.iloc[:0]
    name = min(counters, key=lambda name: plain(name) not in _TRACKERS_COUNTERS)
    ends = runs[name].astype(float).where(runs[roles.response].notna())
    budget = budgets(runs, ends, name, roles)
    cut = (ends <= budget / 2) & ~_in_state(rows, runs, status.finished)
    has_budget = (ends >= COMPLETE * budget).sum() >= MOST * ends.count() or on_rungs(ends[cut])
    cut &= has_budget and plain(name) in _TRACKERS_COUNTERS
    _note_short(log, name, ends, budget, cut)
    log.exclude(cut, _CUT_SHORT)
    return runs[cut]


def _counts_trials(name: str, values: pd.Series) -> bool:
    """Whether it counts the search's steps, not a run's. Lengths of training do not fill their range."""
    if plain(name) in _TRACKERS_COUNTERS:
        return False
    most = max(values.count(), values.max() - values.min() + 1)
    return plain(name) in _STAGES or values.nunique() >= max(_FEWEST_NUMBERED, 0.9 * most)


def budgets(runs: pd.DataFrame, ends: pd.Series, counter: str, roles: Roles) -> pd.Series:
    """For each run, the furthest count reached by the runs that were meant to train equally long."""
    names = _LENGTHS | _BATCHES if "step" in vocab.words(counter) else _LENGTHS
    lengths = [
        name for name in roles.factors if names & set(vocab.words(name)) or _sets_length(runs[name], ends)
    ]
    return ends.groupby(combinations(runs, [*roles.per, *roles.groups, *lengths])).transform("max")


def _sets_length(setting: pd.Series, ends: pd.Series) -> bool:
    """Whether each level has a length of its own, or the length rises or falls strictly with the setting."""
    longest = ends.groupby(setting, dropna=False).max()
    if (ends >= COMPLETE * ends.groupby(setting, dropna=False).transform("max")).mean() < 0.9:
        return False
    if 2 * len(longest) <= len(ends):
        return bool(longest.min() < COMPLETE * longest.max())
    changes = np.sign(np.diff(longest))
    return is_numeric(setting) and len(changes) > 1 and abs(changes.sum()) == len(changes)


def on_rungs(ends: pd.Series) -> bool:
    """Whether these ends pile up at counts a factor of two or more apart, as under successive halving."""
    rungs = np.unique(ends)
    return 0 < 2 * len(rungs) <= len(ends) and bool((rungs[1:] >= 1.9 * rungs[:-1]).all())


def common_share(reached: pd.Series) -> float:
    """The largest share of the budget that most runs reached."""
    return float(np.sort(reached)[int(len(reached) * (1 - MOST) + 1e-9)])
