"""CSV files that a spreadsheet opens without running a label as a formula."""

import re
from pathlib import Path

import pandas as pd

_NUMBER = r"[+-]?(?:(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?[kMBT%]?|inf)"
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_HARMLESS = re.compile(rf"[+-]+|{_NUMBER}(?:, ?{_NUMBER})*")


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    """Write UTF-8 at full precision. Only text that would run as a formula gets a leading apostrophe."""
    safe = frame.copy(deep=False)
    for position, (_, column) in enumerate(frame.items()):
        if pd.api.types.is_numeric_dtype(column):
            continue
        if risky := {label: f"'{label}" for label in column.unique() if would_run(label)}:
            safe.isetitem(
                position, column.astype(object).map(lambda label, risky=risky: risky.get(label, label))
            )
    header = [f"'{name}" if would_run(name) else name for name in frame.columns]
    safe.to_csv(path, index=False, header=header, lineterminator="\n")


def would_run(label: object) -> bool:
    return isinstance(label, str) and bool(_FORMULA.match(label)) and not _HARMLESS.fullmatch(label)
