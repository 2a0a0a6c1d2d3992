"""What each column is, from the layout's and the tracker's word, its name, its values and its place."""

import re

import numpy as np
import pandas as pd

from sweepstats.arrays import Floats
from sweepstats.ingest import vocabulary as vocab
from sweepstats.ingest.measured import is_counter, looks_measured
from sweepstats.ingest.rows import Rows, count_combinations, sample
from sweepstats.ingest.status import is_status
from sweepstats.ingest.values import is_numeric
from sweepstats.ingest.vocabulary import Kind

IDENTIFYING = (Kind.SETTING, Kind.GROUP, Kind.PER, Kind.REPLICATE, Kind.CHECKPOINT)
"""The kinds of column that say which score a row holds."""
_SAMPLE = 2000
_DATE = r"\d{4}[-/.]\d\d?[-/.]\d\d?([T _].*)?|\d\d?[-/.]\d\d?[-/.]\d{2,4}( .*)?|\d+:\d\d:\d\d(\.\d+)?"
_PATH = r"(/|~/|[A-Za-z]:\\|\w+://)"


def classify(rows: Rows) -> Rows:
    """Give every column a kind."""
    some = _some_rows(rows.data)
    found = {name: _by_itself(name, some[name].dropna(), rows) for name in some}
    return rows.marked(_Context(rows, some, found).settle())


def _some_rows(data: pd.DataFrame) -> pd.DataFrame:
    return data.take(sample(len(data), _SAMPLE)) if len(data) > _SAMPLE else data


def varies(values: pd.Series) -> bool:
    """Whether there are two different values, blanks aside."""
    return values.iloc[:: len(values) // 101 + 1].nunique() > 1 or values.nunique() > 1


def of_kind(rows: Rows, *kinds: Kind) -> list[str]:
    return [name for name in rows.data if rows.kinds.get(name) in kinds]


def determine(data: pd.DataFrame, columns: list[str], others: list[str]) -> bool:
    """Whether the values of `columns` fix those of `others`."""
    for part in (
        (_some_rows(data[[*dict.fromkeys([*columns, *others])]]), data) if len(data) > _SAMPLE else (data,)
    ):
        if count_combinations(part, [*columns, *others]) > count_combinations(part, columns):
            return False
    return True


def traces_curves(data: pd.DataFrame, run: list[str], counters: list[str], length: float = 1.5) -> bool:
    """Whether runs have several checkpoints each.

    The epochs at which repeats stopped are few, and unalike.
    """
    per_run = count_combinations(data, [*run, *counters]) / count_combinations(data, run)
    return per_run >= 10 or per_run >= max(length, 0.5 * count_combinations(data, counters))


def _by_itself(name: str, values: pd.Series, rows: Rows) -> Kind | None:
    """The kind that a column's name suggests, unless its values speak against it."""
    told = rows.kinds.get(name)
    named = vocab.kind_of(name) or vocab.kind_of(name.rpartition(".")[2])
    if told is Kind.INPUT:
        is_kept = named in (Kind.GROUP, Kind.PER, Kind.REPLICATE, Kind.BOOKKEEPING, Kind.PRIVATE, Kind.NAME)
        told = named if is_kept and name not in {"metric", "split"} else Kind.SETTING
    if told is Kind.LOGGED:
        told = Kind.SCORE if named in (None, Kind.SCORE) else Kind.OUTCOME
    if told is Kind.OUTCOME and named in (Kind.PRIVATE, Kind.BOOKKEEPING):
        return named
    kind = told or named
    if kind is Kind.STATUS:
        return kind if is_status(values) else Kind.OUTCOME if told else None
    if is_numeric(values):
        return told or _of_numbers(name.casefold(), np.unique(values), kind)
    labels = pd.Series(values.unique()[:200], dtype="str")
    if kind is Kind.SCORE and name not in rows.problems:  # `loss` is also a setting, as in loss = focal
        return Kind.OUTCOME if told or labels.str.lower().isin(["true", "false"]).all() else Kind.SETTING
    if kind in (None, Kind.SETTING) and len(labels) and labels.str.fullmatch(_DATE).all():
        return Kind.BOOKKEEPING
    return told or _of_labels(name.casefold(), labels, kind)


def _of_numbers(name: str, levels: Floats, kind: Kind | None) -> Kind | None:
    if kind is None and len(levels) > 8 and 1e9 < levels[0] <= levels[-1] < 2.5e9:
        return Kind.BOOKKEEPING  # seconds since 1970
    if name == "precision" and set(levels) <= {4, 8, 16, 32, 64}:
        return Kind.SETTING
    if name == "split":
        return Kind.REPLICATE if is_counter(levels) else Kind.SETTING
    return Kind.SCORE if name == "metric" else kind


def _of_labels(name: str, labels: pd.Series, kind: Kind | None) -> Kind | None:
    if kind is None and len(labels) and labels.str.match(_PATH).all():
        return Kind.BOOKKEEPING
    if name == "metric" and Kind.SCORE not in map(vocab.kind_of, labels):
        return Kind.SETTING  # a distance, such as cosine
    return Kind.GROUP if kind in (None, Kind.NAME) and vocab.group_name(labels) else kind


class _Context:
    """Settles what names leave open. Settings stand left of scores, and stay the same within a run."""

    def __init__(self, rows: Rows, some: pd.DataFrame, kinds: dict[str, Kind | None]) -> None:
        self.data, self.told, self.kinds = rows.data, set(rows.kinds), kinds
        self.names = [name for name in rows.data if varies(rows.data[name])]
        self.measured = {
            name for name in self.names if is_numeric(some[name]) and looks_measured(some[name].to_numpy())
        }

    def settle(self) -> dict[str, Kind]:
        self._rescue_settings()
        scores = self._scores()
        left = self.names[: self.names.index(scores[0])] if scores else self.names
        for name in left:
            if self.kinds[name] is None and name not in self.measured:
                self.kinds[name] = Kind.NAME if len(left) > 1 and self._counts_rows(name) else Kind.SETTING
        key = [name for name in self._of(*IDENTIFYING) if name in left or name in self.told]
        if doubtful := [name for name in self._of(None, Kind.SETTING) if name not in key]:
            named = any(name in self.told or vocab.kind_of(name) for name in scores)
            self._settle_doubtful(doubtful, key, left, has_named_score=named)
        self._settle_names()
        self._settle_schedules()
        return {name: kind or Kind.SETTING for name, kind in self.kinds.items()}

    def _of(self, *kinds: Kind | None) -> list[str]:
        return [name for name in self.names if self.kinds[name] in kinds]

    def _rescue_settings(self) -> None:
        """`time_mask`, `kl_loss` or `device`, left of the scores and evenly spread over a grid, was swept."""
        scores = [name for name in self._of(Kind.SCORE, None) if name in self.measured]
        left = set(self.names[: self.names.index(scores[0])] if scores else ()) - self.told - self.measured
        key = [name for name in self._of(*IDENTIFYING, None) if name not in self.measured]
        for name in self._of(Kind.SCORE, Kind.OUTCOME, Kind.BOOKKEEPING):
            if name in left and _is_even(self.data[name]) and not determine(self.data, key, [name]):
                self.kinds[name] = Kind.SETTING

    def _scores(self) -> list[str]:
        """If no name says "score", the last measured column is one."""
        if Kind.SCORE not in self.kinds.values():
            unknown = [name for name in self._of(None) if name in self.measured]
            self.kinds |= dict.fromkeys(unknown[-1:], Kind.SCORE)
        return self._of(Kind.SCORE)

    def _counts_rows(self, name: str) -> bool:
        values = self.data[name]
        return is_numeric(values) and len(values) > 12 and values.is_unique and is_counter(np.sort(values))

    def _settle_doubtful(
        self, names: list[str], key: list[str], left: list[str], has_named_score: bool
    ) -> None:
        settings = [name for name in key if self.kinds[name] is Kind.SETTING]
        is_random_search = bool(self.measured & set(settings))
        is_complete = bool(settings) and count_combinations(self.data, key) == len(self.data)
        for name in names:
            values = self.data[name]
            per_run = bool(settings) and determine(self.data, settings, [name])
            if name in left:  # measured, with an unknown name: drawn at random, or logged
                has_repeats = per_run and values.nunique() < len(values) / 2 + 1
                is_setting = is_random_search or not is_complete or has_repeats
            elif per_run and not is_random_search and is_numeric(values):
                # A model's size in MB follows from the settings, and has more digits than one would type.
                may_be_chosen = self.kinds[name] is Kind.SETTING or name not in self.measured
                is_setting = may_be_chosen and _is_short(values)
            elif self.kinds[name] is Kind.SETTING:
                is_setting = per_run or not is_complete or values.nunique() <= 6
            else:
                is_setting = (
                    name not in self.measured and (per_run or not is_complete) and values.isna().mean() <= 0.5
                )
            may_be_score = name in self.measured and not has_named_score
            self.kinds[name] = Kind.SETTING if is_setting else Kind.SCORE if may_be_score else Kind.OUTCOME

    def _settle_names(self) -> None:
        """`run` 1, 2, 3 under every setting is a replicate, and `experiment` A, B is a setting."""
        settings = self._of(Kind.SETTING)
        for name in self._of(Kind.NAME) if settings else ():
            values = self.data[name]
            if name not in self.told and 2 * values.nunique() <= count_combinations(
                self.data, [name, *settings]
            ):
                is_count = is_numeric(values) or vocab.words(name)[0] in {"run", "trial"}
                self.kinds[name] = Kind.REPLICATE if is_count else Kind.SETTING

    def _settle_schedules(self) -> None:
        """A learning rate that is logged at every step of a curve is no setting."""
        counters = self._of(Kind.CHECKPOINT)
        for name in self._of(Kind.SETTING) if counters else ():
            run = [other for other in self._of(*IDENTIFYING, Kind.NAME) if other not in [name, *counters]]
            if (
                name in self.told
                or not is_numeric(self.data[name])
                or not determine(self.data, [*run, *counters], [name])
            ):
                continue
            if traces_curves(self.data, run, counters, length=5) and not determine(self.data, run, [name]):
                self.kinds[name] = Kind.OUTCOME


def _is_even(values: pd.Series) -> bool:
    """Whether each level recurs about equally often. The days on which runs were made do not count."""
    counts = values.value_counts(dropna=False)
    return counts.min() >= max(2, 0.75 * counts.max()) and not re.fullmatch(_DATE, str(counts.index[0]))


def _is_short(values: pd.Series) -> bool:
    """Whether every level could have been typed: whole, or with at most four digits."""
    return all(
        level % 1 == 0 or float(f"{level:.4g}") == level for level in values.dropna().unique()[:100].tolist()
    )
