"""Safe expressions over a table's columns: filters, derived columns and costs."""

import pandas as pd

from sweepstats.arrays import Bools
from sweepstats.errors import SweepError
from sweepstats.formula import values
from sweepstats.formula.evaluation import Evaluator, check_functions
from sweepstats.formula.syntax import Node, read


def columns(text: str) -> list[str]:
    """The columns that an expression names. Raises SweepError if it is no valid expression."""
    tree = read(text)
    check_functions(tree)
    return tree.columns


def evaluate(text: str, data: pd.DataFrame) -> pd.Series:
    """One value per row: numbers, labels or truths, blank where an input that decides it is blank."""
    tree = _checked(text, data)
    if tree.kind == "name":
        return data[tree.text].rename(None)
    result = pd.Series(Evaluator(data)(tree), index=data.index)
    return result.astype(bool) if result.dtype == "boolean" and not result.hasnans else result


def keep(text: str, data: pd.DataFrame) -> Bools:
    """The rows for which a condition holds. A blank equals nothing, and is neither above nor below."""
    result = Evaluator(data, blank_differs=True)(_checked(text, data))
    try:
        return values.truths(result).to_numpy(dtype=bool, na_value=False)
    except values.KindError as error:
        raise SweepError(f'"{text}" cannot select rows: {error}.') from None


def _checked(text: str, data: pd.DataFrame) -> Node:
    values.require(data, columns(text), f'In "{text}"')
    return read(text)
