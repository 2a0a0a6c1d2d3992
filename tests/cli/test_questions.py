import io
import shlex
import sys
from pathlib import Path

import pytest

from sweepstats.cli import arguments, encoding, main, questions
from sweepstats.config.loading import read_yaml
from sweepstats.errors import Option, Question

DATA = "Ana's $(runs).csv"


@pytest.fixture
def mute_score(tmp_path, monkeypatch):
    """A score whose name does not say which way is better."""
    monkeypatch.chdir(tmp_path)
    rows = (f"{lr},{seed},{lr * 3.17 + seed / 13:.4f}" for lr in (1, 2, 4, 8) for seed in range(3))
    Path(DATA).write_text("lr,seed,zork\n" + "\n".join(rows))


def exit_code(words):
    with pytest.raises(SystemExit) as stop:
        main(words)
    return stop.value.code


@pytest.mark.parametrize("command", ["init", "run"])
def test_without_a_terminal_each_answer_is_a_command(mute_score, capsys, command):
    assert exit_code([command, DATA, "--response", "zork"]) == 2
    offered = [shlex.split(line) for line in capsys.readouterr().err.splitlines() if "--goal" in line]
    assert sorted(offered) == [
        ["sweepstats", command, DATA, "--response", "zork", "--goal", goal] for goal in ("max", "min")
    ]


def test_on_a_terminal_the_answer_is_asked_for_and_used(mute_score, monkeypatch, capsys):
    monkeypatch.setattr(questions, "_can_ask", lambda: True)
    monkeypatch.setattr(sys, "stdin", io.StringIO("what?\n2\n"))
    assert exit_code(["init", DATA, "--response", "zork"]) == 0
    said = capsys.readouterr().err
    goal = read_yaml(Path("sweepstats.yaml"))["goal"]
    assert f"2. {'higher' if goal == 'max' else 'lower'}" in said.lower()
    assert said.count("Choose 1 to 2") == 2
    assert f"--goal {goal}" in said


@pytest.mark.parametrize(
    "keys",
    [
        {"response": ["-log p", "it's `x`; $(y)"]},
        {"response": ["two\nlines\x1b[2J"], "groups": []},
        {"factors": ["β₁"], "replicate": None, "decimal": ",", "scores": ["no", "1e-4"]},
    ],
)
def test_any_answer_survives_the_shell_and_replaces_the_flag(keys, capsys):
    def ask(_):
        raise Question("Which?", [Option("this\none", keys)])

    given = arguments.parse(["run", DATA, "--response", "old", "--out", "a b", "--", "--cores", "1"])
    with pytest.raises(SystemExit):
        questions.asking(ask, given)
    line = capsys.readouterr().err.splitlines()[-1]
    pasted = arguments.parse(shlex.split(line)[1:])
    assert line.isprintable()
    assert pasted.keys == {"response": ["old"]} | keys
    assert (pasted.inputs, pasted.out, pasted.snakemake) == ([DATA], "a b", ["--cores", "1"])


def test_an_ascii_terminal_keeps_the_minus_sign(monkeypatch):
    monkeypatch.setattr(sys, "stdout", screen := io.TextIOWrapper(io.BytesIO(), "ascii", write_through=True))
    encoding.tolerate_narrow_encodings()
    print("−2.5 × β", end="")
    assert screen.buffer.getvalue() == rb"-2.5 x \u03b2"
