"""Whether a column was set or measured, where nothing declares it.

Each piece of evidence is a vote, positive for a setting and negative for an outcome. The table's structure
counts twice as much as a column's place, look or name. Votes that cancel out leave a doubt.
"""

from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np

from sweepstats.ingest import vocabulary as vocab
from sweepstats.ingest.kinds import IDENTIFYING, some_rows, varies
from sweepstats.ingest.measured import is_a_ladder, is_counter, looks_typed
from sweepstats.ingest.roles.appearance import Verdict
from sweepstats.ingest.roles.statistics import is_predictable, is_uniform
from sweepstats.ingest.roles.structure import FILE, FILLED, Structure
from sweepstats.ingest.rows import Rows
from sweepstats.ingest.values import is_numeric
from sweepstats.ingest.vocabulary import Kind
from sweepstats.wording import listing

_MOST_KEYS = 40
"""Columns are compared with at most this many others, so that the work grows linearly with their number."""
_MOST_PAIRED = 12
_MANY_LABELS = 20
_ENOUGH_DRAWS = 20
LAST_MEASURED = Verdict(Kind.SCORE, "it is the last column of measurements")


class Vote(NamedTuple):
    weight: int
    reason: str


class Evidence:
    def __init__(self, rows: Rows, verdicts: Mapping[str, Verdict], table: Structure) -> None:
        self.rows, self.table, self.some = rows, table, some_rows(rows.data)
        self.verdicts = dict(verdicts)
        self.doubtful: list[str] = []
        self.varying = [name for name in rows.data if varies(rows.data[name])]
        self.place = {name: at for at, name in enumerate(rows.data)}
        self.typed = {name for name in self.varying if self._is_typed(name)}
        """The columns with labels, or with numbers that a person would type."""
        self._guess_a_score()
        self.measured = [name for name in self._of(Kind.SCORE) if name not in self.typed]
        self.open = [name for name in self.varying if self._is_open(name)]

    def settle(self) -> dict[str, Verdict]:
        for name in self._of(Kind.NAME):
            if not self.verdicts[name].is_final and (kind := self._as_recurring(name)):
                self.verdicts[name] = Verdict(kind, "its values recur under different settings")
        for name in self.open:
            if reason := self._as_id(name):
                self.verdicts[name] = Verdict(Kind.NAME, reason)
        for name in sorted(self._still_open(), key=self._plausibility):
            if sources := self._derived_from(name):
                shown = listing(f'"{source}"' for source in sources)
                self.verdicts[name] = Verdict(Kind.OUTCOME, f"it follows from {shown}")
        for name in sorted(self._still_open(), key=self._plausibility, reverse=True):
            self.verdicts[name] = self._decide(name)
        return self.verdicts

    def _of(self, *kinds: Kind | None) -> list[str]:
        return [name for name in self.varying if self.verdicts[name].kind in kinds]

    def _still_open(self) -> list[str]:
        return [name for name in self.open if not self.verdicts[name].is_final]

    def _is_typed(self, name: str) -> bool:
        return not is_numeric(self.some[name]) or looks_typed(self.some[name].to_numpy())

    def _guess_a_score(self) -> None:
        """If nothing is named like a score or a cost, the last column of measurements is the best guess."""
        numbers = [name for name in self._of(None, Kind.SETTING) if name not in self.typed]
        guesses = [name for name in numbers if not self.verdicts[name].is_final and vocab.lean(name) < 2]
        if guesses and not self._of(Kind.SCORE, Kind.OUTCOME):
            self.verdicts[guesses[-1]] = LAST_MEASURED

    def _is_open(self, name: str) -> bool:
        """`time_mask`, `kl_loss` or `device` is open too, if it has typed values and precedes the scores."""
        kind, _, is_final = self.verdicts[name]
        if is_final or kind is Kind.NAME:
            return False
        if kind in (None, Kind.SETTING):
            return True
        precedes = bool(self.measured) and self.place[name] < self.place[self.measured[0]]
        return precedes and name in self.typed and self.table.is_even(name)

    def _plausibility(self, name: str) -> tuple[bool, int, int, int]:
        """Higher for a likelier setting."""
        return name in self.typed, self._by_place(name).weight, self._by_name(name).weight, -self.place[name]

    def _chosen(self, *kinds: Kind) -> list[str]:
        """The columns that are known to be of these kinds, and the open ones that look chosen."""
        is_open = set(self._still_open())
        known = [name for name in self._of(*kinds) if name not in is_open]
        likely = sorted(is_open & self.typed, key=self._plausibility, reverse=True)
        return [*known, *likely][:_MOST_KEYS]

    def _as_recurring(self, name: str) -> Kind | None:
        """`run` 1, 2, 3 under every setting is a replicate, and `experiment` A, B is a setting."""
        table, settings = self.table, self._chosen(Kind.SETTING)
        drawn = [other for other in self._still_open() if other not in self.typed and vocab.lean(other) > 1]
        if not settings + drawn or 2 * table.count(name) > table.count(name, *settings, *drawn):
            return None
        if table.determines([*settings, *drawn], name):
            return None
        if is_numeric(self.some[name]) or vocab.words(name)[0] in {"run", "trial"}:
            return None if any(table.determines([name], other) for other in settings) else Kind.REPLICATE
        return Kind.SETTING

    def _as_number(self, name: str) -> str | None:
        """Why a column of 1, 2, 3 … only numbers the rows, the configurations or the scores, if it does."""
        table, values = self.table, self.rows.data[name]
        if (
            vocab.lean(name) > 1
            or table.count(name) < 4
            or values.dtype.kind != "i"
            or values.min() not in (0, 1)
        ):
            return None
        others = [
            other
            for other in self._of(None, Kind.SETTING)
            if other != name and self._by_place(other).weight >= 0
        ]
        if not others or values.max() > table.size:
            return None
        if 2 * table.count(name) > table.size and self._follows_the_score(name):
            return "it ranks the scores"
        if not is_counter(np.unique(values)):
            return None
        if table.count(name) == table.size > 5 and self.verdicts[name].kind is None:
            return "it numbers the rows"
        settings = [other for other in self._chosen(Kind.SETTING) if table.count(other) < table.count(name)]
        is_index = len(settings) > 1 and all(table.determines([name], other) for other in settings)
        return "it numbers the configurations" if is_index and table.determines(settings, name) else None

    def _follows_the_score(self, name: str) -> bool:
        ranks = self.some[name].rank()
        with np.errstate(all="ignore"):
            return any(
                abs(ranks.corr(self.some[score].rank())) > 0.95 for score in self.measured[:_MOST_PAIRED]
            )

    def _as_id(self, name: str) -> str | None:
        table = self.table
        if is_numeric(self.some[name]):
            return self._as_number(name)
        if self.verdicts[name].kind is not None or name in self.rows.problems:
            return None
        others = [other for other in self._chosen(Kind.SETTING) if table.count(other) < table.count(name)]
        others += [other for other in self._still_open() if other not in self.typed and vocab.lean(other) > 0]
        key = [*others[:_MOST_KEYS], *self._of(Kind.REPLICATE)]
        if not others or not all(table.determines([name], other) for other in key):
            return None
        if table.determines(key, name) or table.determines([*key, *self._of(Kind.GROUP, Kind.PER)], name):
            return "it has a label for each run, and the settings tell the runs apart"
        is_serial = table.count(name) >= _ENOUGH_DRAWS and self.some[name].str.contains(r"\d").all()
        if not is_serial or all(other in self.typed for other in self._still_open()):
            self.doubtful.append(name)
        return "it has a label for each run"

    def _derived_from(self, name: str) -> list[str]:
        """The columns that this one merely restates, as a count of parameters does the width and depth."""
        is_size, table = vocab.is_size(name), self.table
        if name in self.rows.problems or vocab.lean(name) > 1:
            return []
        if name not in self.typed and 2 * table.count(name) > table.size and not is_size:
            return []
        others = [other for other in self._chosen(Kind.SETTING, Kind.GROUP, Kind.PER) if other != name]
        for other in others:
            if table.determines([other], name) and self._restates(name, other):
                return [other]
        pairs = [list(pair) for pair in combinations(others[:_MOST_PAIRED], 2)]
        finer = [table.grid(others), *([others] if is_size else [])]
        for sources in [*pairs, *finer]:
            is_finer = len(sources) > 1 and table.count(name) > max(map(table.count, sources))
            if (is_finer or is_size or name not in self.typed) and table.determines(sources, name):
                is_grid = bool(sources) and len(table.grid(sources)) == len(sources)
                if (is_grid or (is_size and len(sources) > 1)) and table.count(*sources) < table.size:
                    return sources
                if (is_size and len(sources) > 1) or (is_finer and self._is_product(name, sources)):
                    return sources
        return []

    def _restates(self, name: str, source: str) -> bool:
        """Whether a column adds nothing to the one that fixes it. Two settings that were tied both stay."""
        data, table = self.rows.data, self.table
        if table.count(source) == table.size and is_numeric(data[source]):
            return False
        if is_numeric(data[name]):
            is_exact = data[source].dtype.kind != "f" or source in self.typed
            return is_exact and (
                name not in self.typed or (vocab.is_size(name) and not vocab.is_size(source))
            )
        is_one_to_one = table.count(name) == table.count(source)
        is_akin = vocab.kind_of(name) is None or bool(set(vocab.words(name)) & set(vocab.words(source)))
        if is_numeric(data[source]):
            return is_one_to_one and is_akin and source in self.typed and table.count(name) > 2
        return is_akin and table.count(source) < table.size

    def _is_product(self, name: str, sources: list[str]) -> bool:
        """Whether it is the product or ratio of two others, as tokens are of steps and batch size."""
        columns = self.some[[name, *sources]]
        if len(sources) != 2 or not all(is_numeric(columns[own]) for own in columns):
            return False
        value, one, other = np.log(
            columns.where(np.isfinite(columns) & (columns > 0)).dropna().to_numpy(float)
        ).T
        gaps = (value - one - other, value - one + other, value + one - other)
        return len(value) > 5 and min(map(np.ptp, gaps)) < 0.01

    def _decide(self, name: str) -> Verdict:
        votes = [self._by_name(name), self._by_place(name)]
        if name in self.typed:
            votes += self._by_levels(name)
        if sum(vote.weight for vote in votes) < 3:
            votes += self._by_design(name) if name in self.typed else self._by_draws(name)
        total = sum(vote.weight for vote in votes)
        named = self.verdicts[name]
        if total <= 0 and named.kind not in (None, Kind.SETTING):
            return named._replace(is_final=True)
        if total == 0:
            self.doubtful.append(name)
        is_setting = total > 0 or (total == 0 and name in self.typed and self._by_place(name).weight >= 0)
        agreeing = sorted(
            (vote for vote in votes if vote.weight * (1 if is_setting else -1) > 0), key=_strength
        )
        reason = listing(vote.reason for vote in agreeing[:2]) or "nothing shows that it was set"
        return Verdict(Kind.SETTING if is_setting else Kind.OUTCOME, reason)

    def _by_name(self, name: str) -> Vote:
        weight = vocab.lean(name) if self.verdicts[name].kind in (None, Kind.SETTING) else -2
        return Vote(weight, f"it is named like {'a setting' if weight > 0 else 'a measurement'}")

    @cached_property
    def _first_outcome(self) -> int:
        scores = [name for name in self._of(Kind.SCORE) if name not in self.open]
        costs = [name for name in self._of(Kind.OUTCOME) if name not in self.open]
        outcomes = [name for name in scores if vocab.metrics_in(name)] or scores or costs
        return self.place[outcomes[0]] if outcomes else len(self.place)

    @cached_property
    def _last_setting(self) -> int:
        named = [name for name in self._of(Kind.SETTING) if vocab.lean(name) > 1 or name not in self.open]
        return max((self.place[name] for name in named), default=-1)

    def _by_place(self, name: str) -> Vote:
        """People write the settings first. Where some follow a score, the order says nothing."""
        if self.place[name] < self._first_outcome:
            return Vote(1, "it stands before the scores")
        is_last = (
            self._last_setting < self._first_outcome and self._first_outcome > self.place[self.varying[0]]
        )
        return Vote(0 if not is_last else -1 if name in self.typed else -2, "it stands after the scores")

    def _by_levels(self, name: str) -> Iterator[Vote]:
        values, table = self.some[name], self.table
        if is_numeric(values):
            yield Vote(2 if is_a_ladder(values.to_numpy()) else 1, "it has few or round values")
        elif values.nunique() <= _MANY_LABELS or table.is_even(name) or self.verdicts[name].kind:
            yield Vote(1, "it holds labels")
        elif name not in self.rows.problems and table.frequencies(name).min() == 1:
            yield Vote(-1, "it has many rare labels")

    @cached_property
    def _candidates(self) -> list[str]:
        """The columns that may be part of the table's key, the likeliest first."""
        table, is_open = self.table, set(self.open)
        names = [name for name in self._of(*IDENTIFYING) if name not in is_open]
        names = [name for name in names if self.verdicts[name].kind is not Kind.SETTING or name in self.typed]
        undecided = [name for name in self.open if not self.verdicts[name].is_final]
        undecided += [name for name in self._of(Kind.SETTING) if name in is_open - set(undecided)]
        likely = [name for name in undecided if name in self.typed or table.is_even(name)][: 4 * _MOST_KEYS]
        likely.sort(key=self._plausibility, reverse=True)
        likely.sort(key=lambda name: (name not in self.typed, np.ptp(table.frequencies(name)) > 0))
        names = [*names, *likely, *([FILE] if table.count(FILE) > 1 else [])]
        # A seed or a file for every row tells them apart whatever the design.
        is_setting = {name for name in names if name != FILE and self.verdicts[name].kind is Kind.SETTING}
        return [name for name in names if table.count(name) < table.size or name in is_setting][:_MOST_KEYS]

    @cached_property
    def _grid(self) -> list[str]:
        return self.table.grid(self._candidates)

    def _has_no_room(self, name: str) -> bool:
        """Whether the other columns list every run by design, so that this one can only follow from them."""
        others = [other for other in self._candidates if other != name]
        if 2 * self.table.count(name) <= self.table.size:  # one of several draws, each run several times
            others = [other for other in others if other in self.typed or other not in self.open]
        if name in self._grid or set(others) <= set(self._of(Kind.REPLICATE)):
            return False
        return self.table.is_enumerated(self._grid) or self.table.is_enumerated(others)

    def _by_design(self, name: str) -> Iterator[Vote]:
        """The structure's vote on a column with typed values."""
        table, grid = self.table, self._grid
        settings = [other for other in self._chosen(Kind.SETTING) if other != name]
        ties = [
            other for other in settings if table.count(other) < table.size and table.determines([other], name)
        ]
        if name in grid and (table.is_even(name) or table.is_enumerated(grid)):
            yield Vote(2, "its levels are crossed with the other settings")
        elif not self._has_no_room(name):
            if table.is_even(name) and table.count(name) > 2:
                yield Vote(1, "its levels recur equally often")
        elif table.is_orthogonal(name, grid):
            yield Vote(2, "it is balanced against the other settings")
        elif any(table.count(other) == table.count(name) > 2 for other in ties):
            yield Vote(2, "it changes in step with another setting")
        elif not (ties and self._by_place(name).weight > 0):
            yield Vote(-2, "the other columns already form a grid")

    def _by_draws(self, name: str) -> Iterator[Vote]:
        """The structure's vote on a column that is either drawn at random or measured."""
        table, grid = self.table, self._grid
        if name in grid and len(grid) > 1 and table.count(name) <= _MANY_LABELS:
            yield Vote(1, "its levels are crossed with the other settings")
            return
        against = list(self._against_draws(name))
        yield from against
        draws = [other for other in grid if other in self.open and other not in self.typed]
        is_repeated_draw = 2 * table.count(name) <= table.size and any(
            FILLED * table.count(draw, name) <= table.count(draw) for draw in draws
        )
        if self._has_no_room(name) and not is_repeated_draw:
            yield Vote(-2, "the other columns already form a grid")
            if not against and table.count(name) >= _ENOUGH_DRAWS and self._by_place(name).weight > 0:
                yield Vote(1, "its values are spread like random draws")

    def _against_draws(self, name: str) -> Iterator[Vote]:
        """A random search draws each setting evenly, and without regard to the others."""
        values = self.some[name]
        if not is_uniform(values):
            yield Vote(-1, "its values are not spread like random draws")
        settings = [other for other in self._of(Kind.SETTING, Kind.GROUP) if self.verdicts[other].is_final]
        if settings and is_predictable(values, [self.some[other] for other in settings[:_MOST_KEYS]]):
            yield Vote(-1, "it depends on the settings")
        elif settings and self._follows_the_score(name):
            yield Vote(-1, "it rises and falls with the score")


def _strength(vote: Vote) -> int:
    return -abs(vote.weight)
