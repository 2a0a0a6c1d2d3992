"""Any declared table as a sheet, with each column formatted by its name and type."""

from collections.abc import Mapping, Sequence
from math import isnan, nan

from sweepstats.report import numbers
from sweepstats.report.document import Cell, Column, Name, Sheet, Words, cell, join
from sweepstats.report.study import Row
from sweepstats.tables.schema import COUNT, FLAG, TEXT, Table

HEADINGS = {
    "std_error": "Std. error",
    "std_dev": "Std. deviation",
    "df": "df",
    "df_num": "Terms",
    "p_value": "p",
    "p_holm": "p (Holm)",
    "design_p_value": "p (design)",
    "bootstrap_p_value": "p (bootstrap)",
    "n_obs": "Scores",
    "n_runs": "Runs",
    "n_parameters": "Parameters",
    "n_refits": "Refits",
    "n_failed": "Failed",
    "loglik": "Log-likelihood",
    "aic": "AIC",
    "bic": "BIC",
    "vif": "VIF",
}
_BOUNDS = {"estimate": ("conf_low", "conf_high"), "ratio": ("ratio_low", "ratio_high")}
_MOST_NOTES = 6
_SHARES = ("_share", "positive", "missing_information")
_TENTHS = ("loglik", "aic", "bic")
_REMARKS = ("note", "reason", "unit", "message", "remedy")
_SENTENCE = 36
"""A text column with an entry longer than this wraps."""


def sheet(
    table: Table,
    rows: Sequence[Row],
    key: Name,
    columns: Sequence[str] | Mapping[str, str] = (),
    caption: Words = "",
    most: int = 200,
    labels: Sequence[str] = (),
) -> list[Sheet]:
    """The first `most` rows, without empty columns; nothing when there is no row.

    An interval goes under its estimate, a unit under its term, and the notes into the caption.
    A number's name is the key, its row's `labels` and its column.
    """
    shown = rows[:most]
    headings = columns if isinstance(columns, Mapping) else {}
    names = [name for name in columns or table.columns if any(_given(getattr(row, name)) for row in shown)]
    folded = ["note", *(["unit"] if "term" in names else [])]
    folded += [bound for name, bounds in _BOUNDS.items() if name in names for bound in bounds]
    if not (names := [name for name in names if name not in folded]):
        return []
    labels = labels or [name for name, kind in table.columns.items() if kind == TEXT and name not in _REMARKS]
    own = [(*key, table.name, *filter(None, (getattr(row, label) for label in labels))) for row in shown]
    if len(set(own)) < len(own):
        own = [(*name, str(position)) for position, name in enumerate(own, 1)]
    remarks = list(dict.fromkeys(getattr(row, "note", "") for row in shown))[:_MOST_NOTES]
    if len(rows) > most:
        remarks.append(f"The first {most:,} of {len(rows):,} rows; tables/{table.name}.csv has all.")
    return [
        Sheet(
            (*key, table.name),
            join([caption or table.about.replace("`", ""), *remarks]),
            [_column(table, name, headings.get(name, ""), shown) for name in names],
            [
                [_cell(table, row, name, (*label, name)) for name in names]
                for row, label in zip(shown, own, strict=True)
            ],
        )
    ]


def _given(value: object) -> bool:
    return value not in ("", None) and not (isinstance(value, float) and isnan(value))


def _column(table: Table, name: str, heading: str, rows: Sequence[Row]) -> Column:
    heading = heading or HEADINGS.get(name, name.replace("_", " ").capitalize())
    if table.columns[name] not in (TEXT, FLAG):
        return Column(heading)
    wraps = any(len(str(getattr(row, name))) > _SENTENCE for row in rows)
    return Column(heading, "prose" if wraps else "label")


def _cell(table: Table, row: Row, column: str, name: Name) -> Cell:
    value, kind = getattr(row, column), table.columns[column]
    if kind == TEXT:
        return cell(value, getattr(row, "unit", "") if column == "term" else "")
    if kind == FLAG:
        return cell({True: "yes", False: "no", None: ""}[value])
    if kind == COUNT:
        return numbers.whole_cell(value, name)
    if column in _BOUNDS:
        low, high = (getattr(row, bound, nan) for bound in _BOUNDS[column])
        return numbers.estimate_cell(value, low, high, nan, name)
    if column.endswith(("p_value", "p_holm")):
        return numbers.p_cell(value, name)
    if column.endswith(_SHARES):
        return Cell(numbers.percent(value, name), order=value)
    if column in ("df", "df_num") and not 0 < value % 1 < 1:
        return numbers.whole_cell(value, name)
    if column in ("df", *_TENTHS):
        return Cell(numbers.tenths(value, name), order=value)
    return Cell(numbers.number(value, name), order=value)
