"""Open questions get their candidates here, from what the columns hold.

Questions that only some candidates would raise are added, so that one more try is enough.
"""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import combinations, product

import numpy as np

from boot.tables.cells.labels import is_known_pair
from boot.tables.cells.numbers import CellError, numbers_of
from boot.tables.cells.words import listed, quoted
from boot.tables.needs import (
    INPUT_ROLES,
    Needs,
    is_metric_open,
    suitable_metrics,
    undirected_metrics,
)
from boot.tables.roles.assignment import CLASS, FILE_PATH, Assignment
from boot.tables.roles.description import Description, describe_columns
from boot.tables.roles.headers import NUMERIC
from boot.tables.roles.pooling import about_datasets
from boot.tables.roles.scores import pair_of, pair_question
from boot.tables.rows.missing import MISSING_ANSWERS
from boot.tables.rows.rows import Rows
from boot.tables.vocabulary import kind_of, names_predictions, sounds_like
from boot_config.questions import Answer, OpenQuestions, Question
from boot_config.tables import with_commas

# A description of the columns helps to answer these questions.
_ABOUT_COLUMNS = ("label", "score", "metric", "item", "model_column", *INPUT_ROLES)
_MOST_LISTED = 5
_MOST_TRIED = 20
_FEWEST_MELTED = 3


def open_questions(rows: Rows, roles: Assignment) -> OpenQuestions:
    """The error that asks all the open questions."""
    subject, files = roles.headers.table, len(roles.headers.sources)
    if files > 1:
        subject = f"The study in {files:,} files, such as {subject},"
    distinct = {question.text: question for question in roles.questions}.values()
    questions = [_fitted_to_metric(question, roles.needs) for question in distinct]
    if not roles.asks(*_ABOUT_COLUMNS):
        return OpenQuestions(subject, questions)
    columns, table = describe_columns(rows, roles)
    candidates = _Candidates(columns, roles)
    questions = [candidates.complete(question) for question in (*questions, *candidates.foreseen())]
    if any(question.option == "metric" for question in questions) and candidates.only_predictions():
        questions = [question for question in questions if question.option != "score"]
    # The metric decides which of the other questions remain, so it is asked first.
    questions.sort(key=lambda question: question.option != "metric")
    if (dataset := roles.unasked_dataset) and rows.ids(dataset).count > 1:
        table += f"\n\n  {about_datasets(dataset)}"
    return OpenQuestions(subject, questions, table)


def _fitted_to_metric(question: Question, needs: Needs) -> Question:
    """Put first the answers that the metric is made for, and drop those that it can't use."""
    meanings: dict[str, str] = {}
    unfit: set[str] = set()
    if needs.whole_items:
        meanings["repeats_over"] = "they are an item's candidates or samples"
        unfit = {"no_item", "cluster_by"}
    if needs.pools_tasks and any("macro" in answer.options for answer in question.alternatives):
        meanings["item"] = "pool their values; add --fixed items if just these tasks matter"
        unfit = {"macro"}
    answers = [answer for answer in question.alternatives if unfit.isdisjoint(answer.options)]
    fitting = [
        replace(answer, meaning=meanings[option])
        for answer in answers
        for option in meanings.keys() & answer.options
    ]
    others = [answer for answer in answers if meanings.keys().isdisjoint(answer.options)]
    option = next(iter(fitting[0].options)) if fitting else question.option
    return replace(question, option=option, alternatives=[*fitting, *others])


class _Candidates:
    """The columns and the metrics that would fit the open roles."""

    def __init__(self, columns: Sequence[Description], roles: Assignment) -> None:
        self.roles, headers, unused = roles, roles.headers, set(roles.unused)
        self.free = [column for column in columns if column.name in unused]
        self.is_metric_open = is_metric_open(roles.settings) or roles.asks("metric")
        self.may_be_results = self.is_metric_open or roles.needs.target == "none"
        plain = [column for column in self.free if not headers.kind(column.name)]
        self.labels = [column for column in columns if column.name == roles.label]
        if roles.asks("label"):
            self.labels = sorted(filter(self._may_be_label, plain), key=_rank_as_label)
        self.scores = [column for column in columns if column.name in roles.scores]
        if not roles.scores:
            self.scores = sorted(filter(self._may_be_score, plain), key=_rank_as_score)

    def foreseen(self) -> list[Question]:
        """The questions that would come next, for some of the candidates."""
        roles, settings, questions = self.roles, self.roles.settings, []
        may_rank = any(
            column.distinct != 2 and column.contents in NUMERIC for column in self.scores
        ) and not any(names_predictions(c.name) and self._predicts(c) for c in self.scores)
        is_in_doubt = roles.asks("label") or not (roles.scores or may_rank)
        if self.is_metric_open and is_in_doubt and not roles.asks("metric"):
            questions.append(Question("metric", "What is measured, if not the AUC?"))
        undirected = sorted(undirected_metrics().intersection(self._metrics()))
        asks_metric = questions or roles.asks("metric")
        if asks_metric and undirected and roles.needs.direction_for and not roles.asks("better"):
            text = f"If the metric is {' or '.join(undirected)}, which is better?"
            questions.append(Question("better", text, ("higher", "lower")))
        with_gaps = [column.name for column in self.scores if column.has_gaps]
        if with_gaps and not (roles.scores or settings.drop_missing or settings.fill_missing):
            text = (
                f"If the scores are among {listed(with_gaps)}, what do their empty cells count as?"
            )
            questions.append(Question("fill_missing", text, (), MISSING_ANSWERS))
        return questions

    def only_predictions(self) -> bool:
        """Whether the metric will settle the score, since one column holds predicted classes."""
        named = [column for column in self.scores if names_predictions(column.name)]
        if self.roles.needs.compares or self.roles.scores or len(named) != 1:
            return False
        # Among many classes, a single column of numbers is of no use to any metric.
        has_many = named[0].contents == "text" and named[0].distinct > 2
        is_alone = len(self.scores) == 1 or (has_many and not self._class_patterns())
        return is_alone and self._predicts(named[0])

    def complete(self, question: Question) -> Question:
        """The question with its candidates, unless it has some."""
        roles, option, text = self.roles, question.option, question.text
        names, answers = list(question.candidates), list(question.alternatives)
        if names:
            return question
        if option == "label":
            names = [column.name for column in self.labels]
            if not roles.headers.labels:
                text += " If it is in another file, name that with --labels."
                text += " --metric mean needs none." if self.is_metric_open else ""
            answers += self._multilabel_answers()
            if roles.needs.predicted_classes and roles.scores:
                meaning = "there is no label, since the scores say whether each answer was right"
                answers.append(Answer({"metric": "mean"}, meaning))
            if not roles.headers.labels and roles.model == FILE_PATH:
                answers.append(Answer({"name_pattern": "{label}"}, "each file holds one class"))
        elif option == "score":
            names = [column.name for column in self.scores]
            if roles.needs.pair and names[1:] and not roles.has_models:
                pair = pair_question(names, are_all_scores=False)
                return replace(pair, alternatives=self._melts())
            if roles.needs.pair and roles.model == FILE_PATH and not roles.has_several_roots:
                meaning = "two columns are compared, and the files are not the models"
                answers += [
                    Answer({"pair": pair_of(*two)}, meaning) for two in combinations(names[:3], 2)
                ]
            answers += self._rates() + self._melts()
            names = [*_wildcards(names), *(with_commas([name]) for name in names)]
            names += self._class_patterns()
        elif option == "metric":
            without_label = suitable_metrics({"none"}, {"numbers"}, (), may_repeat=True)
            names = [name for name in self._metrics() if name not in without_label]
            if not (roles.settings.label or roles.headers.labels):
                meaning = "the numbers are results already, and there is no label"
                complete = [name for name in without_label if "@" not in name]
                complete.sort(key=lambda name: name != "mean")
                answers += [Answer({"metric": name}, meaning) for name in complete]
            for pattern in self._class_patterns() if roles.scores else []:
                answers.append(Answer({"score": pattern}, "there is a score for each class"))
        elif option == "model_column" and not any(option in one.options for one in answers):
            varying = [column for column in self.free if column.distinct > 1]
            found = [column for column in varying if column.contents == "text" or column.values]
            found.sort(key=lambda c: (kind_of(c.name) != "model", c.contents != "text", c.distinct))
            names = [column.name for column in found]
        elif option in INPUT_ROLES:
            names = [column.name for column in self.free if option == _input_role(column)]
        # A label may be in another file, and a metric is a choice.
        is_certain = len(names) == 1 and not answers and option not in ("label", "metric")
        has_label = roles.label or any(map(_is_likely_label, self.labels))
        are_results = option == "metric" and bool(answers) and not has_label
        return Question(option, text, names, answers, is_certain, alternatives_first=are_results)

    def _melts(self) -> list[Answer]:
        """Offer to make rows of many columns of numbers, which may be tasks or runs."""
        names = [column.name for column in self.scores if column.contents in NUMERIC]
        if len(names) < _FEWEST_MELTED or self.roles.settings.melt:
            return []
        numbered = Counter(re.sub(r"\d+(?=\D*$)", "{run}", name) for name in names)
        answers = [
            Answer({"melt": with_commas([pattern])}, "each of these columns is a run")
            for pattern, count in numbered.most_common(2)
            if count >= max(_FEWEST_MELTED, len(names) / 4) and pattern.count("{") == 1
        ]
        if self.roles.needs.ranks and not self.roles.has_models:
            meaning = "each column of numbers is a model; leave out any others with --ignore"
            answers.append(Answer({"score": "*"}, meaning))
        if not (self.roles.item or self.roles.label) and self.may_be_results:
            meaning = "each column of numbers is a task; leave out any others with --ignore"
            answers.append(Answer({"melt": "{item}"}, meaning))
        return answers

    def _multilabel_answers(self) -> list[Answer]:
        """Offer columns of two values such as `y_cat` and `y_dog`, if others hold their scores."""
        # These map a prefix, such as `y`, to the classes that follow it.
        labels: dict[str, set[str]] = {}
        scores: dict[str, set[str]] = {}
        for column in self.free:
            prefix, _, class_name = column.name.partition("_")
            if class_name and column.contents in NUMERIC:
                by_prefix = labels if column.distinct == 2 else scores
                by_prefix.setdefault(prefix, set()).add(class_name)
        return [
            Answer(
                {"label": f"{label}_{CLASS}", "score": f"{score}_{CLASS}", "multilabel": True},
                "an item may have several labels",
            )
            for label, score in product(labels, scores)
            if len(labels[label]) > 1 and labels[label] == scores[score]
        ]

    def _rates(self) -> list[Answer]:
        """For a ratio: the columns that hold it for each row already, and their denominators."""
        if "denominator" not in self.roles.needs.inputs or self.roles.inputs:
            return []
        head = self.roles.headers.head
        whole = [column.name for column in self.scores if column.contents == "whole numbers"]
        fractions = [column.name for column in self.scores if column.contents == "numbers"]
        answers = []
        for rate, size in product(fractions[:_MOST_TRIED], whole[:_MOST_TRIED]):
            with suppress(CellError):
                sizes = numbers_of(head(size))
                counts = numbers_of(head(rate)) * sizes
                if sizes.min() > 0 and np.ptp(sizes) and abs(counts - counts.round()).max() < 0.01:
                    options = {"metric": "mean", "score": with_commas([rate]), "weight": size}
                    answers.append(Answer(options, f"{quoted(rate)} is each row's own ratio"))
        return answers

    def _may_be_label(self, column: Description) -> bool:
        headers, target = self.roles.headers, self.roles.needs.target
        if headers.labels and column.name not in headers.in_labels:
            return False
        if self.is_metric_open or target == "any":
            return bool(_targets(column))
        return target in _targets(column)

    def _may_be_score(self, column: Description) -> bool:
        takes_classes = self.roles.needs.predicted_classes or self.is_metric_open
        return column.contents in NUMERIC or (takes_classes and self._predicts(column))

    def _metrics(self) -> list[str]:
        """The metrics whose declarations suit some label and some score."""
        labels = list(filter(_sounds_like_a_label, self.labels)) or self.labels
        targets = {"none", *(target for column in labels for target in _targets(column))}
        reads = set()
        for column in self.scores:
            if column.contents in NUMERIC:
                reads |= {"scores", "numbers"}
            if column.holds_probabilities:
                reads.add("probabilities")
            if self._predicts(column):
                reads.add("decisions")
        has_lists = any(column.contents == "lists" for column in self.scores)
        if has_lists or self.roles.patterns or self._class_patterns():
            targets.add("binary")
            reads |= {"scores", "probabilities", "decisions"}
        inputs = {*self.roles.inputs, *filter(None, map(_input_role, self.free))}
        may_repeat = bool(self.roles.item) or self.roles.asks("item")
        return suitable_metrics(targets, reads, inputs, may_repeat=may_repeat)

    def _predicts(self, column: Description) -> bool:
        """Whether a column may hold the predicted classes of some label."""
        for label in self.labels:
            if label is not column and "class" in _targets(label):
                if label.values and column.values and label.classes & column.classes:
                    return True
                if label.contents == column.contents and not (label.values or column.values):
                    return True
        return False

    def _class_patterns(self) -> list[str]:
        """Patterns such as 'p_{class}' that have a column for each class of some label."""
        columns = (*self.free, *self.scores)
        numeric = dict.fromkeys(column.name for column in columns if column.contents == "numbers")
        patterns = []
        for label, name in product(self.labels[:3], numeric):
            if label.values and label.values[0] in name:
                pattern = CLASS.join(name.rsplit(label.values[0], 1))
                if all(pattern.replace(CLASS, value) in numeric for value in label.values):
                    patterns.append(pattern)
        return list(dict.fromkeys(patterns))


def _wildcards(names: Sequence[str]) -> list[str]:
    """Patterns such as 'run*' for the columns that are too many to list."""
    starts = Counter(match[0] for name in names if (match := re.match(r"[^\d_]+_?", name)))
    return [with_commas([f"{start}*"]) for start, count in starts.items() if count > _MOST_LISTED]


def _rank_as_label(column: Description) -> tuple[bool, bool]:
    """A key that puts the likelier labels first."""
    return not _sounds_like_a_label(column), column.distinct != 2


def _rank_as_score(column: Description) -> tuple[bool, bool]:
    """A key that puts the likelier scores first."""
    return not sounds_like("score", column.name), column.contents != "numbers"


def _sounds_like_a_label(column: Description) -> bool:
    return sounds_like("label", column.name) and not sounds_like("score", column.name)


def _is_likely_label(column: Description) -> bool:
    is_binary = len(column.classes) == 2 and is_known_pair(column.classes)
    return _sounds_like_a_label(column) or (is_binary and not sounds_like("score", column.name))


def _targets(column: Description) -> set[str]:
    """The kinds of label that a column could be."""
    if len(column.classes) == 2:
        return {"binary", "class"}
    if column.distinct < 2 or column.contents not in ("whole numbers", "numbers", "text"):
        return set()
    may_be_classes = column.values or sounds_like("label", column.name)
    if column.contents == "text":
        return {"class"} if may_be_classes else set()
    is_whole = column.contents == "whole numbers"
    return {"real", "class", "ordered"} if is_whole and may_be_classes else {"real"}


def _input_role(column: Description) -> str | None:
    """The further input of a metric that a column could be."""
    if len(column.classes) == 2:
        return "event"
    is_number = column.contents in ("whole numbers", "numbers")
    return "denominator" if is_number and not kind_of(column.name) else None
