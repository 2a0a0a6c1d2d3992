"""One named analysis."""

from typing import Literal

from pydantic import Field

from sweepstats.config.base import Names, Section
from sweepstats.config.families import Families

ScaleName = Literal["auto", "none", "min", "log2", "log10", "center", "zscore"]
FamilyName = Literal["gaussian", "binomial", "poisson", "negative_binomial", "gamma", "multinomial"]


class Analysis(Families):
    formula: str | None = None
    """An lme4 formula. Without one, the model comes from the design."""
    response: str | None = None
    """The response of an analysis without a formula, when it is not the sweep's own."""
    where: str | None = None
    """Use only the rows for which this expression holds."""
    per: Names | None = None
    """Replaces the top-level `per` here; `[]` pools all tasks."""
    scale: ScaleName | dict[str, ScaleName] | None = None
    """One scale for all numeric predictors, or one by column. Default: `auto`, or `none` with a formula."""
    split: bool | None = None
    """Fit each complete sub-grid beside the pooled model. Default: true, or false with a formula."""
    family: FamilyName = "gaussian"
    """The response's distribution."""
    link: str | None = None
    """The link function, when it is not the family's usual one."""
    trials: str | None = None
    """For the binomial family: the column with the number of attempts behind each score."""
    weights: str | None = None
    """The column with each score's precision weight."""
    reml: bool = True
    """Fit a linear mixed model by REML, not by maximum likelihood."""
    df: Literal["satterthwaite", "kenward-roger"] = "satterthwaite"
    """The small-sample method for a linear mixed model's tests."""
    errors: Literal["model", "robust", "cluster"] = "model"
    """Standard errors for a model without random terms."""
    cluster: Names | None = None
    """With `errors: cluster`, the columns that define a cluster. Default: the run."""
    compare: Names = ()
    """Formulas to test against this analysis's model."""
    bootstrap: int = Field(default=0, ge=0, le=100_000)
    """The number of parametric bootstrap refits."""

    @property
    def scaling(self) -> ScaleName | dict[str, ScaleName]:
        return self.scale or ("none" if self.formula else "auto")

    @property
    def splits(self) -> bool:
        return not (self.formula or self.estimator) if self.split is None else self.split


class NextRuns(Section):
    cost: str = "1"
    """The cost of one run, as an expression of the factors."""
    budget: float | None = Field(default=None, gt=0, allow_inf_nan=False)
    """The total cost to spend. Default: a quarter of what the sweep cost."""
