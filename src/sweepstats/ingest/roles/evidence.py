"""Whether a column was set or measured, where nothing declares it.

Each piece of evidence is a vote, positive for a setting and negative for an outcome. The table's structure
counts twice as much as a column's place, look or name. A narrow lead among weak votes settles nothing.
"""

from collections.abc import Iterator
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from sweepstats.ingest.kinds import IDENTIFYING
from sweepstats.ingest.measured import basis, is_a_ladder, is_flat, is_predictable, is_uniform
from sweepstats.ingest.reasons import Reason
from sweepstats.ingest.roles.appearance import Verdict
from sweepstats.ingest.roles.candidates import ENOUGH_DRAWS, MOST_KEYS, Candidates
from sweepstats.ingest.roles.structure import FILE, FILLED
from sweepstats.ingest.values import is_numeric
from sweepstats.ingest.vocabulary import Kind, is_size
from sweepstats.wording import listing

_FEW_LEVELS, _MANY_LEVELS = 5, 20
_DECISIVE = 3
"""A total that the structure cannot overturn, so that it need not be worked out."""
_CROSSED = "its levels are crossed with the other settings"


class Vote(NamedTuple):
    weight: int
    reason: str


_DRAWN = Vote(1, "its values are spread like random draws")
_AMONG = Vote(2, "it stands among the settings")
_NO_ROOM = Vote(-2, "the other columns already form a grid")


class Evidence:
    def __init__(self, columns: Candidates) -> None:
        self.columns, self.table = columns, columns.table
        self._undecided = sorted(columns.undecided(), key=columns.plausibility, reverse=True)
        self._known = [name for name in columns.of(*IDENTIFYING) if name not in columns.open]
        self._replicates = set(columns.of(Kind.REPLICATE))
        self._context = {FILE, *columns.of(Kind.GROUP, Kind.PER, Kind.CHECKPOINT)}
        self._settings = [name for name in self._known if self._kind(name) in (Kind.SETTING, Kind.GROUP)]
        self._basis = cache(lambda name: basis(columns.some[name]))
        self._has_declared = Kind.INPUT in columns.rows.kinds.values()

    def settle(self) -> None:
        for name in self._undecided:
            self.columns.verdicts[name] = verdict = self._decide(name)
            if verdict.kind is Kind.SETTING:
                self._settings.append(name)
                self.columns.found_setting(name)

    def _kind(self, name: str) -> Kind | None:
        return self.columns.verdicts[name].kind

    def _decide(self, name: str) -> Verdict:
        columns = self.columns
        is_typed, side, lean = name in columns.typed, columns.side(name), columns.lean(name)
        named = Vote(lean, f"it is named like {'a setting' if lean > 0 else 'a measurement'}")
        votes = [named, self._by_place(name), *self._by_values(name)]
        if lean < 2 and self._varies_between_repeats(name):
            votes.append(Vote(-_DECISIVE - 1, "it varies between the repeats of a configuration"))
        elif abs(_total(votes)) < _DECISIVE and (is_typed or _total(votes) >= 0):
            votes += self._by_design(name) if is_typed else self._by_draws(name)
        total = _total(votes)
        if total <= 0 and self._kind(name) not in (None, Kind.SETTING):
            return columns.verdicts[name]._replace(is_final=True)
        # An adaptive search ties its draws together, so that they look measured.
        is_enclosed = (
            _AMONG in votes
            and -_DECISIVE < total < 0
            and _NO_ROOM not in votes
            and not is_size(name)
            and lean >= 0
        )
        if is_enclosed or not _is_settled(votes, lean > 0 or (is_typed and name not in columns.odd)):
            columns.doubtful.append(name)
        sign = 1 if total > 0 or (total == 0 and side >= 0 and (is_typed or lean > 0)) else -1
        agreeing = sorted(
            (vote for vote in votes if sign * vote.weight > 0), key=lambda vote: -abs(vote.weight)
        )
        reason = listing(vote.reason for vote in agreeing[:2]) or "nothing shows that it was set"
        return Verdict(Kind.SETTING if sign > 0 else Kind.OUTCOME, Reason(reason))

    def _by_place(self, name: str) -> Vote:
        side, is_typed = self.columns.side(name), name in self.columns.typed
        if side > 0 and not is_typed and self.columns.is_among_settings(name):
            return _AMONG
        where = f"it stands {'before' if self.columns.precedes_scores(name) else 'after'} the scores"
        return Vote(-2 if side < 0 and not is_typed else side, where)

    def _by_values(self, name: str) -> Iterator[Vote]:
        values, table = self.columns.some[name], self.table
        if self.columns.precedes_scores(name) and self.columns.is_spelled_out(name):
            yield Vote(2, "the runs' names spell it out")
        if name not in self.columns.typed:
            if self._has_declared:
                yield Vote(-2, "the file declares its settings, and this is none of them")
        elif name in self.columns.odd:
            return
        elif is_numeric(values):
            yield Vote(2 if is_a_ladder(values.to_numpy()) else 1, "it has round values")
        elif self.columns.side(name) < 0 and values.nunique() > max(_FEW_LEVELS, FILLED * len(values)):
            yield Vote(-1, "it has another text for each row")
        elif values.nunique() <= _MANY_LEVELS or self.columns.lean(name) > 0 or table.is_even(name):
            yield Vote(1, "it holds labels")
        elif name not in self.columns.rows.problems and table.frequencies(name).min() == 1:
            yield Vote(-1, "it has many rare labels")

    def _varies_between_repeats(self, name: str) -> bool:
        """Whether each configuration was run once with each seed, and this column changes with the seed."""
        table = self.table
        is_late = not self.columns.precedes_scores(name)
        if not is_late and (not is_numeric(self.columns.some[name]) or table.count(name) <= _FEW_LEVELS):
            return False
        looks_planned = not is_late and name in self.columns.typed and table.is_even(name)
        for seed in () if looks_planned else self._replicates:
            shared = [own for own in self._undecided[:MOST_KEYS] if table.is_crossed([own], seed)]
            key = [own for own in [*self._known, *shared] if own not in (name, seed)]
            runs = table.count(*key, seed)
            is_once = runs >= 0.9 * table.count(*key, seed, name)
            changes = table.count(*key, name) >= FILLED * runs
            changes |= is_late and table.count(*key) < table.count(*key, name) and runs == table.size
            if key and table.is_crossed(key, seed) and is_once and changes:
                return True
        return False

    @cached_property
    def _key(self) -> list[str]:
        """The columns that may be part of the table's key, the likeliest first."""
        table, typed = self.table, self.columns.typed
        known = [name for name in self._known if self._kind(name) is not Kind.SETTING or name in typed]
        likely = [name for name in self._undecided[: 4 * MOST_KEYS] if name in typed or table.is_even(name)]
        likely.sort(key=lambda name: (name not in typed, np.ptp(table.frequencies(name)) > 0))
        # A seed or a file for every row tells the rows apart whatever the design.
        key = [
            name
            for name in [*known, *likely]
            if table.count(name) < table.size or self._kind(name) is Kind.SETTING
        ]
        return [*key[:MOST_KEYS], *([FILE] if 1 < table.count(FILE) < table.size else [])]

    @cached_property
    def _grid(self) -> list[str]:
        return self.table.grid(self._key)

    def _is_drawn(self, name: str) -> bool:
        return name in self.columns.open and name not in self.columns.typed

    def _has_no_room(self, name: str) -> bool:
        """Whether the other columns list every run by design, so that this one can only follow from them."""
        table, others = self.table, [other for other in self._key if other != name]
        if 2 * table.count(name) <= table.size:  # it may be one of several draws, each run several times
            others = [other for other in others if not self._is_drawn(other)]
        if name in self._grid or set(others) <= self._replicates:
            return False
        return table.is_enumerated(self._grid) or table.is_enumerated(others)

    def _by_design(self, name: str) -> Iterator[Vote]:
        """The structure's vote on a column with typed values."""
        table, grid = self.table, self._grid
        if name in self.columns.odd and set(grid) - self._context == {name} != set(grid):
            return  # whatever was measured once for each model recurs on each dataset
        if grid == [name] and self._settings and self._kind(name) is Kind.BOOKKEEPING:
            return  # a remark on each block of runs
        is_full = self.columns.precedes_scores(name) and table.is_full(grid)
        if name in grid and (table.is_even(name) or is_full or table.is_enumerated(grid)):
            yield Vote(2, _CROSSED)
        elif self.columns.precedes_scores(name) and self._completes_the_key(name):
            yield Vote(2, "it alone tells some of the rows apart")
        elif not self._has_no_room(name):
            if table.is_even(name) and table.count(name) > 2:
                yield Vote(1, "its levels recur equally often")
        elif table.is_orthogonal(name, grid):
            yield Vote(2, "it is balanced against the other settings")
        else:
            others = [other for other in self.columns.chosen(Kind.SETTING) if other != name]
            ties = [own for own in others if table.count(own) < table.size and table.determines([own], name)]
            if any(table.count(own) == table.count(name) > 2 for own in ties if own in self._settings):
                yield Vote(2, "it changes in step with another setting")
            elif not (ties and self.columns.side(name) > 0) and self._may_be_measured(name):
                yield _NO_ROOM

    def _completes_the_key(self, name: str) -> bool:
        """Whether no two rows are alike with it, and many are without it."""
        others = [own for own in self._key if own != name]
        return (
            self.table.count(*others) <= FILLED * self.table.size == FILLED * self.table.count(name, *others)
        )

    def _may_be_measured(self, name: str) -> bool:
        """Runs record numbers and flags. Another label is recorded only if its place or its name says so."""
        columns, values = self.columns, self.columns.some[name].dropna()
        if is_numeric(values) or values.str.lower().isin(["true", "false"]).all():
            return True
        return min(columns.side(name), columns.lean(name)) < 0

    def _by_draws(self, name: str) -> Iterator[Vote]:
        """The structure's vote on a column that is either drawn at random or measured."""
        table = self.table
        if name in self._grid and len(self._grid) > 1 and table.count(name) <= _MANY_LEVELS:
            yield Vote(1, _CROSSED)
            return
        against = list(self._against_draws(name))
        yield from against
        is_repeated_draw = 2 * table.count(name) <= table.size and any(
            FILLED * table.count(draw, name) <= table.count(draw)
            for draw in filter(self._is_drawn, self._grid)
        )
        if self._has_no_room(name) and not is_repeated_draw:
            yield _NO_ROOM
        could_be_drawn = not against and table.count(name) >= ENOUGH_DRAWS and self.columns.side(name) >= 0
        values = self.columns.some[name]
        may_be_an_id = self.columns.lean(name) < 1 and values.min() >= 1000 and not (values % 1).any()
        if could_be_drawn and not may_be_an_id and is_flat(values):
            yield _DRAWN

    def _against_draws(self, name: str) -> Iterator[Vote]:
        """A random search draws each setting evenly, and without regard to the others."""
        some, settings = self.columns.some, self._settings[:MOST_KEYS]
        if not (is_even := is_uniform(some[name])) and not (
            self._is_adaptive and self.columns.lean(name) > 0
        ):
            yield Vote(-1, "its values are not spread like random draws")
        if self._depends(name, settings):
            # Of two unknown columns that both look drawn, either may have been computed from the other.
            known = [own for own in settings if not self._is_drawn(own) or self.columns.lean(own) > 1]
            is_named = self.columns.lean(name) > 0 and not is_size(name)
            is_clear = not is_named and (is_size(name) or not is_even or self._depends(name, known))
            yield Vote(-2 if is_clear else -1, "it depends on the settings")
        elif settings and self.columns.follows_a_score(name):
            yield Vote(-1, "it rises and falls with the score")

    @cached_property
    def _is_adaptive(self) -> bool:
        """Whether even a known setting, such as the learning rate, was drawn unevenly."""
        columns = self.columns
        known = [name for name in columns.open if self._is_drawn(name) and columns.lean(name) > 1]
        return not all(is_uniform(columns.some[name]) for name in known)

    def _depends(self, name: str, others: list[str]) -> bool:
        return bool(others) and is_predictable(self.columns.some[name], list(map(self._basis, others)))


def _total(votes: list[Vote]) -> int:
    return sum(vote.weight for vote in votes)


def _is_settled(votes: list[Vote], looks_chosen: bool) -> bool:
    """A lead of one needs the strongest vote behind it, or none against it and values that agree."""
    total = _total(votes)
    weights = [vote.weight * np.sign(total) for vote in votes]
    if abs(total) > 1 or max(weights) > max(1, -min(weights)):
        return True
    return total != 0 and min(weights) >= 0 and (total < 0 or looks_chosen or _DRAWN in votes)
