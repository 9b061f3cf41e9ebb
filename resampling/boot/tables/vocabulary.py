"""A column's name suggests what it holds. This vocabulary leads to questions, and to few roles.

The names that give a role outright are in `boot_config.columns`.
"""

import re
from functools import lru_cache
from typing import Literal

from boot_config.columns import SAVED_INDEX

Kind = Literal["id", "index", "model", "task", "split", "fold", "run", "epoch", "iteration"]

_NAMES: dict[Kind, str] = {
    "id": "row item question case patient subject subj participant sample example instance doc "
    "document prompt problem query qid image img slide file filename fname path utterance "
    "molecule compound smiles",
    "model": "model method algorithm algo classifier clf estimator learner detector system llm "
    "architecture arch backbone checkpoint ckpt agent framework solver",
    "task": "task subtask benchmark dataset env environment filter metric",
    "split": "split subset set partition phase",
    "fold": "fold kfold cv resample",
    "run": "run draw seed state reader rater annotator observer evaluator listener repeat "
    "repetition rep replicate replication cycle",
    "epoch": "epoch step timestep attempt",
    # Iterations are the steps of a training curve as often as they are runs.
    "iteration": "iteration iter",
}
_KINDS = {name: kind for kind, names in _NAMES.items() for name in names.split()}
# What pandas and JSON call the names of rows.
_INDEXES = (SAVED_INDEX, "Unnamed: 0", "key")
_ID_ENDINGS = ("id", "ids", "uid", "uuid", "idx", "index")
# Words that leave the kind as it is: `cv_fold` and `fold_number` are folds, `best_epoch` no epoch.
_ENDINGS = (*_ID_ENDINGS, "name", "type", "no", "nr", "num", "number")
_BEGINNINGS = {
    *("cv", "k", "outer", "inner", "random", "rng", "data", "train", "test", "val", "base", "ml"),
    *("global", "trainer", "training", "params", "config"),
}
# These words put the likelier candidates of a question first, and single out a lone score.
_LIKELY = {
    "label": "label labels true truth gt gold target actual obs observed outcome y class is real",
    "score": "score scores prob proba probability logit confidence p pred preds predicted "
    "prediction hat yhat correct acc accuracy auc reward loss probs logits",
}
# Each name of a summary, and the statistics of pandas that it may stand for.
SUMMARY_WORDS = {
    word: statistics
    for words, statistics in {
        "mean,average,avg,macro avg,macro average,平均,平均值,均值": ("mean",),
        "all,overall,total,totals,grand total,sum,合计,总计": ("mean", "sum"),
        "std,sd,stdev,stddev,std dev,standard deviation,标准差": ("std", "population std"),
        "sem,stderr,standard error": ("sem",),
        "var,variance": ("var",),
        "median": ("median",),
        "min,minimum": ("min",),
        "max,maximum": ("max",),
    }.items()
    for word in words.split(",")
}
_PREDICTION = re.compile(r"(y |label |class )?(pred(icted|iction)?s?|y?hat)( labels?| class)?")


def words_of(name: str) -> list[str]:
    """The words of a name: `rowIndex` and `row_index` both give row and index."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


@lru_cache(maxsize=4096)
def kind_of(name: str) -> Kind | None:
    words = words_of(name)
    if name in _INDEXES:
        return "index"
    # Code benchmarks call their items tasks, and `state` alone is a place.
    if words in ([], ["state"], ["task", "id"]):
        return "id" if len(words) == 2 else None
    *before, last = words[:-1] if len(words) > 1 and words[-1] in _ENDINGS else words
    kind = _KINDS.get(last) or _KINDS.get(last.removesuffix("s"))
    # A `model_type` is a model, but a `question_type` is no question.
    if kind and _BEGINNINGS.issuperset(before) and (kind, words[-1]) != ("id", "type"):
        return kind
    return "id" if words[-1] in _ID_ENDINGS else None


def names_predictions(name: str) -> bool:
    """Whether a name is one like `y_pred`, `prediction` or `predicted_label`."""
    return bool(_PREDICTION.fullmatch(" ".join(words_of(name))))


def names_a_summary(name: str) -> bool:
    """Whether a column is called like `Average` or `mean of all tasks`."""
    return not SUMMARY_WORDS.keys().isdisjoint(words_of(name)[:1])


def sounds_like(role: str, name: str) -> bool:
    """Whether a name has a word that is usual for the role "label" or "score"."""
    return not set(_LIKELY[role].split()).isdisjoint(words_of(name))
