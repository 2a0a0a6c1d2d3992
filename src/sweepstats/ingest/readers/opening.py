"""A data file's bytes as text, and the libraries that some files need."""

import bz2
import gzip
import lzma
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pyarrow as pa
from bs4.dammit import UnicodeDammit

from sweepstats.errors import SweepError, how_to_install
from sweepstats.ingest.limits import FILE_SIZE, Limit
from sweepstats.ingest.rows import Source

_LONGEST_MARK = 4


@dataclass(frozen=True)
class File:
    path: Path
    source: Source

    def __str__(self) -> str:
        return self.source.file

    def text(self, encoding: str | None = None, limit: Limit = FILE_SIZE) -> str:
        """In the given encoding, else that of the byte-order mark, else UTF-8, else Windows-1252."""
        limit.check(self.path.stat().st_size / 1e6, str(self))
        content, known = self._unpacked(limit), [encoding] if encoding else []
        if len(content) <= _LONGEST_MARK:  # no table, and the library would log a warning about an empty text
            return ""
        return UnicodeDammit(content, known, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""

    @contextmanager
    def copied(self) -> Iterator[Path]:
        """A private copy of a database, since even a reader takes locks and leaves files beside it."""
        with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            for ending in ("", "-wal"):
                if (part := self.path.with_name(self.path.name + ending)).is_file():
                    shutil.copyfile(part, Path(folder, f"store{ending}"))
            yield Path(folder, "store")

    def require(self, library: str, what: str) -> None:
        if find_spec(library) is None:
            raise SweepError(
                f"{self} is {what}. Reading it needs {library}, which is not installed. "
                + how_to_install(library)
            )

    def _unpacked(self, limit: Limit) -> bytes:
        opener = _OPENERS.get(self.path.suffix.lower())
        if opener is None:
            return self.path.read_bytes()
        chunks: list[bytes] = []
        with self.path.open("rb") as packed:
            try:
                stream = opener(packed)
                while chunk := stream.read(1_000_000):
                    chunks.append(chunk)
                    limit.check(len(chunks), f"{self}, once unpacked,")
            except (OSError, EOFError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile):
                raise SweepError(
                    f"{self} is not one whole compressed file. Write or copy it again, or unpack it."
                ) from None
        return b"".join(chunks)


def _only_member(packed: Any) -> Any:
    archive = zipfile.ZipFile(packed)
    names = [name for name in archive.namelist() if not name.startswith("__MACOSX/") and name[-1:] != "/"]
    if len(names) != 1:
        raise zipfile.BadZipFile
    return archive.open(names[0])


_OPENERS: dict[str, Any] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": lambda packed: pa.CompressedInputStream(packed, "zstd"),
    ".zip": _only_member,
}
