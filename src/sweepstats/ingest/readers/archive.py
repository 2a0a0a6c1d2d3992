"""A look inside a zipped workbook before it is loaded, since a tiny file can describe a huge sheet."""

import re
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from xml.parsers import expat
from zipfile import BadZipFile, ZipFile, is_zipfile

from sweepstats.errors import SweepError
from sweepstats.ingest.limits import SHEET_CELLS, UNPACKED_WORKBOOK

Merge = tuple[tuple[int, int], tuple[int, int]]
"""The first and the last (row, column) of merged cells, from 0."""


@dataclass
class _Extent:
    """The rectangle that a sheet's filled cells span, and the text that they unfold to."""

    place: str
    row: int = 0
    column: int = 0
    height: int = 0
    width: int = 0
    characters: int = 0

    def cover(self, height: int, width: int) -> None:
        self.height, self.width = max(self.height, height), max(self.width, width)
        SHEET_CELLS.check(self.height * self.width, self.place)

    def unfold(self, characters: int) -> None:
        self.characters += characters
        UNPACKED_WORKBOOK.check(self.characters / 1e6, self.place)


@dataclass
class _Excel(_Extent):
    shared: list[int] = field(default_factory=list)
    """The length of each shared string."""
    tag: str = ""
    is_shared: bool = False

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self.tag = tag = tag.rpartition(":")[2]
        if tag == "c":
            self.column += 1
            self.is_shared = attributes.get("t") == "s"
            if cell := re.fullmatch(r"([A-Z]+)(\d+)", attributes.get("r", "")[:20].upper()):
                self.row = int(cell[2])
                self.column = sum((ord(letter) - 64) * 26**at for at, letter in enumerate(cell[1][::-1]))
        elif tag in {"v", "is"}:
            self.cover(self.row, self.column)
        elif tag == "row":
            self.row, self.column = int(attributes.get("r", self.row + 1)), 0
        elif tag == "si":
            self.shared.append(0)
            self.is_shared = False
        elif tag == "sheetData":
            self.row = self.height = self.width = 0

    def text(self, text: str) -> None:
        if self.tag == "v" and self.is_shared and text.isdecimal() and int(text) < len(self.shared):
            self.unfold(self.shared[int(text)])
        elif self.tag == "t" and self.shared and not self.height:
            self.shared[-1] += len(text)


@dataclass
class _OpenDocument(_Extent):
    merges: dict[str, list[Merge]] = field(default_factory=dict)
    sheet: str = ""
    row_repeats: int = 0
    repeats: int = 1

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "table:table":
            self.sheet = attributes.get("table:name", "")
            self.row = self.row_repeats = self.height = self.width = 0
        elif tag == "table:table-row":
            self.row, self.column = self.row + self.row_repeats, 0
            self.row_repeats = int(attributes.get("table:number-rows-repeated", 1))
        elif tag in {"table:table-cell", "table:covered-table-cell"}:
            down, across = (
                int(attributes.get(f"table:number-{side}-spanned", 1)) for side in ("rows", "columns")
            )
            if down * across > 1:
                last = (self.row + down - 1, self.column + across - 1)
                self.merges.setdefault(self.sheet, []).append(((self.row, self.column), last))
            self.repeats = int(attributes.get("table:number-columns-repeated", 1))
            self.column += self.repeats
            if any(name.startswith("office:") or name == "table:formula" for name in attributes):
                self.cover(self.row + self.row_repeats, self.column)
                self.text(attributes.get("office:string-value", ""))
        elif tag == "text:s":
            self.unfold(int(attributes.get("text:c", 1)) * self.repeats * self.row_repeats)

    def text(self, text: str) -> None:
        self.unfold(len(text) * self.repeats * self.row_repeats)


def inspect(path: Path, name: str) -> dict[str, list[Merge]] | None:
    """Refuse a workbook past the limits.

    Returns an ODS file's merges by sheet, which calamine does not give.
    """
    if not is_zipfile(path):
        return None
    excel, document = _Excel(name), _OpenDocument(name)
    try:
        with ZipFile(path) as archive:
            UNPACKED_WORKBOOK.check(sum(member.file_size for member in archive.infolist()) / 1e6, name)
            parts = [part for part in archive.namelist() if part.lower().endswith(".xml")]
            for part in sorted(parts, key=lambda part: "sharedstrings" not in part.lower()):
                scanner = document if part == "content.xml" else excel
                parser = expat.ParserCreate()
                parser.buffer_text = True
                parser.StartElementHandler, parser.CharacterDataHandler = scanner.start, scanner.text
                with archive.open(part) as stream:
                    parser.ParseFile(stream)
    except SweepError:
        raise
    except (BadZipFile, expat.ExpatError, zlib.error, ValueError, EOFError, RuntimeError, LookupError):
        raise damaged(name) from None
    return document.merges if "content.xml" in parts else None


def damaged(name: str) -> SweepError:
    return SweepError(
        f"{name} cannot be opened as a workbook: it is damaged, has a password, or is another kind of file. "
        "Open it in a spreadsheet program and save it again as .xlsx or .csv."
    )
