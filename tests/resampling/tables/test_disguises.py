"""However a study is disguised, it gives the clean result, or a question whose answers lead to it.

The user here knows what the columns mean, and only ever picks among the answers that are offered.
A column of runs or items whose name says nothing has to be named, since only the check for
dependence could find it. For a longer search, set BOOT_FUZZ_EXAMPLES.
"""

import os
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pytest

from boot_config.questions import OpenQuestions
from score_tables import read, save

NAMES = {
    "run": ["run", "seed", "repeat", "x1", "轮次"],
    "item": ["item", "id", "question_id", "x2", "题目"],
    "task": ["task", "dataset", "benchmark"],
    "model": ["model", "method", "x3", "模型"],
    "label": ["label", "outcome", "x4", "真值"],
    "score": ["score", "p_hat", "x5", "分数"],
}
MEANINGLESS = ("x1", "x2", "轮次", "题目")


@dataclass
class Disguised:
    data: object
    # What the user gives unasked, and the answers that they would pick.
    options: dict
    true_answers: list = field(default_factory=list)


def clean_study(rng):
    levels = {
        "task": ["hop", "swim"][: rng.integers(1, 3)],
        "model": ["new", "old"],
        "run": range(1, [1, 3, 4][rng.integers(3)] + 1),
        "item": [f"q{number:02}" for number in range(20)],
    }
    table = pd.MultiIndex.from_product(levels.values(), names=levels).to_frame(index=False)
    # Multiples of 1/1024 are the same in single precision.
    label = (table.item.str[1:].astype(int) + (table.task == "swim")) % 2
    return table.assign(label=label, score=rng.permutation(1024)[: len(table)] / 1024)


def as_arrays(table, rng, has_label):
    """A dict of runs × items, or of items × runs."""
    runs = table.run.nunique()
    data = {name: rows.score.to_numpy().reshape(runs, -1) for name, rows in table.groupby("model")}
    if rng.random() < 0.5:
        data = {name: values.T for name, values in data.items()}
    data["label" if has_label else "item"] = table["label" if has_label else "item"][:20].to_numpy()
    return Disguised(data, {}, [{"array_columns": "runs"}])


def as_files(table, rng, folder, has_label):
    names = {role: str(rng.choice(choices)) for role, choices in NAMES.items()}
    constant = [role for role in ("task", "run") if table[role].nunique() == 1]
    in_paths = [r for r in ("model", "task", "run") if r not in constant and rng.random() < 0.4]
    is_wide = "model" not in in_paths and rng.random() < 0.5
    # Tasks in the names of files would be models, unless the paths have those too.
    if "task" in in_paths and "model" not in in_paths and not is_wide:
        in_paths.remove("task")
    task = "file" if "task" in in_paths else names["task"]
    result = Disguised(folder / "scores", {})
    result.true_answers = [
        *({"by": task}, {"label": names["label"]}, {"item": names["item"]}, {"run": names["run"]}),
        *({"metric": "auc" if has_label else "mean"}, {"drop_missing": True}),
        *({"pair": "new:old"}, {"pair": "old:new"}),
        *([] if is_wide else [{"score": names["score"]}, {"model_column": names["model"]}]),
    ]
    for role in ("run", "item"):
        if names[role] in MEANINGLESS and role not in (*constant, *in_paths):
            result.options[role] = names[role]
    if not is_wide and "model" not in in_paths and names["model"] in ("x3", "模型"):
        result.options["model_column"] = names["model"]
    table = table.drop(columns=constant)
    labels = table[[role for role in ("task", "item", "label") if role in table]].drop_duplicates()
    moves_labels = has_label and "task" not in in_paths and rng.random() < 0.4
    if moves_labels:
        shuffled = labels.sample(frac=1, random_state=rng).rename(columns=names)
        result.options["labels"] = save(folder / "truth.csv", shuffled)
    if moves_labels or not has_label:
        table = table.drop(columns="label")
    if rng.random() < 0.4:
        number = table.item.str[1:].astype(int)
        table = table.assign(age=20 + number % 7, town=np.where(number < 9, "Oslo", "Lima"))
    if is_wide:
        keys = [name for name in table if name not in ("model", "score")]
        table = table.pivot(index=keys, columns="model", values="score").reset_index()
    scores = ["new", "old"] if is_wide else ["score"]
    if rng.random() < 0.3:
        keys = [role for role in ("task", "model", "run") if role in table]
        means = table.groupby(keys or np.zeros(len(table)))[scores].mean()
        table = pd.concat([table, means.reset_index(drop=not keys).assign(item="mean")])
    if rng.random() < 0.5:
        table = table.astype(dict.fromkeys(scores, np.float32))
    table = table.sample(frac=1, random_state=rng).sample(frac=1, axis=1, random_state=rng)
    suffix = "parquet" if table[scores[0]].dtype == np.float32 else rng.choice(["csv", "jsonl"])
    for values, rows in table.groupby(in_paths) if in_paths else [((), table)]:
        parts = [f"seed{v}" if r == "run" else v for r, v in zip(in_paths, values, strict=True)]
        rows = rows.drop(columns=in_paths).rename(columns=names)
        save(folder / "scores" / f"{'/'.join(parts) or 'all'}.{suffix}", rows)
    return result


def answered(disguised):
    """The study after each question got the one offered answer that is true."""
    options = dict(disguised.options)
    for _ in range(5):
        try:
            return read(disguised.data, command="diff", **options)
        except OpenQuestions as error:
            offers = [dict(a.options) for question in error.questions for a in question.answers]
            chosen = [answer for answer in disguised.true_answers if answer in offers]
            message = str(error)
        assert chosen, f"No true answer with {options}: {message}"
        for answer in chosen:
            options |= answer
        if options.get("metric") == "mean":
            options.pop("label", None)
    pytest.fail(f"The questions do not end: {options}")


def arrays_of(study, has_items):
    """All that a result depends on, apart from names. Without items, the rows have no order."""
    assert set(study.roles.scores) == {"new", "old"}
    groups = []
    for group in study.groups:
        label = np.zeros(group.rows) if group.label is None else group.label + 1
        rows = np.column_stack([group.run, label, group.scores["new"], group.scores["old"]])
        groups.append([group.item, rows if has_items else rows[np.lexsort(rows.T)]])
    return groups


@pytest.mark.parametrize("seed", range(int(os.environ.get("BOOT_FUZZ_EXAMPLES", 150))))
def test_a_disguised_study_gives_the_clean_result(tmp_path, seed):
    rng = np.random.default_rng(seed)
    table, has_label = clean_study(rng), rng.random() < 0.6
    metric = {"metric": "auc" if has_label else "mean"}
    if table.task.nunique() == 1 and table.run.nunique() > 1 and rng.random() < 0.4:
        disguised = as_arrays(table, rng, has_label)
        disguised.true_answers.append(metric)
    else:
        if rng.random() < 0.4:
            table = table.sample(frac=0.9, random_state=rng).sort_index()
        disguised = as_files(table, rng, tmp_path, has_label)
    expected = read(table, command="diff", by="task", drop_missing=True, **metric)
    study = answered(disguised)
    has_items = study.roles.item is not None
    np.testing.assert_equal(arrays_of(study, has_items), arrays_of(expected, has_items))
