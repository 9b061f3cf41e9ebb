"""The classes of the label are found here, and are checked against the shapes of the scores."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from boot.arrays import Floats
from boot.tables.cells.labels import class_of, is_known_pair
from boot.tables.cells.words import caseless, is_number, listed, natural_key, quoted
from boot.tables.needs import is_metric_open
from boot.tables.roles.assignment import CLASS, Assignment
from boot.tables.roles.survey import Survey
from boot.tables.rows.rows import Rows
from boot_config import columns
from boot_config.errors import InputError, suggestion
from boot_config.questions import Answer, OpenQuestions, Question
from boot_config.tables import with_commas

_MISSING = ("", "nan", "na", "n/a", "<na>", "null", "none")
# Probabilities are often stored with two or three decimals.
_ROUNDING = 0.03
# More different fractions than this are measurements, and no classes.
_MOST_FRACTIONS = 20


@dataclass(frozen=True)
class Classes:
    """The classes of a study. Without any, a label is a number."""

    # The names are in natural or numeric order, or are the negative and the positive class.
    names: tuple[str, ...] = ()
    has_positive: bool = False
    # Each spelling in the tables -> its place in `names`. A missing prediction has none.
    numbers: Mapping[str, int] = field(default_factory=dict)
    # For each score with several columns or a list: the place in it of each class in turn.
    places: Mapping[str, Sequence[int]] = field(default_factory=dict)
    # The spellings that say that an event was observed.
    observed_events: Sequence[str] = ()


def score_values(rows: Rows, roles: Assignment, name: str) -> Floats:
    """The numbers of a column, or an array [row, column] of those of a pattern."""
    if name not in rows.arrays:
        parts = [rows.numbers(column) for column in roles.columns_of(name)]
        rows.arrays[name] = np.column_stack(parts) if name in roles.patterns else parts[0]
    return rows.arrays[name]


def find_classes(survey: Survey, roles: Assignment) -> Classes:
    """Raises `OpenQuestions` where the label and the scores do not settle the classes."""
    label, target = roles.label, roles.needs.target
    events = _observed_events(survey, roles) if "event" in roles.inputs else []
    if label and roles.settings.multilabel:
        return _labels_of_multilabel(next(survey.rows()), roles, label)
    if label is None or roles.has_numeric_label:
        return Classes(observed_events=events)
    labels, matrices = survey.values[label].names, _scores_of_classes(survey, roles)
    if target == "any" and not (matrices or roles.predicted or roles.settings.positive):
        keys = set(map(class_of, labels))
        if all(map(is_number, keys)) and not is_known_pair(keys):
            return Classes(observed_events=events)
    # While the scores are open, more than two classes may yet get a score each.
    has_plain_score = len(matrices) < len(roles.scores) if roles.scores else len(labels) <= 2
    found = _Spellings(survey, roles, label, is_binary=target == "binary" and has_plain_score)
    found.check_labels()
    for column in roles.predicted:
        found.add_predictions(column)
    scored = {name: _scored_classes(roles, name, matrices[name], labels) for name in matrices}
    found.add([name for names in scored.values() for name in names if name is not None])
    order, has_positive = found.order()
    place = {key: number for number, key in enumerate(order)}
    numbers = {name: place[key] for name, key in found.keys.items() if key in place}
    names = tuple(found.names.get(key) or key for key in order)
    places = {
        score: _places(score, [numbers.get(name or "") for name in classes], names)
        for score, classes in scored.items()
    }
    return Classes(names, has_positive, numbers, places, events)


class _Spellings:
    """Gathers the classes that the labels, the predictions and the scores name."""

    def __init__(self, survey: Survey, roles: Assignment, label: str, is_binary: bool) -> None:
        self.survey, self.roles, self.label, self.is_binary = survey, roles, label, is_binary
        self.labels = survey.values[label].names
        self.is_exact = roles.settings.case_sensitive and not is_binary
        # Each spelling -> the key that stands for its class, and each key -> the class's name.
        self.keys: dict[str, str] = {}
        self.names: dict[str, str] = {}
        self.add(self.labels)
        self.true_keys = set(self.names)

    def add(self, spellings: Sequence[str]) -> None:
        for name in spellings:
            self.names.setdefault(self.keys.setdefault(name, class_of(name, self.is_exact)), name)

    def check_labels(self) -> None:
        labels, count = self.labels, len(self.true_keys)
        numbers = [float(key) for key in self.true_keys if key not in _MISSING and is_number(key)]
        gaps = [name for name in labels if caseless(name) in _MISSING]
        if gaps and len(numbers) > 1:
            raise InputError(f"{self._place(gaps)} is a missing label. Fill it in, or remove it.")
        has_fractions = any(number % 1 for number in numbers)
        if has_fractions and len(numbers) > max(_MOST_FRACTIONS, count / 2):
            text = f"The label {quoted(self.label)} holds {count:,} different numbers, not classes."
            raise _ask(self.roles, Question("metric", f"{text} What is measured?"))
        if len(numbers) > 2 and not has_fractions and (self.label, True) not in self.roles.where:
            self._ask_about_padding(numbers)
        if self.is_binary and count > 2:
            text = (
                f"{self._place(labels)} is one of {count:,} different labels ({listed(labels)}), "
                "but the metric needs two classes. Unless that is a slip, what is measured?"
            )
            pair = [name for name in labels if self.keys[name] in ("0", "1")]
            keep = Answer({"where": f"{self.label}={with_commas(pair)}"}, "keep these two classes")
            raise _ask(self.roles, Question("metric", text, (), [keep] if len(pair) == 2 else []))
        for name in labels:
            # Among many classes, `a` and `A` may well be two.
            other = self.names[self.keys[name]]
            if count > 2 and name != other and not is_number(self.keys[name]):
                raise InputError(
                    f"{self._place([name, other])} is a label that is spelled both {quoted(other)} "
                    f"and {quoted(name)}. Spell them alike, or add --case-sensitive if they differ."
                )

    def add_predictions(self, column: str) -> None:
        """Add the classes that a column predicts, unless it plainly holds something else."""
        true = self.true_keys
        given = {name: class_of(name, self.is_exact) for name in self.survey.values[column].names}
        given = {n: key for n, key in given.items() if key in true or caseless(n) not in _MISSING}
        if is_known_pair(true) and is_known_pair(set(given.values())) and true != {"1"}:
            # Both −1 and 0 are the negative class.
            given = {name: key if key == "1" else min(true) for name, key in given.items()}
        self.keys = given | self.keys
        self.add(list(given))
        others = [name for name, key in given.items() if key not in true]
        numbers = [float(given[name]) for name in others if is_number(given[name])]
        are_ratings = len(true) <= 2 and len(numbers) > 1 and self.roles.needs.target != "ordered"
        are_scores = are_ratings or any(number % 1 for number in numbers)
        shares_no_class = len(true) > 1 and len(others) == len(given)
        if others and (are_scores or shares_no_class or (self.is_binary and len(self.names) > 2)):
            text = (
                f"{self.survey.locate_rarest(column, others[:1])} is not one of the labels, "
                f"{listed(self.labels)}, and this metric reads predicted classes."
            )
            if len(true) > 2 or not numbers:
                remedy = "Spell them as the labels are."
                if class_of(column, self.is_exact) in true:
                    remedy = f"For a column of scores for each class, give --score '{CLASS}'."
                elif any(number % 1 for number in numbers):
                    remedy = f"Round them, as in --compute '{column}=round(`{column}`)'."
                raise InputError(f"{text} {remedy}")
            text += " If the column holds scores, from which score on is a row positive?"
            raise _ask(self.roles, Question("threshold", text))
        self.add(list(filter(None, [self.roles.settings.fill_missing])))

    def order(self) -> tuple[list[str], bool]:
        """The keys of the classes in order, and whether they are a negative and a positive one."""
        names, positive = self.names, self.roles.settings.positive
        if positive:
            key = class_of(positive, self.is_exact)
            if len(names) > 2:
                raise InputError(
                    f"--positive needs two classes, and there are {len(names):,}: "
                    f"{listed(names.values())}. Drop it, or keep two with --where."
                )
            if key not in names:
                raise InputError(
                    f"--positive {quoted(positive)} is not a label. The labels are "
                    f"{listed(self.labels)}.{suggestion(positive, self.labels)}"
                )
            return [min(names.keys() - {key}, default=f"not {names[key]}"), key], True
        if is_known_pair(set(names)):
            return ["-1" if "-1" in names else "0", "1"], True
        if self.roles.needs.target == "ordered":
            if words := [name for key, name in names.items() if not is_number(key)]:
                raise InputError(
                    f"The metric needs classes in order, and {listed(words)} have none. Number the "
                    f"classes in {quoted(self.label)} and in the predictions, as in 1, 2, 3."
                )
            return sorted(names, key=float), False
        if self.is_binary or len(names) < 2:
            text = f"Which label in {quoted(self.label)} is the positive class?"
            raise _ask(self.roles, Question("positive", text, list(names.values())))
        return sorted(names, key=lambda key: natural_key(names[key])), False

    def _ask_about_padding(self, numbers: Sequence[float]) -> None:
        """A label such as −100 marks rows that are not to be scored, unless a model predicts it."""
        roles, values = self.roles, self.survey.values
        predicted = [name for column in roles.predicted for name in values[column].names]
        predicted += [name for found in roles.patterns.values() for name in found.values()]
        never_predicted = self.true_keys.difference(map(class_of, predicted))
        for key in sorted(never_predicted.intersection(columns.PADDING_LABELS)):
            others = [number for number in numbers if number != float(key)]
            # Among hundreds of classes, 255 is one like any other.
            if min(others) >= 0 and (key != "255" or max(others) < 200):
                name = self.names[key]
                answers = [Answer({"where": f"{self.label}!={name}"}, "leave it out as padding")]
                if len(self.labels) <= 30:
                    every = f"{self.label}={with_commas(self.labels)}"
                    answers.append(Answer({"where": every}, "it is a class"))
                text = (
                    f"{self._place([name])} is a label that usually marks padding. Is it a class?"
                )
                raise _ask(roles, Question("where", text, (), answers))

    def _place(self, names: Sequence[str]) -> str:
        return self.survey.locate_rarest(self.label, names)


def _ask(roles: Assignment, question: Question) -> OpenQuestions:
    return OpenQuestions(roles.headers.table, [question])


def _scores_of_classes(survey: Survey, roles: Assignment) -> dict[str, Floats]:
    """The scores that have several values in a row, as the first part of the study has them."""
    rows, matrices = next(survey.rows()), {}
    for name in (name for name in roles.scores if name not in roles.predicted):
        try:
            if (values := score_values(rows, roles, name)).ndim > 1:
                matrices[name] = values
        except InputError:
            has_numbers = any(is_number(str(cell)) for cell in roles.headers.head(name).to_pylist())
            is_all_text = roles.headers.contents(name) == "text" and not has_numbers
            if not (is_all_text and is_metric_open(roles.settings)):
                raise
            text = f"The score {quoted(name)} holds text, which has no AUC. What is measured?"
            raise _ask(roles, Question("metric", text)) from None
    return matrices


def _observed_events(survey: Survey, roles: Assignment) -> list[str]:
    """The spellings in the column of events that say that the event was observed."""
    column, positive = roles.inputs["event"][0], roles.settings.positive
    values = survey.values[column].names
    keys = set(map(class_of, values))
    if len(keys) > 2:
        raise InputError(
            f"--event: the column {quoted(column)} has {len(keys):,} values ({listed(values)}), "
            "but an event is either observed or censored. Store it as 1 or 0."
        )
    # Where the label is a time, --positive is free to name the event.
    observed = class_of(positive) if positive and roles.has_numeric_label else None
    if not (observed in keys if observed else is_known_pair(keys)):
        text = f"Which value of {quoted(column)} says that the event was observed?"
        raise _ask(roles, Question("positive", text, values))
    return [name for name in values if class_of(name) == (observed or "1")]


def _scored_classes(
    roles: Assignment, score: str, values: Floats, labels: Sequence[str]
) -> Sequence[str | None]:
    """The class of each place in `values` [row, place], or None where a column is no class's."""
    true = {class_of(name): name for name in labels}
    if score not in roles.patterns:
        return _classes_of_list(roles, score, values, true)
    names, are_numbered = list(roles.patterns[score].values()), all(map(is_number, true))
    # A class may be absent from the labels, but `p_max` fits 'p_{class}' too.
    is_sure = np.array([class_of(name) in true or is_number(name) for name in names])
    if not are_numbered and (is_sure.all() or is_sure.sum() < len(true) or _add_up_to_one(values)):
        return names
    if are_numbered or score == CLASS or _add_up_to_one(values[:, is_sure]):
        return [name if is_class else None for name, is_class in zip(names, is_sure, strict=True)]
    column = list(roles.patterns[score])[int(is_sure.argmin())]
    raise InputError(
        f"The column {quoted(column)} fits --score {quoted(score)}, but no label is "
        f"{quoted(roles.patterns[score][column])}, and the scores do not add up to 1 with or "
        "without it. Rename it if it is no class; if it is one, store probabilities."
    )


def _classes_of_list(
    roles: Assignment, score: str, values: Floats, true: Mapping[str, str]
) -> list[str]:
    """Only labels that are numbers say in which order a list has them."""
    width = values.shape[1]
    places = [str(number) for number in range(width)]
    if all(map(is_number, true)) and len(true) == width:
        return [true[key] for key in sorted(true, key=float)]
    may_be_places = true.keys() <= set(places) and ("0" in true or width == 2)
    is_plain = width == 2 or places[-1] in true or _add_up_to_one(values)
    if may_be_places and (is_plain or roles.settings.array_columns == "classes"):
        return places
    text = (
        f"{quoted(score)} has {width:,} scores a row, and the labels are {listed(true.values())}."
    )
    answers = []
    if roles.headers.sources[0].holds_arrays and len(true) != width:
        answers.append(Answer({"array_columns": "runs"}, "the array is items × runs"))
    if may_be_places:
        answers.append(Answer({"array_columns": "classes"}, "some classes are in no row"))
    if answers:
        raise _ask(roles, Question("array_columns", f"{text} What are the columns?", (), answers))
    raise InputError(
        f"{text} They do not say which score is whose. Number the labels from 0 to {width - 1}, "
        "or store a column for each class and name them as in --score 'p_{class}'."
    )


def _places(score: str, numbers: Sequence[int | None], classes: Sequence[str]) -> list[int]:
    """For each class in turn, the place of its score. `numbers` has the class of each place."""
    places = {number: place for place, number in enumerate(numbers)}
    counts = np.bincount([n for n in numbers if n is not None], minlength=len(classes))
    if (counts != 1).any():
        odd = int((counts != 1).argmax())
        raise InputError(
            f"--score {quoted(score)} has {counts[odd] or 'no'} columns for the class "
            f"{quoted(classes[odd])}. Name one column after each label."
        )
    return [places[number] for number in range(len(classes))]


def _add_up_to_one(values: Floats) -> bool:
    return not (np.abs(values.sum(axis=1) - 1) > _ROUNDING).any()


def _labels_of_multilabel(rows: Rows, roles: Assignment, label: str) -> Classes:
    """Labels and scores are matched by name in patterns, and by their places in lists."""
    found: dict[str, list[str]] = {}
    for name in (label, *roles.scores):
        if (values := score_values(rows, roles, name)).ndim == 1:
            raise InputError(
                f"--multilabel needs a value for each item and label, but {quoted(name)} has one "
                "for each item. Give arrays of items × labels, or --label 'y_{class}' with "
                "--score 'p_{class}'."
            )
        if name in roles.patterns:
            found[name] = list(roles.patterns[name].values())
        else:
            found[name] = list(map(str, range(values.shape[1])))
        if name not in roles.patterns and len(found[name]) != len(found[label]):
            raise InputError(
                f"{quoted(name)} has {len(found[name]):,} scores for each item, but there are "
                f"{len(found[label]):,} labels. Give one score for each label."
            )
    names = sorted(found[label], key=natural_key)
    numbers = {caseless(name): number for number, name in enumerate(names)}
    places = {
        name: _places(name, [numbers.get(caseless(part)) for part in parts], names)
        for name, parts in found.items()
    }
    return Classes(tuple(names), places=places)
