"""Which of the settings are factors, and which labels are groups, strata or folds."""

import re
from collections import Counter

import pandas as pd

from sweepstats.config.reading import Reading
from sweepstats.ingest import vocabulary as vocab
from sweepstats.ingest.kinds import IDENTIFYING, MANY_TASKS, determine, of_kind, varies
from sweepstats.ingest.measured import are_round, is_worded
from sweepstats.ingest.reasons import Basis
from sweepstats.ingest.roles.structure import Structure
from sweepstats.ingest.rows import Rows
from sweepstats.ingest.values import is_numeric
from sweepstats.ingest.vocabulary import Kind

_FOLD = re.compile(r"(\d+|k|n|cv|inner|outer|test|val)?folds?(id|idx|no|\d+)?")
_MOST_FOLDS = 10
"""More splits than this may be repeats of a cross-validation with fewer folds."""


def with_levels(rows: Rows, scored: pd.DataFrame, names: list[str]) -> list[str]:
    """Those with two values, or with one value and blanks that nothing else accounts for."""
    found = {
        name
        for name in names
        if varies(scored[name])
        or (is_numeric(scored[name]) and scored[name].count() and varies(rows.data[name]))
    }
    settings = [name for name in names if name not in found and rows.kinds[name] is Kind.SETTING]
    if gappy := [name for name in settings if 0 < scored[name].count() < len(scored)]:
        # Columns that are blank together come from another script, which has other keys.
        blanks = Counter(own.isna().to_numpy().tobytes() for _, own in scored.items())
        others = [own for own in of_kind(rows, *IDENTIFYING) if 1 < scored[own].nunique() <= len(scored) / 2]
        keys = [*([own] for own in others), Structure(rows).grid(others)]
        lone = [name for name in gappy if blanks[scored[name].isna().to_numpy().tobytes()] == 1]
        found |= {name for name in lone if not any(determine(scored, key, [name]) for key in keys)}
    return [name for name in names if name in found]


def replicate(rows: Rows, names: list[str]) -> str | None:
    """The seed, unless each fold was run with just one."""
    key = of_kind(rows, Kind.SETTING, Kind.GROUP, Kind.PER)
    folds = [name for name in names if is_fold(name) and determine(rows.data, [*key, name], names)]
    return min(folds or names, key=lambda name: name.casefold() != "seed", default=None)


def groups_and_strata(
    rows: Rows, spec: Reading, groups: list[str], per: list[str], taken: set[str]
) -> tuple[list[str], list[str]]:
    """A few tasks get their own regressions. Many tasks, with no other groups, are the groups."""
    data = rows.data
    tasks = [name for name in of_kind(rows, Kind.PER) if vocab.is_task(name) and name not in taken]
    if spec.groups is None and all(map(is_fold, groups)):
        many = [name for name in tasks if data[name].nunique() >= MANY_TASKS]
        groups = [
            *(name for name in tasks if name in many or (spec.per is not None and name in per)),
            *groups,
        ]
    groups = [
        name
        for at, name in enumerate(groups)
        if not any(
            determine(data, [other], [name])
            and ("dataset" in vocab.words(other) or determine(data, [name], [other]))  # its domain, or a twin
            for other in groups[:at]
        )
    ]
    whole = [name for name in groups if data[name].notna().all()]
    groups = [name for name in groups if name in whole or not (whole and determine(data, whole, [name]))]
    groups = list(groups if spec.groups is None else spec.groups)
    chosen = [
        name
        for name in of_kind(rows, Kind.PER)
        if name in per or (name in tasks and data[name].notna().all())
    ]
    return groups, list(spec.per if spec.per is not None else (name for name in chosen if name not in groups))


def only_describes(rows: Rows, name: str, response: str) -> bool:
    """Whether it is a model's size, or was noted after the score for some runs. Their names then say more."""
    data = rows.data
    is_a_remark = data.columns.get_loc(name) > data.columns.get_loc(response) and data[name].hasnans
    is_a_count = vocab.is_size(name) and is_numeric(data[name]) and not are_round(data[name].unique())
    return is_a_count or (is_a_remark and vocab.lean(name) < 2 and not rows.is_declared(name))


def last_resort(rows: Rows, spec: Reading, names: list[str], taken: set[str]) -> list[str]:
    """With no settings in the file, the derived columns or else the runs' names are what was compared."""
    derived = [name for name in spec.derive if name not in taken and rows.kinds[name] is Kind.OUTCOME]
    labels = [name for name in names if vocab.kind_of(name) is Kind.NAME and not is_numeric(rows.data[name])]
    return derived or [name for name in labels if not rows.data[name].is_unique or _is_worded(rows, name)][:1]


def _is_worded(rows: Rows, name: str) -> bool:
    return rows.reason(name).basis not in (Basis.TRACKER, Basis.VALUES) and is_worded(
        rows.data[name], share=0
    )


def is_fold(name: str) -> bool:
    """`cv_fold` and `kfold` are, and `scaffold` is not."""
    return any(_FOLD.fullmatch(word) for word in vocab.words(name))


def count_folds(rows: Rows, columns: list[str]) -> int | None:
    """What the source declares, or else the levels of the fold among the replicate and the groups."""
    levels = [rows.data[name].nunique() for name in columns if is_fold(name)]
    return rows.folds or next((number for number in levels if 2 <= number <= _MOST_FOLDS), None)
