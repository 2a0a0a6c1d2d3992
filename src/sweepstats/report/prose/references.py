"""The works that the methods paragraph may cite. A paper lists only those that it does."""

import tomllib
from dataclasses import dataclass
from functools import cache

from sweepstats import wording
from sweepstats.report.document import Span, Text
from sweepstats.report.templates import template


@dataclass(frozen=True)
class Work:
    """Its fields are BibTeX's. It has a `journal` or a `booktitle`."""

    key: str
    authors: list[str]
    """Each as `Surname, Given names`."""
    year: int
    title: str
    journal: str = ""
    booktitle: str = ""
    volume: str = ""
    number: str = ""
    pages: str = ""

    @property
    def names(self) -> str:
        surnames = [author.partition(",")[0] for author in self.authors]
        return f"{surnames[0]} et al." if len(surnames) > 2 else wording.listing(surnames)

    def __str__(self) -> str:
        authors = wording.listing(" ".join(reversed(author.split(", "))) for author in self.authors)
        issue = self.volume + (f"({self.number})" if self.number else "")
        venue = f"{self.journal or self.booktitle} {issue}".strip()
        return f"{authors} ({self.year}). {self.title}. {', '.join(filter(None, [venue, self.pages]))}."


@cache
def works() -> dict[str, Work]:
    return {key: Work(key, **fields) for key, fields in tomllib.loads(template("references.toml")).items()}


def cite(*keys: str) -> Text:
    cited = "; ".join(f"{works()[key].names}, {works()[key].year}" for key in keys)
    return (Span(f"({cited})", "citation", keys),)
