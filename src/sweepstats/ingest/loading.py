"""Each file through its format's reader, and all of them as one table."""

from collections.abc import Sequence
from pathlib import Path

from sweepstats.config.reading import Reading
from sweepstats.errors import SweepError
from sweepstats.ingest.files import display_names
from sweepstats.ingest.limits import CELLS, FILE_SIZE
from sweepstats.ingest.readers import companions, format_of, is_settings_file, module
from sweepstats.ingest.readers.opening import File
from sweepstats.ingest.readers.run_settings import attach
from sweepstats.ingest.rows import Rows, Source, stack
from sweepstats.wording import listing


def load(paths: Sequence[Path] | Rows, spec: Reading, base: Path) -> Rows:
    """`paths` are as from `files.find`, or else the table of an object in memory."""
    if isinstance(paths, Rows):
        return paths
    files = [File(path, Source(name)) for path, name in zip(paths, display_names(paths, base), strict=True)]
    secondary = {other for path in paths for other in companions(path)}
    data = [file for file in files if file.path not in secondary and not is_settings_file(file.path)]
    try:
        parts = _read(data, spec)
        if not parts:
            raise SweepError(
                f"There are no rows in {listing(map(str, data), 3)}. Name the files with the scores."
            )
        return attach(stack(parts), data, [file for file in files if is_settings_file(file.path)])
    except OSError as error:
        name = next((str(file) for file in files if str(file.path) == str(error.filename)), None)
        raise SweepError(
            f"{name or listing(map(str, data), 3)} cannot be read: {error.strerror}. "
            "Check the file and its permissions."
        ) from None


def _read(files: list[File], spec: Reading) -> list[Rows]:
    by_reader: dict[str, list[File]] = {}
    for file in files:
        FILE_SIZE.check(file.path.stat().st_size / 1e6, str(file))
        by_reader.setdefault(format_of(file.path).module, []).append(file)
    parts, cells = [], 0
    for reader, own in by_reader.items():
        for part in module(reader).read(own, spec):
            CELLS.check(cells := cells + part.data.size, f"The data up to {part.files}")
            if part.data.size:
                parts.append(part)
    return parts
