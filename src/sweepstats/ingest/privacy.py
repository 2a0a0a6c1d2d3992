"""Host names, user names and home folders stay out of the results."""

import re
from collections.abc import Collection
from itertools import takewhile

from sweepstats.ingest.files import HOME
from sweepstats.ingest.kinds import of_kind
from sweepstats.ingest.rows import Rows, unused
from sweepstats.ingest.values import is_numeric
from sweepstats.ingest.vocabulary import Kind
from sweepstats.wording import listing

_ABSOLUTE = re.compile(r"/[^/]+/|[A-Za-z]:[/\\]")


def scrub(rows: Rows, named: Collection[str]) -> Rows:
    """Drop private and bookkeeping columns that the user does not name, and take private names out of
    labels."""
    private = [name for name in of_kind(rows, Kind.PRIVATE) if name not in named]
    secrets = {
        label
        for name in private
        if not is_numeric(rows.data[name])
        for label in rows.data[name].dropna().unique()[:200]
    }
    secrets = {
        re.escape(secret[:200])
        for secret in secrets
        if len(secret) > 2 and secret.casefold() not in {"none", "nan", "n/a"}
    }
    secret = (
        re.compile(rf"(?<![^\W_])(?:{'|'.join(sorted(secrets, reverse=True))})(?![^\W_])")
        if secrets
        else None
    )
    rows = rows.without(private + [name for name in of_kind(rows, Kind.BOOKKEEPING) if name not in named])
    if private:
        shown = listing(f'"{name}"' for name in private)
        rows = rows.noted("privacy", f"Left out as names of machines or people: {shown}.")
    changed = {}
    for name, values in rows.data.items():
        labels = [] if is_numeric(values) else rows.labels(name)
        if secret or any("/" in label or "\\" in label for label in labels):
            clean = _scrubbed(labels, secret)
            if clean != labels:
                changed[name] = values.map(dict(zip(labels, clean, strict=True))).astype("str")
    return rows.with_columns(changed)


def _scrubbed(labels: list[str], secret: re.Pattern[str] | None) -> list[str]:
    """Labels that were distinct stay distinct."""
    paths = [re.findall(r"[^/\\]*[/\\]", label[:500]) for label in labels if _ABSOLUTE.match(label)]
    folder = "".join(
        parts[0] for parts in takewhile(lambda parts: len(set(parts)) == 1, zip(*paths, strict=False))
    )
    taken, clean = set(labels), []
    for label in labels:
        short = HOME.sub("~", label)
        if folder and label.startswith(folder) and len(label) - len(folder) < len(short):
            short = label.removeprefix(folder) or short
        short = secret.sub("…", short) if secret else short
        clean.append(label if short == label else unused(short, taken))
        taken.add(clean[-1])
    return clean
