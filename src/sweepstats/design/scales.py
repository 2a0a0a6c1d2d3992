"""Rescaling numeric variables, so that a slope has a unit that can be said in words."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING, get_args

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import gammaincc

from sweepstats import wording
from sweepstats.arrays import Floats
from sweepstats.design.runs import conditions, is_numeric, switches_off
from sweepstats.errors import SweepError, suggest
from sweepstats.tables.design import SCALES

if TYPE_CHECKING:
    from sweepstats.config.analysis import ScaleName

MOST_GRID_LEVELS = 12
"""Past this many values, the gap between neighbours is no longer something that the user chose."""


@dataclass(frozen=True)
class Scale:
    """Maps `origin` to 0, and moves by 1 for each `step` added or, on a log scale, multiplied by.

    A log scale takes a level of 0 as `zero_at`, one typical gap below the smallest other level, and is
    linear between the two. `Scale(**asdict(scale))` restores a scale from JSON.
    """

    name: str = "none"
    log: bool = False
    origin: float = 0.0
    step: float = 1.0
    unit: str = "per unit"
    reason: str = ""
    zero_at: float | None = None
    smallest: float | None = None

    def apply(self, values: ArrayLike) -> Floats:
        """From original units. Blanks stay blank, as do values outside a logarithm's domain."""
        amounts = np.asarray(values, dtype=float)
        if not self.log:
            return (amounts - self.origin) / self.step
        logs = np.log2(np.where(amounts > 0, amounts, np.nan))
        if self.zero_at and self.smallest:
            bridge = np.log2(self.zero_at) + amounts / self.smallest * np.log2(self.smallest / self.zero_at)
            logs = np.where(amounts < self.smallest, bridge, logs)
        return (logs - np.log2(self.origin)) / np.log2(self.step)

    def invert(self, values: ArrayLike) -> Floats:
        """Back to original units."""
        scaled = np.asarray(values, dtype=float)
        if not self.log:
            return self.origin + scaled * self.step
        with np.errstate(over="ignore", divide="ignore"):
            amounts = self.origin * self.step**scaled
            if self.zero_at and self.smallest:
                share = np.log2(amounts / self.zero_at) / np.log2(self.smallest / self.zero_at)
                amounts = np.where(share < 1, share.round(12) * self.smallest + 0.0, amounts)
        return amounts


def choose_scales(
    data: pd.DataFrame,
    columns: Iterable[str],
    spec: "ScaleName | Mapping[str, ScaleName]",
    others: "ScaleName" = "auto",
) -> dict[str, Scale]:
    """A scale for each numeric one of `columns`. Those that a map does not name get `others`."""
    named: Mapping[str, str] = spec if isinstance(spec, Mapping) else {}
    for column, name in named.items():
        if column not in data.columns:
            raise SweepError(f'scale: there is no column "{column}". {suggest(column, data.columns)}')
        if name not in ("none", "auto") and not is_numeric(data[column]):
            raise SweepError(f'scale: "{column}" holds labels, which have no scale. Remove it from `scale`.')
    default = spec if isinstance(spec, str) else others
    columns = list(dict.fromkeys(columns))
    found = conditions(data, columns).values()
    return {
        column: make_scale(data[column], named.get(column, default), switches_off(data[column], found))
        for column in columns
        if is_numeric(data[column])
    }


def apply_scales(data: pd.DataFrame, scales: Mapping[str, Scale]) -> pd.DataFrame:
    """The data with each scaled column replaced, under its own name."""
    scaled = data.copy(deep=False)
    for column, scale in scales.items():
        if column in data.columns and scale.name != "none":
            scaled[column] = scale.apply(data[column].to_numpy(dtype=float, na_value=np.nan))
    return scaled


def scales_table(scales: Mapping[str, Scale]) -> pd.DataFrame:
    rows = [{"factor": column, "scale": scale.name} | asdict(scale) for column, scale in scales.items()]
    return SCALES.frame({column: [row[column] for row in rows] for column in SCALES.columns})


def make_scale(column: pd.Series, name: str, baseline: bool = False) -> Scale:
    """The named scale, fixed on this column's values. `baseline`: its 0 is no amount, but means off."""
    values = column.to_numpy(dtype=float, na_value=np.nan)
    values = values[np.isfinite(values)]
    if name == "none" or not values.size:
        return Scale(reason="left as it is")
    match name:
        case "auto":
            if baseline and (rest := _automatic(values[values != 0])).log:
                reason = f"{rest.reason}; 0 is a baseline, put one step below the rest"
                return replace(log_scale(values, reason), unit=rest.unit)
            return _automatic(values)
        case "min":
            least = float(np.abs(values[values != 0]).min()) if values.any() else 1.0
            which = "minimum" if least == values.min() else "smallest size other than 0"
            return Scale(name, step=least, unit=_per(least), reason=f"divided by its {which}")
        case "log2" | "log10":
            if values.min() <= 0:
                raise SweepError(
                    f'scale: "{column.name}" has the value {wording.level(values.min())}, which has no '
                    f"logarithm. Give it the scale `auto`, or leave those rows out with `where`."
                )
            base = float(name.removeprefix("log"))
            return Scale(name, True, 1.0, base, _per_ratio(base), f"its logarithm to base {base:g}")
        case "center":
            return Scale(name, origin=float(values.mean()), reason="its mean subtracted")
        case "zscore":
            spread = float(values.std(ddof=1)) if np.ptp(values) else 1.0
            unit = f"per standard deviation ({wording.number(spread)})"
            return Scale(name, False, float(values.mean()), spread, unit, "standardized")
    from sweepstats.config.analysis import ScaleName

    raise SweepError(f'scale: "{name}" is not a scale. {suggest(name, get_args(ScaleName))}')


def linear_scale(values: Floats, reason: str = "") -> Scale:
    """Centred, in steps of a round size. values: finite, one per row."""
    distinct = np.unique(values)
    gaps = np.diff(distinct)
    gap = float(f"{_typical(gaps):.6g}") if gaps.size else 1.0
    is_usual = np.isclose(gaps, gap, rtol=1e-3, atol=0).sum() >= min(2, gaps.size)
    if len(distinct) <= MOST_GRID_LEVELS and is_usual and _is_round(gap):
        step = gap
    else:
        step = float(f"1e{np.floor(np.log10(np.ptp(distinct) / 2)):.0f}")
    return Scale("auto", False, float(values.mean()), step, _per(step), reason)


def log_scale(values: Floats, reason: str = "") -> Scale:
    """Centred, per doubling or per tenfold increase. values: finite and not negative, one per row."""
    positive = np.unique(values[values > 0])
    ratio = _typical(positive[1:] / positive[:-1]) if len(positive) > 1 else 2.0
    span = positive[-1] / positive[0]
    is_grid = len(positive) <= MOST_GRID_LEVELS and _is_round(positive[-1])
    decades = (ratio > 2.9 or (span >= 100 and not is_grid)) and not _is_power_of_two(ratio)
    base = 10.0 if decades and span >= 10 else 2.0
    unit, zero_at, smallest = _per_ratio(base), None, None
    if values.min() == 0:
        smallest = float(positive[0])
        zero_at = float(f"{smallest / max(ratio, 2):.3g}")
        unit += f" (0 counts as {wording.level(zero_at)})"
    centre = np.exp2(np.log2(np.where(values > 0, values, zero_at or 1.0)).mean())
    return Scale("auto", True, float(centre), base, unit, reason, zero_at, smallest)


def _automatic(values: Floats) -> Scale:
    """Whichever of the two scales spreads the levels more evenly, as that is how they were chosen."""
    distinct = np.unique(values)
    positive = distinct[distinct > 0]
    if distinct[0] < 0 or len(positive) < 2:
        return linear_scale(values, "linear, as it has too few levels above 0 for a log scale")
    span = positive[-1] / positive[0]
    if len(distinct) == 2:
        if span >= 10 or _is_power_of_two(span):
            return log_scale(values, f"log, as one level is {span:.3g} times the other")
        return linear_scale(values, "linear, as it has only two levels")
    margin = 1.0 if span >= 10 else 0.7  # Over a narrow range the two scales hardly differ.
    even_ratios = len(positive) > 2 and _unevenness(np.log(positive)) < margin * _unevenness(positive)
    if even_ratios and distinct[0] > 0 and span >= 3:
        return log_scale(values, "log, as its levels are spaced by ratios")
    if even_ratios and span >= 50:
        return log_scale(values, "log, as its levels are spaced by ratios; 0 is put one step below the rest")
    if distinct[0] > 0 and len(distinct) > MOST_GRID_LEVELS and _spans_decades(positive):
        return log_scale(values, "log, as its small values spread over several powers of ten")
    if distinct[0] == 0:
        return linear_scale(values, "linear, as it includes 0")
    return linear_scale(values, "linear, as a log scale would space its levels no more evenly")


def _spans_decades(ascending: Floats) -> bool:
    """Whether the values in the lowest tenth of the range are too small to have been drawn evenly from it.

    An adaptive search crowds wherever it does well, but its first draws still show the scale.
    """
    if len(ascending) * _unevenness(ascending) ** 2 < 0.46:  # Even draws, by Cramér and von Mises at 5%.
        return False
    shares = ascending[ascending < ascending[-1] / 10] / (ascending[-1] / 10)
    return len(shares) >= 3 and bool(gammaincc(len(shares), -np.log(shares).sum()) < 0.01)


def _unevenness(ascending: Floats) -> float:
    """The distance from equal gaps, as a share of the range."""
    position = (ascending - ascending[0]) / np.ptp(ascending)
    return float(np.sqrt(np.mean((position - np.linspace(0, 1, len(position))) ** 2)))


def _typical(gaps: Floats) -> float:
    return float(np.sort(gaps)[len(gaps) // 2])


def _is_round(amount: float) -> bool:
    return float(amount).is_integer() or abs(float(f"{amount:.3g}") / amount - 1) < 1e-6


def _is_power_of_two(ratio: float) -> bool:
    doublings = np.log2(ratio)
    return bool(doublings > 0.5 and abs(doublings - round(doublings)) < 0.05)


def _per(step: float) -> str:
    return "per unit" if step == 1 else f"per {wording.level(step)}"


def _per_ratio(base: float) -> str:
    return "per doubling" if base == 2 else "per tenfold increase"
