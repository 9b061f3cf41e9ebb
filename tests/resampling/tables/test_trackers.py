"""Exports of experiment trackers lead to the right answer, and hidden models to a question.

The tables are synthetic, in the layouts of MLflow's `search_runs` and Lightning's `CSVLogger`.
"""

import numpy as np
import pandas as pd
import pytest

from score_tables import assert_refused, frame, offered, only_group, questions, read, save

RNG = np.random.default_rng(0)


def lightning_logs(folder):
    """Write curves that stop at different epochs. Return each model's last validation scores."""
    last = {}
    for model in ("new", "old"):
        for version, epochs in enumerate(RNG.permutation([3, 5, 11])):
            rows = []
            for epoch in range(epochs):
                rows.append({"epoch": epoch, "step": 4 * epoch + 3, "train_loss": RNG.random()})
                rows.append({"epoch": epoch, "step": 4 * epoch + 3, "val_acc": RNG.random()})
            last.setdefault(model, []).append(rows[-1]["val_acc"])
            rows.append({"epoch": epochs, "step": 4 * epochs, "test_acc": RNG.random()})
            save(folder / model / f"version_{version}" / "metrics.csv", pd.DataFrame(rows))
    return last


def test_training_curves_need_one_answer(tmp_path):
    last = lightning_logs(tmp_path)
    options = {"command": "diff", "metric": "mean", "score": "val_acc"}
    assert list(questions(tmp_path, **options)) == ["where"]
    group = only_group(tmp_path, **options, **offered(tmp_path, **options)[0])
    assert {model: scores.tolist() for model, scores in group.scores.items()} == last
    study = read(tmp_path, **options, where="epoch=4", drop_missing=True)
    assert sum("--where leaves no row of" in note for note in study.notes) == 1


def test_a_run_without_a_last_score_is_asked_about(tmp_path):
    lightning_logs(tmp_path)
    path = tmp_path / "new" / "version_1" / "metrics.csv"
    save(path, pd.read_csv(path).assign(test_acc=None))
    options = {"metric": "mean", "score": "test_acc", "where": "epoch=last"}
    assert_refused(tmp_path, "'new' lacks 1 of 3", **options)


def test_last_is_a_plain_value_among_texts():
    table = pd.DataFrame({"checkpoint": ["best", "last"] * 3, "score": range(6)})
    group = only_group(table, metric="mean", where="checkpoint=last")
    assert group.scores["score"].tolist() == [1, 3, 5]


def test_the_runs_of_mlflow_need_one_answer():
    starts = pd.date_range("2025-01-01", periods=8, freq="h")
    runs = pd.DataFrame(
        {
            "run_id": [f"{number:032x}" for number in RNG.integers(2**60, size=8)],
            "experiment_id": 1,
            "start_time": starts,
            "end_time": starts + pd.Timedelta("5min"),
            "metrics.accuracy": RNG.random(8),
            "params.seed": [0, 1, 2, 3] * 2,
            "params.model": ["forest"] * 4 + ["tree"] * 4,
        }
    )
    options = {"command": "diff", "metric": "mean", "score": "metrics.accuracy"}
    assert list(questions(runs, **options)) == ["model_column"]
    group = only_group(runs, **options, **offered(runs, **options)[0])
    assert [*group.scores["forest"], *group.scores["tree"]] == runs["metrics.accuracy"].tolist()


@pytest.mark.parametrize(
    "options", [{}, {"cluster_by": "clip_id"}, {"item": "clip_id", "keep_repeats": True}]
)
def test_a_column_that_holds_every_item_once_is_asked_about(options):
    grid = pd.MultiIndex.from_product([list("abc"), range(20)], names=["engine_id", "clip_id"])
    table = grid.to_frame(index=False).assign(score=RNG.random(60))
    assert {"model_column": "engine_id"} in offered(table, metric="mean", **options)
    assert only_group(table, metric="mean", model_column="engine_id", item="clip_id").items == 20


def test_results_in_even_groups_that_differ_are_asked_about():
    table = pd.DataFrame(
        {"玩家": list("abc") * 5, "reward": np.tile([0, 1, 2], 5) + RNG.random(15)}
    )
    assert {"by": "玩家"} in offered(table, metric="mean")
    assert set(questions(table, metric="mean", command="rank")) == {"model_column", "better"}
    assert only_group(table, metric="mean", repeats_over="玩家").rows == 15


def test_a_rate_is_offered_with_its_weight_and_many_scores_as_a_wildcard():
    words = RNG.integers(5, 40, 30)
    table = pd.DataFrame(
        {"words": words, "wer": RNG.integers(0, 5, 30) / words, "rtf": RNG.random(30)}
    )
    assert {"metric": "mean", "score": "wer", "weight": "words"} in offered(table, metric="ratio")
    wide = pd.DataFrame({f"run{number}": RNG.random(9) for number in range(30)})
    assert questions(wide, metric="mean")["score"].candidates[0] == "run*"


def test_an_empty_group_column_is_named():
    table = pd.DataFrame({"site": [None] * 4, "label": [0, 1, 0, 1], "score": range(4)})
    assert_refused(table, "'site' is empty in every row", by="site")


def test_a_missing_score_of_an_item_in_the_last_epoch_is_asked_about():
    table = frame(epoch=[1, 2]).drop(columns="e")
    table.loc[1, "d"] = None
    assert list(questions(table, where="epoch=last")) == ["fill_missing"]
