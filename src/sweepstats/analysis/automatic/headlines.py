"""Each factor's shape and test, and the two levels between which its effect is best told."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from sweepstats.analysis.automatic.margins import Margins, amounts
from sweepstats.arrays import Floats
from sweepstats.design.automatic.encoding import Curve
from sweepstats.design.automatic.knots import clearly_better
from sweepstats.models.inference import Test

ALPHA = 0.05
STRONG_P = 0.01
VISIBLE_SHARE = 0.1
DOMINANT_SHARE = 2 / 3


@dataclass(frozen=True)
class Headline:
    """`row @ beta` is the response at `end` less that at `start`."""

    shape: str
    start: Any
    end: Any
    row: Floats
    test: Test
    peaks: bool = False
    """Whether the best level is inside the range."""
    needs_bends: bool = False
    """Whether a straight line would mislead."""


def hypothesis(margins: Margins, factor: str) -> Floats:
    """All the factor's terms, less further bends on which the groups disagree: they only blunt the test."""
    encoding, terms = margins.effects[factor].encoding, margins.terms(factor)
    further = list(range(2, 1 + encoding.n_bends)) if isinstance(encoding, Curve) else []
    if further and margins.plan.groups.random and margins.test(terms[further]).p_value >= STRONG_P:
        return np.delete(terms, further, axis=0)
    return terms


def headline(margins: Margins, factor: str) -> Headline:
    """A straight line is read from its lowest level to its highest; anything else from worst to best."""
    encoding, test = margins.effects[factor].encoding, margins.test(hypothesis(margins, factor))
    if isinstance(encoding, Curve):
        levels, (curved, needs_bends) = amounts(encoding, 21), _curvature(margins, encoding, test)
        if not curved:
            span = np.diff(encoding.columns([levels[0], levels[-1]])[:, 0])
            return Headline("linear", levels[0], levels[-1], span * margins.terms(factor)[0], test)
    else:
        levels, curved, needs_bends = list(encoding.levels), False, False
    rows = margins.rows(factor, levels)
    merit = rows @ margins.fit.beta * margins.direction
    start, end = (int(merit.argmin()), int(merit.argmax())) if len(levels) > 2 and np.ptp(merit) else (0, 1)
    shape, peaks = "curved" if curved else "categorical", 0 < end < len(levels) - 1
    return Headline(shape, levels[start], levels[end], rows[end] - rows[start], test, peaks, needs_bends)


def _curvature(margins: Margins, curve: Curve, test: Test) -> tuple[bool, bool]:
    """Whether the data show a curve, and whether it is so strong that a straight line would mislead."""
    if not curve.n_bends:
        return False, False
    fixed, places = margins.plan.fixed, margins.places[curve.factor][: 1 + curve.n_bends]
    p_value = margins.test(margins.terms(curve.factor)[1 : 1 + curve.n_bends]).p_value
    sizes = margins.fit.beta[places] ** 2 * [curve.spread**2, *[1] * curve.n_bends]
    share = sizes[1:].sum() / max(sizes.sum(), 1e-300)
    curved = curve.knots is not None or p_value < ALPHA
    curved |= test.p_value < ALPHA and not curve.apart and share > 0.5
    if not curved and share > VISIBLE_SHARE and margins.plan.groups.random:
        # Groups that bend by different amounts leave the average bend in doubt, but not that there is one.
        straight = np.delete(fixed.matrix, [margins.main_places.index(at) for at in places[1:]], axis=1)
        y = margins.fit.working()[0]
        curved = clearly_better(straight, fixed.matrix, y, fixed.run, margins.plan.groups.finest)
    return curved, curved and (p_value < STRONG_P or share > DOMINANT_SHARE)
