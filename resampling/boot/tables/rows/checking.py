"""The rows of a part are checked and sorted here. All questions that remain are raised together."""

from contextlib import suppress

import numpy as np

from boot.arrays import Flags
from boot.tables.roles.assignment import Assignment
from boot.tables.roles.candidates import open_questions
from boot.tables.roles.classes import Classes, score_values
from boot.tables.roles.pooling import (
    ask_about_lone_rows,
    ask_about_repeated_key,
    ask_about_unused_columns,
)
from boot.tables.rows import arranging, missing, values
from boot.tables.rows.join import refuse_shuffled_positions
from boot.tables.rows.loading import refuse_empty_cells
from boot.tables.rows.rows import Rows
from boot_config.errors import InputError
from boot_config.questions import OpenQuestions


def check_rows(
    rows: Rows, roles: Assignment, classes: Classes | None, counts: missing.MissingCounts
) -> Flags:
    """Convert, complete and sort the rows. Return which of them repeat the key before them.

    `classes` is None while a question about them is open. The rows are then still looked at, so
    that one message can ask all there is to ask.
    """
    try:
        is_repeated = _convert_and_sort(rows, roles, classes)
    except OpenQuestions as error:
        roles.questions += error.questions
    except InputError:
        # The fault may go away with the answers, which are needed in any case.
        if not roles.questions:
            raise
    if roles.questions or classes is None:
        raise open_questions(rows, roles)
    missing.settle_missing(rows, roles, values.fill_value(roles, classes), counts)
    values.refuse_missing_denominators(rows, roles)
    return is_repeated if len(rows) == len(is_repeated) else arranging.sort_rows(rows, roles)


def _convert_and_sort(rows: Rows, roles: Assignment, classes: Classes | None) -> Flags:
    settings = roles.settings
    # In the later columns of an id, an empty cell may say that they do not apply.
    refuse_empty_cells(rows, (*roles.run, *roles.item[:1], *roles.clusters[:1]))
    asked_before = len(roles.questions)
    ask_about_unused_columns(rows, roles)
    is_model_open = roles.has_models and not roles.model
    is_key_open = len(roles.questions) > asked_before or roles.asks("run", "item") or is_model_open
    if not is_key_open:
        ask_about_lone_rows(rows, roles)
    if roles.time:
        values.convert_time(rows, roles, roles.time)
    if classes is not None:
        values.convert_scores(rows, roles, classes)
        values.convert_inputs(rows, roles, classes)
        if roles.label:
            values.convert_label(rows, roles, roles.label, classes)
    elif not roles.predicted:
        with suppress(InputError):
            for name in roles.scores:
                score_values(rows, roles, name)
    has_scores = bool(roles.scores) and rows.arrays.keys() >= set(roles.scores)
    is_repeated = np.zeros(len(rows), bool)
    if not is_key_open:
        is_repeated = _check_keys_and_sort(rows, roles)
        if roles.model and not is_repeated.any() and has_scores:
            if not {"runs", "items"} & set(roles.needs.unpaired):
                arranging.refuse_disagreeing_models(rows, roles)
            missing.add_lacking_rows(rows, roles, roles.model)
    # An answer to --where may leave out the rows that have no score.
    is_settled = settings.drop_missing or settings.fill_missing or roles.asks("where")
    if has_scores and not is_settled:
        missing.ask_about_missing(rows, roles, rows_read=len(is_repeated))
    return is_repeated if len(rows) == len(is_repeated) else arranging.sort_rows(rows, roles)


def _check_keys_and_sort(rows: Rows, roles: Assignment) -> Flags:
    refuse_shuffled_positions(rows, roles)
    if not roles.settings.case_sensitive:
        arranging.refuse_lookalikes(rows, roles)
    if roles.clusters and roles.item:
        arranging.refuse_items_in_two_clusters(rows, roles)
    if not roles.questions:
        rows.forget_all_but([*roles.cell, *roles.item, *roles.clusters])
    arranging.share_controls(rows, roles)
    is_repeated = arranging.sort_rows(rows, roles)
    is_paired = roles.model and roles.needs.compares and not roles.needs.unpaired
    may_repeat = roles.settings.keep_repeats and not is_paired
    if roles.item and not may_repeat and is_repeated.any():
        key = [*arranging.shown_key(roles), *filter(None, [roles.model])]
        ask_about_repeated_key(rows, roles, key, int(is_repeated.argmax()))
    return is_repeated
