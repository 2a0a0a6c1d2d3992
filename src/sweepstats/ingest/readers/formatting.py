"""What a zipped workbook shows on screen and calamine does not report: hidden rows and number formats."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from xml.parsers import expat
from zipfile import ZipFile, is_zipfile

Cell = tuple[int, int]
"""(row, column), from 0."""
Attributes = dict[str, str]
_BUILT_IN = {"9": "0%", "10": "0.00%", "16": "d-mmm"}
_LITERALS = re.compile(r'"[^"]*"|\\.|\[[^\]]*\]')
_MOST_REPEATS = 1000


@dataclass
class Formatting:
    hidden_rows: list[int] = field(default_factory=list)
    percentages: set[Cell] = field(default_factory=set)
    yearless: dict[Cell, bool] = field(default_factory=dict)
    """The dates shown without a year, as typing 1-4 makes them, and whether the day comes first."""


def read_formatting(path: Path) -> dict[str, Formatting]:
    """By sheet. The workbook has passed `inspect`, so its XML is well formed and within the limits."""
    if not is_zipfile(path):
        return {}
    with ZipFile(path) as archive:
        return _of_open_document(archive) if "content.xml" in archive.namelist() else _of_excel(archive)


def _scan(archive: ZipFile, part: str, start: Callable[[str, Attributes], None]) -> None:
    """Call `start` on each element of the part, if there is one, without the tag's prefix."""
    if part in archive.namelist():
        parser = expat.ParserCreate()
        parser.StartElementHandler = lambda tag, attributes: start(tag.rpartition(":")[2], attributes)
        with archive.open(part) as stream:
            parser.ParseFile(stream)


def _elements(archive: ZipFile, part: str) -> list[tuple[str, Attributes]]:
    found: list[tuple[str, Attributes]] = []
    _scan(archive, part, lambda tag, attributes: found.append((tag, attributes)))
    return found


def _of_excel(archive: ZipFile) -> dict[str, Formatting]:
    links = {
        own.get("Id"): own.get("Target", "") for _, own in _elements(archive, "xl/_rels/workbook.xml.rels")
    }
    formats, sheets = _formats(archive), {}
    for tag, own in _elements(archive, "xl/workbook.xml"):
        if tag == "sheet":
            link = next((value for key, value in own.items() if key.endswith(":id")), None)
            part = str(PurePosixPath("/xl", links.get(link, ""))).lstrip("/")
            sheets[own.get("name", "")] = _of_sheet(archive, part, formats)
    return sheets


def _formats(archive: ZipFile) -> dict[str, str]:
    """The number format of each cell style that shows a percentage or a date without a year."""
    codes, styles, section = dict(_BUILT_IN), [], ""
    for tag, own in _elements(archive, "xl/styles.xml"):
        if tag in {"cellXfs", "cellStyleXfs", "dxfs"}:
            section = tag
        elif tag == "numFmt" and section != "dxfs":
            codes[own.get("numFmtId", "")] = _LITERALS.sub("", own.get("formatCode", "")).lower()
        elif tag == "xf" and section == "cellXfs":
            styles.append(codes.get(own.get("numFmtId", ""), ""))
    return {
        str(at): code for at, code in enumerate(styles) if "%" in code or set(code) & set("dmyh") == set("dm")
    }


def _of_sheet(archive: ZipFile, part: str, formats: dict[str, str]) -> Formatting:
    found = Formatting()

    def start(tag: str, own: Attributes) -> None:
        if tag == "row" and own.get("hidden") in {"1", "true"} and own.get("r", "").isdecimal():
            found.hidden_rows.append(int(own["r"]) - 1)
        elif tag == "c" and (code := formats.get(own.get("s", ""))) and (cell := _cell(own.get("r", ""))):
            if "%" in code:
                found.percentages.add(cell)
            else:
                found.yearless[cell] = code.index("d") < code.index("m")

    if formats or (part in archive.namelist() and b"hidden=" in archive.read(part)):
        _scan(archive, part, start)
    return found


def _cell(reference: str) -> Cell | None:
    match = re.fullmatch(r"([A-Z]{1,3})(\d{1,7})", reference)
    if not match:
        return None
    return int(match[2]) - 1, sum((ord(letter) - 64) * 26**at for at, letter in enumerate(match[1][::-1])) - 1


def _of_open_document(archive: ZipFile) -> dict[str, Formatting]:
    sheets: dict[str, Formatting] = {}
    found, rows, column = Formatting(), range(0), 0

    def start(tag: str, own: Attributes) -> None:
        nonlocal found, rows, column
        if tag == "table":
            found, rows = sheets.setdefault(own.get("table:name", ""), Formatting()), range(0)
        elif tag == "table-row":
            rows, column = range(rows.stop, rows.stop + int(own.get("table:number-rows-repeated", 1))), 0
            if own.get("table:visibility", "visible") != "visible":
                found.hidden_rows += rows[:_MOST_REPEATS]
        elif tag in {"table-cell", "covered-table-cell"}:
            columns = range(column, column := column + int(own.get("table:number-columns-repeated", 1)))
            if own.get("office:value-type") == "percentage":
                found.percentages.update((row, at) for row in rows for at in columns)

    content = archive.read("content.xml")
    if b"table:visibility" in content or b'"percentage"' in content:
        _scan(archive, "content.xml", start)
    return sheets
