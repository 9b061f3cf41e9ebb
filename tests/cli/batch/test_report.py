import csv
import math
import re
from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st

from boot_cli.batch import report
from boot_cli.batch.report import axis_over
from plans import JOBS


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, text):
        self.texts.append(text.strip())

    def all(self, wanted):
        return [attributes for tag, attributes in self.tags if tag == wanted]


def rows_of(path):
    return list(csv.DictReader(path.read_text("utf-8").splitlines()))


def test_skipped_jobs_are_reported_as_fully_as_fresh_ones(finished):
    fresh = finished.report
    (finished.out / "report.html").unlink()
    assert finished.run() == 0
    assert finished.report == fresh


def test_every_interval_is_printed_and_drawn_in_its_place(study):
    study.write_plan('[[job]]\nname = "auc"\ncommand = "ci"')
    study.run()
    page, rows = Page(study.report), rows_of(study.out / "auc.csv")
    marks = re.findall(r'<text x="([\d.]+)%"[^>]*>([\d.]+)<', study.report)
    ticks, labels = ([float(number) for number in column] for column in zip(*marks, strict=True))

    def value(place):
        slope = (labels[-1] - labels[0]) / (ticks[-1] - ticks[0])
        return pytest.approx(labels[0] + (float(place[:-1]) - ticks[0]) * slope, abs=0.003)

    lines = [line for line in page.all("line") if "class" not in line]
    for row, line, point in zip(rows, lines, page.all("circle"), strict=True):
        low, estimate, high = (float(row[key]) for key in ("low", "estimate", "high"))
        assert (low, estimate, high) == (value(line["x1"]), value(point["cx"]), value(line["x2"]))
        assert f"[{low:.4f}, {high:.4f}]" in page.texts
        assert f"{high - low:.4f}" in page.texts


def test_changed_verdicts_are_listed(study):
    job = '[[job]]\nname = "gap"\ncommand = "diff"\nmethod = ["sampling-level", "crossed"]\n'
    study.write_plan(job)
    study.run()
    assert "No verdict changes in gap." in study.report
    # A margin between the two upper ends makes the narrower interval alone "equivalent".
    narrow, wide = (float(row["high"]) for row in rows_of(study.out / "gap.csv")[:2])
    study.write_plan(f"{job}margin = {(narrow + wide) / 2}")
    study.run()
    listed = [text for text in Page(study.report.partition("<section")[0]).texts if text]
    row = listed[listed.index("platform=dao, AUC") :]
    assert [row[i] for i in (1, 3, 4, 6)] == ["sampling-level", "equivalent", "crossed", "higher"]


def test_p_reads_as_in_the_terminal(study):
    study.write_plan(JOBS + "resamples = 2000")
    study.run()
    assert min(float(row["p"]) for row in rows_of(study.out / "audit.csv")) < 0.001
    assert "<0.001" in Page(study.report).texts


def test_a_comparison_between_groups_names_their_column(study):
    for path in study.draws.iterdir():
        path.write_text(path.read_text().replace("platform", "site"))
    job = '[[job]]\nname = "gap"\ncommand = "diff"\n'
    study.write_plan(job + 'model_column = "site"\nscore = "d"\npair = "dao:polis"')
    assert study.run() == 0
    assert {"site", "dao − polis"} <= set(Page(study.report).texts)


def test_users_text_stays_text_and_nothing_is_fetched(study):
    platforms = ["<script>alert(1)</script>", "=1+1", "{{ 7*7 }} & 平台", "a\u202eb"]
    study.write_draws(platforms=platforms)
    jobs = JOBS.replace('"gap"', '"a&b #1"') + 'score = ["d", "<img src=x>"]'
    study.write_plan(jobs, top="description = '<b>bold</b>'")
    assert study.run() == 1
    page = Page(study.report)
    assert {*platforms[:3], r"a\u202eb", "<b>bold</b>", "a&b #1"} <= set(page.texts)
    assert not {tag for tag, _ in page.tags} & {"script", "img", "b", "link"}
    links = {link["href"] for link in page.all("a") if not link["href"].startswith("#")}
    assert links == {"./auc.csv", "./a%26b%20%231.csv"}


def test_a_very_long_table_is_cut_and_says_so(study, monkeypatch):
    monkeypatch.setattr(report, "MAX_ROWS", 2)
    study.run()
    assert "The first 2 of 4 results are shown. auc.csv has them all." in study.report


@given(st.lists(st.floats(), max_size=4))
def test_an_axis_holds_its_values_and_has_distinct_ticks(values):
    axis = axis_over(values)
    assert all(axis.low < v < axis.high for v in values if abs(v) < 1e300)
    assert 2 <= len({label for _, label in axis.ticks}) == len(axis.ticks) <= 7
    assert all(math.isclose(float(label), value) for value, label in axis.ticks)
