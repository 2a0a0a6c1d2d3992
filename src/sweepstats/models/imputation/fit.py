"""`ss.fit_imputed`: one ordinary fit for each filled-in copy of the data, pooled behind the common tables."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd

from sweepstats.config.families import Impute, read_options
from sweepstats.errors import FitError, SweepError
from sweepstats.formula import values
from sweepstats.formula.parse import Formula, columns_of, parse
from sweepstats.models.base import Fit
from sweepstats.models.estimated import DEFAULT_DF, check_draws
from sweepstats.models.fitting import solve
from sweepstats.models.imputation.chained import copies, targets
from sweepstats.models.imputation.pooled import PooledFit
from sweepstats.models.options import Options, PerRow, per_row
from sweepstats.models.problem import names, prepare
from sweepstats.models.tests import df_method
from sweepstats.tables.families import BLANKS, IMPUTED


def fit_imputed(
    formula: str | Formula,
    data: pd.DataFrame,
    family: str = "gaussian",
    *,
    reml: bool = True,
    weights: PerRow = None,
    trials: PerRow = None,
    link: str | None = None,
    errors: str = "model",
    cluster: str | Sequence[str] | None = None,
    seed: int = 0,
    **impute: Any,
) -> Fit:
    """Fit a model as `fit` does, but fill blanks by multiple imputation in place of leaving their rows out.

    impute: `imputations` and `using`, as in the config.
    """
    options = Options(family, reml, weights, trials, link, errors, cluster)
    formula = parse(formula) if isinstance(formula, str) else formula
    return ImputedFit(formula, data, options, read_options(Impute, impute), seed)


class ImputedFit(PooledFit):
    """`fits` has the fit of each copy, and `complete` that of the rows without blanks, if they allow one."""

    figure = "imputed"

    def __init__(
        self,
        formula: Formula,
        data: pd.DataFrame,
        options: Options,
        impute: Impute,
        seed: int,
        within: Sequence[Sequence[str]] = (),
        fit_copy: Callable[[pd.DataFrame], Fit] | None = None,
    ) -> None:
        """within: groupings, beyond the formula's, whose shared luck the filled-in values should keep.
        fit_copy: fits a copy of the data, where the formula only says how to fill the blanks.
        """
        check_draws(impute.imputations, seed)
        if options.family == "multinomial" or len(formula.responses) > 1:
            raise SweepError("Imputation takes one numeric or pass/fail response. For cbind, use `trials`.")
        self.impute, self.seed, self._options, self._within = impute, seed, options, within
        self._written, self._fit_copy = formula, fit_copy
        data, options = _fillable_rows(formula, data, options, impute)
        self.targets = targets(formula, data, impute.using, options.family, within)
        filled = copies(data, self.targets, options, impute.imputations if self.targets else 1, seed)
        fit_copy = fit_copy or (lambda copy: solve(prepare(formula, copy, options)))
        super().__init__(list(map(fit_copy, filled)))
        self.complete: Fit | None = None
        with suppress(FitError):
            self.complete = fit_copy(data)
        self.method = (
            f"{self.fits[0].method}, {impute.imputations} imputations" if self.targets else "no blanks"
        )

    def refit(self, data: pd.DataFrame) -> Self:
        return type(self)(
            self._written, data, self._options, self.impute, self.seed, self._within, self._fit_copy
        )

    def beside_complete(self, df: str = DEFAULT_DF) -> pd.DataFrame:
        """The pooled coefficients beside those from the rows without blanks."""
        shown = ["estimate", "conf_low", "conf_high", "p_value"]
        table, lost = self.coefficients(df)[["term", *shown]], np.full(len(self.terms), np.nan)
        lost[self.kept] = self.pool(np.eye(self.rank), df_method(df)).missing_information * bool(self.targets)
        table["missing_information"] = np.where(table["estimate"].isna(), np.nan, lost)
        if self.complete is not None:
            table = table.join(
                self.complete.coefficients(df).set_index("term")[shown].add_prefix("complete_"), "term"
            )
        return IMPUTED.frame(table)

    def blanks(self) -> pd.DataFrame:
        common = {"n_obs": self.n_obs, "imputations": self.impute.imputations}
        return BLANKS.frame(
            {"column": one.name, "n_blank": one.blank.sum(), "method": one.method, **common}
            for one in self.targets
        )

    def extra_tables(self) -> dict[str, pd.DataFrame]:
        return {IMPUTED.name: self.beside_complete(), BLANKS.name: self.blanks()}


def _fillable_rows(
    formula: Formula, data: pd.DataFrame, options: Options, impute: Impute
) -> tuple[pd.DataFrame, Options]:
    """A row is left out if it does not say which group it is from, or how much it counts."""
    values.require(data, formula.columns, f'In the formula "{formula}"')
    values.require(data, [*impute.using, *names(options.cluster)], "In `using` or `cluster`")
    usable = data[[*formula.grouping_columns, *columns_of(formula.offsets), *names(options.cluster)]].notna()
    rows, amounts = usable.all(axis=1).to_numpy(), {}
    for option in ("weights", "trials"):
        if (column := per_row(option, getattr(options, option), data)) is not None:
            rows, amounts[option] = rows & (column > 0), column
    return data[rows], replace(options, **{option: column[rows] for option, column in amounts.items()})
