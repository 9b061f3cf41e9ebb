import math
import re

import pytest
from rich.cells import cell_len

from boot.report.documents import terminal_lines
from boot.report.notes import notes as note_lines
from boot.report.summary_table import Page
from boot_config.errors import InputError
from boot_config.output import DisplaySettings
from made_summaries import STUDY_GROUPS, made_summary

INTERVAL = re.compile(r"(-?\d+\.\d+), +(-?\d+\.\d+)")
GROUPS = {
    "none": ([()], []),
    "study": (STUDY_GROUPS, ["platform", "n_ref"]),
    "forty": ([(f"site{n}",) for n in range(40)], ["site"]),
    "long": ([("a very long name " * 6, "x" * 120), ("平台" * 25, "y")], ["first" * 9, "第二"]),
    "many columns": ([tuple(f"value_{n}_of_nine" for n in range(9))], list("abcdefghi")),
}
SCORES = [("d", "e"), [("d", "e")], [("gradient_boosting", "logistic_regression"), ("d", "e")]]


def shown(summary, columns=80, **options):
    return "\n".join([*terminal_lines(summary, DisplaySettings(**options), Page(columns)), ""])


def body(text):
    return text.split("─\n", 1)[1].split("\n\n")[0].splitlines()


@pytest.mark.parametrize("method", ["two-level", "crossed-t,two-level", "all"])
@pytest.mark.parametrize("scores", SCORES)
@pytest.mark.parametrize("groups", GROUPS)
def test_every_interval_is_whole_within_80_columns(groups, scores, method):
    summary = made_summary(*GROUPS[groups], scores, method=method)
    text = shown(summary)
    assert max(map(cell_len, text.splitlines())) <= 80
    ends = [float(end) for pair in INTERVAL.findall("\n".join(body(text))) for end in pair]
    expected = [end for row in summary.rows for end in (row.low, row.high)]
    assert ends == pytest.approx(expected, abs=5.01e-4)


def test_the_default_is_one_line_per_group_under_the_columns_used():
    text = shown(made_summary())
    assert [tuple(line.split()[:2]) for line in body(text)] == STUDY_GROUPS
    assert re.search(r"platform +n_ref +d − e +crossed-t +two-level +p +verdict", text)
    assert "run=run, item=item, label=label (positive: 1), scores=d,e" in text


def test_five_methods_sit_side_by_side_where_there_is_room():
    summary = made_summary(method="all")
    assert len(body(shown(summary, 200))) == 6
    assert len(body(shown(summary, 80))) == 30


def test_a_common_baseline_is_named_once():
    text = shown(made_summary([()], [], [("a", "old"), ("b", "old")], simultaneous=True))
    assert text.startswith("Each score − old: difference in AUC, with simultaneous 95% confidence")
    assert [line.split()[0] for line in body(text)] == ["a", "b"]
    assert "p_holm" in text


def test_a_changed_verdict_is_marked_and_listed():
    def ends(place, method):
        return (0.01, 0.05) if (place, method) == (1, "two-level") else (-0.01, 0.07)

    text = shown(made_summary(ends=ends))
    assert [line.endswith("*") for line in body(text)] == [False, True, *[False] * 4]
    assert text.endswith(
        "* two-level says higher, not inconclusive, for platform=polis n_ref=25.\n"
    )


@pytest.mark.parametrize(
    ("ends", "text"),
    [
        ((0.00002, 0.3), "[0.00002, 0.3000]"),
        ((-0.3, -0.00002), "[-0.3000, -0.00002]"),
        ((0.9, 0.99998), "[0.9000, 0.99998]"),
        ((0.80012, 0.80018), "[0.800120, 0.800180]"),
        ((-0.01999, 0.3), "[-0.01999, 0.3000]"),
        ((2981868.751, 3016850.662), "[2981869, 3016851]"),
        ((math.nan, math.nan), "none"),
    ],
)
def test_rounding_hides_nothing_that_matters(ends, text):
    summary = made_summary([()], [], ends=lambda *_: ends, method="crossed", margin=0.02)
    assert text in shown(summary)


def test_notes_are_not_repeated():
    def notes(place, method):
        undefined = [f"{place + 2} resamples were undefined"] * (method == "two-level")
        is_close = (place, method) in ((7, "crossed-t"), (8, "two-level"))
        return ["one run only", *undefined, *["a close call"] * is_close]

    assert note_lines(made_summary(*GROUPS["forty"], notes=notes)) == [
        "Note: one run only. This applies to all 40 comparisons.",
        "Note: 2 resamples were undefined. This applies to two-level for site=site0, and the CSV "
        "has a similar note in 39 more rows.",
        "Note: a close call. This applies to crossed-t for site=site7, and to two-level for "
        "site=site8.",
    ]


@pytest.mark.parametrize(
    ("methods", "ending"),
    [({"crossed-t"}, " This applies to crossed-t."), ({"crossed-t", "two-level"}, "")],
)
def test_a_note_on_the_only_result_is_a_sentence(methods, ending):
    summary = made_summary([()], [], notes=lambda _, method: ["few runs"] * (method in methods))
    assert note_lines(summary) == [f"Note: few runs.{ending}"]


def test_long_names_and_p_stay_in_80_columns():
    text = shown(made_summary([()], [], [("gradient_boosting", "logistic_regression")]))
    header = text.split("\n\n")[1].split("─")[0].split()
    assert {"gradient_", "boosting", "logistic_", "regression", "p"} <= set(header)


@pytest.mark.parametrize("groups", GROUPS)
def test_p_is_never_given_up(groups):
    assert re.search(r"\bp\b", shown(made_summary(*GROUPS[groups], SCORES[2])).split("\n\n")[1])


def test_p_goes_before_the_verdict_would_leave_its_line():
    ends = (-0.0000012, 0.0000034), (-0.0000012, 0.3)
    summary = made_summary([("x" * 14,), ("y",)], ["g"], ends=lambda place, _: ends[place])
    assert all(shown(summary, width).count("─\n") == 1 for width in range(76, 100))


def test_widths_are_shown_in_columns_or_under_the_table():
    summary = made_summary(ends=lambda _, method: (-0.01, 0.07 if method == "crossed-t" else 0.05))
    assert "Median width: crossed-t 0.080, two-level 0.060.\n" in shown(summary)
    wide = shown(summary, 200)
    assert "Median" not in wide
    assert re.search(r"0.0700] +0.0800 +\[-0.0100, 0.0500] +0.0600", body(wide)[0])


@pytest.mark.parametrize("pivot", ["platform", "N_REF", "score"])
def test_a_pivot_puts_each_result_in_its_own_cell(pivot):
    summary = made_summary(scores=["d", "e"])
    table = shown(summary, 300, pivot=pivot).split("\n\n")[1].splitlines()
    header, _, *lines = (re.split("  +", line.strip()) for line in table)
    cells = {
        frozenset([*line[:2], name.removeprefix("n_ref ")]): cell
        for line in lines
        for name, cell in zip(header[2:], line[2:], strict=True)
    }
    assert cells == {
        frozenset([*row.group, row.score]): f"{row.estimate:.3f} [{row.low:.3f}, {row.high:.3f}]"
        for row, _ in summary.comparisons
    }


def test_a_pivot_needs_something_that_differs():
    with pytest.raises(InputError, match="Choose from platform, n_ref"):
        shown(made_summary(), pivot="score")


def test_renaming_changes_what_is_printed_and_merges_nothing():
    names = ["d=Ours, tuned", "polis=Polis", "n_ref=References", "score=Model", "auc=AUROC"]
    text = shown(made_summary(scores=["d", "e"]), 200, rename=names, pivot="n_ref")
    assert text.startswith("AUROC, with")
    assert re.search(r"platform +Model +References 10.*\nPolis +Ours, tuned ", text, re.DOTALL)
    with pytest.raises(InputError, match="same name"):
        shown(made_summary(), rename="polis=snapshot")
