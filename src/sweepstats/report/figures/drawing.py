"""Figures as files, and in notebooks."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import matplotlib as mpl
from matplotlib.figure import Figure as Canvas

from sweepstats.report.figures import fonts
from sweepstats.report.figures.catalog import KINDS, Figure
from sweepstats.report.figures.chart import Chart
from sweepstats.report.figures.kind import View
from sweepstats.report.figures.painting import paint
from sweepstats.report.figures.style import FONT_SIZE, INK
from sweepstats.tables.results import Results

_STYLE: dict[Any, Any] = {
    "font.size": FONT_SIZE,
    "text.parse_math": False,
    "text.hinting": "none",
    "axes.titlesize": FONT_SIZE,
    "axes.titley": 1.0,
    "axes.linewidth": 0.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "lines.solid_capstyle": "butt",
    "path.snap": False,
    "path.simplify": False,
    "pdf.fonttype": 42,
    "svg.fonttype": "path",
    **dict.fromkeys(["text.color", "axes.edgecolor", "axes.labelcolor"], INK),
}
_UNDATED = {"svg": {"Date": None, "Creator": None}, "pdf": {"CreationDate": None, "Creator": "sweepstats"}}


def draw(results: Results, figures: Iterable[Figure], folder: Path) -> None:
    """Write `<name>.svg` and `<name>.pdf` for each figure. The same tables give the same bytes."""
    folder.mkdir(parents=True, exist_ok=True)
    with house_style(), TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        common_font = fonts.write_common(Path(scratch))
        for figure in figures:
            canvas = paint(describe(results, figure), figure.columns, common_font)
            # The salt also keeps ids apart where several figures are inlined in one page.
            mpl.rcParams["svg.hashsalt"] = figure.name
            for suffix, metadata in _UNDATED.items():
                canvas.savefig(folder / f"{figure.name}.{suffix}", metadata=metadata)


def describe(results: Results, figure: Figure) -> Chart:
    return KINDS[figure.kind].chart(
        View(results, figure.analysis, figure.stratum, figure.subset, figure.part)
    )


@contextmanager
def house_style() -> Iterator[None]:
    """Our settings over matplotlib's defaults, whatever the user's matplotlibrc says."""
    with mpl.rc_context(), warnings.catch_warnings():
        mpl.rcdefaults()
        mpl.rcParams.update(_STYLE)
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        yield


class ShownFigure(Canvas):
    """A figure that shows in a notebook without pyplot, and is saved as the report's figures are."""

    def savefig(self, *args: Any, **options: Any) -> None:
        with house_style():
            super().savefig(*args, **options)

    def _repr_svg_(self) -> str:
        text = StringIO()
        self.savefig(text, format="svg")
        return text.getvalue()
