"""The left side of a formula as the numbers that its family needs."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sweepstats.arrays import Bools, Floats
from sweepstats.design.bounds import shares
from sweepstats.errors import FitError, SweepError
from sweepstats.formula import values
from sweepstats.formula.coding import Labels, as_numbers, find, learn, spell
from sweepstats.formula.syntax import Node
from sweepstats.formula.values import Value
from sweepstats.formula.variables import variable
from sweepstats.wording import level, listing


@dataclass(frozen=True)
class Response:
    y: Floats
    """A proportion for the binomial; the class's place in `classes` for the multinomial."""
    trials: Floats | None = None
    classes: tuple[str, ...] = ()
    note: str = ""
    """How the column was read, where there was a choice."""


def read_response(
    name: str, left: Sequence[tuple[Node, Value]], family: str, trials: Floats | None, weights: Floats | None
) -> Response:
    """left: the response's expression and values, or those of each argument of `cbind`."""
    if len(left) > (2 if family == "binomial" else 1):
        raise SweepError(
            f'"{name}" has several columns, which is only for cbind(successes, failures) with '
            "family: binomial. Fit each response with a formula of its own."
        )
    node, value = left[0]
    labelled = values.is_labels(values.plain(value)) or variable(node).categorical
    if family == "multinomial" or (family == "binomial" and labelled and len(left) == 1):
        return _classes(name, node, value, family)
    y = as_numbers(node, value)
    if len(left) == 2:
        return _counts(name, y, as_numbers(*left[1]), trials)
    if family == "binomial":
        return _successes(name, y, trials, weights)
    if family == "gamma":
        _demand(y > 0, y, f'The gamma family needs values above 0, but "{name}"', "gaussian")
    elif family != "gaussian":
        _demand(
            (y >= 0) & _whole(y), y, f'The {family} family needs counts, but "{name}"', "gaussian or gamma"
        )
    return Response(y)


def _classes(name: str, node: Node, value: Value, family: str) -> Response:
    coding = learn(node, value, categorical=True)
    assert isinstance(coding, Labels)
    classes, codes = tuple(map(spell, coding.levels)), find(coding.levels, value).astype(float)
    if family == "multinomial":
        return Response(codes, classes=classes)
    if len(classes) > 2:
        raise SweepError(
            f'The binomial family needs two outcomes, but "{name}" has {listing(classes)}. '
            f'Choose one, as in ({name} == "{classes[0]}") ~ …, or use family: multinomial.'
        )
    return Response(codes, classes=classes, note=f'The model gives the chance of "{classes[-1]}".')


def _counts(name: str, successes: Floats, failures: Floats, trials: Floats | None) -> Response:
    if trials is not None:
        raise SweepError(f'"{name}" already gives the number of trials. Remove `trials`.')
    both, total = np.concatenate([successes, failures]), successes + failures
    _demand((both >= 0) & _whole(both), both, f'cbind needs counts, but "{name}"', "gaussian")
    _demand(total > 0, total, f'Each row needs a trial, but the sum of "{name}"', "gaussian")
    return Response(successes / total, total)


def _successes(name: str, y: Floats, trials: Floats | None, weights: Floats | None) -> Response:
    if trials is None:
        if not (np.isin(y, (0, 1)) if weights is None else (y >= 0) & (y <= 1)).all():
            raise SweepError(
                f'The binomial family needs to know how many attempts are behind "{name}", as it is not just '
                "0 or 1. Set `trials` to the column with that number, or write cbind(right, wrong)."
            )
        return Response(y)
    found, reading = shares(name, y, trials)
    claim = f'"{name}" must be a count, share or percentage of the trials, but'
    _demand((found >= 0) & (found <= 1), y, claim, "poisson")
    return Response(found, trials, note=f'"{name}" is read as {reading} of the trials.')


def _whole(y: Floats) -> Bools:
    return np.abs(y - np.rint(y)) < 1e-7


def _demand(fine: Bools, y: Floats, claim: str, other: str) -> None:
    if not fine.all():
        raise FitError(
            f"{claim} has {level(y[~fine][0])}. Leave such rows out with `where`, or use family: {other}."
        )
