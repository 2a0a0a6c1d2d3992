"""The statistics, against those that tests/reference/diagnostics.R wrote."""

import json
from pathlib import Path

import pandas as pd
import pytest

import sweepstats as ss
from sweepstats.inference.diagnostics.diagnose import diagnose
from sweepstats.inference.diagnostics.influence import Deletion
from sweepstats.inference.diagnostics.working import WorkingModel
from sweepstats.roles import Roles

REFERENCE = Path(__file__).parents[1] / "reference"
R = json.loads((REFERENCE / "diagnostics.json").read_text())
DATA = pd.read_csv(REFERENCE / "diagnostics.csv")
ROLES = Roles("score", ("steps", "vocab"), ("language",), "seed")
MIXED = "score ~ steps + vocab + (steps | language) + (1 | steps:vocab)"


def exactly(value):
    return pytest.approx(value, rel=1e-6)


def closely(value):
    """Two optimizers agree on a mixed model's variances only so far."""
    return pytest.approx(value, rel=2e-3)


def result(tables, name):
    rows = tables["diagnostics"]
    return rows.loc[rows["check"].str.contains(name), ["statistic", "p_value"]].to_numpy()[0].tolist()


@pytest.fixture(scope="module")
def linear():
    return diagnose(ss.fit("score ~ steps + vocab", DATA), ROLES)


@pytest.fixture(scope="module")
def mixed():
    return diagnose(ss.fit(MIXED, DATA), ROLES)


@pytest.mark.parametrize(
    ("check", "reference"),
    [
        ("Breusch", "breusch_pagan"),
        ("Durbin", "durbin_watson"),
        ("Shapiro", "shapiro_wilk"),
        ("lack of fit", "lack_of_fit"),
        ("outliers", "outlier"),
    ],
)
def test_linear_tests(linear, check, reference):
    assert result(linear, check) == exactly(R["linear"][reference])


def test_levene():
    tables = diagnose(ss.fit("score ~ steps + vocab", DATA), Roles("score", (), ("language",)))
    assert result(tables, "Levene") == exactly(R["linear"]["levene"])


def test_linear_influence_and_r2(linear):
    assert result(linear, "influential score")[0] == exactly(R["linear"]["cook"])
    assert linear["fit_quality"]["estimate"].tolist() == exactly([R["linear"]["r2"]])


def test_weights():
    tables = diagnose(ss.fit("score ~ steps + vocab", DATA, weights="weight"))
    assert result(tables, "lack of fit") == exactly(R["linear"]["weighted_lack_of_fit"])
    assert result(tables, "influential score")[0] == exactly(R["linear"]["weighted_cook"])
    assert tables["fit_quality"]["estimate"][0] == exactly(R["linear"]["weighted_r2"])


def test_plots(linear):
    assert linear["autocorrelation"]["correlation"].tolist() == exactly(R["linear"]["acf"])
    assert linear["residuals"]["residual"][:8].tolist() == exactly(R["linear"]["standardized"])
    assert linear["residuals"]["quantile"][:8].tolist() == exactly(R["linear"]["quantiles"])
    for ours, theirs in zip(
        linear["added_variable"][["x", "y"]].to_numpy(), R["linear"]["added_variable"], strict=False
    ):
        assert ours.tolist() == exactly(theirs)


@pytest.mark.parametrize("size", R["shapiro_wilk"])
def test_shapiro_wilk_at_each_size(size):
    mean_only = diagnose(ss.fit("score ~ 1", DATA[: int(size)]))
    assert result(mean_only, "Shapiro") == exactly(R["shapiro_wilk"][size])


def test_mixed_residual_tests(mixed):
    assert mixed["residuals"]["leverage"][:8].tolist() == closely(R["mixed"]["leverage"])
    assert result(mixed, "Breusch")[0] == closely(R["mixed"]["breusch_pagan"])
    assert result(mixed, "Shapiro") == closely(R["mixed"]["shapiro_wilk"])
    assert result(mixed, "Durbin")[0] == closely(R["mixed"]["durbin_watson"])
    by_language = diagnose(ss.fit(MIXED, DATA), Roles("score", (), ("language",)))
    assert result(by_language, "Levene")[0] == closely(R["mixed"]["levene"])


def test_mixed_tests_of_runs(mixed):
    statistic, p_value = R["mixed"]["lack_of_fit"]
    assert result(mixed, "lack of fit") == closely([statistic, min(1, 2 * p_value)])  # two factors are tried
    assert result(mixed, "influential run")[0] == closely(R["mixed"]["run_cook"])


def test_mixed_r2_and_icc(mixed):
    quality = mixed["fit_quality"].set_index("measure")["estimate"]
    assert quality[["marginal R²", "conditional R²", "ICC"]].tolist() == closely(R["mixed"]["r2"])
    assert quality.filter(like="ICC of").sum() == exactly(quality["ICC"])


def test_glm_dispersion_and_influence():
    counts = ss.fit("errors ~ steps + vocab", DATA, family="poisson")
    shares = ss.fit("correct ~ steps + vocab", DATA, family="binomial", trials=20)
    assert result(diagnose(counts), "overdispersion")[0] == pytest.approx(
        R["general"]["poisson_dispersion"], 1e-5
    )
    assert result(diagnose(shares), "overdispersion")[0] == pytest.approx(
        R["general"]["binomial_dispersion"], 1e-5
    )
    subject = WorkingModel(counts, ROLES, DATA, None, 0)
    cook = Deletion.of(subject.standardized, subject.leverage, 3, subject.df).cook
    assert cook[:8].tolist() == pytest.approx(R["general"]["poisson_cook"], 1e-4)


@pytest.mark.parametrize(
    ("response", "family", "reference"),
    [("passed", "binomial", "binary_r2"), ("errors", "poisson", "poisson_r2")],
)
def test_glmm_r2_and_icc(response, family, reference):
    tables = diagnose(ss.fit(f"{response} ~ steps + vocab + (1 | language)", DATA, family=family))
    assert tables["fit_quality"]["estimate"].tolist() == closely(R["general"][reference])
