"""The lines of a path model, in lavaan's notation. They hold only names, so nothing is evaluated."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from sweepstats.errors import SweepError

_NAME = r"`[^`]+`|[^\W\d][\w.]*"
_LINE = re.compile(rf"({_NAME})\s*(=~|~~|~)\s*((?:{_NAME})(?:\s*\+\s*(?:{_NAME}))*)")


@dataclass(frozen=True)
class Link:
    """`left ~ right` is a path into left, `left =~ right` a loading, `left ~~ right` a covariance."""

    left: str
    operator: str
    right: str


def parse_paths(lines: str | Iterable[str]) -> tuple[Link, ...]:
    text = lines if isinstance(lines, str) else "\n".join(lines)
    links: list[Link] = []
    for line in filter(None, map(str.strip, text.splitlines())):
        if line.startswith("#"):
            continue
        if not (match := _LINE.fullmatch(line)):
            raise SweepError(
                f'Cannot read the path "{line}". Write "outcome ~ cause + cause", "latent =~ score + score" '
                'or "score ~~ score", with back-ticks around unusual names. For a transformed variable, '
                "make a column of it first. Indirect effects need no line: all are reported."
            )
        left, operator, rights = match.groups()
        links += [Link(left.strip("`"), operator, name.strip("`")) for name in re.findall(_NAME, rights)]
    if all(link.operator == "~~" for link in links):
        raise SweepError('The path model has no path. Add a line such as "accuracy ~ perplexity + steps".')
    return tuple(dict.fromkeys(links))


def latent_names(links: Iterable[Link]) -> list[str]:
    return list(dict.fromkeys(link.left for link in links if link.operator == "=~"))


def observed_names(links: tuple[Link, ...]) -> list[str]:
    latent = latent_names(links)
    names = dict.fromkeys(name for link in links for name in (link.left, link.right))
    return [name for name in names if name not in latent]


def final_outcome(links: tuple[Link, ...]) -> str:
    """The observed variable at the end of the paths; for a latent one, its first indicator."""
    paths = [link for link in links if link.operator == "~"]
    causes = {link.right for link in paths}
    ends = [link.left for link in paths if link.left not in causes] or [links[0].left]
    name = ends[-1]
    for _ in links:
        name = next((link.right for link in links if link.operator == "=~" and link.left == name), name)
    return name
