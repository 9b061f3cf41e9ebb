"""Tables are joined here on every key that both sides have, and by position only without ids."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np

from boot.arrays import Flags, Integers, renumber
from boot.tables.cells import keys
from boot.tables.cells.ids import Ids, concatenated, ids_of
from boot.tables.cells.labels import class_of
from boot.tables.cells.words import caseless, listed, quoted
from boot.tables.formats.source import Source
from boot.tables.roles.assignment import CLASS, Assignment, class_in
from boot.tables.roles.headers import DISCRETE, Headers
from boot.tables.rows.rows import POSITION, Rows
from boot.tables.vocabulary import kind_of
from boot_config import columns
from boot_config.errors import InputError
from boot_config.questions import Answer, OpenQuestions, Question
from boot_config.tables import with_commas

_MOST_TRIED = 10


def find_label(
    labels: Source, sources: Sequence[Source], named: str | None
) -> tuple[Source, str | None]:
    """Return the file of labels, and the name of its label if that is certain.

    A score may be called as the label is, so the label is then named after its file.
    """
    file, scores = Headers([labels]), Headers(sources)
    place = f" in {Path(labels.name).name}"
    if named and CLASS in named:
        fitting = [name for name in file.unused if class_in(name, named) and not kind_of(name)]
        if not any(map(scores.find, fitting)):
            return labels, named
        renamed = tuple(name + place if name in fitting else name for name in labels.columns)
        return replace(labels, columns=renamed), named + place
    if named and scores.find(named) and not file.find(named):
        return labels, named
    others = [name for name in file.unused if not kind_of(name)]
    if len(others) > 1:
        roles = (*columns.KNOWN, columns.DOUBTFUL_WEIGHT)
        others = [name for name in others if not scores.find(name) and caseless(name) not in roles]
    usual = file.free(columns.LABEL[:1]) or file.free(columns.LABEL)
    found = [file.named("--label", named)] if named else usual or others
    if len(found) != 1:
        return labels, None
    name = found[0] + place if scores.find(found[0]) else found[0]
    renamed = tuple(name if column == found[0] else column for column in labels.columns)
    return replace(labels, columns=renamed), name


def choose_label_keys(roles: Assignment, labels: Source) -> None:
    """Set the columns on which the labels are joined. Their one id becomes the item."""
    headers, file = roles.headers, Headers([labels])
    if roles.item == [POSITION]:
        roles.label_keys = {POSITION: POSITION}
        return
    with_key_role = {*roles.cell, *roles.item, *roles.clusters}
    shared = [name for name in headers.in_scores if name and file.find(name)]
    shared = [name for name in shared if name in with_key_role or name not in headers.taken]
    # A saved index says nothing beside a real id, and may well differ between the files.
    key = [name for name in shared if name in with_key_role or kind_of(name) not in (None, "index")]
    others = [name for name in shared if name not in key and not headers.counts_rows(name)]
    ids = (
        [name for name in key if name in roles.item or kind_of(name) == "id"]
        or [name for name in others if kind_of(name) == "index"]
        or (others if len(others) == 1 else [])
    )
    roles.label_keys = {name: file.named("--item", name) for name in (*key, *ids)}
    score_ids, label_ids = _ids_of_table(headers, roles.item), _ids_of_table(file, ())
    unknown = [name for name in headers.in_labels if name in headers.unused and not kind_of(name)]
    is_one_each = len(score_ids) == len(label_ids) == 1
    if not ids and is_one_each and "index" in map(kind_of, (*score_ids, *label_ids)):
        # An index has no name of its own, so it stands for the other side's one id.
        ids = score_ids
        roles.label_keys[ids[0]] = label_ids[0]
    elif not (ids or others or score_ids or label_ids or unknown):
        roles.label_keys = {POSITION: POSITION}
        ids = [POSITION] if len(headers.sources) > 1 else []
    elif not ids:
        if score_ids:
            # The order of the rows is offered only where it would be accepted.
            _refuse_other_orders(Rows.read(headers.sources, score_ids), score_ids, roles)
        stored = [name for name in headers.in_scores if name and name not in roles.from_names]
        text = (
            f"The scores ({listed(stored)}) and {labels.name} need an id column of one name, "
            "unless their rows are in the same order. Which column says which item a row is?"
        )
        meaning = "the rows are in the same order in all files"
        if score_ids:
            meaning += f", whatever {listed(score_ids)} says"
        by_position = Answer({"item": columns.ROW}, meaning)
        answers = [*_aliases_of_ids(roles, labels), by_position]
        # Columns of a few values, such as further labels, tell no rows apart.
        others = [name for name in others if file.contents(name) in DISCRETE]
        others = [name for name in others if _is_mostly_distinct(ids_of(file.head(name)))]
        raise OpenQuestions(headers.table, [Question("item", text, others, answers)])
    if len(ids) == 1 and roles.is_item_open:
        roles.item = ids
        headers.taken.setdefault(ids[0], "--item")


def _aliases_of_ids(roles: Assignment, labels: Source) -> list[Answer]:
    """Offer to join on a column of the labels that has all the values of one of the scores."""
    headers = roles.headers
    unused = headers.holding(*DISCRETE)
    in_scores = roles.item or [name for name in unused if name not in headers.in_labels]
    in_scores = [name for name in in_scores[:_MOST_TRIED] if name not in headers.in_labels]
    in_labels = [name for name in unused if name in headers.in_labels][:_MOST_TRIED]
    score_rows, label_rows = Rows.read(headers.sources, in_scores), Rows.read([labels], in_labels)
    answers = []
    for name, other in product(in_scores, in_labels):
        if not _is_mostly_distinct(known := label_rows.ids(other)):
            continue
        wanted = score_rows.ids(name)
        if wanted.count > 2 and set(wanted.names) <= set(known.names):
            options = {"alias": f"{name}={with_commas([other])}", "item": name}
            answers.append(Answer(options, "they hold the same ids"))
    return answers


def _is_mostly_distinct(ids: Ids) -> bool:
    return 2 * ids.count > len(ids.codes)


def _ids_of_table(headers: Headers, item: Sequence[str]) -> list[str]:
    """The columns that say which item a row of the score tables is."""
    for found in (item, headers.of_kind("id"), headers.of_kind("index")):
        in_scores = [name for name in found if name not in headers.in_labels]
        if ids := [name for name in in_scores if not headers.counts_rows(name)]:
            return ids
    return []


def join_labels(rows: Rows, labels: Rows, roles: Assignment) -> Flags:
    """Give each row its row of `labels`. Return which rows of `labels` were asked for."""
    name, count = labels.sources[0].name, len(labels)
    if POSITION in roles.label_keys:
        for source, size in zip(rows.sources, np.diff(rows.starts).tolist(), strict=True):
            if source.origins is not None and size:
                size = int(source.origins[-1]) + 1
            if size != labels.starts[-1]:
                raise InputError(
                    f"{source.name} has {size:,} rows and {name} has {labels.starts[-1]:,} labels, "
                    "so they cannot be matched by position. Give both an id column."
                )
    both = [
        concatenated([labels.ids(there), rows.ids(here)])
        for here, there in roles.label_keys.items()
    ]
    key, _ = keys.combine([(ids.codes, ids.count) for ids in both], count + len(rows))
    key, _ = renumber(key)
    first = keys.first_rows(key)
    # The labels come first, so a key's first row is among them if they have that key.
    found = first[key[count:]]
    if (is_lacking := found >= count).any():
        row = int(is_lacking.argmax())
        raise InputError(
            f"{rows.place(row)}: {name} has no label for {rows.key_at(row, roles.label_keys)}. "
            f"Rows without one: {np.count_nonzero(is_lacking):,} of {len(rows):,}. The first "
            f"label is for {labels.key_at(0, roles.label_keys.values())}. Add the others, or leave "
            "those rows out with --where."
        )
    if (first[key[:count]] != np.arange(count)).any():
        _refuse_two_labels(labels, key[:count], roles)
    rows.joined, rows.joined_columns = labels.subset(found), set(roles.headers.in_labels)
    return np.isin(key[:count], key[count:])


def _refuse_two_labels(labels: Rows, key: Integers, roles: Assignment) -> None:
    """Rows of the labels that share a key must agree in all the columns that are used."""
    for column in (name for name in roles.headers.in_labels if name in roles.headers.taken):
        ids = labels.ids(column)
        meanings = np.unique(list(map(class_of, ids.names)), return_inverse=True)[1]
        if pair := keys.first_disagreement(key, meanings[ids.codes]):
            what = "labels" if column == roles.label else f"values of {quoted(column)}"
            raise InputError(
                f"{labels.key_at(pair[0], roles.label_keys.values())} has two {what}, in "
                f"{labels.place(pair[0])} and {labels.place(pair[1])}. Remove one, or name all the "
                "columns of the id with --item."
            )


def refuse_shuffled_positions(rows: Rows, roles: Assignment) -> None:
    """Refuse to match files by position where an id shows that their rows are in other orders."""
    headers = roles.headers
    if len(rows.sources) > 1 and POSITION in (*roles.item, *roles.label_keys):
        names = dict.fromkeys((*headers.of_kind("id", "index"), *headers.holding("text")))
        _refuse_other_orders(rows, list(names), roles)


def _refuse_other_orders(rows: Rows, names: Sequence[str], roles: Assignment) -> None:
    if len(rows.sources) < 2 or not len(rows):
        return
    rows.fetch(names)
    groups = [name for name in roles.groups if name not in roles.headers.in_labels]
    tables = rows.tables(), len(rows.sources)
    for name in names:
        in_files, _ = keys.combine([tables, rows.key([name])], len(rows))
        pair = keys.first_disagreement(rows.key([*groups, name])[0], rows.ids(POSITION).codes)
        if pair and len(np.unique(in_files)) == len(rows):
            raise InputError(
                f"The files cannot be matched by position, since {rows.key_at(pair[0], [name])} is "
                f"in {rows.place(pair[0])} but in {rows.place(pair[1])}. Any file of labels "
                f"needs the column {quoted(name)} too. Then name it with --item."
            )
