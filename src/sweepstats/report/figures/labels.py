"""What an axis that shows the response, or a coefficient, is called."""

import re

import pandas as pd

from sweepstats.formula.parse import parse
from sweepstats.report.figures.kind import View
from sweepstats.tables.answers import EFFECTS
from sweepstats.tables.models import COEFFICIENTS, FITS


def response_label(view: View, prefix: str = "") -> str:
    """On the scale of the answers, which come from the automatic model."""
    return _label(prefix + view.roles.response, _response_unit(view))


def fit_label(view: View, prefix: str = "", link: bool = True) -> str:
    """On the scale of the analysis's own model: of its coefficients, or without `link`, of its scores."""
    fits, name, unit = view.rows(FITS), view.roles.response, _response_unit(view)
    for formula in fits.loc[~fits["automatic"].fillna(True), "formula"].dropna():
        name, unit = parse(formula).response.replace("`", ""), ""
    if fits["family"].dropna().ne("gaussian").any() or view.rows(COEFFICIENTS)["ratio"].notna().any():
        unit = (unit or "link scale") if link else ""
    return _label(prefix + name, unit)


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
    return f"{name}\n({unit})" if unit else name
