"""Rows are not pooled unasked where a column's name or a repeated key says that they differ.

Whether columns with other names make rows dependent is tested by the statistics.
"""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from boot.tables.cells.ids import seem_distinct
from boot.tables.cells.numbers import is_text, matches
from boot.tables.cells.words import is_number, listed, natural_key, quoted
from boot.tables.roles.assignment import FILE_NAME, FILE_PATH, Assignment
from boot.tables.roles.factors import hidden_factor
from boot.tables.roles.headers import DISCRETE
from boot.tables.roles.scores import named_scores
from boot.tables.rows.rows import POSITION, Rows
from boot.tables.vocabulary import kind_of, words_of
from boot_config import columns
from boot_config.columns import LAST
from boot_config.errors import InputError
from boot_config.questions import Answer, Question
from boot_config.sampling import SamplingSettings
from boot_config.tables import with_commas

# An id with fewer values than this, each in many rows, is a site or a grade.
_FEWEST_IDS = 10
# Rows with a repeated id that narrow an interval by about as little.
_HARMLESS_SHARE = 0.01
_MOST_CANDIDATES = 30
_MOST_COMBINED = 5
_SHORTEST_STRIDE = 10
_LONGEST_NAME = 100
_SPLIT = r"(?i)(^|[^a-z])(train(ing)?|val(id(ation)?)?|dev|test|holdout)([^a-z]|$)"

# What a kind of column holds, and the options that may give it a role, the likeliest first.
_KINDS: dict[str | None, tuple[str, tuple[str, ...]]] = {
    "model": ("names models", ("model_column", "by", "where", "repeats_over")),
    "task": ("names tasks or settings", ("by", "macro", "item", "where", "repeats_over")),
    "split": ("names splits", ("where", "by", "repeats_over")),
    "fold": ("names folds", ("run", "by", "repeats_over")),
    "run": ("names runs", ("run", "by", "repeats_over")),
    "epoch": ("names epochs or steps", ("where", "by", "repeats_over")),
    "iteration": ("names steps or runs", ("where", "by", "run", "repeats_over")),
    "file": (
        "holds the names of the files",
        ("by", "macro", "model_column", "run", "repeats_over"),
    ),
    "grid": (
        "divides the rows evenly, as models or settings would",
        ("model_column", "by", "run", "repeats_over"),
    ),
    None: ("tells them apart", ("by", "model_column", "run", "where", "repeats_over")),
}
# These are the kinds that a column gets by its name.
_NAMED_KINDS = _KINDS.keys() - {"file", "grid", None}
_MEANINGS = {
    "by": "report each apart",
    "macro": "take the plain mean over them",
    "item": "they are a sample of items",
    "model_column": "they are models to compare",
    "run": "the model was trained or read anew for each",
    "where": "keep only this one",
    LAST: "keep each run's last score; a number picks another",
    "repeats_over": "pool them, as parts of one sample",
}


def watched_columns(roles: Assignment) -> list[str]:
    """The unused columns whose names or first cells make their other cells matter."""
    headers = roles.headers
    if roles.item:
        # An evaluation log's header has said all there is to say about its rows.
        names = [] if headers.sources[0].implied.get("item") else headers.of_kind("model", "split")
        names += headers.of_kind("fold")
    else:
        names = headers.of_kind("id", "model", "task", "split", "fold", "run", "epoch", "iteration")
        names += [] if roles.settings.no_time else headers.holding("timestamps")
    filtered = {column for column, keeps in roles.where if keeps}
    names = [name for name in names if name not in filtered]
    # Fractions may count epochs, but they name nothing: `val metric` is a result.
    steps = headers.of_kind("epoch", "iteration")
    names = [name for name in names if name in steps or headers.contents(name) != "numbers"]
    return [name for name in names if headers.contents(name) not in ("lists", "objects")]


def about_datasets(column: str) -> str:
    return (
        f"Each value of {quoted(column)} is reported apart. For the mean over them, add --macro "
        f"{column}, or --item {column} if each has one score; for one total, --repeats-over "
        f"{column}."
    )


def ask_about_lone_rows(rows: Rows, roles: Assignment) -> None:
    """Ask where each data set or task has one score, so that none of them has an interval."""
    column = roles.macro or roles.unasked_dataset
    is_resampled = isinstance(roles.settings, SamplingSettings) and roles.is_item_open
    if not (column and is_resampled and rows.ids(column).count > 1):
        return
    if rows.count(roles.apart) < len(rows):
        return
    if roles.macro:
        raise InputError(
            f"--macro {column} resamples the rows within each task, but each has only one. To take "
            f"the tasks as a sample, give --item {column} instead."
        )
    text = f"Each value of {quoted(column)} has one score, which gives no interval. What is it?"
    sample = Answer({"item": with_commas([column])}, _MEANINGS["item"])
    roles.ask("item", text, sample, Answer({"by": with_commas([column])}, _MEANINGS["by"]))


def lacks_item(rows: Rows, roles: Assignment, further_runs: Sequence[str] = ()) -> bool:
    """Whether rows have to be matched between runs or models, and nothing says how."""
    if not roles.is_item_open:
        return False
    run = [*roles.run, *further_runs]
    if run and rows.count(roles.apart) < rows.count([*roles.apart, *run]) < len(rows):
        return True
    # Values without a label, a run or an item are runs of their own.
    are_runs = not roles.run and roles.needs.target == "none"
    return _compares_unmatched_rows(rows, roles) and not are_runs


def ask_about_unused_columns(rows: Rows, roles: Assignment) -> None:
    """Ask about each unused column that would hide models, tasks, runs or items."""
    kinds = {name: _hidden_kind(rows, roles, name) for name in watched_columns(roles)}
    found = {name: kind for name, kind in kinds.items() if kind}
    if factor := hidden_factor(rows, roles, found):
        found[factor] = "grid"
    runs = [name for name, kind in found.items() if kind in ("run", "fold")]
    epochs = [name for name, kind in found.items() if kind in ("epoch", "iteration")]
    # One answer covers all the columns of runs, or of epochs and their steps.
    covered = {*runs[1:], *epochs[1:]}
    if roles.asks("model_column"):
        covered.update(name for name, kind in found.items() if kind in ("model", "grid"))
    for name, kind in found.items():
        if kind != "id" and name not in covered:
            roles.questions.append(_column_question(rows, roles, name, kind, runs))
    unused_in_names = roles.from_names - {roles.model, *roles.headers.taken}
    for name in sorted(unused_in_names & {roles.file, FILE_PATH}):
        if rows.varies(name, [*roles.apart, *roles.stored_run, *roles.repeats]):
            roles.questions.append(_column_question(rows, roles, name, "file"))
            found[name] = "file"
            break
    if roles.is_item_open:
        _ask_for_item(rows, roles, found, runs)


def ask_about_repeated_key(rows: Rows, roles: Assignment, key: Sequence[str], row: int) -> None:
    """Ask what tells apart the rows that share a key, as `row` and the one before it do."""
    text = (
        f"Two rows have the same key, {rows.key_at(row, key)}: {rows.place(row - 1)} and "
        f"{rows.place(row)}."
    )
    if roles.settings.keep_repeats:
        text += " --keep-repeats can't pair such rows with another model's."
    samples = Answer(_keeping_repeats(roles), "they are independent samples of one model")
    names = roles.headers.holding(*DISCRETE)[:_MOST_CANDIDATES]
    rows.fetch(names)
    names.sort(key=lambda name: (kind_of(name) is None, rows.ids(name).count))
    telling: list[str] = []
    for name in names:
        # A saved index tells any two rows apart, even copies.
        if kind_of(name) != "index" and rows.varies(name, [*key, *telling]):
            telling.append(name)
    if not telling:
        text += (
            " No column of ids or settings tells them apart. If a row or a file is present twice, "
            "remove one. Are they both to count?"
        )
        roles.ask("keep_repeats", text, samples)
        return
    runs = [name for name in telling if kind_of(name) in ("run", "fold")]
    asked = [name for name in telling[:3] if name not in runs[1:]]
    first, *others = (_column_question(rows, roles, name, kind_of(name), runs) for name in asked)
    answers = [*first.alternatives, samples]
    if roles.item and roles.item != [POSITION] and not (roles.clusters or roles.model or roles.run):
        clusters = {"item": columns.ROW, "cluster_by": with_commas(roles.item)}
        place = len(answers) if kind_of(asked[0]) not in (None, "id") else 0
        answers.insert(place, Answer(clusters, "each row is an item, and these came together"))
    if roles.item and kind_of(asked[0]) in (None, "id") and not roles.clusters:
        nested = {
            "item": with_commas([asked[0], *roles.item]),
            "cluster_by": with_commas(asked[:1]),
        }
        answers.append(Answer(nested, "each has other items, which are numbered anew"))
    roles.ask(first.option, f"{text} {first.text}", *answers)
    roles.questions += others


def _keeping_repeats(roles: Assignment) -> dict[str, str | bool]:
    """The options that let rows share a key. Such rows of two models cannot be paired."""
    if roles.needs.compares and roles.has_models:
        return {"keep_repeats": True, "unpaired": "rows"}
    return {"keep_repeats": True}


def _column_question(
    rows: Rows, roles: Assignment, column: str, kind: str | None, runs: Sequence[str] = ()
) -> Question:
    """Ask for the role of an unused column. `runs` would become the run together with it."""
    holds, options = _KINDS.get(kind, _KINDS[None])
    ids = rows.ids(column)
    values = sorted(map(str, ids.values[:5000].to_pylist()), key=natural_key)
    name = roles.file if kind == "file" else column
    run = ["run" if part == FILE_NAME else part for part in roles.run if kind != "file"]
    is_possible = {
        "model_column": len(roles.scores) <= 1 and not roles.model,
        "macro": isinstance(roles.settings, SamplingSettings) and not roles.macro,
        "item": roles.is_item_open,
    }
    answers = []
    for option in options:
        choices = [with_commas([name])]
        if option == "where":
            # The last epoch is the usual one to report.
            some = [value for value in values[:3] if 0 < len(value) <= _LONGEST_NAME]
            if kind in ("epoch", "iteration"):
                some = values[-1:] if is_text(ids.values) and not is_number(values[-1]) else [LAST]
            choices = [f"{name}={with_commas([value])}" for value in some]
        elif option == "run":
            choices = [with_commas([*(runs if column in runs else [name]), *run])]
        elif option in ("model_column", "macro"):
            choices = [name]
        if is_possible.get(option, True):
            meaning = _MEANINGS[LAST if choices == [f"{name}={LAST}"] else option]
            answers += [Answer({option: choice}, meaning) for choice in choices]
        elif option == "model_column" and not (roles.model or named_scores(roles)):
            # The columns that were taken for two models may be two measurements of each.
            for score in roles.scores:
                both = {option: name, "score": with_commas([score])}
                answers.append(Answer(both, _MEANINGS[option]))
    # A name such as `models` or `steps` may also head a count.
    if kind in _NAMED_KINDS and not is_text(ids.values):
        answers.append(
            Answer({"ignore": with_commas([name])}, "it is something else, such as a count")
        )
    if kind == "file" and roles.item:
        place = 0 if roles.settings.model_column else len(answers)
        answers.insert(place, Answer({"ignore": name}, "they mean nothing; items join the rows"))
    text = f"The unused column {quoted(name)} {holds} ({listed(values, 4)}). What is its role?"
    return Question(next(iter(answers[0].options)), text, (), answers)


def _hidden_kind(rows: Rows, roles: Assignment, column: str) -> str | None:
    """What an unused column would hide if it stayed unused, if anything."""
    kind, apart = roles.headers.kind(column), roles.apart
    is_open = roles.is_item_open
    if kind is None or (kind in ("id", "fold", "run") and not is_open):
        return None
    if kind == "id":
        return kind if not roles.clusters and _repeats_like_an_id(rows, apart, column) else None
    values = rows.count([*apart, column])
    if values == rows.count(apart):
        return None
    has_names = is_text(rows.ids(column).values)
    if kind == "split" and has_names and matches(rows.ids(column).values, _SPLIT).any():
        return kind
    runs = rows.count([*apart, *roles.run])
    if roles.item or runs == len(rows):
        # The keys tell the rows apart, but the runs may be those of several models or tasks.
        divides_runs = values < runs == rows.count([*apart, *roles.run, column])
        if kind == "model" and roles.settings.keep_repeats:
            return kind
        return kind if kind in ("model", "task") and divides_runs else None
    if kind in ("epoch", "iteration"):
        return kind if rows.varies(column, roles.cell) else None
    if kind == "split":
        # Splits with numbers, not names, are repeated experiments.
        kind = kind if has_names else "run"
        if has_names and "split" not in words_of(column):
            # A `phase` or a `subset` with other values than train and test is a covariate.
            return None
        return kind if is_open and values < len(rows) else None
    # One row for each task, fold or run is a sample of them. One for each model is not.
    return kind if kind == "model" or values < len(rows) else None


def _repeats_like_an_id(rows: Rows, apart: Sequence[str], column: str) -> bool:
    if is_text(cells := rows.cells(column)) and seem_distinct(cells):
        return False
    ids, codes = rows.ids(column), rows.numbered([*apart, column])
    counts = np.bincount(codes[ids.codes > 0] if ids.has_empty else codes)
    repeated = counts[counts > 1]
    if repeated.sum() <= _HARMLESS_SHARE * len(rows):
        return False
    return bool(ids.count >= min(_FEWEST_IDS, repeated.mean()))


def _counts_in_strides(rows: Rows, column: str) -> bool:
    """Whether a column counts like the steps of a training curve: 0, 20000, 40000 and so on."""
    values = rows.ids(column).values
    if kind_of(column) or is_text(values) or len(values) < _FEWEST_IDS:
        return False
    return bool(np.gcd.reduce(np.diff(values.to_numpy())) >= _SHORTEST_STRIDE)


def _compares_unmatched_rows(rows: Rows, roles: Assignment) -> bool:
    """Whether models are compared, and some have several rows that no key tells apart."""
    if not (roles.model and roles.needs.compares) or roles.needs.unpaired:
        return False
    return rows.count(roles.cell) < len(rows)


def _ask_for_item(rows: Rows, roles: Assignment, found: dict[str, str], runs: list[str]) -> None:
    """`found` has the kinds of the columns that are in question, and `runs` are some of them."""
    settled = [name for name, kind in found.items() if kind != "id"]
    headers, cell = roles.headers, [*roles.cell, *settled]
    # Where the other answers leave one row for each run, there are no items to match.
    if settled and rows.count(cell) == len(rows):
        return
    repeating = [name for name, kind in found.items() if kind == "id"]
    is_needed = bool(repeating) or lacks_item(rows, roles, runs)
    if not (is_needed or _compares_unmatched_rows(rows, roles)):
        return
    names = [name for name in headers.holding(*DISCRETE) if name not in settled]
    names = [name for name in names if kind_of(name) in ("id", "index", None)]
    names = sorted(names, key=lambda name: kind_of(name) != "id")[:_MOST_CANDIDATES]
    rows.fetch(names)
    unique = [name for name in names if rows.count([*cell, name]) == len(rows)]
    if len(headers.sources) > 1 or not is_needed:
        unique = [name for name in unique if not headers.counts_rows(name)]
    if not (unique or repeating) and {"epoch", "iteration"} & {*found.values()}:
        # These are training curves, for which a logger may write several rows in a step.
        return
    if not is_needed:
        # The models' values would be taken as unpaired runs, unless a column pairs them.
        unique = [name for name in unique if rows.count([*roles.groups, name]) <= 0.75 * len(rows)]
        if not unique:
            return
    if steps := [name for name in unique if _counts_in_strides(rows, name)]:
        roles.questions.append(_column_question(rows, roles, steps[0], "epoch"))
        return
    answers, keeping = [], _keeping_repeats(roles)
    for name in (name for name in repeating if name not in unique):
        column = with_commas([name])
        if not (lacks_item(rows, roles, runs) or "unpaired" in keeping):
            answers.append(Answer({"cluster_by": column}, "its rows are drawn together"))
        answers.append(Answer({"item": column, **keeping}, "an item has several rows"))
    if not is_needed:
        answers += [Answer({"run": with_commas([name])}, "it names runs") for name in unique[:3]]
    if (dataset := roles.unasked_dataset) and rows.ids(dataset).count > 1:
        answers.append(Answer({"item": with_commas([dataset])}, "the data sets are the items"))
    if headers.sources[0].origins is not None and not headers.find(columns.ROW):
        answers.insert(0, Answer({"item": columns.ROW}, "each row of the file is an item"))
    elif len(headers.sources) > 1 and not headers.find(columns.ROW):
        answers.append(Answer({"item": columns.ROW}, "all files have the same items in one order"))
    if roles.model and roles.needs.compares and not roles.run:
        answers.append(Answer({"unpaired": "items"}, "the models have different items"))
    answers.append(Answer({"no_item": True}, "no two rows share an item"))
    text = "Which column says which item a row is?"
    if repeating:
        text = f"The unused column {listed(repeating)} repeats like an id. {text}"
    keys: list[Sequence[str]] = [[name] for name in unique]
    if not unique and (lacks_item(rows, roles, runs) or "unpaired" in keeping):
        plain = [name for name in names if not headers.counts_rows(name)][:_MOST_COMBINED]
        keys = [two for two in combinations(plain, 2) if rows.count([*cell, *two]) == len(rows)]
    roles.ask("item", text, *answers, candidates=list(map(with_commas, keys)))
