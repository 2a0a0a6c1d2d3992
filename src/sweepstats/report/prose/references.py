"""The works that the methods paragraph cites."""

from dataclasses import dataclass

from sweepstats import wording
from sweepstats.report.document import Span, Text


@dataclass(frozen=True)
class Article:
    key: str
    authors: tuple[str, ...]
    """Each as `Surname, Given names`."""
    year: int
    title: str
    journal: str
    volume: int
    number: int
    pages: str

    @property
    def names(self) -> str:
        surnames = [author.partition(",")[0] for author in self.authors]
        return f"{surnames[0]} et al." if len(surnames) > 2 else wording.listing(surnames)

    def __str__(self) -> str:
        authors = wording.listing(" ".join(reversed(author.split(", "))) for author in self.authors)
        place = f"{self.journal} {self.volume}({self.number}), {self.pages}"
        return f"{authors} ({self.year}). {self.title}. {place}."


_JSS = "Journal of Statistical Software"
ARTICLES = {
    article.key: article
    for article in (
        Article(
            "bates2015lme4",
            ("Bates, Douglas", "Mächler, Martin", "Bolker, Ben", "Walker, Steve"),
            2015,
            "Fitting Linear Mixed-Effects Models Using lme4",
            _JSS,
            67,
            1,
            "1–48",
        ),
        Article(
            "halekoh2014pbkrtest",
            ("Halekoh, Ulrich", "Højsgaard, Søren"),
            2014,
            "A Kenward-Roger Approximation and Parametric Bootstrap Methods for Tests in Linear Mixed Models "
            "– The R Package pbkrtest",
            _JSS,
            59,
            9,
            "1–30",
        ),
        Article(
            "holm1979simple",
            ("Holm, Sture",),
            1979,
            "A Simple Sequentially Rejective Multiple Test Procedure",
            "Scandinavian Journal of Statistics",
            6,
            2,
            "65–70",
        ),
        Article(
            "kuznetsova2017lmertest",
            ("Kuznetsova, Alexandra", "Brockhoff, Per B.", "Christensen, Rune H. B."),
            2017,
            "lmerTest Package: Tests in Linear Mixed Effects Models",
            _JSS,
            82,
            13,
            "1–26",
        ),
        Article(
            "satterthwaite1946approximate",
            ("Satterthwaite, Franklin E.",),
            1946,
            "An Approximate Distribution of Estimates of Variance Components",
            "Biometrics Bulletin",
            2,
            6,
            "110–114",
        ),
    )
}


def cite(*keys: str) -> Text:
    works = "; ".join(f"{ARTICLES[key].names}, {ARTICLES[key].year}" for key in keys)
    return (Span(f"({works})", "citation", keys),)
