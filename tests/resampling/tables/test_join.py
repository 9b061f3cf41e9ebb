"""Labels and models are joined on every key that both sides have."""

import io
import sys

import numpy as np
import pandas as pd
import pytest

from score_tables import assert_refused, contents, frame, offered, only_group, read, save

TABLE = frame(run=[1], item=[f"q{n:02}" for n in range(12)]).rename(columns={"d": "score"})
TABLE = TABLE[["item", "label", "score"]].rename(columns={"item": "id"})
SHUFFLED = TABLE.sample(frac=1, random_state=0)
EXPECTED = contents(TABLE, item="id")


@pytest.mark.parametrize("suffix", ["csv", "json", "parquet"])
@pytest.mark.parametrize("scores_have_an_index", [False, True])
def test_a_saved_index_is_a_key(tmp_path, suffix, scores_have_an_index):
    labels = SHUFFLED.set_index("id").rename_axis(None)[["label"]]
    getattr(labels, f"to_{suffix}")(path := tmp_path / f"labels.{suffix}")
    scores = TABLE[["id", "score"]]
    if scores_have_an_index:
        scores = scores.set_index("id").rename_axis(None)
    assert contents(scores, labels=path) == EXPECTED


def test_an_index_that_counts_the_rows_gives_way_to_an_id(tmp_path):
    TABLE[["id", "score"]].to_csv(scores := tmp_path / "scores.csv")
    SHUFFLED[["id", "label"]].reset_index(drop=True).to_csv(labels := tmp_path / "labels.csv")
    assert contents(scores, labels=labels) == EXPECTED


def test_position_is_used_unasked_only_without_ids(tmp_path):
    np.save(labels := tmp_path / "y.npy", TABLE.label)
    assert only_group(TABLE[["score"]], labels=labels).label.tolist() == list(TABLE.label == 1)
    assert offered(TABLE[["id", "score"]], labels=labels) == [{"item": "row"}]
    assert contents(TABLE[["id", "score"]], labels=labels, item="row") == EXPECTED
    with_ids = save(tmp_path / "labels.csv", SHUFFLED[["id", "label"]])
    assert offered(TABLE[["score"]], labels=with_ids) == [{"item": "row"}]


def test_a_model_cannot_beat_its_own_shuffled_rows(tmp_path):
    np.save(labels := tmp_path / "y.npy", TABLE.label)
    tables = {"a.csv": TABLE, "b.csv": SHUFFLED}
    paths = [save(tmp_path / name, table[["id", "score"]]) for name, table in tables.items()]
    assert_refused(paths, "cannot be matched by position", command="diff", labels=labels)
    assert_refused(paths, "cannot be matched by position", "id=", labels=labels, item="row")


def test_models_are_joined_on_a_saved_index_that_is_no_count(tmp_path):
    paths = [tmp_path / "a.csv", tmp_path / "b.csv"]
    for path, table in zip(paths, (SHUFFLED, TABLE), strict=True):
        table[["label", "score"]].to_csv(path)
    group = only_group(paths, command="diff")
    assert group.scores["a"].tolist() == group.scores["b"].tolist() == TABLE.score.tolist()
    TABLE[["label", "score"]].to_csv(paths[0])
    assert {"item": "row"} in offered(paths, command="diff")


def test_tasks_are_part_of_the_key(tmp_path):
    table = pd.concat([TABLE.assign(task="a"), TABLE.assign(task="b", label=1 - TABLE.label)])
    scores, options = table.drop(columns="label"), {"item": "id", "macro": "task"}
    labels = save(tmp_path / "labels.csv", table.drop(columns="score")[::-1])
    assert contents(scores, labels=labels, **options) == contents(table, **options)
    save(labels, table.drop(columns="score").query("task == 'a'"))
    assert_refused(scores, "no label for", "task='b'", labels=labels, **options)


def test_the_other_columns_of_the_labels_are_columns_like_any_other(tmp_path):
    table = TABLE.assign(sample_weight=range(12), split=["train", "test", "test"] * 4, site=1)
    scores = table[["id", "score"]]
    labels = save(tmp_path / "labels.csv", table.drop(columns="score")[::-1])
    assert {"where": "split=test"} in offered(scores, labels=labels)
    for options in ({"where": "split=test"}, {"by": "split"}):
        assert contents(scores, labels=labels, **options) == contents(table, item="id", **options)
    assert read(scores, labels=labels, by="split").roles.unused == ("site",)


def test_labels_from_standard_input(monkeypatch):
    piped = SHUFFLED[["id", "label"]].to_csv(index=False).encode()
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(piped)))
    assert contents(TABLE[["id", "score"]], labels="-") == EXPECTED


def test_an_unclear_label_in_its_file_is_a_question(tmp_path):
    labels = save(tmp_path / "l.csv", TABLE.rename(columns={"label": "sick", "score": "age"}))
    assert {"label": "sick"} in offered(TABLE[["id", "score"]], labels=labels)
    assert contents(TABLE[["id", "score"]], labels=labels, label="sick") == EXPECTED


def test_paths_keep_their_order_whatever_they_are_called(tmp_path):
    paths = [save(tmp_path / f"{name}.csv", TABLE) for name in "edf"]
    assert read(paths[:2], command="diff").roles.scores == ("e", "d")
    assert read(paths, command="diff", all_pairs=True).roles.scores == ("e", "d", "f")


def test_an_id_that_tells_no_rows_apart_is_not_the_item(tmp_path):
    table = TABLE.rename(columns={"id": "instruction"}).assign(**{"raw.index": 0})
    paths = [save(tmp_path / f"{name}.csv", table) for name in ("new", "old")]
    assert offered(paths, command="diff")[0] == {"item": "instruction"}
