"""The examples of every page in docs/families run, and say what the text claims."""

import re
from importlib.util import find_spec
from pathlib import Path

import pytest

from sweepstats.config.loading import read_yaml, validate

PAGES = sorted(
    page for page in (Path(__file__).parents[1] / "docs" / "families").glob("*.md") if page.stem != "README"
)
NEEDS = {"bayesian": "numpyro", "elastic-net": "glum", "prediction": "sklearn"}


def covers(row, truth):
    return row["conf_low"] < truth < row["conf_high"]


def bayesian(fit, **_):
    slope = fit.coefficients().iloc[1]
    assert fit.sampling()["trusted"].all()
    assert covers(slope, 2) and slope["std_error"] < 0.3


def elastic_net(fit, **_):
    assert list(fit.selection()["term"][:2]) == ["knob0", "knob5"]


def imputation(fit, **_):
    slope = fit.beside_complete().iloc[1]
    assert covers(slope, 2) and slope["complete_conf_high"] < 2


def multivariate(fit, **_):
    together, *alone = (one.factor_tests()["p_value"][1] for one in (fit, *fit.parts.values()))
    assert together < 0.05 < min(alone)


def paths(fit, **_):
    assert covers(fit.effects().set_index("effect").loc["indirect"], 2)


def prediction(table, **_):
    assert table["excess_low"][0] > 0 > table["excess_high"][1]


CLAIMS = {
    claim.__name__: claim for claim in (bayesian, elastic_net, imputation, multivariate, paths, prediction)
}


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE
    )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_a_pages_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert blocks(page, "yaml") and blocks(page, "python")
    for text in blocks(page, "yaml"):
        Path("page.yaml").write_text(text, encoding="utf-8")
        validate({"data": "runs.csv", **read_yaml(Path("page.yaml"))}, page.name)
    if page.stem in NEEDS and not find_spec(NEEDS[page.stem]):
        pytest.skip(f"the example needs {NEEDS[page.stem]}, an extra")
    names = {}
    for code in blocks(page, "python"):
        exec(compile(code, page.name, "exec"), names)
    if claim := CLAIMS.get(page.stem.replace("-", "_")):
        claim(**names)
