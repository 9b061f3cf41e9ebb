"""A table gets a row for each score, and a column for each fact, where the options ask for it.

The steps come in this order: --alias, --ignore, --melt, --explode, --extract and --compute.
Each gives a new `Source`, whose messages still name the places in the file.
"""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from boot.arrays import Integers
from boot.tables.cells.ids import ids_of
from boot.tables.cells.keys import occurrences, refuse_too_many_rows
from boot.tables.cells.numbers import as_flags, holds_lists, is_blank, is_text, matches
from boot.tables.cells.patterns import NamePattern
from boot.tables.cells.words import (
    PADDING,
    ColumnNames,
    caseless,
    fits_wildcards,
    listed,
    merged_notes,
    quoted,
)
from boot.tables.formats.source import Source, with_columns, with_rows
from boot.tables.formulas import computed
from boot.tables.needs import named_columns, reshaping_inputs
from boot.tables.roles.assignment import FILE_COLUMNS
from boot.tables.roles.headers import holds_results
from boot.tables.rows.conditions import may_be_kept
from boot.tables.vocabulary import kind_of, names_a_summary, words_of
from boot_config import columns
from boot_config.errors import InputError, suggestion
from boot_config.tables import TableSettings

# The column that numbers the entries of a list, from 1.
_ENTRY = "position"
_PATH_NAMES = ("path", "filename", *FILE_COLUMNS)


def with_aliases(source: Source, aliases: Mapping[str, Sequence[str]]) -> Source:
    """Give a column its one name. Of several in one table, the first that was named gets it.

    Columns that are never filled in the same row, as in unlike sheets, become one instead.
    """
    for name, others in aliases.items():
        places = (source.position(spelling) for spelling in (name, *others))
        found = list(dict.fromkeys(source.columns[p] for p in places if p is not None))
        every = [source.cells(column) for column in found] if len(found) > 1 else []
        is_filled = np.array([~is_blank(cells) for cells in every])
        if every and is_filled.sum(axis=0).max(initial=0) <= 1:
            rows = is_filled.shape[1]
            cells = _stacked(every, "--alias").take(is_filled.argmax(0) * rows + np.arange(rows))
            source = with_columns(source, {name: cells}, without=found)
        else:
            renamed = (name if column in found[:1] else column for column in source.columns)
            source = replace(source, columns=tuple(renamed))
    return source


def without_ignored(sources: Sequence[Source], ignored: Sequence[str]) -> list[Source]:
    """Take away the names of these columns, since every later step passes over a nameless one."""
    names = list(dict.fromkeys(name for source in sources for name in source.columns if name))
    hidden: set[str] = set()
    for wanted in ignored:
        found = [name for name in names if fits_wildcards(name, wanted)]
        # Among several tables, this may also be the column of their names.
        if not found and not (wanted in FILE_COLUMNS and len(sources) > 1):
            raise InputError(
                f"--ignore: {sources[0].name} has no column {quoted(wanted)}."
                f"{suggestion(wanted, names)} The columns are {listed(names, 30)}."
            )
        hidden.update(found)
    return [
        replace(source, columns=tuple("" if name in hidden else name for name in source.columns))
        for source in sources
    ]


def reshape(sources: Sequence[Source], settings: TableSettings) -> tuple[list[Source], list[str]]:
    """Return the tables as the options shape them, and notes that say what was done."""
    named = [*named_columns(settings), *settings.filtered_columns]
    numbered = {caseless(match[1]) for name in named if (match := re.fullmatch(r"(.+)#\d+", name))}
    with_role = {*map(caseless, [*named, *settings.explode, *reshaping_inputs(settings)])}
    tables, notes, unfit = [], [], Counter[str]()
    for source in sources:
        table = _number_repeated_names(source, numbered) if numbered else source
        table = _apply_steps(table, settings, with_role, unfit)
        tables.append(table)
        notes += [(note, table.name) for note in table.notes[len(source.notes) :]]
    counted = [f"Left out {n:,} rows that do not fit {quoted(text)}." for text, n in unfit.items()]
    return tables, [*merged_notes(notes), *counted]


def _apply_steps(
    source: Source, settings: TableSettings, with_role: set[str], unfit: Counter[str]
) -> Source:
    """`with_role` has the columns that some option names, without case.

    `unfit` counts, for each pattern of --extract, the rows that were left out.
    """
    if source.log and (settings.melt or settings.explode or settings.ignore):
        raise InputError(
            f"{source.name} is an evaluation log, whose header gives its shape. Drop --melt, "
            "--explode and --ignore."
        )
    if settings.melt:
        source = _melt(source, settings, with_role)
    if settings.explode:
        source = _explode(source, settings.explode, with_role)
    for column, pattern in settings.extract.items():
        source = _extract(source, column, NamePattern("--extract", pattern), settings, unfit)
    for name, formula in settings.compute.items():
        if source.log or source.constant(name) is not None:
            _refuse_taken_names(source, "--compute", [name])
        place = source.position(name)
        column = name if place is None else source.columns[place]
        try:
            values = computed(source, formula)
        except InputError:
            # The cell that is no number may be in a row that --where leaves out.
            is_kept = may_be_kept(source, settings, list(settings.compute))
            values = computed(_repeated(source, np.flatnonzero(is_kept), {}), formula)
            values = values.take(pa.array(is_kept.cumsum() - 1, mask=~is_kept))
        source = with_columns(source, {column: values})
    return source


def _number_repeated_names(source: Source, wanted: set[str]) -> Source:
    """Columns that share one of these names become `name#1` and `name#2`."""
    keys = list(map(caseless, source.columns))
    repeated = {key for key in wanted if keys.count(key) > 1}
    names = (
        f"{name}#{earlier + 1}" if key in repeated else name
        for name, key, earlier in zip(source.columns, keys, occurrences(keys), strict=True)
    )
    return replace(source, columns=tuple(names))


def _melt(source: Source, settings: TableSettings, named: set[str]) -> Source:
    """Make a row of each cell in some columns. Their names give new columns."""
    fields: dict[int, dict[str, str]] = {}
    summaries: list[str] = []
    for text in settings.melt:
        found = _columns_to_melt(source, text)
        is_one_name = caseless(text) in map(caseless, source.columns)
        if not is_one_name:
            if clash := {source.columns[p] for p in found}.intersection(settings.score):
                raise InputError(
                    f"--melt moves {listed(sorted(clash))} into one column, 'score'. Drop --score."
                )
            found = _only_results(source, found, named, text)
            if parts := {p: found[p] for p in found if not names_a_summary(source.columns[p])}:
                summaries += [source.columns[p] for p in found if p not in parts]
                found = parts
        if not found:
            raise InputError(
                f"--melt: {quoted(text)} fits no column of numbers in {source.name}. The columns "
                f"are {listed(filter(None, source.columns), 30)}."
            )
        fields = found | fields
    positions = sorted(fields)
    names, new = [source.columns[p] for p in positions], fields[positions[0]].keys()
    if any(values.keys() != new for values in fields.values()):
        raise InputError("--melt: give every pattern the same names in braces.")
    melted = source.read(positions, positions).columns
    rows, width = len(melted[0]), len(melted)
    refuse_too_many_rows(rows * width, source.name)
    origins, places = np.divmod(np.arange(rows * width), width)
    added = {
        field: pa.array([fields[p][field] for p in positions], pa.string()).take(places)
        for field in new
    }
    _refuse_taken_names(source, "--melt", [*added, columns.LONE_SCORE], names)
    added[columns.LONE_SCORE] = _stacked(melted, "--melt").take(places * rows + origins)
    table = replace(
        _repeated(source, origins, added, names),
        locate=lambda row: f"{source.locate(row // width)} under {quoted(names[row % width])}",
    )
    notes = [f"Made rows of {width:,} column{'s' if width > 1 else ''} ({listed(names, 6)})"]
    if summaries:
        notes.append(f"Left out {listed(summaries)}, named like a summary of the other columns")
    return replace(table, notes=[*source.notes, *notes])


def _columns_to_melt(source: Source, text: str) -> dict[int, dict[str, str]]:
    """The positions of the columns that fit one entry of --melt, with the fields of their names."""
    named = [(position, name) for position, name in enumerate(source.columns) if name]
    if "{" not in text:
        return {p: {columns.ITEM[0]: name} for p, name in named if fits_wildcards(name, text)}
    pattern = NamePattern("--melt", text)
    parts = pattern.split(pa.array([name for _, name in named], pa.string())).to_pylist()
    return {
        position: dict(zip(pattern.fields, values.values(), strict=True))
        for (position, _), values in zip(named, parts, strict=True)
        if values
    }


def _only_results(
    source: Source, found: dict[int, dict[str, str]], named: set[str], pattern: str
) -> dict[int, dict[str, str]]:
    """Of the columns that fit a pattern, return those that have no role and hold results."""
    positions = [p for p in found if caseless(source.columns[p]) not in named]
    # Letters outside the braces, as in 'fold{run}', already single out the columns that are meant.
    has_fixed_text = bool(words_of(re.sub(r"\{.*?\}", "", pattern)))
    if positions and not has_fixed_text:
        roles = set(columns.KNOWN).difference(columns.SCORES)
        heads = zip(positions, source.head(positions).columns, strict=True)
        positions = [
            position
            for position, cells in heads
            if not kind_of(source.columns[position])
            and caseless(source.columns[position]) not in roles
            and holds_results(cells, source.decimal_comma)
        ]
    return {position: found[position] for position in positions}


def _stacked(melted: Sequence[pa.ChunkedArray], option: str) -> pa.ChunkedArray:
    """One column below another, in a type that holds them all."""
    kinds = {cells.type for cells in melted} - {pa.null()}
    if len(kinds) == 1:
        (kind,) = kinds
    elif all(pa.types.is_integer(kind) or pa.types.is_floating(kind) for kind in kinds):
        kind = pa.float64()
    else:
        kind = pa.large_string()
    try:
        return pa.chunked_array([c for cells in melted for c in cells.cast(kind).chunks], kind)
    except pa.ArrowException:
        raise InputError(
            f"{option}: the columns hold unlike things ({listed(sorted(map(str, kinds)))}). Name "
            "only those of one kind, or leave out the others with --ignore."
        ) from None


def _explode(source: Source, wanted: Sequence[str], named: set[str]) -> Source:
    """Make a row of each entry of the lists in some columns."""
    names = [ColumnNames(source.columns).named_by("--explode", n, source.name) for n in wanted]
    heads = source.head(range(len(source.columns))).columns
    for name in names:
        first_cell = "".join(map(str, heads[source.columns.index(name)][:1].to_pylist()))
        if first_cell.startswith("[{"):
            raise InputError(
                f"--explode: {quoted(name)} in {source.name} holds lists of objects. In JSON, name "
                "their place with --records, as in --records runs.steps."
            )
    lists = {name: found for name in names if (found := _lists_in(source.cells(name))) is not None}
    # One JSON object of lists has been read as rows already.
    if not lists:
        return source
    first, *others = lists
    lengths = {name: pc.list_value_length(cells).to_numpy() for name, cells in lists.items()}
    for name in others:
        if (differs := lengths[name] != lengths[first]).any():
            raise InputError(
                f"{source.place(int(differs.argmax()))}: the lists in "
                f"{quoted(first)} and {quoted(name)} differ in length. Make them equal."
            )
    sizes = lengths[first].astype(np.int64)
    refuse_too_many_rows(int(sizes.sum()), source.name)
    origins = np.arange(len(sizes)).repeat(sizes)
    entries = np.arange(len(origins)) - (sizes.cumsum() - sizes)[origins] + 1
    _refuse_taken_names(source, "--explode", [_ENTRY])
    added = {name: pc.list_flatten(cells) for name, cells in lists.items()}
    # A copy of every other list for each entry would take quadratic memory.
    idle = [
        name
        for name, cells in zip(source.columns, heads, strict=True)
        if caseless(name) not in named and holds_lists(cells)
    ]
    return replace(
        _repeated(source, origins, added | {_ENTRY: pa.array(entries)}, without=idle),
        locate=lambda row: f"{source.locate(int(origins[row]))}, entry {entries[row]:,}",
    )


def _lists_in(cells: pa.ChunkedArray) -> pa.ChunkedArray | None:
    """The cells as lists, if they are any. An empty one holds one missing value."""
    if is_text(cells):
        if not matches(cells, r"^\s*[\[(]").any():
            return None
        inner = pc.utf8_trim(cells.fill_null(""), PADDING + "[]()'\"")
        # NumPy prints no commas.
        has_commas = matches(inner, ",").any()
        return pc.split_pattern_regex(inner, r"""['"]?\s*,\s*['"]?""" if has_commas else r"\s+")
    if not holds_lists(cells):
        return None
    entries = cells.type.value_type
    cells = cells.cast(pa.large_list(pa.float64() if pa.types.is_null(entries) else entries))
    has_entries = pc.greater(pc.list_value_length(cells), 0).fill_null(False)
    return pc.if_else(has_entries, cells, pa.scalar([None], cells.type))


def _extract(
    source: Source, wanted: str, pattern: NamePattern, settings: TableSettings, unfit: Counter[str]
) -> Source:
    """Make columns of the parts of a column's cells. One of them may take its place."""
    if source.path and source.position(wanted) is None and caseless(wanted) in _PATH_NAMES:
        raise InputError(
            f"--extract splits the cells of a column, and {source.name} has no column "
            f"{quoted(wanted)}. To split the files' paths, give --name-pattern "
            f"{quoted(pattern.text)}."
        )
    column = ColumnNames(source.columns).named_by("--extract", wanted, source.name)
    _refuse_taken_names(source, "--extract", pattern.fields, [] if source.log else [column])
    try:
        ids = ids_of(source.cells(column))
    except pa.ArrowException:
        raise InputError(
            f"--extract: the column {quoted(column)} of {source.name} holds no text. Name another."
        ) from None
    parts = pattern.split(ids.values.cast(pa.large_string()))
    is_kept = as_flags(parts.is_valid())[ids.codes]
    is_unfit = ~is_kept
    if ids.has_empty:
        # An empty cell stays empty in all the new columns.
        is_unfit &= ids.codes > 0
    if is_unfit.any():
        is_unfit &= may_be_kept(source, settings, [*pattern.fields, *settings.compute])
    # --drop-missing must not lose a whole file to a pattern that is slightly off.
    if is_unfit.any() and not (settings.drop_missing and is_kept.any()):
        row = int(is_unfit.argmax())
        remedy = "leave out such rows with --drop-missing"
        if not is_kept.any():
            remedy = "leave out the file, in which no row fits"
        raise InputError(
            f"{source.place(row, column)}: {quoted(ids.name_at(row))} does not fit --extract "
            f"{quoted(pattern.text)}. Change the pattern ({pattern.rules}), or {remedy}."
        )
    added = {
        column if caseless(field) == caseless(column) else field: cells.take(ids.codes)
        for field, cells in zip(pattern.fields, parts.flatten(), strict=True)
    }
    table = with_columns(source, added)
    if not is_unfit.any():
        return table
    unfit[pattern.text] += int(np.count_nonzero(~is_kept))
    return _repeated(table, np.flatnonzero(is_kept), {})


def _repeated(
    source: Source, origins: Integers, added: Mapping[str, pa.Array], without: Collection[str] = ()
) -> Source:
    """The table in which row i is a copy of row `origins[i]`, with further columns."""
    table = with_columns(with_rows(source, origins), added, without)
    return replace(table, origins=origins if source.origins is None else source.origins[origins])


def _refuse_taken_names(
    source: Source, option: str, new: Sequence[str], replaced: Collection[str] = ()
) -> None:
    taken = {*map(caseless, [*source.columns, *source.constants])} - {*map(caseless, replaced)}
    for name in new:
        if caseless(name) in taken:
            raise InputError(
                f"{option} would make a column {quoted(name)}, and {source.name} has one. Choose "
                f"another name, or leave that column out with --ignore {name}."
            )
        taken.add(caseless(name))
