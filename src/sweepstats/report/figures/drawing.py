"""Charts to files, with none of matplotlib's slow parts: no pyplot, layout engine or minor ticks."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import matplotlib as mpl
from matplotlib.axis import Axis as MplAxis
from matplotlib.figure import Figure as Canvas
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.ticker import FixedFormatter, FixedLocator, NullFormatter, NullLocator

from sweepstats.report.figures import fonts
from sweepstats.report.figures.catalog import KINDS, Figure
from sweepstats.report.figures.chart import Chart
from sweepstats.report.figures.kind import View
from sweepstats.report.figures.layout import PAD, SLANT, TICK, Box, Entry, Layout, Side, lay_out
from sweepstats.report.figures.marks import marker_style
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
    **dict.fromkeys(["text.color", "axes.edgecolor", "axes.labelcolor", "xtick.color", "ytick.color"], INK),
    **{f"{side}tick.major.size": TICK for side in "xy"},
    **{f"{side}tick.major.pad": PAD for side in "xy"},
    **{f"{side}tick.major.width": 0.5 for side in "xy"},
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


def paint(chart: Chart, columns: int, common_font: Path | None = None, kind: type[Canvas] = Canvas) -> Canvas:
    """Call it inside `house_style`."""
    layout = lay_out(chart, columns)
    canvas = kind(figsize=(layout.width / 72, layout.height / 72))
    for box in layout.boxes:
        _paint_panel(canvas, layout, box)
    for entry in layout.legend:
        _paint_key(canvas, layout, entry)
    texts = canvas.findobj(Text)
    font = fonts.font_for([*(text.get_text() for text in texts), *layout.tick_labels], common_font)
    for text in texts:
        text.set_fontproperties(font)
    return canvas


def _paint_panel(canvas: Canvas, layout: Layout, box: Box) -> None:
    panel, bottom = box.panel, layout.height - box.top - box.height
    axes = canvas.add_axes(
        (
            box.left / layout.width,
            bottom / layout.height,
            box.width / layout.width,
            box.height / layout.height,
        )
    )
    axes.patch.set_visible(False)
    if panel.x.log:
        axes.set_xscale("log")
    if panel.y.log:
        axes.set_yscale("log")
    axes.set_xlim(box.x.ticks.limits)
    axes.set_ylim(box.y.ticks.limits)
    if len(panel.y.names):
        axes.yaxis.set_tick_params(left=False)
    _paint_axis(axes.xaxis, box.x, (0.5, -box.x.offset / box.height))
    _paint_axis(axes.yaxis, box.y, (-box.y.offset / box.width, 0.5))
    axes.spines["bottom"].set_visible(not panel.x.hidden)
    axes.spines["left"].set_visible(not panel.y.hidden and not len(panel.y.names))
    if box.x.ticks.slanted:
        for label in axes.get_xticklabels():
            label.set(rotation=SLANT, ha="right", rotation_mode="anchor")
    axes.set_title(box.title, pad=box.title_offset, y=1)
    for mark in panel.marks:
        mark.paint(axes)
    for artist in (*axes.lines, *axes.patches):
        artist.set_zorder(2)


def _paint_axis(axis: MplAxis, side: Side, label_at: tuple[float, float]) -> None:
    ticks = side.ticks
    axis.set_major_locator(FixedLocator(list(ticks.values)))
    axis.set_major_formatter(FixedFormatter(list(ticks.labels)) if ticks.labels else NullFormatter())
    axis.set_minor_locator(NullLocator())
    axis.set_minor_formatter(NullFormatter())
    axis.label.set_text(side.label)
    axis.set_label_coords(*label_at)


def _paint_key(canvas: Canvas, layout: Layout, entry: Entry) -> None:
    key, y = entry.key, 1 - entry.middle / layout.height
    start, end, text = (x / layout.width for x in (entry.left, entry.right, entry.right + PAD))
    if key.shape != "dot":
        width, style = 6 if key.shape == "patch" else 1.1, "--" if key.shape == "dashes" else "-"
        canvas.add_artist(Line2D([start, end], [y, y], color=key.look.colour, lw=width, ls=style))
    if key.shape in ("dot", "both"):
        canvas.add_artist(Line2D([(start + end) / 2], [y], **marker_style(key.look, 4)))
    canvas.text(text, y, key.text, va="center_baseline")
