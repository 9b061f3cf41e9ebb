"""Each design and each optional column, from a real analysis to its table and figure."""

import pickle
import re

import numpy as np
import pandas as pd
import pytest

import boot


@pytest.fixture(scope="module")
def rows():
    random = np.random.default_rng(0)
    frame = pd.MultiIndex.from_product(
        [["x", "y"], range(4), range(40)], names=["task", "run", "item"]
    ).to_frame(index=False)
    label = frame["item"] % 2
    scores = {name: random.normal(gap * label) for name, gap in {"d": 3, "e": 0, "f": 3}.items()}
    return frame.assign(label=label, **scores)


def text_of(result, **options):
    return " ".join(boot.table(result, **options).split())


def analysed(command, rows, **options):
    if "macro" not in options and "by" not in options:
        rows = rows.query("task == 'x'").drop(columns="task")
    return command(rows, resamples=100, **options)


@pytest.mark.parametrize(
    ("command", "options", "words"),
    [
        (boot.diff, {}, "same runs and items. The interval allows for new runs and new items."),
        (boot.diff, {"unpaired": "runs"}, "the same items. Each model has its own runs."),
        (boot.diff, {"fixed": "items"}, "allows for new runs, with these very items."),
        (boot.ci, {"fixed": "runs"}, "allows for new items, with these very runs."),
        (boot.ci, {"method": "sampling-level"}, "allows for new runs"),
        (boot.ci, {"where": {"run": 0}}, "new items, but not for another run of the experiment."),
        (boot.ci, {"cross_validation": True}, "allows for the training data that they share"),
        (boot.ci, {"macro": "task"}, "Each value of task counts equally in the mean"),
    ],
)
def test_the_design_is_said_in_words(command, options, words, rows):
    result = analysed(command, rows, **options)
    assert words in text_of(result)
    assert words in text_of(result, format="methods")


@pytest.mark.parametrize("average", ["pooled", "runs"])
def test_the_heading_says_how_runs_were_combined(average, rows):
    text = text_of(analysed(boot.ci, rows, average=average))
    assert ("are pooled" in text, "averaged over runs" in text) == (
        average == "pooled",
        average == "runs",
    )


@pytest.mark.parametrize(
    ("method", "own_items", "is_said"),
    [
        ("two-level", False, True),
        ("sampling-level", False, True),
        ("two-level,crossed", False, False),
        ("two-level", True, False),
    ],
)
def test_a_method_alone_on_shared_items_says_what_it_leaves_out(method, own_items, is_said, rows):
    rows = rows.assign(item=rows["item"] + 100 * rows["run"] * own_items)
    text = text_of(analysed(boot.ci, rows, method=method), format="markdown")
    assert (f"Note: {method} leaves out" in text, "leaves out" in text) == (is_said, is_said)


def test_ranks_are_in_the_table_the_pivot_and_the_figure(rows):
    result = analysed(boot.rank, rows, score="d,e,f", by="task")
    result[["rank_low", "rank_high"]] = [(1, 2), (1, 2), (3, 3)] * 2
    assert re.search(r"x e [-\d.]+ \[.*?\] 3 \(3\)", text_of(result))
    assert text_of(result, pivot="task").count("(1–2)") == 4
    texts = [text.get_text() for text in boot.plot(result).axes[0].texts]
    assert sum(text.endswith("rank 3 (3)") for text in texts) == 2


def test_verdicts_against_a_number_are_shown_with_that_number(rows):
    result = analysed(boot.ci, rows, score="d", against=0.6, margin=0.05, method="crossed-t")
    text = text_of(result)
    assert "against 0.6" in text
    assert "p p margin verdict" in text
    assert "higher" in text
    (axes,) = boot.plot(result).axes
    assert axes.lines[0].get_xdata() == [0.6, 0.6]
    assert (axes.patches[0].get_x(), axes.patches[0].get_width()) == pytest.approx((0.55, 0.1))


def test_the_mean_over_tasks_is_named_and_has_no_place_on_a_trend(rows):
    result = analysed(boot.ci, rows, score="d", macro="task", by="task")
    assert "| x | y | mean |" in text_of(result, format="markdown", pivot="task")
    (axes,) = boot.plot(result, kind="trend").axes
    assert [label.get_text() for label in axes.get_xticklabels()] == ["x", "y"]


def test_each_metric_has_its_own_line_panel_and_cutoff(rows):
    def own(y_true, y_pred, sample_weight):
        return np.average(y_pred, weights=sample_weight)

    options = {"metric": ["f1", "tpr@0.1", own], "threshold": 1.5, "method": "crossed-t"}
    result = analysed(boot.ci, rows, score="d", average="pooled", **options)
    text = text_of(result)
    assert "F1, TPR at FPR 0.1 and own" in text
    assert "A score of 1.5 or more is positive" in text
    assert re.search(rf"tpr@0.1 [\d.]+ \[.*?\] {result.cutoff[1]:.4g} own", text)
    assert "| F1 | TPR at FPR 0.1 | own |" in text_of(result, format="markdown", pivot="metric")
    for axes, row in zip(boot.plot(result).axes, result.itertuples(), strict=True):
        ((start, stop),) = axes.collections[0].get_segments()
        assert (start[0], stop[0]) == (row.low, row.high)
    assert boot.table(pickle.loads(pickle.dumps(result))) == boot.table(result)


def test_a_check_alone_does_not_claim_to_allow_for_cross_validation(rows):
    result = analysed(boot.ci, rows, cross_validation=True, method="crossed-t,two-level")
    for format in ("table", "methods"):
        assert "training data" in text_of(result, format=format)
        assert "training data" not in text_of(result.query("method == 'two-level'"), format=format)


def test_a_group_column_is_not_taken_for_kept_replicates(rows):
    rows = rows.rename(columns={"task": "replicates"})
    with pytest.raises(boot.InputError, match="keep='replicates'"):
        boot.plot(analysed(boot.ci, rows, by="replicates"), kind="replicates")
    with pytest.raises(boot.InputError, match="Rename your column"):
        analysed(boot.ci, rows, by="replicates", keep="replicates")
