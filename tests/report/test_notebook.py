"""A fit shows its tables in a notebook, and plots itself."""

import pytest

import sweepstats as ss
from tests.diagnostics.sweeps import sweep

DATA = sweep(mixed=True).rename(columns={"a": "<script>"})


@pytest.fixture(scope="module")
def fit():
    return ss.fit("y ~ `<script>` + b + (b | group)", DATA)


def texts(figure):
    shown = [(*axes.get_yticklabels(), axes.title, axes.xaxis.label) for axes in figure.axes]
    return {line for own in shown for text in own for line in text.get_text().split("\n")}


def test_html_has_the_estimates_and_keeps_labels_as_text(fit):
    html = fit._repr_html_()
    assert f">{fit.coefficients()['estimate'][1]:#.4g}<" in html
    assert "&lt;script&gt;" in html
    assert "<script>" not in html


def test_a_fit_plots_its_coefficients_and_its_groups(fit):
    assert {"<script>", "b", "change in y"} <= texts(fit.plot())
    assert set(DATA["group"]) <= texts(fit.plot("group_slopes"))
    assert "<svg" in fit.plot()._repr_svg_()


def test_the_automatic_model_plots_its_effects():
    figure = ss.fit_sweep(DATA, "y", ["<script>", "b"], "group", "seed").plot()
    assert [axes.get_xlabel() for axes in figure.axes] == ["<script>", "b"]


def test_a_diagnosis_shows_and_plots(fit):
    diagnosis = ss.diagnose(fit)
    assert "conditional R²" in diagnosis._repr_html_()
    assert "normality (Shapiro-Wilk)" in repr(diagnosis)
    assert {"Q-Q", "Scale-location", "Autocorrelation"} <= texts(diagnosis.plot())


def test_a_figure_that_is_not_there_gets_a_hint(fit):
    with pytest.raises(ss.SweepError, match='Did you mean "coefficients"'):
        fit.plot("coeficients")
    with pytest.raises(ss.SweepError, match=r"diagnose\(fit\)"):
        fit.plot("residuals")
