"""A sweep's files as scores with roles, and an account of what was left out."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd

from sweepstats.config.reading import Reading
from sweepstats.errors import SweepError
from sweepstats.ingest.cells import is_missing
from sweepstats.ingest.completion import distinct_runs, drop_incomplete
from sweepstats.ingest.credentials import redact
from sweepstats.ingest.derive import columns_used
from sweepstats.ingest.exclusions import ExclusionLog, drop_copied_scores, note_repeats
from sweepstats.ingest.kinds import of_kind
from sweepstats.ingest.plausibility import refuse_mixed_units, without_placeholders
from sweepstats.ingest.roles.columns import USED, account, left_out, used_columns
from sweepstats.ingest.roles.inference import infer_roles
from sweepstats.ingest.rows import Rows
from sweepstats.ingest.tidying import raise_problems, tidy
from sweepstats.ingest.values import is_numeric, whole
from sweepstats.ingest.vocabulary import Kind
from sweepstats.roles import Roles
from sweepstats.strings import STR
from sweepstats.tables.inputs import ASSUMPTIONS, COLUMNS
from sweepstats.wording import count, level, listing


@dataclass(frozen=True)
class Sweep:
    scores: pd.DataFrame
    """The rows with a score, in original units."""
    excluded: pd.DataFrame
    failed: pd.DataFrame
    """One row for each run that crashed or gave no score at all, with the columns of `scores`."""
    roles: tuple[Roles, ...]
    """One for each response."""
    assumptions: pd.DataFrame
    unscored: pd.DataFrame
    """The rows that were excluded only because every response is blank."""
    stopped: pd.DataFrame = field(default_factory=pd.DataFrame)
    """As `failed`, for each run that was pruned or cut short."""
    columns: pd.DataFrame = field(default_factory=COLUMNS.frame)


def read_sweep(
    files: Sequence[Path] | Rows, spec: Reading, base: Path, named: Sequence[str] = (), ask: bool = True
) -> Sweep:
    """The sweep, with only the columns that are used.

    `named`: the columns that the analyses use, as from `named_in_analyses`. `ask`: whether any of them rests
    on the guessed factors and direction, so that a doubt about these is a `Question`.
    """
    sweep = _read_whole(files, spec, base, named, ask)
    used = set(sweep.columns.loc[sweep.columns["role"].isin(USED), "column"])
    tables = {name: getattr(sweep, name) for name in ("scores", "failed", "stopped", "unscored")}
    return replace(
        sweep, **{name: own[[one for one in own if redact(one) in used]] for name, own in tables.items()}
    )


def _read_whole(
    files: Sequence[Path] | Rows, spec: Reading, base: Path, named: Sequence[str], ask: bool
) -> Sweep:
    log = tidy(files, spec, base, named)
    inferred = infer_roles(log.kept, spec, named, ask)
    log.kept = inferred.rows
    roles, responses = inferred.roles[0], [own.response for own in inferred.roles]
    kept = {*named, *columns_used(spec), *spec.labels, *spec.derive}
    columns = account(log.kept, used_columns(inferred.roles, inferred.curve), kept)
    raise_problems(log.kept, [*responses, *roles.columns])
    log.kept = _with_finite_factors(_with_numeric_responses(log.kept, responses), roles)
    for name in [name for name in responses if name not in spec.derive]:
        refuse_mixed_units(log.kept, name)
        log.kept = without_placeholders(log.kept, name)
    failed, stopped = drop_incomplete(log, inferred.roles, inferred.curve, spec)
    unscored = _drop_unscored(log, roles, responses)
    drop_copied_scores(log, inferred.roles)
    excluded = log.table(responses)
    if not len(log.kept.data):
        raise SweepError(
            f"{log.kept.files} has no usable {listing(responses)}: "
            f"{listing(excluded['reason'].unique(), 3)}. "
            "Check that the runs finished, or name another --response."
        )
    note_repeats(log, [name for name in roles.columns if name != roles.response], roles.replicate)
    if len(excluded):
        kinds = excluded["reason"].str.replace(r"^duplicate of .*", "duplicates", regex=True)
        reasons = (
            excluded["n_scores"].groupby(kinds, sort=False).sum().sort_values(ascending=False, kind="stable")
        )
        shown = "; ".join(f"{number:,}, {reason}" for reason, number in reasons.head(4).items())
        log.note("excluded", f"{count(int(reasons.sum()), 'score')} left out ({shown}).")
    notes = dict.fromkeys([*log.kept.notes, *left_out(columns)])
    return Sweep(
        scores=_retyped(log.kept.data),
        excluded=excluded,
        failed=distinct_runs(log.kept, roles, failed, unscored),
        stopped=distinct_runs(log.kept, roles, stopped),
        roles=inferred.roles,
        assumptions=ASSUMPTIONS.frame(
            {"topic": topic, "message": redact(message)} for topic, message in _briefly(list(notes))
        ),
        unscored=unscored,
        columns=columns,
    )


def read_table(files: Sequence[Path], spec: Reading, base: Path) -> pd.DataFrame:
    """The tidy table. It needs no roles, unless a response or a choice among checkpoints is asked for."""
    if spec.curve or spec.response:
        sweep = _read_whole(files, spec, base, (), ask=spec.curve == "best")
        data, notes = sweep.scores, sweep.assumptions["message"].tolist()
    else:
        rows = tidy(files, spec, base).kept
        raise_problems(rows, of_kind(rows, Kind.SCORE, Kind.SETTING, Kind.REPLICATE, Kind.CHECKPOINT))
        data, notes = (
            _retyped(rows.data),
            [message for _, message in _briefly(list(dict.fromkeys(rows.notes)))],
        )
    data.attrs["assumptions"] = tuple(notes)
    return data


def _with_numeric_responses(rows: Rows, responses: list[str]) -> Rows:
    """True and false count as 1 and 0. Other labels stay, for the multinomial family."""
    for name in responses:
        if not is_numeric(rows.data[name]):
            labels = rows.data[name].str.lower()
            if all(label in {"true", "false"} or is_missing(label) for label in labels.dropna().unique()):
                rows = rows.with_columns(
                    {name: whole(labels.map({"true": 1, "false": 0}).to_numpy(dtype=float))}
                )
    return rows


def _with_finite_factors(rows: Rows, roles: Roles) -> Rows:
    """No slope reaches a setting of `inf`, such as no gradient clipping, so its factor's levels are
    labels."""
    for name in roles.factors:
        values = rows.data[name]
        if values.dtype.kind == "f" and np.isinf(values).any():
            rows = rows.with_columns({name: values.map(level, na_action="ignore").astype(STR)})
            rows = rows.noted(
                "levels", f'"{name}" has an infinite level, so its levels are compared as labels.'
            )
    return rows


def _drop_unscored(log: ExclusionLog, roles: Roles, responses: list[str]) -> pd.DataFrame:
    """Exclude rows without a finite score, or without their group. Returns those without a score."""
    numeric = [name for name in responses if log.kept.data[name].dtype.kind == "f"]
    infinite = np.isinf(log.kept.data[numeric].to_numpy()).any(axis=1)
    if infinite.any():
        log.kept = log.kept.with_columns(
            {name: log.kept.data[name].replace([np.inf, -np.inf], np.nan) for name in numeric}
        )
    blank = log.kept.data[responses].isna().all(axis=1).to_numpy()
    unscored = log.kept.data[blank].reset_index(drop=True)
    log.exclude(blank, np.where(infinite[blank], "the score is infinite", "no score").tolist())
    for name in [*roles.per, *roles.groups]:
        log.exclude(log.kept.data[name].isna(), f'"{name}" is blank')
    return unscored


def _retyped(data: pd.DataFrame) -> pd.DataFrame:
    """Whole numbers are int64 again, once the rows with blanks are gone."""
    columns = {
        name: whole(values.to_numpy()) if values.dtype.kind == "f" else values
        for name, values in data.items()
    }
    return pd.DataFrame(columns, copy=False)


def _briefly(notes: list[tuple[str, str]], most: int = 6) -> list[tuple[str, str]]:
    """With hundreds of files, a few notes of each topic are enough."""
    brief = []
    for topic in dict.fromkeys(topic for topic, _ in notes):
        own = [note for note in notes if note[0] == topic]
        brief += (
            own
            if len(own) <= most
            else [*own[: most - 1], (topic, f"… and {len(own) - most + 1} more like this.")]
        )
    return brief
