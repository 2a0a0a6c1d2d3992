"""Files to one tidy table. Importing this package loads no heavy library."""

from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd


def read(*paths: str | PathLike[str], **options: Any) -> "pd.DataFrame":
    """Read files, folders or globs as one long table of numbers and labels.

    `options` are the config's reading keys, such as `where`, `derive` and `pattern`. Rows without a score,
    failed runs and all checkpoints stay in the table; with `response=` or `curve=`, only the scores that
    `sweepstats run` would analyse do. What was assumed is in `.attrs["assumptions"]`.
    """
    from sweepstats.config.loading import validate
    from sweepstats.ingest.files import find
    from sweepstats.ingest.sweep import read_table

    spec = validate({"data": [fspath(path) for path in paths], **options}, "read()")
    return read_table(find(spec.data, Path.cwd()), spec, Path.cwd())
