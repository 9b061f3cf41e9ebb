"""The time is found in its usual spellings, and orders rows by time and never by text."""

import numpy as np
import pandas as pd
import pytest

from score_tables import assert_refused, contents, frame, offered, only_group, read, save

ORDER = np.random.default_rng(0).permutation(40)
TIMES = pd.Timestamp("2023-12-20 09:30") + pd.to_timedelta(ORDER * 53, unit="h")
TABLE = pd.DataFrame({"when": TIMES, "label": ORDER % 2, "score": ORDER / 7})


def spelled(form):
    return TABLE.assign(when=TIMES.strftime(form))


@pytest.mark.parametrize(
    "form",
    [
        *("%Y-%m-%d", "%Y-%m-%dT%H:%M:%SZ", "%Y-%m-%d %H:%M:%S.%f", "%Y-%m-%d %H:%M+02:00"),
        *("%Y-%m-%d %H:%M:%S UTC", "%Y/%m/%d %H:%M", "%d/%m/%Y", "%m/%d/%Y %I:%M %p", "%d.%m.%y"),
        *("%d-%b-%y", "%B %d, %Y"),
    ],
)
def test_the_usual_spellings(tmp_path, form):
    study = read(save(tmp_path / "s.csv", spelled(form)))
    assert (study.roles.time, study.groups[0].time.tolist()) == ("when", ORDER.tolist())


def test_typed_columns_and_indexes(tmp_path):
    indexed = TABLE.set_index("when").rename_axis(None)
    indexed.to_csv(unnamed := tmp_path / "s.csv")
    files = [save(tmp_path / f"s.{kind}", TABLE) for kind in ("parquet", "xlsx")]
    zoned, dates = TABLE.assign(when=TIMES.tz_localize("UTC")), TABLE.assign(when=TIMES.date)
    for data in (TABLE, indexed, unnamed, *files, zoned, dates):
        assert only_group(data).time.tolist() == ORDER.tolist()


def test_a_time_changes_no_numbering():
    table = spelled("%d/%m/%Y")
    assert contents(table) == contents(table, no_time=True)
    assert contents(table, item="when") == contents(table, item="when", no_time=True)
    assert only_group(table, no_time=True).time is None
    group = only_group(table, item="when")
    assert group.time.tolist() == (group.scores["score"] * 7).round().tolist()


def test_it_is_found_only_without_another_item():
    stores = pd.concat([TABLE.assign(store=name) for name in "ab"])
    assert read(TABLE.assign(item=ORDER)).roles.time is None
    assert read(TABLE.assign(item=ORDER), time="when").roles.time == "when"
    assert np.bincount(only_group(stores, item="store,when").time).tolist() == [2] * 40
    by_store = read(stores[stores.score < np.where(stores.store == "a", 1, 9)], by="store")
    assert [group.time.max() for group in by_store.groups] == [6, 39]


def test_models_are_joined_on_their_time(tmp_path):
    paths = [save(tmp_path / "a.csv", TABLE), save(tmp_path / "b.csv", TABLE[::-1])]
    group = only_group(paths, command="diff")
    assert group.scores["a"].tolist() == group.scores["b"].tolist() == sorted(TABLE.score)
    assert group.time.tolist() == list(range(40))


def test_the_date_of_a_run_and_versions_are_no_time():
    runs = frame().drop(columns="item").assign(started=lambda t: "2024-01-0" + t.run.astype(str))
    assert read(runs, no_item=True).roles.time is None
    assert read(TABLE.assign(when=[f"1.{n}.20" for n in ORDER])).roles.time is None


def test_any_orderable_column_can_be_named():
    assert only_group(TABLE.assign(when=ORDER * 5 - 20), time="when").time.tolist() == list(ORDER)
    as_text = TABLE.assign(when=(ORDER / 4).astype(str))
    assert only_group(as_text, time="when").time.tolist() == list(ORDER)
    assert_refused(TABLE.assign(when="soon"), "row 0", "'soon'", time="when")


def test_several_times_are_a_question():
    table = TABLE.assign(born=TIMES[::-1])
    assert offered(table) == [{"time": "when"}, {"time": "born"}, {"no_time": True}]


def test_an_unsettled_day_and_month_are_a_question():
    table = TABLE[:3].assign(when=["02/01/2024", "01/03/2024", "03/02/2024"])
    assert {"date_order": "day-first"} in offered(table)
    assert only_group(table, date_order="day-first").time.tolist() == [0, 2, 1]
    assert only_group(table, date_order="month-first").time.tolist() == [1, 0, 2]
    months = table.assign(when=["01/01/2024", "01/03/2024", "01/02/2024"])
    assert only_group(months).time.tolist() == [0, 2, 1]


def test_a_stray_word_does_not_hide_the_time():
    table = spelled("%Y-%m-%d")
    total = pd.DataFrame({"when": ["Total"], "score": [table.score.sum()]})
    assert only_group(pd.concat([total, table])).time.tolist() == ORDER.tolist()
    assert_refused(table.replace(table.when[0], "unknown"), "row 0", "'unknown'", "--no-time")


def test_numbers_that_are_called_a_date_are_a_question():
    table = TABLE.drop(columns="when").assign(Date=45_000 + ORDER)
    assert offered(table) == [{"time": "Date"}, {"no_time": True}]


def test_a_gap_is_a_question():
    table = TABLE.assign(when=TABLE.when.mask(TABLE.index == 5))
    assert_refused(table, "row 5", "empty", "--no-time")
    assert_refused(table, "row 5", "empty", time="when")
