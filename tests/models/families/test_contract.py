"""What every kind of model promises."""

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import sweepstats as ss
from sweepstats.models.base import Fit
from sweepstats.models.estimated import Capability
from sweepstats.tables import TABLES

ODD = "`eval/lr β`"
KINDS = {
    "lm": lambda d: ss.fit(f"pos ~ {ODD} + opt", d),
    "wls": lambda d: ss.fit(f"pos ~ {ODD}", d, weights="weight", errors="cluster", cluster="run"),
    "lmer": lambda d: ss.fit(f"pos ~ {ODD} + (1 | run) + (1 | language)", d),
    "binomial": lambda d: ss.fit(f"passed ~ {ODD}", d, "binomial"),
    "poisson": lambda d: ss.fit(f"errors ~ {ODD}", d, "poisson"),
    "negative binomial": lambda d: ss.fit(f"errors ~ {ODD}", d, "negative_binomial"),
    "gamma": lambda d: ss.fit(f"pos ~ {ODD}", d, "gamma"),
    "glmer": lambda d: ss.fit(f"errors ~ {ODD} + (1 | run)", d, "poisson"),
    "automatic": lambda d: ss.fit_sweep(d, "pos", ["eval/lr β", "opt"], "language"),
    "multivariate": lambda d: ss.fit(f"cbind(pos, uas) ~ {ODD} + (1 | run)", d),
    "multinomial": lambda d: ss.fit(f"outcome ~ {ODD} + opt", d, "multinomial"),
    "penalized": lambda d: ss.fit_penalized(f"pos ~ {ODD} + opt", d, run="run", folds=2, strength=0.1),
    "bayes": lambda d: ss.fit_bayes(f"errors ~ {ODD}", d, "poisson"),
    "imputed": lambda d: ss.fit_imputed(f"holes ~ {ODD} + (1 | run)", d, imputations=2),
    "paths": lambda d: ss.fit_paths([f"pos ~ {ODD}", f"uas ~ pos + {ODD}"], d, run="run", bootstrap=20),
}
EXTRAS = {"penalized": "glum", "bayes": "numpyro"}
CORE = {"coefficients", "factor_tests", "group_effects", "variance", "correlations"}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", KINDS)
def test_the_contract(kind, scores):
    if kind in EXTRAS:
        pytest.importorskip(EXTRAS[kind], reason=f'needs the "{kind}" extra')
    data = scores.rename(columns={"lr": "eval/lr β"}).assign(holes=scores["pos"].where(scores.index % 9 > 0))
    data.index = pd.Index([f"row {at}" for at in data.index])
    before = data.copy()
    fit = KINDS[kind](data)
    assert isinstance(getattr(fit, "fit", fit), Fit)
    assert_frame_equal(data, before)
    assert fit.model and fit.method and str(fit.formula) and isinstance(fit.singular, bool)
    assert fit.n_obs == 120 and fit.data.index.equals(data.index)

    tables = fit.tables()
    assert tables.keys() >= CORE
    for name, table in tables.items():
        assert list(table.dtypes.astype(str).items()) == list(TABLES[name].columns.items())

    table = tables["coefficients"]
    assert list(table["term"]) == fit.terms and table["term"].is_unique and table["unit"].notna().all()
    assert "eval/lr β" in set(table["factor"])
    np.testing.assert_allclose(table["estimate"], fit.beta)
    if kind != "penalized":
        assert "eval/lr β" in set(tables["factor_tests"]["factor"])
        np.testing.assert_allclose(table["std_error"], np.sqrt(fit.vcov.diagonal()))
        assert (table["estimate"].between(table["conf_low"], table["conf_high"], "neither")).all()
    if kind not in EXTRAS:
        assert ((table["p_value"] < 0.05) == (table["conf_low"] * table["conf_high"] > 0)).all()
        assert tables["factor_tests"]["p_value"].between(0, 1).all()

    np.testing.assert_allclose(fit.predict(data[5:9]), fit.fitted[5:9])
    assert len(fit.residuals) == 120
    assert_frame_equal(fit.refit(data).coefficients(), table, check_exact=True)
    assert "eval/lr β" in repr(fit) and "eval/lr β" in fit._repr_html_()
    if kind in ("multivariate", "multinomial", "paths"):
        with pytest.raises(ss.FitError, match="no single score"):
            fit.simulate()
    else:
        assert np.array_equal(fit.simulate(3, seed=1), fit.simulate(3, seed=1))
        assert fit.simulate(3).shape == (3, 120)

    checked = set(ss.diagnose(fit)["diagnostics"]["verdict"]) != {"not checked"}
    assert checked == (Capability.RESIDUALS in fit.capabilities)
    if Capability.LIKELIHOOD in fit.capabilities:
        assert ss.compare(fit, fit)["n_obs"].tolist() == [120, 120]
    else:
        with pytest.raises(ss.SweepError, match="cannot be compared"):
            ss.compare(fit, fit)
