"""Sizes, in points, and colours that readers with any common colour blindness can tell apart."""

from dataclasses import dataclass

FONT_SIZE = 7.0
LINE_HEIGHT = 1.2 * FONT_SIZE

INK, DIM, GREY, PALE, FAINT, WHITE = "#222222", "#5f5f5f", "#8a8a8a", "#d4d4d4", "#f0f0f0", "#ffffff"
BLUE, RED = "#0072b2", "#d55e00"
SHADES = ("#deebf7", "#b0d2e7", "#6baed6", "#2f7ebc", "#08468b")

# Okabe and Ito's colours, then some of Paul Tol's. Markers differ too, for print in grey.
_OKABE_ITO = (BLUE, RED, "#009e73", "#e69f00", "#cc79a7", "#56b4e9")
_COLOURS = (*_OKABE_ITO, "#332288", "#882255", "#999933", "#117733", "#555555", "#aa4499")
_RAMP = ("#8ed645", "#52c569", "#25ac82", "#21918c", "#2b748e", "#38588c", "#453781", "#440154")  # viridis
_MARKERS = "osD^vPX"
MOST_COLOURS = len(_COLOURS)


@dataclass(frozen=True)
class Style:
    colour: str = INK
    marker: str = "o"


PLAIN, MAIN = Style(), Style(BLUE)


def nth_style(index: int) -> Style:
    return Style(_COLOURS[index % len(_COLOURS)], _MARKERS[index % len(_MARKERS)])


def ordered_styles(count: int) -> list[Style]:
    """For a factor's levels, from light to dark, so that they are not taken for groups."""
    steps = [round(i * (len(_RAMP) - 1) / max(count - 1, 1)) for i in range(count)]
    return [Style(_RAMP[step], _MARKERS[i % len(_MARKERS)]) for i, step in enumerate(steps)]


def subset_style(subset: str) -> Style:
    """The pooled fit is black, and sub-grids A, B, … take the colours in turn."""
    return PLAIN if subset == "all" else nth_style(ord(subset[0]) - ord("A") + 1)
