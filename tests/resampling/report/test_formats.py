import html
import json
import math
import re
import shutil
import string
import subprocess
from importlib.metadata import version

import pytest
from markdown_it import MarkdownIt

from boot.methods.registry import known_methods
from boot.report.documents import summary_text
from boot.report.formats import render
from boot_config.output import DisplaySettings
from made_summaries import made_summary

NAMES = [
    "a|b",
    "*x*",
    "_x_",
    "n_ref",
    "[a](b)",
    "<b>",
    "`x`",
    "a\\",
    "&amp;",
    "~~x~~",
    "平台",
    "$x$",
]


def test_json_is_strict_and_exact():
    frame = {"name": ["a\x9b\u202e\n", "=平", ""], "low": [0.1 + 0.2, math.nan, -math.inf]}
    text = render(frame, "json")
    assert json.loads(text, parse_constant=pytest.fail) == [
        {"name": "a\x9b\u202e\n", "low": 0.1 + 0.2},
        {"name": "=平", "low": None},
        {"name": "", "low": None},
    ]
    assert "\x9b" not in text


def test_markdown_renders_each_name_as_it_is():
    text = render({"a|b": NAMES, "n": [-0.5] * len(NAMES)}, "markdown")
    tokens = MarkdownIt().enable(["table", "strikethrough"]).parse(text)
    cells = [token.children for token in tokens if token.type == "inline"]
    assert {child.type for cell in cells for child in cell} == {"text"}
    shown = ["".join(child.content for child in cell) for cell in cells]
    assert shown[::2] == ["a|b", *NAMES]
    assert set(shown[3::2]) == {"-0.5000"}


def text_of(summary, format, **options):
    return summary_text(summary, format, DisplaySettings(**options))


@pytest.fixture
def compiled(tmp_path):
    """Compiles tables in an article with booktabs alone, and returns the log."""
    if not shutil.which("pdflatex"):
        pytest.skip("pdflatex is not installed")

    def compile_tables(tables, size=10):
        start = rf"\documentclass[{size}pt]{{article}}\usepackage{{booktabs}}\begin{{document}}"
        document = "\n\n".join([start, *tables, r"\end{document}"])
        (tmp_path / "paper.tex").write_text(document, encoding="utf-8")
        done = subprocess.run(
            ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "-draftmode", "paper.tex"],
            cwd=tmp_path,
            capture_output=True,
            check=False,
        )
        assert done.returncode == 0, done.stdout[-800:]
        return done.stdout.decode("latin-1")

    return compile_tables


def test_latex_compiles_whatever_the_names(compiled):
    every_letter = "".join(map(chr, range(0x400)))
    names = [*NAMES, *string.punctuation, "a--b", "\\input{x}", "a\nb", "😀"]
    names += [every_letter[start : start + 64] for start in range(0, 0x400, 64)]
    ends = [(math.nan, math.nan), (-math.inf, 1e-9), (-0.1, 1e12)]
    groups = [(name,) for name in names]
    tables = [
        text_of(made_summary(groups, ["%_"], ends=lambda n, _: ends[n % 3], method=method), "latex")
        for method in ("crossed-t,two-level", "all")
    ]
    compiled([*tables, render({"50% ^": names}, "latex")])


@pytest.mark.parametrize("size", [10, 11, 12])
def test_latex_fits_the_text_width_alone_and_in_a_float(size, compiled):
    long = [("WAYMO-OPEN_MOTION", "a rather long name of a data set"), ("MMMU", "Wikipedia")]
    pairs = [("gradient_boosting", "logistic_regression"), ("MobileNet-MEDIUM", "VGG")]
    many = [(f"DATASET{n}",) for n in range(12)]
    tables = [
        text_of(made_summary(), "latex"),
        text_of(made_summary(method="all"), "latex"),
        text_of(made_summary(), "latex", pivot="n_ref"),
        text_of(made_summary(long, scores=pairs), "latex"),
        text_of(made_summary(long, scores=pairs[:1]), "latex"),
        text_of(made_summary(many, ["set"], pairs[1]), "latex", pivot="set"),
        render({f"column_{n}": [-0.12345 * n] for n in range(20)}, "latex"),
    ]
    tables.append(rf"\begin{{table}}\caption{{Ours}}{tables[0]}\end{{table}}")
    assert "Overfull \\hbox" not in compiled(tables, size)
    assert tables[0].count(r"\toprule") == 1


def test_a_table_for_a_paper_names_the_metric_and_level_and_keeps_the_warnings():
    summary = made_summary(
        scores=["d"], level=0.9, notes=lambda place, _: ["few runs"] * (not place)
    )
    text = text_of(summary, "latex")
    assert all(words in text.partition(r"\midrule")[0] for words in ("AUC", r"90\% CI"))
    assert re.search("^Note: few runs. This applies to platform=polis", text, re.MULTILINE)


def test_the_methods_paragraph_is_of_this_analysis():
    options = {"method": "crossed,stratified", "interval": "bca", "resamples": 5000, "seed": 7}
    summary = made_summary(level=0.9, margin=0.02, metric="ap", **options)
    paragraph, _, *references = text_of(summary, "methods").splitlines()
    said = ["difference in average precision for d − e", "90%", "5,000 resamples", "seed 7"]
    said += ["bias-corrected", "0.02", "10 to 12 runs", f"boot {version('boot-auc')}"]
    assert [words for words in said if words not in paragraph] == []
    assert [reference.split()[0] for reference in references] == ["Efron", "Owen"]


@pytest.mark.parametrize("method", known_methods())
def test_every_method_is_explained_and_each_citation_is_listed(method):
    paragraph, _, *references = text_of(made_summary(method=method), "methods").splitlines()
    years = set(re.findall(r"[a-z.], (\d{4})", paragraph))
    assert years == {re.search(r"\((\d{4})\)", each)[1] for each in references} != set()


def test_latex_sets_numbers_as_mathematics():
    text = render({"x": [-0.5, 2e-9, math.inf]}, "latex")
    assert all(cell in text for cell in ("$-0.5000$", r"$2.00{\times}10^{-9}$", r"$\infty$"))


def test_a_table_for_a_paper_names_both_scores_however_long():
    text = text_of(made_summary([()], [], [("dnn", "cardiology_residents")]), "markdown")
    headers = [cell.strip() for cell in text.split("|")[1:4]]
    assert headers == ["dnn", "cardiology_residents", "AUC difference"]


NAMES_THAT_LOOK_LIKE_MARKUP = [
    *("<img src=x>", "[a](b)", "![a](b)", "**a**", "`a`", "&amp;", "a --flip", "St. A --b"),
    *("https://example.org", "www.example.org", "me@example.org", "@key"),
]


@pytest.mark.parametrize("format", ["methods", "markdown"])
@pytest.mark.parametrize("name", NAMES_THAT_LOOK_LIKE_MARKUP)
def test_a_name_is_plain_text_in_a_paper(name, format):
    text = summary_text(made_summary(scores=[(name, "old")]), format, DisplaySettings())
    assert f"{html.escape(name)} − old" in MarkdownIt("commonmark").render(text)
    # GitHub and pandoc would also make links and citations of these.
    assert not re.search(r"(?<!\\)(://|@)|www\.", text)


@pytest.mark.parametrize("format", ["latex", "markdown"])
def test_a_papers_table_keeps_facts_and_drops_advice(format):
    notes = ["It is borderline. Add --resamples 9.", "Try --average runs."]
    summary = made_summary(notes=lambda place, method: notes if place == 0 else [])
    text = summary_text(summary, format, DisplaySettings())
    assert text.count("Note:") == text.count("It is borderline. This applies to") == 1
    assert not re.search("resamples 9|average", text)
