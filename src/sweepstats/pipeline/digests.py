"""Fingerprints of content. Timestamps cannot tell a restored file from an unchanged one."""

import hashlib
import json
import platform
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

_LIBRARIES = (
    *("numpy", "scipy", "pandas", "pyarrow", "statsmodels", "formulaic", "matplotlib", "snakemake"),
    *("jinja2", "python-calamine", "glum", "numpyro", "jax", "semopy", "scikit-learn", "python-docx"),
)


def of_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def of_value(value: Any) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()


@cache
def versions() -> dict[str, str]:
    """The installed versions of the libraries that shape the results."""
    return {
        name: found.version for name in _LIBRARIES for found in list(metadata.distributions(name=name))[:1]
    }


@cache
def of_software() -> str:
    """Changes with any edit to this package, and with any upgrade under it."""
    files = sorted(Path(__file__).parents[1].rglob("*"))
    sources = [of_file(file) for file in files if file.is_file() and "__pycache__" not in file.parts]
    return of_value([sources, versions(), platform.python_version()])
