"""The commands, code and links in the README and the docs work as they stand."""

import re
import runpy
import shlex
import shutil
from itertools import product
from pathlib import Path

import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import boot
from boot.metrics.registry import known_metrics
from boot.results.summary import DIFF_COLUMNS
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


def test_every_metric_has_a_row(page):
    names = re.findall(r"^\| (`.*?`) \|", page("metrics.md"), re.MULTILINE)
    assert {metric.name for metric in known_metrics()} <= set(re.findall("`(.*?)`", "".join(names)))


def test_the_examples_of_the_metrics_page(page, capsys):
    text, names = page("metrics.md"), {}
    run_commands(text)
    capsys.readouterr()
    for python in blocks(text, "python"):
        exec(python, names)
    word_errors, bleu, function = capsys.readouterr().out.splitlines()

    assert float(word_errors.split()[0]) == pytest.approx(3 / 30 - 6 / 30)
    # This is the difference between the scores of sacrebleu's `BLEU.compute_bleu` for those sums.
    assert float(bleu.split()[0]) == pytest.approx(15.8292, abs=1e-4)
    assert float(function.split()[0]) == pytest.approx(5 * 2 / (5 * 2 + 4 * 1 + 1))


def test_the_example_of_the_formats_page(page, capsys):
    exec(blocks(page("formats.md"), "python")[0], {})
    assert "new" in capsys.readouterr().out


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


def test_the_readme_shows_what_its_commands_print(page, project, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    text = page("../README.md")
    shutil.copytree(project / "outputs" / "phase05" / "draws", "outputs/phase05/draws")
    first, gate, paper, notebook = blocks(text, "text")
    recipes = blocks(text[text.index("## Recipes") :], "sh")
    for line, code, shown in zip(
        ["boot diff", *recipes], (0, 3, 0), (first, gate, paper), strict=True
    ):
        assert app.run(shlex.split(line)[1:]) == code
        assert capsys.readouterr().out == shown
    exec(*blocks(text, "python"), {})
    assert capsys.readouterr().out.rstrip() == notebook.rstrip()


def test_the_readmes_commands_for_your_own_data(page, capsys):
    scores = boot.example().query("platform == 'beta' and n_ref == '10' and attack == 'flood'")
    scores = scores.rename(columns={"run": "seed", "item": "id", "d": "new", "e": "old"})
    scores = scores[["seed", "id", "new", "old"]].assign(label=(scores["id"] < "q20") * 1)
    scores.to_csv("scores.csv", index=False)
    scores[["id", "label"]].drop_duplicates().to_csv("labels.csv", index=False)
    for (seed, own), model in product(scores.groupby("seed"), ("new", "old")):
        Path(model).mkdir(exist_ok=True)
        own = own[["id", "label", model]].rename(columns={model: "score"})
        own.to_csv(f"{model}/seed{seed}.csv", index=False)
    own.assign(site=["north", "south"] * 30).to_csv("cohorts.csv", index=False)
    lines = re.findall(
        r"\| `boot (.*)` \|$", page("../README.md").split("## What")[0], re.MULTILINE
    )
    assert len(lines) == 5
    for line in lines:
        assert app.run(shlex.split(line)) == 0, capsys.readouterr().err


def test_the_reader_study_ends_in_a_gain(page):
    text = page("reader-study.md")
    Path("study.py").write_text(*blocks(text, "python"), encoding="utf-8")
    run_commands(text)
    for options in re.findall(r"^\| .* \| `(--[^`C]*)`", text, re.MULTILINE):
        assert app.run(["diff", "ratings.csv", "--model-column=modality", *options.split()]) == 0
    ratings = pd.read_csv("ratings.csv")
    each = ratings.groupby(["modality", "reader"])[["truth", "rating"]]
    aided, unaided = (
        each.apply(lambda own: roc_auc_score(own.truth, own.rating)).groupby("modality").mean()
    )
    row = boot.diff(ratings, model_column="modality").iloc[0]
    assert (row["estimate"], row["verdict"]) == (pytest.approx(aided - unaided), "higher")


def test_the_page_on_comparisons(page):
    assert app.run(["example"]) == 0
    run_commands(page("comparisons.md"))


def test_the_published_page(page, public_data):
    text = page("published.md")
    for name in re.findall(r"^boot \w+ (\w+)\.csv", text, re.MULTILINE):
        shutil.copy(public_data(name), ".")
    run_commands(text)


@pytest.mark.parametrize("name", ["methods.md", "python.md"])
def test_python_examples_print_a_table(page, name, capsys):
    (example,) = blocks(page(name), "python")
    exec(example, {})
    assert {"estimate", "low", "high"} <= set(capsys.readouterr().out.split())


def test_links_lead_somewhere(project):
    for path in [project / "README.md", *(project / "docs").glob("*.md")]:
        for target, anchor in re.findall(
            r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", path.read_text("utf-8")
        ):
            text = (path.parent / (target or path.name)).read_text("utf-8")
            headings = re.findall(r"^#+ (.*)", text.lower(), re.MULTILINE)
            anchors = [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]
            assert not anchor or anchor in anchors, (path.name, target, anchor)
