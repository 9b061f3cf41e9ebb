"""All open questions come at once, with candidates that follow from the data."""

import pickle
import shlex

import numpy as np
import pandas as pd
import pytest

import boot
from boot_cli import app
from boot_config.questions import Answer, OpenQuestions, Question
from score_tables import assert_refused, contents, frame, offered, questions, read, save

RNG = np.random.default_rng(0)
PRICES = pd.DataFrame(
    {
        "time": pd.date_range("2024-01-01", periods=60, freq="h"),
        **{name: RNG.normal(24, 3, 60).round(2) for name in ("Real price", "DNN", "LEAR")},
    }
)


def test_a_table_of_forecasts_needs_three_answers():
    found = questions(PRICES, command="diff")
    assert list(found) == ["metric", "label", "pair"]
    assert found["label"].candidates == ["Real price", "DNN", "LEAR"]
    assert {"mae", "rmse", "r2"} <= set(found["metric"].candidates)
    assert "auc" not in found["metric"].candidates
    assert {"metric": "mean"} in offered(PRICES, command="diff")
    assert "DNN:LEAR" in found["pair"].candidates
    study = read(PRICES, label="Real price", pair="DNN:LEAR", metric="mae")
    assert (study.roles.time, study.roles.unused) == ("time", ())


def test_the_message_describes_the_columns_and_quotes_the_candidates():
    message = str(assert_refused(PRICES, "needs three answers", command="diff"))
    assert ["time", "timestamps", "60", "2024-01-01", "time"] in map(str.split, message.split("\n"))
    assert "'Real price', DNN or LEAR" in message


def test_all_missing_roles_are_asked_for_at_once():
    names = {"item": "question_text", "label": "is_attacked", "d": "score_d", "e": "score_e"}
    table = frame().rename(columns=names).assign(length=range(8))
    answers = offered(table)
    options = {"label": "is_attacked", "score": "score_d", "item": "question_text"}
    assert all({name: value} in answers for name, value in options.items())
    assert contents(table, **options) == contents(frame(), score="d")


def test_a_direction_and_missing_values_are_asked_for_with_the_roles():
    table = pd.DataFrame({"a": [1.5, 2, None], "b": [2.5, 1, 3], "c": [0.5, 7, 1]})
    asked = questions(table, command="rank", metric="mean")
    assert {option for option in asked if not asked[option].assumes} == {
        "better",
        "score",
        "fill_missing",
    }
    assert [option for option in asked if asked[option].assumes] == ["model_column"]
    assert "better" in questions(table, command="rank")


def test_the_positive_class_is_asked_for_with_the_label():
    table = frame().assign(label=["sick", "well"] * 4).rename(columns={"label": "outcome"})
    assert questions(table)["positive"].candidates == ["sick", "well"]


@pytest.mark.parametrize(
    ("columns", "options", "metric", "unfit"),
    [
        ({"y": [0.5, 2, 3], "score": [1.5, 2, 4]}, {}, "rmse", "accuracy"),
        ({"y": [*"abc"], "score": [*"abb"]}, {}, "macro-f1", "rmse"),
        ({"y": ["yes", "no", "no"], "score": ["no", "no", "yes"]}, {}, "f1", "auc"),
        ({"Actual": [*"abc"], "Predicted": [*"abb"]}, {}, "accuracy", "auc"),
        ({"y": [1, 2, 3], "guess": [1, 2, 2]}, {"score": "guess"}, "kappa", "f1"),
    ],
)
def test_the_metrics_that_are_offered_suit_the_columns(columns, options, metric, unfit):
    candidates = questions(pd.DataFrame(columns), **options)["metric"].candidates
    assert metric in candidates
    assert unfit not in candidates


def test_a_pattern_is_offered_for_the_scores_of_classes():
    table = pd.DataFrame({f"prob_{name}": RNG.random(6) for name in range(3)})
    assert {"score": "prob_{class}"} in offered(table.assign(label=np.arange(6) % 3))


def test_wildcards_name_scores():
    table = frame().rename(columns={"d": "c1", "e": "C2"}).assign(case_id=1, length=range(8))
    assert read(table, score="c*").roles.scores == ("c1", "C2")
    assert read(table, score="*").roles.scores == ("c1", "C2", "length")
    assert read(table, command="diff", score="c?").roles.scores == ("c1", "C2")
    assert_refused(table, "no score column 'x*'", score="x*")
    assert_refused(table, "--pair A:B", command="diff", score="c*,length")


def test_unused_columns_are_listed_and_never_in_the_way(tmp_path):
    text = "label,score,x,x,nested\n" + "".join(f"{n % 2},{n},1,,[[{n}\n" for n in range(20))
    path = save(tmp_path / "s.csv", text)
    assert read(path).roles.unused == ("x", "nested")
    assert ". Not used: x, nested" in boot.table(boot.ci(path, resamples=50))


def test_the_total_is_explained_where_a_column_divides_the_results():
    table = frame(dataset=["x", "y"])
    assert "--repeats-over dataset" in read(table).notes[0]
    assert not read(table, by="dataset").notes


def test_python_gets_keywords_and_can_pickle_the_questions():
    table = frame(tasks=["a", "b"]).rename(columns={"item": "cases"}).assign(weight=1)
    with pytest.raises(boot.InputError) as error:
        boot.ci(table.drop(columns="run"))
    message = str(error.value)
    assert "--" not in message
    assert all(part in message for part in ("by='tasks':", "no_weight=True:", "cluster_by='cases'"))
    copy = pickle.loads(pickle.dumps(error.value))
    assert (str(copy), copy.questions) == (message, error.value.questions)


def test_a_plan_gets_keys(tmp_path, capsys):
    save(tmp_path / "s.csv", frame().assign(weight=1))
    plan = save(tmp_path / "plan.toml", "[[job]]\nname = 'a'\ncommand = 'ci'\ndata = 's.csv'\n")
    assert app.run(["run", str(plan)]) != 0
    assert "'no_weight': no, it is something else" in "".join(capsys.readouterr())


def test_any_part_of_the_program_can_ask():
    question = Question("folds", "How many?", ["5", "10"], [Answer({"no_item": True}, "none")])
    assert str(OpenQuestions("a.csv", [question])) == (
        "a.csv needs one answer.\n\n  --folds  How many?\n"
        "      --folds 5\n      --folds 10\n      --no-item: none"
    )


def test_a_command_is_ready_to_paste_only_if_every_answer_is_certain(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = pd.DataFrame({"speaker": [f"s{n}" for n in range(20)], "word errors": RNG.random(20)})
    save(tmp_path / "one.csv", table)
    assert app.run(["ci", "one.csv", "--metric", "mean"]) == 2
    command = shlex.split(capsys.readouterr().err.partition("Try: boot ")[2])
    assert app.run([*command, "--out", "out.csv"]) == 0
    assert pd.read_csv("out.csv").estimate[0] == pytest.approx(table["word errors"].mean())
    save(tmp_path / "two.csv", table.assign(seconds=RNG.random(20)))
    assert app.run(["ci", "two.csv", "--metric", "mean"]) == 2
    assert app.run(["ci", "one.csv"]) == 2
    assert "Try:" not in capsys.readouterr().err


@pytest.mark.parametrize("classes", [[0, 1], ["cat", "dog", "eel"]])
def test_predicted_classes_need_only_a_metric(classes):
    truth, predicted = RNG.choice(classes, (2, 40))
    table = pd.DataFrame({"true_label": truth, "predicted_label": predicted})
    if len(classes) > 2:
        table["confidence"] = RNG.random(40)
    asked = questions(table)
    assert [option for option in asked if not asked[option].assumes] == ["metric"]
    # Two classes also suit the AUC, which would need a score.
    assert list(asked) == (["metric", "score"] if len(classes) == 2 else ["metric"])
    assert boot.ci(table, metric="accuracy").estimate[0] == pytest.approx(
        np.mean(truth == predicted)
    )


def test_a_count_of_predictions_is_not_taken_for_them():
    table = pd.DataFrame(RNG.integers(0, 3, (30, 3)), columns=["label", "n_predictions", "answer"])
    assert list(questions(table, metric="accuracy")) == ["score"]


def test_the_confidence_in_a_predicted_class_is_not_taken_for_the_score():
    truth, predicted = RNG.choice(["yes", "no"], (2, 40))
    table = pd.DataFrame({"label": truth, "prediction": predicted, "confidence": RNG.random(40)})
    assert list(questions(table)) == ["metric", "score"]


@pytest.mark.parametrize("column", ["system", "engine_id"])
def test_two_measurements_of_each_model_are_not_taken_for_two_models(column):
    grid = pd.MultiIndex.from_product([[1, 2], range(20)], names=[column, "clip_id"])
    table = grid.to_frame(index=False).assign(wer=RNG.random(40), rtf=RNG.random(40))
    answers = offered(table, command="diff", metric="mean")
    assert any(answer.get("model_column") == column for answer in answers)


def test_rows_that_a_model_lacks_are_asked_about_with_the_run():
    table = frame(model=["a", "b"]).rename(columns={"run": "rep", "d": "score"}).drop(columns="e")
    assert list(questions(table, command="diff")) == ["run"]
    assert list(questions(table.drop(3), command="diff")) == ["run", "fill_missing"]


def test_messages_stay_short_and_describe_names_as_text():
    names = [f"({n}R)-2-[amino]butanol" for n in range(8)]
    table = pd.DataFrame({"name": names, "label": ["x" * 3000, "y" * 3000] * 4, "a": range(8)})
    message = str(assert_refused(table.assign(b=RNG.random(8)), "<DataFrame> needs", "--positive"))
    assert len(message) < 2000
    assert "lists" not in message


def test_the_order_of_the_rows_is_not_offered_where_ids_contradict_it(tmp_path):
    table = pd.DataFrame({"id": list("abcd"), "score": [0.1, 0.9, 0.2, 0.8]})
    paths = [save(tmp_path / "new.csv", table), save(tmp_path / "old.csv", table[::-1])]
    np.save(labels := tmp_path / "y.npy", [0, 1, 0, 1])
    refusal = assert_refused(paths, "needs the column 'id'", command="diff", labels=labels)
    assert "--item row" not in str(refusal)
    save(paths[1], table)
    assert offered(paths, command="diff", labels=labels) == [{"item": "row"}]
