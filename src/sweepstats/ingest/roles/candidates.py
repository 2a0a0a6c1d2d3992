"""A table's varying columns while their kinds are being settled."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from sweepstats.ingest import vocabulary as vocab
from sweepstats.ingest.kinds import some_rows, varies
from sweepstats.ingest.measured import is_odd, looks_typed
from sweepstats.ingest.reasons import Basis, Reason
from sweepstats.ingest.roles.appearance import Verdict
from sweepstats.ingest.roles.structure import Structure
from sweepstats.ingest.rows import Rows
from sweepstats.ingest.values import is_numeric
from sweepstats.ingest.vocabulary import Kind

MOST_KEYS = 40
"""A column is compared with at most this many others, so that the work grows slowly with their number."""
ENOUGH_DRAWS = 20
_LAST_MEASURED = Verdict(Kind.SCORE, Reason("it is the last column of measurements", Basis.PLACE))
_MOST_SCORES = 12


class Candidates:
    def __init__(self, rows: Rows, verdicts: Mapping[str, Verdict]) -> None:
        self.rows, self.table, self.some = rows, Structure(rows), some_rows(rows.data)
        self.verdicts = dict(verdicts)
        self.doubtful: list[str] = []
        self.varying = [name for name in rows.data if varies(rows.data[name])]
        self._at = {name: at for at, name in enumerate(self.varying)}
        self.typed = {name for name in self.varying if self._is_typed(name)}
        """The columns with labels, or with numbers that a person would type."""
        self.odd = {name for name in self.typed if self._is_odd(self.some[name])}
        """Those of them whose numbers could as well be small counts, or rounded measurements."""
        self._guess_a_score()
        self.measured = [name for name in self.of(Kind.SCORE) if name not in self.typed]
        self._costs = [name for name in self.of(Kind.OUTCOME) if name not in self.typed]
        self.open = dict.fromkeys(name for name in self.varying if self._is_open(name))
        """The columns that the evidence is to decide on, in order."""
        settled = [name for name in self.varying if name not in self.open]
        scores = [name for name in settled if self.verdicts[name].kind is Kind.SCORE]
        costs = [name for name in settled if self.verdicts[name].kind is Kind.OUTCOME]
        flags = [name for name in costs if not is_numeric(self.some[name])]  # `success`
        named = [name for name in settled if name in {*scores, *flags} and vocab.metrics_in(name)]
        outcomes = named or scores or costs
        self._last_setting = -1
        self._first_outcome = self._at[outcomes[0]] if outcomes else len(self._at)
        settings = [name for name in self.of(Kind.SETTING) if vocab.lean(name) > 1 or name not in self.open]
        sides = [self._at[name] < self._first_outcome for name in self.of(Kind.SETTING) if name in self.typed]
        self._is_ordered = self._first_outcome > max((self._at[name] for name in settings), default=0)
        self._is_ordered &= 2 * sum(sides) >= len(sides) and not _is_alphabetical(list(rows.data))
        known = [
            self._at[name] for name in self.of(Kind.SETTING) if name in self.typed or vocab.lean(name) > 1
        ]
        self._scores_lead = Kind.INPUT not in rows.kinds.values() and len(known) > 1 and bool(scores)
        self._scores_lead = self._scores_lead and self._at[scores[-1]] < known[0]
        last = max((at for at in known if self._scores_lead or at < self._first_outcome), default=np.inf)
        self._first_cost = min((self._at[own] for own in self._costs if self._at[own] > last), default=np.inf)
        self._likely = sorted((name for name in self.open if name in self.typed), key=self.plausibility)[::-1]
        self._known = [name for name in settled if self.verdicts[name].kind not in (Kind.SCORE, Kind.OUTCOME)]

    def of(self, *kinds: Kind | None) -> list[str]:
        return [name for name in self.varying if self.verdicts[name].kind in kinds]

    def undecided(self) -> list[str]:
        return [name for name in self.open if not self.verdicts[name].is_final]

    def chosen(self, *kinds: Kind) -> list[str]:
        """The columns that are known to be of these kinds, and the open ones that look chosen."""
        known = [name for name in self._known if self.verdicts[name].kind in kinds]
        likely = [
            name
            for name in self._likely[: 4 * MOST_KEYS]
            if not self.verdicts[name].is_final or self.verdicts[name].kind in kinds
        ]
        return [*known, *likely][:MOST_KEYS]

    def precedes_scores(self, name: str) -> bool:
        return self._at[name] < self._first_outcome

    def side(self, name: str) -> int:
        """1 on the settings' side of the scores, and -1 on the other; 0 if known settings stand on both.

        Nor does a place say anything between the timings and the scores, or for a setting that only later
        runs have, which is appended to the table.
        """
        if self.precedes_scores(name) or self._scores_lead:
            return int(name in self.typed or self._at[name] < self._first_cost)
        is_appended = name in self.typed and self.lean(name) > 0 and pd.isna(self.rows.data[name].iloc[0])
        return -1 if self._is_ordered and not is_appended and self._at[name] > self._last_setting else 0

    def found_setting(self, name: str) -> None:
        """One that stands between two scores shows that the place of the columns before it says nothing."""
        if name not in self.doubtful and any(self._at[own] > self._at[name] for own in self.measured):
            self._last_setting = max(self._last_setting, self._at[name])

    def is_among_settings(self, name: str) -> bool:
        """Whether both of its neighbours are named like settings, or it and some column on each side."""
        at = self._at[name]
        reach = MOST_KEYS if self.lean(name) > 0 and not vocab.is_size(name) else 1
        end = None if self._scores_lead else self._first_outcome
        sides = self.varying[max(at - reach, 0) : at], self.varying[at + 1 : end][:reach]
        return all(any(self.lean(other) > 0 for other in own) for own in sides)

    def is_spelled_out(self, name: str) -> bool:
        """Whether each run's name gives it a value, as `lr0.1_dw0.5` does `dw`."""
        pattern = rf"(?i)(?<![a-z]){re.escape(name[:30])}[=_ -]?\d"
        labels = (self.some[own].dropna()[:20] for own in self.of(Kind.NAME)[:MOST_KEYS])
        return any(not is_numeric(own) and all(re.search(pattern, one) for one in own) for own in labels)

    def lean(self, name: str) -> int:
        if self.verdicts[name].kind in (None, Kind.SETTING):
            return vocab.lean(name)
        return 0 if self._may_be_clipping(name) and not self.verdicts[name].is_final else -2

    def plausibility(self, name: str) -> tuple[bool, bool, int, int, int]:
        """Higher for a likelier setting."""
        return name in self.typed, not vocab.is_size(name), self.side(name), self.lean(name), -self._at[name]

    def follows_a_score(self, name: str) -> bool:
        ranks = self.some[name].rank()
        with np.errstate(all="ignore"):
            return any(abs(ranks.corr(self.some[own].rank())) > 0.95 for own in self.measured[:_MOST_SCORES])

    def _is_typed(self, name: str) -> bool:
        return not is_numeric(self.some[name]) or looks_typed(self.some[name].to_numpy())

    @staticmethod
    def _is_odd(values: pd.Series) -> bool:
        levels = values.dropna().unique()
        if not is_numeric(values) or not is_odd(levels):
            return False
        return len(levels) > min(5, len(values) / 3) or any(float(f"{own:.2g}") != own for own in levels)

    def _guess_a_score(self) -> None:
        """If nothing is named like a score or a cost, the last column of measurements is the best guess."""
        numbers = [name for name in self.of(None, Kind.SETTING) if name not in self.typed]
        guesses = [name for name in numbers if not self.verdicts[name].is_final and vocab.lean(name) < 2]
        if guesses and not self.of(Kind.SCORE, Kind.OUTCOME) and Kind.SCORE not in self.rows.kinds.values():
            self.verdicts[guesses[-1]] = _LAST_MEASURED

    def _may_be_clipping(self, name: str) -> bool:
        """A `grad_norm` between two settings may be where gradients are clipped."""
        at = self._at[name]
        beside = self.varying[at - 1 : at + 2 : 2] if at and "norm" in vocab.words(name) else []
        return sum(vocab.lean(other) > 0 for other in beside) == 2

    def _is_open(self, name: str) -> bool:
        """`time_mask`, `kl_loss` or `device` is open too, if it has typed values and precedes the scores."""
        kind, _, is_final = self.verdicts[name]
        if is_final or kind is Kind.NAME:
            return False
        if kind in (None, Kind.SETTING):
            return True
        if "norm" in vocab.words(name) and kind is Kind.OUTCOME:
            return self._may_be_clipping(name)
        measured = self.measured or self._costs
        precedes = bool(measured) and self._at[name] < self._at[measured[0]]
        if not precedes or name not in self.typed:
            return False
        if kind is Kind.OUTCOME and name in self.odd:
            return False
        return self.table.is_even(name) or (kind is Kind.SCORE and self.table.frequencies(name).min() > 2)


def _is_alphabetical(names: list[str]) -> bool:
    """The places of columns that were sorted by name say nothing."""
    return len(names) > 5 and names in (sorted(names), sorted(names, key=str.casefold))
