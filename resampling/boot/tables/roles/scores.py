"""The scores are found here: columns, wildcards, a column for each class, or the only one left."""

import re
from collections.abc import Sequence
from itertools import combinations

import numpy as np

from boot.tables.cells.numbers import numbers_of
from boot.tables.cells.words import caseless, fits_wildcards, listed, quoted
from boot.tables.roles.assignment import CLASS, Assignment, class_in
from boot.tables.roles.headers import NUMERIC
from boot.tables.vocabulary import kind_of, names_predictions, sounds_like
from boot_config import columns
from boot_config.errors import InputError, suggestion
from boot_config.questions import Answer, Question
from boot_config.tables import with_commas


def named_scores(roles: Assignment) -> list[str]:
    """The names in --score, and those in a comparison unless they are models."""
    settings, needs = roles.settings, roles.needs
    are_columns = not settings.model_column and any(
        roles.headers.find(name) or re.search(r"\{class\}|[*?]", name) for name in needs.scores
    )
    if not are_columns:
        return list(settings.score)
    return [*settings.score, *needs.scores] if needs.usual_scores else list(needs.scores)


def find_scores(roles: Assignment) -> None:
    headers, needs = roles.headers, roles.needs
    named: list[str] = []
    for name in named_scores(roles):
        named += (found := _columns_named_by(roles, name))
        roles.spelling[name] = found[0]
    if not roles.settings.score and (needs.usual_scores or not named):
        named = _usual_scores(roles, named) + named
    if not (named or roles.asks("label")):
        # Paths that are compared are the models, so two columns in their files are not.
        has_models = roles.model or roles.has_several_roots or headers.of_kind("model")
        may_be_two = needs.compares and not has_models
        named = _only_columns_left(roles, 2 if may_be_two else 1)
    roles.scores = list(dict.fromkeys(named))
    headers.taken.update(dict.fromkeys(roles.scores, "--score"))
    if not roles.scores:
        what = "counts to be divided, such as errors" if "denominator" in needs.inputs else "scores"
        text = f"Which column holds the {what}? Several take commas, or a * for any text."
        roles.ask("score", text)
    if roles.label and not roles.has_numeric_label:
        plain = [name for name in roles.scores if name not in roles.patterns]
        if needs.predicted_classes:
            roles.predicted = [name for name in plain if headers.contents(name) != "lists"]
        elif needs.target == "any":
            roles.predicted = [name for name in plain if headers.contents(name) == "text"]
    for role, names in roles.inputs.items():
        roles.inputs[role] = _one_for_each_score(roles, role, names)


def claim_pattern(roles: Assignment, option: str, pattern: str) -> str:
    """Claim the columns of a pattern such as 'p_{class}', and return the pattern."""
    headers = roles.headers
    if pattern == roles.label:
        raise InputError(
            f"--label and {option} both name {quoted(pattern)}. Give each its own columns."
        )
    found = roles.patterns.get(pattern) or {
        name: class_name
        for name in headers.unused
        if (class_name := class_in(name, pattern))
        and headers.contents(name) in NUMERIC
        # `patient_id` fits 'p{class}', and `score` fits '{class}'.
        and not (kind_of(name) or caseless(name) in columns.KNOWN)
    }
    if len(found) < 2:
        raise InputError(
            f"{option} {quoted(pattern)} needs a column of numbers for each class, and "
            f"{headers.table} has {listed(found) or 'none'}. Its columns are "
            f"{listed(filter(None, headers.names), 30)}."
        )
    headers.taken.update(dict.fromkeys(found, option))
    roles.patterns[pattern] = found
    return pattern


def check_comparison(roles: Assignment) -> None:
    """Ask for what a comparison lacks, as far as the columns show it."""
    needs, scores = roles.needs, roles.scores
    if roles.model and len(scores) > 1:
        text = "--model-column takes its values from one column. Which one holds the scores?"
        roles.ask("score", text, candidates=scores)
    if roles.has_models or roles.compares_columns or not needs.compares:
        return
    has_model_column = len(scores) <= 1 and roles.headers.of_kind("model")
    if needs.scores and not has_model_column:
        raise _absent_score(roles, needs.scores[0])
    if has_model_column or len(scores) == 1:
        text = "With one score, the models to compare must be named in a column. Which is it?"
        answers = []
        if len(roles.headers.sources) > 1:
            answers.append(Answer({"name_pattern": "{model}"}, "each file is a model"))
        roles.ask("model_column", text, *answers)
    elif needs.pair and len(scores) > 2:
        roles.questions.append(pair_question(scores))


def pair_of(first: str, second: str) -> str:
    """Two names as the value of --pair."""
    return ":".join(with_commas([name]).replace(":", r"\:") for name in (first, second))


def pair_question(names: Sequence[str], are_all_scores: bool = True) -> Question:
    """Ask which two of several scores or models are compared."""
    pairs = [pair_of(*two) for two in combinations(names[:4], 2)]
    text = f"Which two of {listed(names, 30)} are compared? A:B means A − B."
    every = [Answer({"all_pairs": True}, "each with every other")] if are_all_scores else []
    return Question("pair", text, pairs, every)


def _columns_named_by(roles: Assignment, name: str) -> list[str]:
    if column := roles.headers.find(name):
        return [column]
    if CLASS in name:
        return [claim_pattern(roles, "--score", name)]
    # Columns with a role, ids and the like fit '*' too.
    free = [other for other in roles.headers.unused if not kind_of(other)]
    if name == "*" and not roles.needs.predicted_classes:
        free = [other for other in free if roles.headers.holds_results(other)]
    found = [other for other in free if fits_wildcards(other, name)]
    if not found:
        raise _absent_score(roles, name)
    if len(found) > 1 and name in roles.needs.scores:
        raise InputError(
            f"{quoted(name)} stands for {listed(found)}, but a side of a comparison is one score. "
            "Name the two to compare with --pair A:B."
        )
    return found


def _usual_scores(roles: Assignment, named: Sequence[str]) -> list[str]:
    """The columns `d` and `e`, or else `score`. With a column of models, `score` comes first."""
    headers = roles.headers
    choices = [columns.SCORES, (columns.LONE_SCORE,)]
    if roles.model:
        choices.reverse()
    # A folder d=5 is a setting of the experiment.
    hidden = {None, *headers.in_paths, *headers.in_labels, *headers.taken} - set(named)
    for names in choices:
        if found := [str(name) for name in map(headers.find, names) if name not in hidden]:
            return found
    return []


def _only_columns_left(roles: Assignment, most: int) -> list[str]:
    """The columns that are left besides ids and times, if they are so few and all of them fit."""
    headers, needs = roles.headers, roles.needs

    def fits(name: str) -> bool:
        # Predicted classes have an AUC too, but nobody means it.
        if needs.target == "binary" and headers.contents(name) == "whole numbers":
            return needs.predicted_classes or len(np.unique(numbers_of(headers.head(name)))) > 2
        return needs.predicted_classes or headers.contents(name) in NUMERIC

    left = [name for name in headers.unused if not kind_of(name) and name not in headers.in_labels]
    left = [name for name in left if headers.contents(name) != "timestamps"]
    if len(left) > 1:
        left = [name for name in left if caseless(name) != columns.DOUBTFUL_WEIGHT]
    numeric = [name for name in left if headers.contents(name) in NUMERIC]
    predictions = [name for name in left if names_predictions(name)]
    if needs.predicted_classes:
        if len(predictions) == 1 and most == 1 and headers.contents(predictions[0]) != "numbers":
            left = predictions
    # Beside a predicted class, a number may be the confidence in that class.
    elif len(numeric) == 1 and sounds_like("score", numeric[0]) and {*predictions} <= {*numeric}:
        left = numeric
    return left if len(left) <= most and all(map(fits, left)) else []


def _one_for_each_score(roles: Assignment, role: str, names: list[str]) -> list[str]:
    """Several columns of a further input are in the order of --score, or else of the scores."""
    if len(names) == 1 or not roles.scores:
        return names * max(len(roles.scores), 1)
    given = [roles.headers.find(name) or name for name in roles.settings.score]
    order = given if set(roles.scores) <= set(given) else roles.scores
    if len(order) != len(names):
        raise InputError(
            f"--{role} names {len(names)} columns, but the scores are {listed(order)}. Name one "
            "for all, or one for each in the order of --score."
        )
    return [names[order.index(score)] for score in roles.scores]


def _absent_score(roles: Assignment, name: str) -> InputError:
    headers = roles.headers
    remedy = "Name the two to compare with --pair A:B; add --model-column if a column names them."
    if name in roles.settings.score:
        remedy = (
            "Name the scores with --score, choose rows by a value with --where, or give a formula "
            "as --compute 'score=FORMULA'."
        )
    if headers.sources[0].is_one_object:
        remedy += " If the rows are inside this object, name their place with --records."
    if headers.sources[0].holds_arrays and headers.sources[0].path:
        remedy += " --columns a,b names the columns of a 2-D array."
    return InputError(
        f"{headers.table} has no score column {quoted(name)}.{suggestion(name, headers.names)} "
        f"The columns are {listed(filter(None, headers.names), 30)}. {remedy}"
    )
