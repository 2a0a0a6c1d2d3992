"""The left side of a formula as the numbers that its family needs."""

from dataclasses import dataclass

import numpy as np

from sweepstats.arrays import Bools, Floats
from sweepstats.errors import FitError, SweepError
from sweepstats.formula import values
from sweepstats.formula.coding import Labels, as_numbers, find, learn, spell
from sweepstats.formula.matrices import Matrices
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


def read_response(matrices: Matrices, family: str, trials: Floats | None, weights: Floats | None) -> Response:
    formula, name = matrices.formula, f'"{matrices.formula.response}"'
    if len(formula.responses) > (2 if family == "binomial" else 1):
        raise SweepError(
            f"{name} has several columns, which is only for cbind(successes, failures) with "
            "family: binomial. Fit each response with a formula of its own."
        )
    node, value = formula.responses[0], matrices.responses[0]
    labelled = values.is_labels(values.plain(value)) or variable(node).categorical
    if family == "multinomial" or (family == "binomial" and labelled and len(formula.responses) == 1):
        return _classes(matrices, family)
    y = as_numbers(node, value)
    if family == "binomial":
        return _successes(matrices, y, trials, weights)
    if family == "gamma":
        _demand(y > 0, y, f"The gamma family needs values above 0, but {name}", "gaussian")
    elif family != "gaussian":
        _demand((y >= 0) & _whole(y), y, f"The {family} family needs counts, but {name}", "gaussian or gamma")
    return Response(y)


def _classes(matrices: Matrices, family: str) -> Response:
    node, value = matrices.formula.responses[0], matrices.responses[0]
    coding = learn(node, value, categorical=True)
    assert isinstance(coding, Labels)
    classes, codes = tuple(map(spell, coding.levels)), find(coding.levels, value).astype(float)
    if family == "multinomial":
        return Response(codes, classes=classes)
    if len(classes) > 2:
        name = matrices.formula.response
        raise SweepError(
            f'The binomial family needs two outcomes, but "{name}" has {listing(classes)}. '
            f'Choose one, as in ({name} == "{classes[0]}") ~ …, or use family: multinomial.'
        )
    return Response(codes, classes=classes, note=f'The model gives the chance of "{classes[-1]}".')


def _successes(matrices: Matrices, y: Floats, trials: Floats | None, weights: Floats | None) -> Response:
    formula, name = matrices.formula, f'"{matrices.formula.response}"'
    if len(formula.responses) == 2:
        if trials is not None:
            raise SweepError(f"{name} already gives the number of trials. Remove `trials`.")
        both = np.concatenate([y, failures := as_numbers(formula.responses[1], matrices.responses[1])])
        _demand((both >= 0) & _whole(both), both, f"cbind needs counts, but {name}", "gaussian")
        _demand(y + failures > 0, y + failures, f"Each row needs a trial, but the sum of {name}", "gaussian")
        return Response(y / (y + failures), y + failures)
    if trials is None:
        if not (np.isin(y, (0, 1)) if weights is None else (y >= 0) & (y <= 1)).all():
            raise SweepError(
                f"The binomial family needs to know how many attempts are behind {name}, as it is not just "
                "0 or 1. Set `trials` to the column with that number, or write cbind(right, wrong)."
            )
        return Response(y)
    counted = _whole(y).all() and (y <= trials).all()
    top, reading = (
        (trials, "a count") if counted else (1, "a share") if y.max() <= 1 else (100, "a percentage")
    )
    _demand(
        (y >= 0) & (y <= top), y, f"{name} must be a count, share or percentage of the trials, but", "poisson"
    )
    return Response(y / top, trials, note=f"{name} is read as {reading} of the trials.")


def _whole(y: Floats) -> Bools:
    return np.abs(y - np.rint(y)) < 1e-7


def _demand(fine: Bools, y: Floats, claim: str, other: str) -> None:
    if not fine.all():
        raise FitError(
            f"{claim} has {level(y[~fine][0])}. Leave such rows out with `where`, or use family: {other}."
        )
