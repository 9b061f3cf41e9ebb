"""The commands, code, outputs and links in the README and the docs are right as they stand."""

import re
import shlex
import shutil
from itertools import product
from pathlib import Path

import pandas as pd
import pytest

from boot.methods.registry import known_methods
from boot.metrics.registry import known_metrics
from boot.results.summary import DIFF_COLUMNS
from boot_cli import app
from shown_outputs import (
    PAGES,
    PROJECT,
    copy_files_of_a_clone,
    read_page,
    run_line,
    with_fresh_outputs,
)

BAGGING = "docs/bagging.md"
LINKING_PAGES = sorted(
    path.relative_to(PROJECT).as_posix()
    for pattern in ("README.md", "CHANGELOG.md", "docs/**/*.md")
    for path in PROJECT.glob(pattern)
)


@pytest.fixture
def clone(tmp_path, monkeypatch):
    # Starting further processes costs more than these small examples do, and changes no result.
    monkeypatch.setattr("boot.parallel.workers.available_cores", lambda: 1)
    monkeypatch.chdir(tmp_path)
    copy_files_of_a_clone()


def anchors_of(path):
    """Return the anchors that GitHub gives to a page's headings."""
    prose = re.sub(r"^```.*?^```", "", path.read_text("utf-8"), flags=re.DOTALL | re.MULTILINE)
    headings = re.findall(r"^#+ (.*)", prose.lower(), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", [page for page in PAGES if page != BAGGING])
def test_a_page_shows_what_its_blocks_print(clone, page):
    text = read_page(page)
    assert with_fresh_outputs(text) == text, f"Run: python tests/shown_outputs.py {page}"


def test_the_bagging_page_with_few_training_sets(clone):
    """The whole demo takes too long, so only tests/shown_outputs.py checks its numbers."""
    text = read_page(BAGGING).replace(
        "boot bagging-demo --plot", "boot bagging-demo --sets 3 --plot"
    )
    text = text.replace("sets=10", "sets=3")
    assert re.findall("[a-z]+", with_fresh_outputs(text)) == re.findall("[a-z]+", text)


def test_an_outdated_output_is_noticed(clone):
    outdated = read_page("README.md").replace("0.9044", "0.9045")
    assert outdated != read_page("README.md") == with_fresh_outputs(outdated)


def test_the_readme_shows_the_top_of_its_table():
    shown = re.search(r"```csv\n(.*?)```", read_page("README.md"), re.DOTALL)[1]
    assert read_page("docs/scores.csv").startswith(shown)


def test_the_readmes_commands_for_your_own_data(clone):
    scores = pd.read_csv(shutil.copy("docs/scores.csv", "."))
    for (run, rows), model in product(scores.groupby("run"), ("new", "old")):
        Path(model).mkdir(exist_ok=True)
        table = rows[["item", "label"]].assign(score=rows[model])
        table.to_csv(f"{model}/seed{run}.csv", index=False)
    lines = re.findall(r"\| `(boot .*)` \|$", read_page("README.md"), re.MULTILINE)
    assert lines
    for line in lines:
        run_line(line)


def test_the_further_options_of_the_reader_study(clone):
    text = read_page("docs/reader-study.md")
    exec(re.search(r"```python\n(.*?)```", text, re.DOTALL)[1], {})
    rows = re.findall(r"^\| .* \| `(--[^`]*)` \|$", text, re.MULTILINE)
    assert rows
    for options in rows:
        command = f"diff ratings.csv --model-column modality --pair aided:unaided {options}"
        assert app.run(shlex.split(command)) == 0, options


def test_the_commands_of_the_published_page(clone, public_data):
    text = read_page("docs/maintainers/published.md")
    for name in re.findall(r"^boot \w+ (\w+)\.csv", text, re.MULTILINE):
        shutil.copy(public_data(name), ".")
    assert with_fresh_outputs(text) == text


@pytest.mark.parametrize(
    ("page", "names"),
    [
        ("docs/metrics.md", [metric.name for metric in known_metrics()]),
        ("docs/methods.md", known_methods()),
        ("docs/output.md", DIFF_COLUMNS),
    ],
    ids=["metrics", "methods", "columns"],
)
def test_a_pages_tables_are_complete(page, names):
    rows = "".join(re.findall(r"^\|.*", read_page(page), re.MULTILINE))
    assert not [name for name in names if f"`{name}`" not in rows]


@pytest.mark.parametrize("page", LINKING_PAGES)
def test_links_lead_somewhere(page):
    links = re.findall(r'(?:\]\(|<img src=")(?!https?:)([^)#"]*)#?([^)"]*)', read_page(page))
    for target, anchor in links:
        path = (PROJECT / page).parent / (target or Path(page).name)
        assert path.exists(), target
        assert not anchor or anchor in anchors_of(path), f"{target}#{anchor}"


def test_the_pages_that_the_source_cites_exist():
    for folder in ("cli", "config", "resampling", "tests"):
        for path in (PROJECT / folder).rglob("*.py"):
            for page in re.findall(r"\bdocs/[\w/-]+\.md", path.read_text("utf-8")):
                assert (PROJECT / page).exists(), f"{path} cites {page}"
