"""Learning curves: several checkpoints of one trained model."""

import numpy as np
import pandas as pd

from sweepstats.arrays import Bools
from sweepstats.config.reading import Reading
from sweepstats.ingest import vocabulary as vocab
from sweepstats.ingest.exclusions import ExclusionLog
from sweepstats.ingest.kinds import of_kind, traces_curves
from sweepstats.ingest.rows import Rows, combinations
from sweepstats.ingest.values import is_numeric
from sweepstats.ingest.vocabulary import Kind
from sweepstats.roles import Roles
from sweepstats.wording import count, level

_ROW_NUMBERS = {"id", "ID", "number"}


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
    moving = [name for name in counters if traces_curves(data, run, [name])]
    return max(moving, key=lambda name: data[name].nunique(), default=None)


def default_curve(data: pd.DataFrame, checkpoint: str | None, spec: Reading) -> str:
    """The last checkpoint, unless the user made it a factor or its levels, such as epochs 2, 3 and 4,
    look chosen."""
    if checkpoint is None or checkpoint in (spec.factors or ()):
        return "all"
    levels = np.sort(data[checkpoint].dropna().unique())
    looks_chosen = len(levels) < 3 or (len(levels) < 6 and levels[0] > levels[1] - levels[0])
    return "all" if looks_chosen and not spec.checkpoint else "last"


def run_columns(rows: Rows, counters: list[str], responses: list[str]) -> list[str]:
    """The columns that tell learning curves apart. A number for every row is no run's name."""
    kinds = (Kind.SETTING, Kind.GROUP, Kind.PER, Kind.REPLICATE, Kind.NAME)
    names = [name for name in of_kind(rows, *kinds) if name not in [*counters, *responses]]
    return [
        name
        for name in names
        if not (rows.kinds[name] is Kind.NAME and name in _ROW_NUMBERS and rows.data[name].is_unique)
    ]


def choose_checkpoints(log: ExclusionLog, checkpoint: str, run: list[str], roles: Roles, curve: str) -> None:
    """Keep one row of each curve. `run` holds the columns that tell curves apart."""
    data = log.kept.data
    table = pd.DataFrame(
        {
            "curve": _curves(log.kept, run, checkpoint),
            "step": data[checkpoint],
            "score": data[roles.response],
        }
    )
    table["step"] = table["step"].fillna(np.inf)  # a final evaluation is often logged without a step
    scored = (
        table[np.isfinite(table["score"].astype(float))] if is_numeric(table["score"]) else table.dropna()
    )
    ends = scored.groupby("curve")["step"].max()
    if curve == "best" and is_numeric(table["score"]):
        scored = scored.sort_values(["score", "step"], ascending=[roles.goal == "max", False], kind="stable")
    else:
        scored = scored.sort_values("step", kind="stable")
    # A run whose scores cease where others go on has diverged: its earlier score is no result.
    broken = table[table["step"].isin(scored["step"]) & ~(table["step"] <= table["curve"].map(ends))]
    if curve == "best":
        broken = broken[~broken["curve"].isin(ends.index)]
    unscored = table[~table["curve"].isin(ends.index)]
    chosen = pd.concat([unscored, scored, broken]).drop_duplicates("curve", keep="last")
    _note_early_stops(log, checkpoint, table["curve"].map(ends), table["curve"], roles)
    log.exclude(~table.index.isin(chosen.index), f'not the {curve} "{checkpoint}" of its run')
    how = "the best, which flatters noisy runs" if curve == "best" else "the last"
    log.note(
        "checkpoints",
        f'The rows are learning curves along "{checkpoint}". Of each run\'s checkpoints, {how} was kept '
        "(--curve last, best or all).",
    )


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


def _note_early_stops(log: ExclusionLog, name: str, ends: pd.Series, curve: pd.Series, roles: Roles) -> None:
    data = log.kept.data
    lengths = [
        factor
        for factor in roles.factors
        if set(vocab.words(factor)) & {"epochs", "steps", "iterations", "iters"}
    ]
    ends = ends.where(np.isfinite(ends))
    full = ends.groupby(combinations(data, [*roles.per, *roles.groups, *lengths])).transform("max")
    early: Bools = (ends < 0.95 * full).to_numpy()
    if early.any():
        log.note(
            "stopped early",
            f'{curve[early].nunique():,} of {count(curve.nunique(), "run")} stopped early, one at "{name}" '
            f"{level(ends[early].min())} of {level(full[early].max())}. "
            f"They count with the score that they had "
            "then, so a setting's effect includes how long its runs went on.",
        )


def note_short_runs(log: ExclusionLog, roles: Roles) -> None:
    """With one row per run, a logged `epoch` or `training_iteration` tells how far each run got."""
    rows = log.kept
    for name in of_kind(rows, Kind.CHECKPOINT, Kind.OUTCOME):
        last = name.rpartition("/")[2]
        is_counter = rows.kinds[name] is Kind.CHECKPOINT or last in {
            "epoch",
            "stopped_epoch",
            "epochs_trained",
        }
        if is_counter and is_numeric(rows.data[name]) and name not in roles.columns:
            _note_early_stops(log, name, rows.data[name].astype(float), rows.data.index.to_series(), roles)
            return
