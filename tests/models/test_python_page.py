import re
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_the_example_runs(monkeypatch):
    monkeypatch.chdir(ROOT)
    (code,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "python.md").read_text("utf-8"), re.DOTALL)
    exec(code, names := {})
    assert names["fit"].n_obs == names["auto"].n_obs == 102
