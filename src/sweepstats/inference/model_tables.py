"""The automatic model's own tables. The `design_` columns have any mending of its uncertainty."""

from dataclasses import replace

import numpy as np
import pandas as pd

from sweepstats.inference.answers import Answers
from sweepstats.models.base import Fit
from sweepstats.tables.answers import MODEL_TERMS
from sweepstats.tables.models import COEFFICIENTS

DESIGN_COLUMNS = ("p_value", "conf_low", "conf_high")


def model_terms(fit: Fit) -> pd.DataFrame:
    return MODEL_TERMS.frame(dict(zip(MODEL_TERMS.columns, row, strict=True)) for row in fit.spec.reasons)


def coefficients(answers: Answers, df: str) -> pd.DataFrame:
    fit, margins, scope = answers.fit, answers.margins, replace(answers.general, df=df)
    table = fit.coefficients(scope.method)
    design = {name: table[name].to_numpy(copy=True) for name in DESIGN_COLUMNS}
    for factor, line in answers.headlines.items():
        places = margins.places(factor)
        if line.shape == "curved":
            table.loc[places[0], "note"] = (
                f"The effect of {factor} is curved, so go by `effects`, not this slope."
            )
        if not scope.is_plain(factor):
            for name, values in scope.estimate(margins.coefficients(places), factor).items():
                design.get(name, np.empty(len(table)))[places] = values
    table = table.assign(
        **{f"design_{name}": np.where(fit.hidden, np.nan, values) for name, values in design.items()}
    )
    absent = [
        {"term": name, "factor": name, "note": reason}
        for name, reason in fit.spec.unresolved.items()
        if name not in fit.spec.factors
    ]
    return pd.concat([table, COEFFICIENTS.frame(absent)], ignore_index=True) if absent else table


def factor_tests(answers: Answers, df: str) -> pd.DataFrame:
    scope = replace(answers.general, df=df)
    table, hypotheses = answers.fit.factor_tests(scope.method), answers.fit.hypotheses()
    mended = [
        p_value if scope.is_plain(factor) else scope.test(hypotheses[factor], factor).p_value
        for factor, p_value in zip(table["factor"], table["p_value"], strict=True)
    ]
    return table.assign(design_p_value=np.array(mended, dtype=float))
