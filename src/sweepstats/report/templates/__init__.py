"""The fixed parts of the page, the appendix and the R script."""

from importlib.resources import files


def template(name: str) -> str:
    return (files(__name__) / name).read_text(encoding="utf-8")
