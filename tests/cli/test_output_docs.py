"""The commands and code in docs/output.md and docs/scikit-learn.md work as they stand."""

import re
import runpy
import shlex
from pathlib import Path

import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from boot.summary import DIFF_COLUMNS
from boot_cli import app


@pytest.fixture
def page(project, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda name: (project / "docs" / name).read_text(encoding="utf-8")


def blocks(text, language):
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def run_commands(text):
    lines = "".join(blocks(text, "sh")).splitlines()
    assert lines
    for program, *arguments in map(shlex.split, lines):
        if program == "python":
            runpy.run_path(*arguments)
        else:
            assert (program, app.run(arguments)) == ("boot", 0), arguments


def test_the_output_page(page):
    text = page("output.md")
    assert app.run(["example"]) == 0
    run_commands(text)
    assert all(f"`{column}`" in text for column in DIFF_COLUMNS)
    assert Path("outputs/phase05/diff_crossed-t.csv").exists()


def test_the_scikit_learn_recipe_ends_in_its_verdict(page):
    text = page("scikit-learn.md")
    experiment, in_python = blocks(text, "python")
    Path("experiment.py").write_text(experiment, encoding="utf-8")
    run_commands(text)
    names = {}
    exec(in_python, names)

    tables = [pd.read_csv(path) for path in Path("draws").iterdir()]
    gains = [roc_auc_score(t.label, t.forest) - roc_auc_score(t.label, t.tree) for t in tables]
    for result in (pd.read_csv("forest_vs_tree.csv"), names["result"]):
        assert result["estimate"][0] == pytest.approx(sum(gains) / 10)
        assert result["verdict"][0] == "higher"
