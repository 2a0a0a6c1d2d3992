"""The figures' font: matplotlib's own DejaVu Sans, which covers Latin, Greek and Cyrillic."""

from collections.abc import Iterable
from functools import cache
from io import BytesIO
from pathlib import Path

from fontTools import subset
from fontTools.ttLib import TTFont
from matplotlib import font_manager, get_data_path
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.ft2font import LoadFlags
from matplotlib.text import Text

from sweepstats.report.figures.style import FONT_SIZE

_FAMILY = "DejaVu Sans"
_FILE = Path(get_data_path(), "fonts", "ttf", "DejaVuSans.ttf")
_LOWER_GREEK = range(0x3B1, 0x3CA)
_COMMON = frozenset([*map(chr, [*range(32, 127), *_LOWER_GREEK]), *"\n−–←→√×²"])


@cache
def advance(character: str) -> float:
    """A character's width in points. One that comes from another font is taken to be wide."""
    font = font_manager.get_font(_FILE)
    if not (glyph := font.get_char_index(ord(character))):
        return 1.15 * FONT_SIZE
    font.set_size(FONT_SIZE, 72)
    return font.load_glyph(glyph, LoadFlags.NO_HINTING).linearHoriAdvance / 65536


def write_common(folder: Path) -> Path:
    """A copy with only the common characters. A PDF embeds it in an eighth of the whole font's time."""
    (folder / _FILE.name).write_bytes(_common_font())
    return folder / _FILE.name


@cache
def _common_font() -> bytes:
    subsetter = subset.Subsetter(subset.Options(legacy_kern=True, hinting=False, glyph_names=True))
    subsetter.populate(unicodes=sorted(map(ord, _COMMON)))
    with TTFont(_FILE, recalcTimestamp=False, recalcBBoxes=False) as font:
        for table in {"FFTM", "GDEF", "GPOS", "GSUB", "MATH"}.intersection(font.keys()):
            del font[table]
        subsetter.subset(font)
        font.save(stored := BytesIO())
    return stored.getvalue()


def apply(figure: Figure, later: Iterable[str], common: Path | None) -> None:
    """Use the common characters' file where it is enough, else the whole font and then any installed one.

    `later` has the texts of ticks that are only made as the figure is drawn.
    """
    texts = figure.findobj(Text)
    rare = sorted(set().union(*(text.get_text() for text in texts), *later) - _COMMON)
    families = list(dict.fromkeys([_FAMILY, *map(_family_with, rare)]))
    for text in texts:
        if common and not rare:
            text.set_fontproperties(FontProperties(fname=common, size=FONT_SIZE))
        else:
            text.set_fontfamily(families)


@cache
def _family_with(character: str) -> str:
    installed = [
        (entry.name, entry.fname)
        for entry in font_manager.fontManager.ttflist
        if (entry.style, entry.weight) == ("normal", 400) and "Last Resort" not in entry.name
    ]
    # TrueType outlines come first, as not every PDF reader accepts the others.
    installed.sort(key=lambda entry: (not entry[1].lower().endswith(".ttf"), "Sans" not in entry[0], entry))
    for name, file in [(_FAMILY, str(_FILE)), *installed]:
        if Path(file).exists() and font_manager.get_font(file).get_char_index(ord(character)):
            return name
    return _FAMILY
