"""What the response, an effect or a coefficient is called in a figure."""

import re
from typing import Any

import pandas as pd

from sweepstats.formula.parse import parse
from sweepstats.report.figures.kind import View
from sweepstats.tables.answers import EFFECTS
from sweepstats.tables.models import COEFFICIENTS, FITS
from sweepstats.tables.selection import LEADERBOARD


def response_label(view: View, prefix: str = "") -> str:
    """On the scale of the answers, which come from the automatic model."""
    return _label(prefix + view.response, _response_unit(view))


def fit_label(view: View, prefix: str = "", link: bool = True) -> str:
    """On the scale of the analysis's own model: of its coefficients, or without `link`, of its scores."""
    fits, name, unit = view.rows(FITS), view.response, _response_unit(view)
    for formula in fits.loc[~fits["automatic"].fillna(True), "formula"].dropna():
        name, unit = view.names.column(parse(formula).response.replace("`", "")), ""
    if fits["family"].dropna().ne("gaussian").any() or view.rows(COEFFICIENTS)["ratio"].notna().any():
        unit = (unit or "link scale") if link else ""
    return _label(prefix + name, unit)


def ranking_label(view: View) -> str:
    """On the scale of the leaderboard and the surrogate."""
    units = view.rows(LEADERBOARD)["response_unit"].dropna()
    return _label(view.response, units.iloc[0] if len(units) else "")


def change_label(view: View, effect: Any, between: str = ": ") -> str:
    """What a row of the effects table measures."""
    start, end = (view.names.level(effect.factor, level) for level in (effect.from_level, effect.to_level))
    return f"{view.names.column(effect.factor)}{between}{start} → {end}"


def short_units(view: View, rows: pd.DataFrame) -> list[str]:
    """The `unit` column, without explanations or what the axis and the term's own name already say."""
    before, units = f"{_response_unit(view)}, ", []
    for term, unit in zip(rows["term"], rows["unit"].fillna(""), strict=True):
        unit = re.sub("^curvature:.*", "curvature", unit.removeprefix(before)).partition(" (0 counts")[0]
        level = unit.partition(" vs ")[0]
        units.append(unit.removeprefix(f"{level} ") if term.endswith(f"[{level}]") else unit)
    return units


def is_further_bend(terms: pd.Series) -> pd.Series:
    """The automatic model's terms past a parabola, which mean nothing one by one."""
    return terms.str.contains(r"\^[3-9]$")


def _response_unit(view: View) -> str:
    units = view.rows(EFFECTS)["response_unit"].fillna("").unique()
    return units[0] if len(units) == 1 else ""


def _label(name: str, unit: str) -> str:
    return f"{name} ({unit})" if unit else name
