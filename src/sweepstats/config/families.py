"""The keys of an analysis that ask for one of the further model families."""

import re
from importlib.util import find_spec
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import BeforeValidator, Field, ValidationError, field_validator, model_validator

from sweepstats.config.base import Names, Section
from sweepstats.config.paths import final_outcome, latent_names, observed_names, parse_paths
from sweepstats.errors import SweepError, how_to_install, suggest

MOST_RESPONSES = 20
_MIXES = {"ridge": 0.0, "elastic_net": 0.5, "lasso": 1.0}
_EXTRAS = {
    "bayes": ("numpyro", "A Bayesian model"),
    "forest": ("sklearn", "The prediction check"),
    "penalized": ("glum", "The elastic net"),
    "sem": ("semopy", "A path model with latent factors or correlated errors"),
}
_ESTIMATORS = {"responses": "multivariate", "penalty": "penalized", "bayes": "bayes", "impute": "imputed"}
_ESTIMATORS |= {"paths": "paths"}
# The other keys of an analysis that each family can honour. Any key in `_MODEL_KEYS` but not here is refused.
_ACCEPTS = {
    "responses": {"weights", "reml"},
    "formula: cbind(…)": {"formula", "weights", "reml"},
    "penalty": {"formula", "response", "family", "trials", "weights", "prediction_check"},
    "bayes": {"formula", "response", "family", "link", "trials", "weights", "prediction_check"},
    "impute": {
        "formula",
        "response",
        "family",
        "link",
        "trials",
        "weights",
        "reml",
        "df",
        "errors",
        "cluster",
    },
    "paths": {"response", "cluster", "bootstrap"},
    "family: multinomial": {"formula", "response", "family", "errors", "cluster", "prediction_check"},
}
_MODEL_KEYS = sorted({"compare", *_ESTIMATORS}.union(*_ACCEPTS.values()))

Folds = Annotated[int, Field(ge=2, le=1000)]
Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]
Switch = BeforeValidator(lambda value: {} if value is True else None if value is False else value)
Options = TypeVar("Options", bound=Section)


class Penalty(Section):
    l1_ratio: float = Field(0.5, ge=0, le=1)
    """The lasso's share of the penalty: 0 is ridge, 1 is the lasso."""
    strength: Literal["1se", "min"] | Positive = "1se"
    """glmnet's lambda. `min` has the least held-out error; `1se` is the strongest within one SE of that."""
    folds: Folds = 10
    """The number of cross-validation folds. All scores of a run are in the same fold."""
    unpenalized: Names = ()
    """Columns whose terms are never shrunk. The sweep's groups always are among them."""


class Bayes(Section):
    noise: Literal["normal", "student"] = "normal"
    """For the gaussian family: `student` has heavy tails, so that a few wild scores move the fit little."""
    noise_sd: Positive | None = None
    """For the gaussian family: the noise's scale, when it is known and need not be estimated."""
    prior_scale: Positive = 2.5
    """The prior SD of each coefficient, in SDs of the response per SD of its term."""
    chains: int = Field(4, ge=2, le=16)
    """The number of Markov chains."""
    warmup: int = Field(500, ge=100, le=20_000)
    """The steps in which each chain tunes itself."""
    draws: int = Field(1000, ge=100, le=20_000)
    """The draws kept from each chain."""
    target_accept: float = Field(0.9, ge=0.6, lt=1)
    """Nearer to 1 takes smaller steps, which is slower and removes divergences."""


class Impute(Section):
    imputations: int = Field(40, ge=2, le=1000)
    """The number of filled-in copies of the data."""
    using: Names = ()
    """Further columns that help to predict the blanks, such as a validation loss."""


class PredictionCheck(Section):
    folds: Folds = 10
    """The number of folds. All scores of a run are in the same fold."""
    trees: int = Field(100, ge=10, le=5000)
    """The number of trees in the random forest."""


class Families(Section):
    responses: Names = ()
    """Two or more responses to model at once, with one multivariate test for each factor."""
    penalty: Annotated[Penalty | None, Switch] = None
    """Fit an elastic net: `ridge`, `lasso`, `elastic_net`, or its options."""
    bayes: Annotated[Bayes | None, Switch] = None
    """Fit the model by Bayesian sampling: `true`, or its options."""
    impute: Annotated[Impute | None, Switch] = None
    """Fill blank cells by multiple imputation: `true`, or its options."""
    paths: Names = ()
    """The lines of a structural equation model, such as `accuracy ~ perplexity + steps`."""
    prediction_check: Annotated[PredictionCheck | None, Switch] = None
    """Compare the models' error on held-out runs with a random forest's: `true`, or its options."""

    @field_validator("penalty", mode="before")
    @classmethod
    def _named_penalty(cls, value: Any) -> Any:
        if isinstance(value, str) and value not in _MIXES:
            raise SweepError(f'There is no penalty "{value}". {suggest(value, _MIXES)}')
        return {"l1_ratio": _MIXES[value]} if isinstance(value, str) else value

    @model_validator(mode="after")
    def _sensible(self) -> Self:
        if self.paths:
            parse_paths(self.paths)
        if self.responses:
            check_responses(self.responses)
            if getattr(self, "formula", None):
                raise SweepError("With a formula, leave `responses` out and write cbind(first, second) ~ ….")
        if self.bayes:
            check_noise(self.bayes, getattr(self, "family", "gaussian"))
        fields = type(self).model_fields
        given = [key for key in _MODEL_KEYS if key in fields and getattr(self, key) != fields[key].default]
        asked = [key for key in given if key in _ESTIMATORS]
        if getattr(self, "family", None) == "multinomial":
            asked.append("family: multinomial")
        if self._binds_responses:
            asked.append("formula: cbind(…)")
        for key in asked:
            for other in given:
                if other != key and other not in _ACCEPTS[key]:
                    raise SweepError(
                        f"`{key}` cannot be combined with `{other}`. Remove one of them, "
                        "or give each an analysis of its own."
                    )
        return self

    @property
    def estimator(self) -> str | None:
        """The estimator that replaces the ordinary model, if any."""
        if getattr(self, "family", None) == "multinomial":
            return "multinomial"
        if self._binds_responses:
            return "multivariate"
        return next((kind for key, kind in _ESTIMATORS.items() if getattr(self, key)), None)

    @property
    def _binds_responses(self) -> bool:
        formula = getattr(self, "formula", None) or ""
        return getattr(self, "family", None) == "gaussian" and bool(re.match(r"\s*cbind\s*\(", formula))

    @property
    def columns(self) -> list[str]:
        """The data columns that these keys name."""
        return [
            *self.responses,
            *(self.penalty.unpenalized if self.penalty else ()),
            *(self.impute.using if self.impute else ()),
            *(observed_names(parse_paths(self.paths)) if self.paths else ()),
        ]

    @property
    def outcome(self) -> str | None:
        """The response that these keys imply."""
        return final_outcome(parse_paths(self.paths)) if self.paths else next(iter(self.responses), None)

    def require_extras(self) -> None:
        """Stop before any work is done if a library that these keys need is absent."""
        latent = self.paths and latent_names(parse_paths(self.paths))
        wanted = {
            "bayes": self.bayes,
            "forest": self.prediction_check,
            "penalized": self.penalty,
            "sem": latent,
        }
        for extra in filter(wanted.get, wanted):
            require_extra(extra)


def require_extra(extra: str) -> None:
    module, purpose = _EXTRAS[extra]
    if find_spec(module) is None:
        raise SweepError(f"{purpose} needs {module}, which is not installed. {how_to_install(extra)}")


def check_responses(responses: tuple[str, ...]) -> None:
    if len(set(responses)) != len(responses) or not 2 <= len(responses) <= MOST_RESPONSES:
        raise SweepError(
            f"`responses` takes 2 to {MOST_RESPONSES} different columns. For one, use `response`."
        )


def check_noise(options: Bayes, family: str) -> None:
    if family != "gaussian" and (options.noise != "normal" or options.noise_sd):
        raise SweepError(f"`noise` and `noise_sd` belong to the gaussian family. Remove them for {family}.")


def read_options(section: type[Options], given: dict[str, Any]) -> Options:
    """The keyword arguments of a Python call, checked as the same keys in a config are."""
    for key in given.keys() - section.model_fields.keys():
        raise SweepError(f'There is no option "{key}". {suggest(key, section.model_fields)}')
    try:
        return section(**given)
    except ValidationError as error:
        first = error.errors()[0]
        raise SweepError(f"{first['loc'][0]}={first['input']!r}: {first['msg']}.") from None
