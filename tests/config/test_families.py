import pytest

from sweepstats import SweepError
from sweepstats.config import families
from sweepstats.config.loading import validate


def analysis(**keys):
    return validate({"data": "runs.csv", "analyses": {"mine": keys}}, "my.yaml").analyses["mine"]


@pytest.mark.parametrize(
    ("keys", "kind", "columns", "outcome"),
    [
        ({"bayes": False, "prediction_check": True}, None, [], None),
        ({"formula": "cbind(right, wrong) ~ lr", "family": "binomial"}, None, [], None),
        ({"formula": "cbind(a, b) ~ lr"}, "multivariate", [], None),
        ({"responses": ["a", "b"]}, "multivariate", ["a", "b"], "a"),
        ({"impute": {"using": "dev"}}, "imputed", ["dev"], None),
        ({"paths": "q =~ `a b` + c\nq ~ lr"}, "paths", ["a b", "c", "lr"], "a b"),
    ],
)
def test_what_the_keys_ask_for(keys, kind, columns, outcome):
    spec = analysis(**keys)
    assert (spec.estimator, spec.columns, spec.outcome) == (kind, columns, outcome)
    assert analysis(**spec.model_dump(mode="json")) == spec


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"bayes": True, "impute": True}, "cannot be combined"),
        ({"penalty": "lasso", "bootstrap": 100}, "`penalty` cannot be combined with `bootstrap`"),
        ({"paths": "a ~ b", "formula": "a ~ b"}, "`paths` cannot be combined with `formula`"),
        ({"family": "multinomial", "bayes": True}, "cannot be combined"),
        ({"responses": ["a", "b"], "family": "poisson"}, "cannot be combined with `family`"),
        ({"responses": ["a", "b"], "formula": "a ~ lr"}, "write cbind"),
        ({"responses": ["a", "a"]}, "different columns"),
        ({"penalty": "laso"}, 'Did you mean "lasso"'),
        ({"bayes": {"chain": 2}}, 'Did you mean "chains"'),
        ({"bayes": {"noise": "student"}, "family": "poisson"}, "gaussian family"),
        ({"paths": "ab := a*b"}, "Indirect effects need no line"),
    ],
)
def test_what_makes_no_sense_is_refused_with_its_place(keys, message):
    with pytest.raises(SweepError, match=f"analyses.mine.*{message}"):
        analysis(**keys)


def test_a_missing_library_gives_the_install_command(monkeypatch):
    monkeypatch.setattr(families, "find_spec", lambda name: None)
    analysis(paths="a ~ b").require_extras()
    with pytest.raises(SweepError, match=r'pip install "\.\[bayes\]"'):
        analysis(bayes=True).require_extras()
