"""The columns that tell no two configurations apart, because the design fixes their values."""

from collections.abc import Iterator

from sweepstats.ingest import vocabulary as vocab
from sweepstats.ingest.kinds import of_kind, some_rows
from sweepstats.ingest.measured import is_odd
from sweepstats.ingest.reasons import Reason, follows_from
from sweepstats.ingest.roles.candidates import MOST_KEYS
from sweepstats.ingest.roles.structure import Structure
from sweepstats.ingest.rows import Rows
from sweepstats.ingest.values import is_numeric
from sweepstats.ingest.vocabulary import Kind

_FEW_LABELS = 5
_NEARLY_ALL = 0.9


def find_descriptions(
    rows: Rows, settings: list[str], unsure: list[str], context: list[str], response: str
) -> dict[str, Reason]:
    """Those of the settings and of the `unsure` columns that the others fix, the least credible first.

    `context`: the groups, strata, replicate and checkpoint. A usual hyperparameter always stays.
    """
    names = dict.fromkeys([*settings, *unsure] if settings else ())
    suspects = [name for name in names if vocab.lean(name) < 2 and not rows.is_declared(name)]
    if not suspects:
        return {}
    design, found = _Design(rows, settings, context, response), dict[str, Reason]()
    sure = [name for name in design.planned if name not in unsure]
    for name in sorted(suspects, key=lambda own: (design.looks_set(own), -design.places[own])):
        others = [own for own in sure if own != name and own not in found][:MOST_KEYS]
        keys = list(design.keys(name, others)) if others else []
        if others and name in unsure and vocab.lean(name) < 0 and not is_numeric(rows.data[name]):
            keys.append([*others, *context])  # a script's version
        if key := next((own for own in keys if design.table.determines(own, name)), None):
            found[name] = follows_from(*key)
    return found


class _Design:
    def __init__(self, rows: Rows, settings: list[str], context: list[str], response: str) -> None:
        some = some_rows(rows.data)
        self.table, self.places, self._context = Structure(rows), rows.positions, context
        self._strata = [name for name in context if rows.kinds[name] in (Kind.GROUP, Kind.PER)]
        self._texts = {name for name in some if not is_numeric(some[name])}
        self._labels = {name for name in settings if name in self._texts and not some[name].hasnans}
        self.planned = [own for own in settings if own in self._texts or not is_odd(some[own].to_numpy())]
        """The settings other than random draws, which fix any column by chance."""
        results = [
            own for own in of_kind(rows, Kind.SCORE, Kind.OUTCOME) if vocab.kind_of(own) is rows.kinds[own]
        ]
        later = [
            self.places[own] for own in [response, *results] if self.places[own] > self.places[settings[0]]
        ]
        self._end_of_settings = min(later, default=max(self.places.values()) + 1)

    def looks_set(self, name: str) -> bool:
        if name in self._texts:
            return self.places[name] < self._end_of_settings
        return name in self.planned and not (vocab.is_tally(name) or vocab.is_size(name))

    def keys(self, name: str, others: list[str]) -> Iterator[list[str]]:
        """The sets of columns that leave it nothing to say, if they fix it."""
        table, labels = self.table, [own for own in others if own in self._labels]
        for label in labels:
            fixed = [own for own in [name, *others] if own != label and table.determines([label], own)]
            if table.grid(fixed)[1:] or (name in fixed and not self._is_a_trait(name, label)):
                continue
            # Its trait, or what was tuned for it on each dataset.
            yield from ([label], [label, *self._strata])
            if vocab.is_method(label) and table.count(label) >= _NEARLY_ALL * table.count(name, *others):
                yield others  # a leaderboard that has a few of its models twice
        if not self.looks_set(name):  # what each run of a planned design recorded
            yield from ([label, *self._context] for label in labels if 2 * table.count(label) <= table.size)
            if len(grid := table.grid([*self._context, *others])) > 1:
                yield grid

    def _is_a_trait(self, name: str, label: str) -> bool:
        """Otherwise two settings were changed together, which the audit reports as confounded."""
        levels = self.table.count(label)
        is_coarser = levels > self.table.count(name) and (levels > _FEW_LABELS or not self.looks_set(name))
        is_swept = name not in self._texts and self.looks_set(name) and levels == self.table.count(name)
        return is_coarser or vocab.is_model(label) or (vocab.is_method(label) and not is_swept)
