"""Runs that collapsed: those whose score lies far below the rest of their group.

The scores propose the cuts: below a pile at the floor, or where everything further down is far out. The
settings only veto a cut that would pass off an ordinary large effect of one factor as a failure.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from sweepstats.arrays import Bools, Floats, Ints
from sweepstats.design import runs

FEWEST_TRAINED = 5
"""Or a majority, of three at least."""
FAR = 2.0
"""Far out is this many interdecile ranges below the lowest decile of those that trained: 6.4 sd if normal."""
LOWEST_DECILE = 0.9
"""Counted from the best score."""
SMALL_SAMPLE = 8
"""With this few that trained, it is twice as far."""
PILE_WIDTHS = (0.05, 0.025, 0.01)
"""As shares of the distance from the floor to the upper quartile."""
LEAST_LOSS = 0.1
"""The share of the score that a collapsed run loses. Less is an outlier, however precise the rest are."""
LARGE_LOSS = 0.25
"""The share of the score that a whole level, or most of the runs, must lose to count as collapsed."""
UNLIKE = 5.0
"""The ratio of spreads past which two sets of scores are not one set and its shifted copy."""


def find_collapsed(merit: Floats, group: Ints, run: Ints, factors: Sequence[Ints]) -> Bools:
    """All are (scores,). merit: the score, with higher as better. factors: each one's level numbers."""
    collapsed, low = np.zeros((2, len(merit)), dtype=bool)
    if len(distinct := np.unique(merit)) < 3:
        return collapsed
    least = 2 * np.diff(distinct).min()  # Scores that tie have a spread below their resolution, not none.
    ranked = [rows[np.argsort(-merit[rows], kind="stable")] for rows in runs.members(group)]
    ranked = [rows for rows in ranked if len(rows) > 3]
    groups = [(merit[rows], [codes[rows] for codes in factors]) for rows in ranked]
    sizes = [_n_trained(*one, least) for one in groups]
    if any(size < len(rows) for size, rows in zip(sizes, ranked, strict=True)):
        usual = _usual_spread(groups, sizes)
        for rows, size, one in zip(ranked, sizes, groups, strict=True):
            size = _n_trained(*one, least, usual) if size < len(rows) and usual else size
            collapsed[rows[size:]] = True
            low[rows] = one[0] < _quantile(one[0], 0.9, size)
    # A model that collapsed on most groups has also collapsed wherever else it is among the worst.
    return collapsed | (low & (runs.means(run, collapsed.astype(float)) > 0.5)[run])


def _n_trained(scores: Floats, factors: Sequence[Ints], least: float, usual: float = 0.0) -> int:
    """The fewest of one group's best scores that a cut sets apart from the rest. scores: best first."""
    piles, effect = set(_pile_cuts(scores)), 0
    for size in sorted({*_far_cuts(scores, least, usual), *piles}):
        if _is_an_effect(scores, size, factors):
            effect = size
        # A fence ignores the lowest decile, so just past an effect's step it finds that same step again.
        elif size in piles or effect <= LOWEST_DECILE * (size - 1):
            return size
    return len(scores)


def _usual_spread(groups: Sequence[tuple[Floats, Sequence[Ints]]], sizes: Sequence[int]) -> float:
    """The typical group's interdecile range among the runs that trained, as a share of their median.

    One group's scores may lie close together by chance, or because it is easy.
    """
    swept = (
        _quantile(scores, np.array([0.1, 0.5, 0.9]), size)
        for (scores, factors), size in zip(groups, sizes, strict=True)
        if any(map(np.ptp, factors))
    )
    shares = [(highest - lowest) / abs(typical) for highest, typical, lowest in swept if typical]
    return float(np.median(shares)) if len(shares) > 1 else 0.0


def _far_cuts(scores: Floats, least: float, usual: float) -> Ints:
    """The numbers of best scores from which the next one is far out. scores: best first."""
    at_ceiling = int(np.sum(scores == scores[0])) - 1  # They would make any other score look far out.
    half = len(scores) / 2 - at_ceiling
    fewest = max(3, min(FEWEST_TRAINED, len(scores) // 2 + 1), len(scores) // 4 - at_ceiling)
    scores = scores[at_ceiling:]
    sizes = np.arange(fewest, len(scores))
    highest, typical, lowest = (_quantile(scores, share, sizes) for share in (0.1, 0.5, LOWEST_DECILE))
    # The spread of a few scores is uncertain, and the best few of any sample may lie close together.
    far = FAR * (1 + (SMALL_SAMPLE / sizes) ** 2) * np.maximum(FEWEST_TRAINED / sizes, 1) ** 2
    fence = far * np.maximum(highest - lowest, np.maximum(usual * np.abs(typical), least))
    loss = np.where(sizes < half, LARGE_LOSS, LEAST_LOSS) * np.abs(typical)
    return at_ceiling + sizes[(lowest - scores[sizes] > fence) & (typical - scores[sizes] > loss)]


def _pile_cuts(scores: Floats) -> Iterator[int]:
    """The number of scores above a pile at the floor that is three times as dense as any other range."""
    reach, rising = _quantile(scores, 0.25, len(scores)) - scores[-1], scores[::-1]
    for width in reach * np.array(PILE_WIDTHS if reach > 0 else ()):
        pile = int(np.searchsorted(rising, rising[0] + width, side="right"))
        rest = rising[pile:]
        if pile >= max(6, len(scores) / 10) and len(np.unique(rest)) > 2 * FEWEST_TRAINED:
            densest = (np.searchsorted(rest, rest + width, side="right") - np.arange(len(rest))).max()
            if pile >= 3 * densest:
                yield len(rest)
                return


def _is_an_effect(scores: Floats, size: int, factors: Sequence[Ints]) -> bool:
    """Whether the scores past `size` are just the lower levels of a factor, which a regression can follow."""
    trained, lost = scores[:size], scores[size:]
    typical, lone = np.median(trained), 0
    for codes in factors:
        left = np.unique(codes[:size])
        whole = ~np.isin(codes[size:], left)
        by_level = whole.mean() >= 0.8 and len(np.unique(codes)) <= len(codes) / 2
        if by_level and typical - lost[0] < LARGE_LOSS * abs(typical):
            return True
        if len(left) == 1 and whole.any():
            lone += 1
            spreads = sorted(np.ptp(np.quantile(part, [0.1, 0.9])) for part in (trained, lost))
            if len(np.unique(codes)) > 2 or not whole.all() or spreads[1] <= UNLIKE * spreads[0]:
                return True
    return lone > 1 or lone == sum(bool(np.ptp(codes)) for codes in factors) > 0


def _quantile(scores: Floats, share: float | Floats, size: int | Ints) -> Floats:
    """The score that this share of the best `size` scores exceed. scores: best first."""
    return np.interp(share * (np.asarray(size) - 1), np.arange(len(scores)), scores)
