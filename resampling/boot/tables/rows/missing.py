"""Missing scores are not missing at random, so each is counted for its model and asked about.

A row that one model lacks is first added with a missing score. From then on, the long layout and
the wide one are treated alike.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from boot.arrays import Flags, Integers
from boot.tables.cells.ids import Ids
from boot.tables.cells.keys import first_rows, matching_pairs
from boot.tables.cells.words import listed, quoted
from boot.tables.roles.assignment import FILE_PATH, Assignment
from boot.tables.rows.arranging import shown_key, unit_columns
from boot.tables.rows.rows import Rows
from boot_config.errors import InputError
from boot_config.questions import Answer

MISSING_ANSWERS = (
    Answer({"drop_missing": True}, "leave those rows out"),
    Answer({"fill_missing": "0"}, "count them as 0, or as another value that you give"),
)


@dataclass
class MissingCounts:
    """How many rows each score has and lacks, in the parts of a study that were read so far."""

    rows: Counter[str] = field(default_factory=Counter)
    missing: Counter[str] = field(default_factory=Counter)
    # How many rows a ranking left out for all scores, since some score lacks them.
    unranked: int = 0

    def add(self, rows: Rows, roles: Assignment) -> Flags | None:
        """Count these rows too. Return which of them lack some score, if any do."""
        gaps = {}
        for name in roles.scores:
            if (is_nan := np.isnan(rows.arrays[name])).any():
                gaps[name] = is_nan.reshape(len(rows), -1).any(axis=1)
        if roles.model:
            ids = rows.ids(roles.model)
            self.rows.update(dict(zip(ids.names, np.bincount(ids.codes).tolist(), strict=True)))
            for is_missing in gaps.values():
                counts = np.bincount(ids.codes[is_missing]).tolist()
                self.missing.update(dict(zip(ids.names, counts, strict=False)))
        else:
            self.rows.update(dict.fromkeys(roles.scores, len(rows)))
            self.missing.update({name: int(gap.sum()) for name, gap in gaps.items()})
        return np.logical_or.reduce(list(gaps.values())) if gaps else None

    def __str__(self) -> str:
        clauses = [
            f"{quoted(name)} lacks {count:,} of {self.rows[name]:,} rows"
            for name, count in self.missing.most_common()
            if count
        ]
        return listed(clauses, spell=str)

    def notes(self, roles: Assignment) -> list[str]:
        if not self.missing.total():
            return []
        if fill := roles.settings.fill_missing:
            return [f"Missing scores count as {fill}: {self}."]
        note = f"Missing scores were left out: {self}."
        if self.unranked:
            note += f" So that all are ranked on the same rows, all lost {self.unranked:,} of them."
        return [note]


def add_lacking_rows(rows: Rows, roles: Assignment, model: str) -> None:
    """Append a row with a missing score for each row that a model lacks."""
    needs, settings = roles.needs, roles.settings
    run, unit, count = [*roles.groups, *roles.run], unit_columns(roles), len(rows)
    is_told = settings.drop_missing or settings.fill_missing
    keys = rows.count([*run, *unit])
    # Files that are only reported side by side need share nothing. Nor do models that the user has
    # named as such, if they share no row at all.
    is_apart = model == FILE_PATH or (keys == count and (settings.model_column or settings.extract))
    need_not_match = is_apart and not (needs.compares or is_told)
    is_complete = keys * rows.ids(model).count == count
    if is_complete or need_not_match or {"items", "rows"} & set(needs.unpaired):
        return
    average = count / len(roles.models)
    if not is_told and keys >= 2 * average and has_shared_runs(rows, roles, model):
        # The rows to add would outnumber those that were read, and are hardly meant to exist.
        text = (
            f"The models have mostly different rows: of {keys:,}, each has {int(average):,} on "
            "average. Why is that?"
        )
        roles.ask("fill_missing", text, *_answers_for_other_rows(roles), MISSING_ANSWERS[1])
        return
    one_per_key = first_rows(rows.numbered([*run, *unit]))
    shares_runs = not needs.unpaired and rows.varies(model, run)
    if settings.drop_missing and not needs.ranks and shares_runs:
        # As in a wide table, every model has a place in every row, even of a run that it lacks.
        pairs = [_pairs_within(rows, [], one_per_key, first_rows(rows.ids(model).codes))]
        from_donor = [model]
    else:
        model_runs = first_rows(rows.numbered([*run, model]))
        expected_keys = one_per_key if shares_runs else one_per_key[:0]
        pairs = [_pairs_within(rows, run, expected_keys, model_runs)]
        from_donor = [model, *roles.run]
        if roles.item and needs.compares and not has_shared_runs(rows, roles, model):
            pairs.append(_items_that_a_model_lacks(rows, roles, model, model_runs))
    # A new row is a copy of its template, with the model, and maybe the run, of its donor.
    templates, donors = (
        np.concatenate([np.arange(count), *side]) for side in zip(*pairs, strict=True)
    )
    expected = Rows(rows.sources, rows.starts, {}, templates)
    for name in (*run, *unit, model):
        ids, origins = rows.ids(name), donors if name in from_donor else templates
        expected.coded[name] = Ids(ids.codes[origins], ids.values)
    distinct = np.sort(first_rows(expected.numbered([*run, *unit, model])))
    rows.take(templates[distinct], has_all=True)
    for name in from_donor:
        rows.coded[name] = expected.ids(name).take(distinct)
    for name in (*roles.scores, *roles.inputs.get("denominator", [])):
        rows.arrays[name][count:] = np.nan


def has_shared_runs(rows: Rows, roles: Assignment, model: str) -> bool:
    """Whether all models have the same runs."""
    run = [*roles.groups, *roles.run]
    is_full = rows.count([*run, model]) == rows.count(run) * len(roles.models)
    return is_full and "runs" not in roles.needs.unpaired


def ask_about_missing(rows: Rows, roles: Assignment, rows_read: int) -> None:
    """Ask what missing scores count as, if there are any. The rows from `rows_read` were added."""
    counts = MissingCounts()
    if (is_missing := counts.add(rows, roles)) is None:
        return
    row, answers = int(is_missing.argmax()), list(MISSING_ANSWERS)
    if row < rows_read:
        column = next(name for name in roles.scores if np.isnan(rows.arrays[name][row]).any())
        example = f"{rows.place(row, column)}, which holds no number"
    else:
        model, key = rows.ids(str(roles.model)).name_at(row), rows.key_at(row, shown_key(roles))
        example = f"that of {quoted(model)} for {key}, which {rows.place(row)} has"
    if len(rows) > rows_read:
        answers += _answers_for_other_rows(roles)
    text = f"Scores are missing: {counts}. The first is {example}. What do they count as?"
    roles.ask("fill_missing", text, *answers)


def _answers_for_other_rows(roles: Assignment) -> list[Answer]:
    """The answers that say that the models are not meant to have the same rows."""
    if not roles.needs.compares:
        return [
            Answer({"by": str(roles.model)}, "report each on its own rows"),
            Answer({"repeats_over": str(roles.model)}, "it only describes the items, so pool them"),
        ]
    runs = "runs," if "runs" in roles.needs.unpaired else ""
    return [
        Answer({"unpaired": f"{runs}items"}, "the models were scored on different cohorts"),
        Answer({"unpaired": f"{runs}rows"}, "each has rows of its own, as in a crossover study"),
    ]


def settle_missing(
    rows: Rows, roles: Assignment, fill: float | None, counts: MissingCounts
) -> None:
    """Fill in the missing scores, or for a ranking drop their rows for all models."""
    if (is_missing := counts.add(rows, roles)) is None:
        return
    if fill is not None:
        for name in roles.scores:
            rows.arrays[name] = np.where(np.isnan(rows.arrays[name]), fill, rows.arrays[name])
    elif roles.needs.ranks and not {"items", "rows"} & set(roles.needs.unpaired):
        key = np.arange(len(rows), dtype=np.int32)
        if roles.model and has_shared_runs(rows, roles, roles.model) and (roles.item or roles.run):
            key = rows.numbered([*roles.groups, *roles.run, *unit_columns(roles)])
        elif roles.model and roles.item:
            # Models with runs of their own share only their items.
            key = rows.numbered([*roles.groups, *unit_columns(roles)])
        elif roles.model:
            return
        dropped, groups = np.unique(key[is_missing]), rows.count(roles.groups)
        counts.unranked += len(dropped)
        rows.keep(~np.isin(key, dropped))
        if not len(rows) or rows.count(roles.groups) < groups:
            raise InputError(
                f"No row of a group has a score of every model, so there is nothing to rank them "
                f"on: {counts}. Choose fewer models, or count missing scores with --fill-missing X."
            )


def _pairs_within(
    rows: Rows, scope: Sequence[str], left: Integers, right: Integers
) -> tuple[Integers, Integers]:
    """All pairs of one of the `left` rows and one of the `right` that agree in these columns."""
    codes = rows.numbered(scope)
    what = "With a row for each model and item, the study"
    left_places, right_places = matching_pairs(codes[left], codes[right], what)
    return left[left_places], right[right_places]


def _items_that_a_model_lacks(
    rows: Rows, roles: Assignment, model: str, model_runs: Integers
) -> tuple[Integers, Integers]:
    """Pair each item that a model has in all its runs with the runs of models that lack it."""
    items = rows.numbered([*roles.groups, *unit_columns(roles)]).astype(np.int64)
    models, models_in_groups = rows.ids(model), rows.numbered([*roles.groups, model])
    present = items * models.count + models.codes
    _, examples, runs_with_item = np.unique(present, return_index=True, return_counts=True)
    runs_of_model = np.bincount(models_in_groups[model_runs])[models_in_groups[examples]]
    examples = examples[runs_with_item == runs_of_model]
    one_per_item = examples[np.unique(items[examples], return_index=True)[1]]
    templates, donors = _pairs_within(rows, roles.groups, one_per_item, model_runs)
    is_lacking = ~np.isin(items[templates] * models.count + models.codes[donors], present)
    return templates[is_lacking], donors[is_lacking]
