import textwrap

import pytest

from sweepstats.config.reading import Reading
from sweepstats.ingest.files import find
from sweepstats.ingest.sweep import read_sweep


@pytest.fixture
def write(tmp_path):
    """Write an indented block of text to a file, and give its path."""

    def to_file(text, name="runs.csv", encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(textwrap.dedent(text).lstrip("\n").encode(encoding))
        return path

    return to_file


@pytest.fixture
def sweep(write, tmp_path):
    """read_sweep on paths, or on the text of a CSV file."""

    def read(*data, **keys):
        names = [str(write(item) if isinstance(item, str) else item) for item in data]
        return read_sweep(find(names, tmp_path), Reading(data=names, **keys), tmp_path)

    return read
