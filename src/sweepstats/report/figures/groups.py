"""The style of each group or method, which is the same in every figure of a report."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import count

import pandas as pd

from sweepstats.report.figures.style import MOST_COLOURS, Style, nth_style
from sweepstats.tables.answers import CURVES, GROUP_CHANGES
from sweepstats.tables.models import GROUP_EFFECTS
from sweepstats.tables.results import Results
from sweepstats.tables.selection import METHODS, TUNING_CURVES


def group_styles(results: Results, group: str) -> dict[str, Style]:
    sources = ((CURVES, "group_level"), (GROUP_EFFECTS, "level"), (GROUP_CHANGES, "level"))
    return _styles((results[table][results[table]["group"] == group], column) for table, column in sources)


def method_styles(results: Results) -> dict[str, Style]:
    return _styles((results[table], "method") for table in (METHODS, TUNING_CURVES))


def _styles(sources: Iterable[tuple[pd.DataFrame, str]]) -> dict[str, Style]:
    """A style for each level that is ever shown among few enough others to be told apart by colour.

    The levels that are shown most often take the first and clearest colours. Once those run out, a level
    takes the first style that none of the levels drawn beside it has.
    """
    beside: dict[str, set[str]] = defaultdict(set)
    shown = Counter[str]()
    for table, column in sources:
        rows = table[["analysis", "stratum", column]].dropna().drop_duplicates()
        names = rows[column].to_numpy()
        for at in rows.groupby(["analysis", "stratum"], sort=False).indices.values():
            for name in names[at] if len(at) <= MOST_COLOURS else ():
                beside[name].update(names[at])
                shown[name] += 1
    chosen: dict[str, int] = {}
    for turn, name in enumerate(sorted(beside, key=lambda name: (-shown[name], name))):
        taken = {chosen.get(other) for other in beside[name]}
        chosen[name] = turn if turn < MOST_COLOURS else next(i for i in count() if i not in taken)
    return {name: nth_style(index) for name, index in chosen.items()}
