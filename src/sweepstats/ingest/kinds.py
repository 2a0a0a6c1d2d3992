"""What each column is, from the layout's and the tracker's word, its name, its values and its place."""

import numpy as np
import pandas as pd

from sweepstats.ingest import vocabulary as vocab
from sweepstats.ingest.measured import is_counter, looks_measured
from sweepstats.ingest.rows import Rows, count_combinations
from sweepstats.ingest.status import is_status
from sweepstats.ingest.vocabulary import Kind

IDENTIFYING = (Kind.SETTING, Kind.GROUP, Kind.PER, Kind.REPLICATE, Kind.CHECKPOINT)
"""The kinds of column that say which score a row holds."""
_SAMPLE = 5000
_DATE = r"\d{4}[-/.]\d\d?[-/.]\d\d?([T _].*)?|\d\d?[-/.]\d\d?[-/.]\d{2,4}( .*)?|\d+:\d\d(:\d\d(\.\d+)?)?"
_PATH = r"(/|~/|[A-Za-z]:\\|\w+://)"


def classify(rows: Rows) -> Rows:
    """Give every column a kind."""
    data = rows.data
    sample = (
        data.take(np.random.default_rng(0).integers(len(data), size=_SAMPLE))
        if len(data) > 4 * _SAMPLE
        else data
    )
    found = {name: _by_itself(name, sample[name].dropna(), rows) for name in data}
    return rows.marked(_in_context(data, sample, found, told=set(rows.kinds)))


def is_numeric(values: pd.Series) -> bool:
    return values.dtype.kind in "iuf"


def varies(values: pd.Series) -> bool:
    """Whether there are two different values, blanks aside."""
    return values.iloc[:1000].nunique() > 1 or values.nunique() > 1


def of_kind(rows: Rows, *kinds: Kind) -> list[str]:
    return [name for name in rows.data if rows.kinds.get(name) in kinds]


def determine(data: pd.DataFrame, columns: list[str], others: list[str]) -> bool:
    """Whether the values of `columns` fix those of `others`."""
    for part in (data.iloc[:_SAMPLE], data):
        if count_combinations(part, [*columns, *others]) > count_combinations(part, columns):
            return False
    return True


def _by_itself(name: str, values: pd.Series, rows: Rows) -> Kind | None:
    told = rows.kinds.get(name)
    kind = told or vocab.kind_of(name) or vocab.kind_of(name.rpartition(".")[2])
    if is_numeric(values):
        levels = values.unique()
        if (
            not told
            and kind is Kind.SCORE
            and name.casefold() == "precision"
            and set(levels) <= {4, 8, 16, 32, 64}
        ):
            return Kind.SETTING
        if (
            not told
            and len(levels)
            and 1e9 < levels.min() <= levels.max() < 2.5e9
            and len(levels) > 8
            and kind is None
        ):
            return Kind.BOOKKEEPING  # seconds since 1970
        return None if kind is Kind.STATUS else kind
    if kind is Kind.STATUS:
        return kind if is_status(values) else Kind.OUTCOME
    labels = pd.Series(values.unique()[:200], dtype="str")
    if kind is Kind.SCORE and name not in rows.problems:  # `loss` is also a setting, as in loss = focal
        return Kind.OUTCOME if told or labels.str.lower().isin(["true", "false"]).all() else Kind.SETTING
    if kind in (None, Kind.SETTING) and len(labels) and labels.str.fullmatch(_DATE).all():
        return Kind.BOOKKEEPING
    if kind is None and len(labels) and labels.str.match(_PATH).all():
        return Kind.BOOKKEEPING
    if kind is None or (kind is Kind.NAME and not told):
        return Kind.GROUP if vocab.group_name(labels) else kind
    return kind


def _in_context(
    data: pd.DataFrame, sample: pd.DataFrame, found: dict[str, Kind | None], told: set[str]
) -> dict[str, Kind]:
    names = [name for name in data if varies(data[name])]
    measured = {name for name in names if is_numeric(data[name]) and looks_measured(sample[name].to_numpy())}
    scores = [name for name in names if found[name] is Kind.SCORE and name not in told]
    unknown = [name for name in names if found[name] is None]
    if Kind.SCORE not in found.values() and (last := [name for name in unknown if name in measured][-1:]):
        found[last[0]], scores = Kind.SCORE, last
    first_score = names.index(scores[0]) if scores else len(names)
    left = set(names[:first_score])
    for name in unknown:
        if name in left and name not in measured and found[name] is None:
            counts_rows = (
                is_numeric(data[name])
                and len(data) > 12
                and data[name].is_unique
                and is_counter(np.sort(data[name]))
            )
            found[name] = Kind.NAME if counts_rows and len(left) > 1 else Kind.SETTING

    key = [name for name in names if found[name] in IDENTIFYING and (name in left or name in told)]
    settings = [name for name in key if found[name] is Kind.SETTING]
    doubtful = [
        name for name in names if found[name] is None or (found[name] is Kind.SETTING and name not in key)
    ]
    complete = bool(doubtful and settings) and count_combinations(data, key) == len(data)
    for name in doubtful:
        per_run = not complete or determine(data, settings, [name])
        if found[name] is Kind.SETTING:
            found[name] = Kind.SETTING if per_run or data[name].nunique() <= 6 else Kind.OUTCOME
        elif name in measured:
            is_drawn = name in left and (
                not complete
                or any(other in measured for other in settings)
                or (per_run and count_combinations(data, settings) < len(data))
            )
            found[name] = (
                Kind.SETTING
                if is_drawn
                else Kind.SCORE
                if not scores or vocab.kind_of(scores[0]) is None
                else Kind.OUTCOME
            )
        else:
            is_remark = not is_numeric(data[name]) and data[name].isna().mean() > 0.5
            found[name] = Kind.SETTING if per_run and not is_remark else Kind.OUTCOME

    settings = [name for name in names if found[name] is Kind.SETTING]
    for name in names:  # `run` 1, 2, 3 under every setting is a replicate, and `experiment` A, B a setting
        if (
            found[name] is Kind.NAME
            and name not in told
            and settings
            and not determine(data, [name], settings)
        ):
            is_count = is_numeric(data[name]) or vocab.words(name)[0] in {"run", "trial"}
            if 2 * data[name].nunique() <= count_combinations(data, [name, *settings]):
                found[name] = Kind.REPLICATE if is_count else Kind.SETTING
    return {name: kind or Kind.SETTING for name, kind in found.items()}
