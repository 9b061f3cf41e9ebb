"""A column of models or settings is found here by how it divides the rows, whatever its name."""

from collections.abc import Mapping, Sequence

import numpy as np

from boot.tables.roles.assignment import Assignment
from boot.tables.rows.rows import Rows
from boot.tables.vocabulary import kind_of, words_of

_MOST_TRIED = 30
_LONGEST_NAME = 100
# A balanced covariate is common, and pooling over it does no harm unless its values differ.
_SIGNIFICANCE = 0.05


def hidden_factor(rows: Rows, roles: Assignment, in_question: Mapping[str, str]) -> str | None:
    """Return an unused column of text or ids that is a factor of the design, if there is one.

    Each of its values holds every item once. Where there are no items, each holds equally many
    results. `in_question` has the columns that are asked about already, with their kinds.
    """
    headers = roles.headers
    ids = [name for name, kind in in_question.items() if kind == "id"]
    if roles.item:
        units = [roles.item] if roles.settings.keep_repeats else []
    else:
        units = [roles.clusters] if roles.clusters else [[name] for name in ids]
    has_no_ids = roles.is_item_open and not (roles.time or headers.of_kind("id"))
    if not (units or (has_no_ids and roles.needs.target == "none")):
        return None
    filtered = {column for column, keeps in roles.where if keeps}
    numbered = [name for name in headers.holding("whole numbers") if kind_of(name) == "id"]
    names = [
        name
        for name in (*headers.holding("text"), *numbered)[:_MOST_TRIED]
        # A `sample_id` is what it says, but a `backend_id` may be anything.
        if kind_of(name) is None or (kind_of(name) == "id" and not kind_of(words_of(name)[0]))
        if name not in filtered and len(headers.first_cell(name)) <= _LONGEST_NAME
    ]
    rows.fetch(names)
    cell = [*roles.cell, *(n for n in in_question if n not in ids)]
    for name in names:
        if any(_crosses_items(rows, roles, name, [*cell, *unit]) for unit in units):
            return name
        if not units and _divides_results(rows, roles, name, cell):
            return name
    return None


def _crosses_items(rows: Rows, roles: Assignment, column: str, item: Sequence[str]) -> bool:
    values, items = rows.ids(column).count, rows.count(item)
    if not 1 < values < items or not items * values == len(rows) == rows.count([*item, column]):
        return False
    # Models agree on an item's label, which the two eyes of a patient do not.
    return not (
        roles.label and roles.label not in roles.patterns and rows.varies(roles.label, item)
    )


def _divides_results(rows: Rows, roles: Assignment, column: str, cell: Sequence[str]) -> bool:
    sizes = np.bincount(rows.numbered([*cell, column]))
    values = rows.ids(column).count
    if values < 2 or len(sizes) != values * rows.count(cell) or not sizes.min() == sizes.max() > 1:
        return False
    if not roles.scores or roles.scores[0] in roles.patterns:
        return False
    from scipy.stats import f_oneway

    scores, codes = rows.numbers(roles.scores[0]), rows.ids(column).codes
    if scores.ndim > 1 or not np.isfinite(scores).all() or not np.ptp(scores):
        return bool(scores.ndim == 1 and np.ptp(scores))
    by_value = scores[np.argsort(codes, kind="stable")].reshape(values, -1)
    return bool(not np.ptp(by_value, axis=1).any() or f_oneway(*by_value).pvalue < _SIGNIFICANCE)
