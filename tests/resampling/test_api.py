"""The Python functions as a notebook uses them."""

import doctest
import inspect
import io
import logging
import pickle
import re

import matplotlib
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import boot
import reference
from boot_cli import app
from boot_config.analysis import DiffSettings


@pytest.fixture(scope="module")
def draws():
    return boot.example().query("n_ref != 'all' and attack == 'flood'")


@pytest.fixture(scope="module")
def result(draws):
    return boot.diff(draws, resamples=200, margin=0.02, keep=["replicates", "roc"])


def svg_text(figure):
    file = io.StringIO()
    figure.savefig(file, format="svg")
    return re.findall(r">([^<>]+)</text>", file.getvalue())


@pytest.mark.parametrize("name", reference.FUNCTIONS)
def test_each_docstring_has_an_example_that_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = reference.FUNCTIONS[name].__doc__
    example = doctest.DocTestParser().get_doctest(text, {"boot": boot}, name, None, 0)
    outcome = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(example)
    assert (outcome.failed, outcome.attempted > 0) == (0, True)


def test_the_functions_show_their_keywords():
    assert list(inspect.signature(boot.diff).parameters) == [
        "data",
        "keep",
        *DiffSettings.model_fields,
    ]
    assert "\nresamples : B\n    Number of resamples." in boot.ci.__doc__


@pytest.mark.parametrize("path", reference.MADE, ids=lambda path: path.name)
def test_what_is_made_from_the_code_is_current(path):
    assert path.read_text("utf-8") == reference.MADE[path](), "run: python tests/reference.py"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"label": "y"}, "label=: "),
        ({"level": 95}, "level=95: give a fraction"),
        ({"item": "item", "no_item": True}, "item= and no_item=True contradict each other"),
        (
            {"exact": True},
            "exact=True does not apply to crossed-t. Use method='sampling-level'.",
        ),
        ({"label": "--run"}, "has no column '--run'"),
        ({"keep": "curves"}, "keep='curves'"),
        ({"keep": "roc", "method": "delong"}, "as in method='stratified,delong'."),
    ],
)
def test_errors_name_keywords(options, message, draws):
    with pytest.raises(boot.InputError, match=re.escape(message)):
        boot.ci(draws, **options)


def test_a_table_shows_the_rows_that_are_left_in_their_order(result):
    some = result.query("platform == 'beta' and method == 'two-level'").iloc[::-1]
    header, _, *lines = boot.table(some, format="markdown").split("\n\n")[0].splitlines()
    assert ("two-level" in header, "crossed-t" in header) == (True, False)
    for line, row in zip(lines, some.itertuples(), strict=True):
        cells = [cell.strip() for cell in line.split("|")]
        assert cells[2] == row.n_ref
        assert [*map(float, cells[6].strip("[]").split(","))] == pytest.approx(
            [row.low, row.high], abs=5e-4
        )


@pytest.mark.parametrize("kind", ["forest", "trend", "roc", "replicates"])
def test_a_row_that_was_filtered_out_is_not_one_without_an_interval(kind, result):
    some = result.drop(index=[0, 3])
    assert "none" not in boot.table(some)
    assert "no interval" not in svg_text(boot.plot(some, kind=kind))


def test_a_result_survives_parquet_and_pickle(result):
    for copy in (
        pd.read_parquet(io.BytesIO(result.to_parquet())),
        pickle.loads(pickle.dumps(result)),
    ):
        assert boot.table(copy, format="latex") == boot.table(result, format="latex")
        assert svg_text(boot.plot(copy, kind="roc")) == svg_text(boot.plot(result, kind="roc"))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda frame: frame.head(0), "no rows"),
        (lambda frame: frame[["estimate", "low"]], "lacks the column"),
        (lambda frame: pd.DataFrame(frame.to_dict()), "does not say how"),
        (lambda frame: frame["low"], "does not say how"),
        (lambda frame: frame.iloc[[0, 0]], "twice"),
        (lambda frame: frame.drop(columns="roc"), "keep='roc'"),
    ],
)
def test_a_frame_that_cannot_be_drawn_is_refused(change, message, result):
    with pytest.raises(boot.InputError, match=message):
        boot.plot(change(result), kind="roc")


def test_kept_replicates_give_the_interval_and_kept_curves_the_auc(result, draws):
    row = result.query("method == 'two-level'").iloc[-1]
    assert np.quantile(row.replicates, [0.025, 0.975]) == pytest.approx([row.low, row.high])
    rows = draws.query("platform == @row.platform and n_ref == @row.n_ref")
    legend = svg_text(boot.plot(result.tail(1), kind="roc", rename={"d": "Ours"}))
    for curve, name in zip(row.roc, ["Ours", "e"], strict=True):
        auc = roc_auc_score(rows["label"], rows[curve["score"]])
        assert np.trapezoid(curve["tpr"], curve["fpr"]) == pytest.approx(auc)
        assert f"{name}: {auc:.3f}" in legend


@pytest.mark.parametrize("kind", ["forest", "trend", "roc", "replicates"])
def test_a_figure_is_the_commands_and_leaves_matplotlib_alone(kind, result, draws, tmp_path):
    draws.to_csv(tmp_path / "draws.csv", index=False)
    files = ["--out", f"{tmp_path}/a.csv", "--plot", f"{tmp_path}/a.svg", "--plot-kind", kind]
    with matplotlib.rc_context({"font.size": 20, "axes.grid": True, "text.usetex": True}):
        before = dict(matplotlib.rcParams), logging.getLogger("matplotlib").level
        file = io.BytesIO()
        boot.plot(result, kind=kind).savefig(file, format="svg", metadata={"Date": None})
        assert (dict(matplotlib.rcParams), logging.getLogger("matplotlib").level) == before
    app.run(["diff", f"{tmp_path}/draws.csv", "--resamples", "200", "--margin", "0.02", *files])
    assert file.getvalue() == (tmp_path / "a.svg").read_bytes()


def test_a_notebook_can_show_a_figure(result):
    assert boot.plot(result)._repr_png_().startswith(b"\x89PNG")
