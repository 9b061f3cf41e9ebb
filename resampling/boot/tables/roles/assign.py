"""Columns get their roles here: from the options, then from default names, then from paths.

A role that none of these settles becomes a question. What only the rows can settle is left to
`boot.tables.roles.survey`.
"""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

import pyarrow as pa

from boot.tables.cells.ids import Ids, ids_of
from boot.tables.cells.patterns import NamePattern, pattern_around
from boot.tables.cells.words import caseless, is_number, listed, quoted
from boot.tables.files import paths
from boot.tables.formats.source import Source
from boot.tables.needs import INPUT_ROLES, Needs, named_columns
from boot.tables.roles import scores
from boot.tables.roles.assignment import CLASS, FILE_COLUMNS, FILE_NAME, FILE_PATH, Assignment
from boot.tables.roles.headers import Headers
from boot.tables.rows.rows import POSITION, Rows
from boot_config import columns
from boot_config.errors import InputError
from boot_config.options import as_list, flag, split_at
from boot_config.questions import Answer
from boot_config.tables import TableSettings, split_condition, with_commas

_MOST_SEARCHED = 30


def assign_roles(
    headers: Headers, roots: Mapping[Source, Path], settings: TableSettings, needs: Needs
) -> Assignment:
    """`roots` has, for each table, the path among the user's that led to it."""
    roles = Assignment(headers, settings, needs, len(set(roots.values())) > 1)
    if len(roots) > 1:
        names = set(map(caseless, headers.names))
        usual, spare = FILE_COLUMNS
        roles.file = spare if usual in names else usual
        headers.promised = {"run", columns.MODEL, roles.file} - names
    _follow_options(roles)
    _follow_default_names(roles)
    scores.find_scores(roles)
    _ask_about_lists(roles)
    _read_conditions(roles)
    # These are the columns that the options expect the names of files to give.
    asked = headers.promised & {*headers.taken, *settings.filtered_columns}
    models = _find_models(roles, roots, asked)
    if len(roots) > 1:
        _add_columns_from_names(roles, models, asked)
    scores.check_comparison(roles)
    if needs.undirected_metric:
        text = (
            f"{needs.direction_for} needs to know which way is good, and "
            f"{needs.undirected_metric} could be a gain or a loss. Which is better?"
        )
        gain = Answer({"better": "higher"}, "it is a gain")
        roles.ask("better", text, gain, Answer({"better": "lower"}, "it is a loss"))
    return roles


def _follow_options(roles: Assignment) -> None:
    headers, settings, needs = roles.headers, roles.settings, roles.needs
    # A file of labels may also be there for another of its columns, such as the clusters.
    named = set(map(caseless, [*named_columns(settings), *settings.filtered_columns]))
    is_for_labels = settings.label_file and named.isdisjoint(map(caseless, headers.in_labels))
    if needs.target == "none" and (settings.label or is_for_labels):
        option = "--labels" if is_for_labels else "--label"
        raise InputError(
            f"{option} is given, but a metric such as mean reads no label: it would average the "
            f"score itself. For the share of right predictions, use --metric accuracy; otherwise "
            f"drop {option}."
        )
    if settings.label and not headers.find(settings.label) and os.path.isfile(settings.label):  # noqa: PTH113
        raise InputError(f"--label names a column. For a file, give --labels {settings.label}.")
    if settings.label and CLASS in settings.label:
        roles.label = scores.claim_pattern(roles, "--label", settings.label)
        if not settings.multilabel:
            text = f"{quoted(roles.label)} names several columns. May an item have several labels?"
            roles.ask("multilabel", text, Answer({"multilabel": True}, "yes"))
    elif settings.label:
        roles.label = headers.claim("--label", settings.label)
    if settings.weight:
        roles.weight = headers.claim("--weight", settings.weight)
    if settings.model_column:
        roles.model = headers.claim("--model-column", settings.model_column)
    roles.shown_groups = [headers.claim("--by", name) for name in settings.by]
    roles.repeats = [headers.claim("--repeats-over", name) for name in settings.repeats_over]
    for role in INPUT_ROLES:
        if names := as_list(getattr(settings, role)):
            if role not in needs.inputs:
                raise InputError(f"{flag(role)} is given, but the metric reads none. Drop it.")
            roles.inputs[role] = [headers.claim(flag(role), name) for name in names]
    roles.run = _id_columns(headers, "--run", settings.run)
    roles.item = _id_columns(headers, "--item", settings.item)
    for name in filter(headers.find, scores.named_scores(roles)):
        headers.claim("--score", name)
    roles.macro = needs.macro and headers.share("--macro", needs.macro)
    roles.clusters = [headers.share("--cluster-by", name) for name in settings.cluster_by]


def _id_columns(headers: Headers, option: str, names: str | None) -> list[str]:
    """The columns of --run or --item. Where there are several, each may be a group as well."""
    if not names or headers.find(names):
        return [headers.claim(option, names)] if names else []
    position = None if headers.find(columns.ROW) else columns.ROW
    parts = dict.fromkeys(split_at(",", names))
    return [
        POSITION if caseless(part) == position else headers.share(option, part) for part in parts
    ]


def _follow_default_names(roles: Assignment) -> None:
    headers, settings, needs = roles.headers, roles.settings, roles.needs
    # In a file of labels, these names would hide the runs of file names and the id of the join.
    if not roles.run:
        hidden = headers.in_labels if len(headers.sources) > 1 else ()
        roles.run = _by_default_name(roles, "run", columns.RUN, hidden)
    if roles.is_item_open:
        roles.item = _by_default_name(roles, "item", columns.ITEM, headers.in_labels)
    if needs.target != "none" and not roles.label:
        found = [] if headers.labels else _by_default_name(roles, "label", columns.LABEL)
        roles.label = found[0] if found else None
        if not found and (needs.target != "any" or headers.labels):
            roles.ask("label", "Which column holds the true class or value?")
    if not (roles.weight or settings.no_weight):
        if _by_default_name(roles, "weight", [columns.WEIGHT]):
            roles.weight = headers.find(columns.WEIGHT)
        elif found := _by_default_name(roles, "weight", [columns.DOUBTFUL_WEIGHT]):
            text = f"Does the column {quoted(found[0])} say how much each row counts?"
            no = Answer({"no_weight": True}, "no, it is something else")
            roles.ask("weight", text, Answer({"weight": found[0]}, "yes"), no)
    for role in needs.inputs:
        if found := roles.inputs.get(role) or _by_default_name(roles, role, [role]):
            roles.inputs[role] = found
        else:
            roles.ask(role, f"Which column holds the {role}?")
    roles.repeats = _by_default_name(roles, "repeats_over", columns.REPEATS_OVER) + roles.repeats
    usual = [name for name in map(headers.find, columns.GROUPS) if name]
    usual = [name for name in usual if headers.taken.setdefault(name, "--by") == "--by"]
    # These keys of a path keep their role where the command does not need it.
    idle = [*columns.ITEM] if settings.no_item else []
    if needs.target == "none":
        idle.append(columns.LABEL[0])
    from_paths = [name for name in headers.free(headers.in_paths) if caseless(name) not in idle]
    roles.shown_groups = list(dict.fromkeys((*usual, *from_paths, *roles.shown_groups)))
    # The time comes last, so that naming it takes no other role from its column.
    roles.time = settings.time and headers.share("--time", settings.time)


def _by_default_name(
    roles: Assignment, option: str, names: Sequence[str], hidden: Sequence[str] = ()
) -> list[str]:
    """Claim the free columns with a role's default names. The first name wins over the others."""
    free = [name for name in roles.headers.free(names) if name not in hidden]
    found = free[:1] if free and caseless(free[0]) == names[0] else free
    if len(found) > 1:
        together = [] if option == "label" else [with_commas(found)]
        text = f"Each of {listed(found)} could be the {option}. Which is it?"
        roles.ask(option, text, candidates=[*found, *together])
    return [roles.headers.claim(flag(option), name) for name in found]


def _ask_about_lists(roles: Assignment) -> None:
    """Offer to make rows of lists that cannot hold a value for each class."""
    headers, needs = roles.headers, roles.needs
    if needs.counts or roles.settings.multilabel or headers.sources[0].holds_arrays:
        return
    names = [name for name in (roles.label, *roles.scores) if name and name not in roles.patterns]
    lists = [name for name in names if headers.contents(name) == "lists"]
    has_no_classes = needs.target in ("none", "real") or roles.label in lists
    if lists and has_no_classes:
        text = f"The cells of {listed(lists)} hold lists. What are their entries?"
        answers = [Answer({"explode": with_commas(lists)}, "each is a row of its own")]
        if roles.label in lists:
            answers.append(Answer({"multilabel": True}, "each is one of an item's labels"))
        roles.ask("explode", text, *answers)


def _read_conditions(roles: Assignment) -> None:
    """Read --control, and --where, which keeps the control rows too."""
    headers = roles.headers
    for name, values in roles.settings.control.items():
        column = headers.named("--control", name)
        if column not in roles.groups:
            raise InputError(f"--control {name}=... needs groups by that column. Add --by {name}.")
        roles.control[column] = values
    for name, values in roles.settings.where.items():
        column, operator = (name, "") if headers.find(name) else split_condition(name)
        if caseless(column) == columns.ROW and not headers.find(column):
            # The rows of another table further down must go before their cells are compared.
            roles.row_tests.insert(0, (POSITION, operator, values))
        elif operator not in ("", "!"):
            roles.row_tests.append((headers.named("--where", column), operator, values))
        else:
            keeps, column = not operator, headers.named("--where", column)
            controls = roles.control.get(column, ()) if keeps else ()
            roles.where.setdefault((column, keeps), []).extend([*values, *controls])


def _find_models(
    roles: Assignment, roots: Mapping[Source, Path], asked: set[str]
) -> dict[Source, str]:
    """With one score, a column `model` or the paths are the models. Return the paths' names."""
    headers, compares = roles.headers, roles.needs.compares
    is_open = not (roles.model or roles.compares_columns) and len(roles.scores) <= 1
    column = next(iter(headers.free([columns.MODEL])), None) if is_open else None
    if column and compares and _has_one_value(roles, column):
        column = None
    in_paths = {source.constant(column) for source in roots} if column else set()
    names = {}
    if len(roots) > 1 and None not in in_paths and (is_open or columns.MODEL in asked):
        names = paths.model_names(roots, compares and len(in_paths) < 2)
    if is_open and not column and roles.needs.scores and (found := _column_of_models(roles, names)):
        roles.model, headers.taken[found] = found, "--model-column"
        roles.shown_groups = [name for name in roles.shown_groups if name != found]
        return {}
    if roles.file in asked and not paths.file_names(roots, names):
        # The option means the files themselves, since nothing else tells them apart.
        names = {}
    # Without a comparison, a folder model=x is a group like that of any other key.
    if column and (names or compares or f"{columns.MODEL}=" not in caseless(headers.table)):
        roles.model = headers.claim("--model-column", column)
        roles.shown_groups = [name for name in roles.shown_groups if name != column]
    if is_open and names and not (columns.MODEL in asked and columns.MODEL in headers.taken):
        roles.model = columns.MODEL if columns.MODEL in asked else FILE_PATH
    return names


def _has_one_value(roles: Assignment, column: str) -> bool:
    """Whether a stored column is the same in all the rows that --where keeps."""
    headers = roles.headers
    if column in headers.in_paths or not headers.is_everywhere(column):
        return False
    if (column, True) in roles.where:
        return len(roles.where[column, True]) == 1
    # The first rows of the tables mostly settle it.
    seen = set()
    for source in headers.sources:
        if (position := source.position(column)) is not None:
            seen.update(source.head([position]).column(0).to_pylist())
        if len(seen) > 1:
            return False
    return bool(seen) and Rows.read(headers.sources, [column]).ids(column).count == 1


def _column_of_models(roles: Assignment, in_paths: Mapping[Source, str]) -> str | None:
    """The one column that holds all the models that a comparison names, unless the paths do.

    This asks where several columns hold them, or a column of numbers, or only parts of cells.
    """
    headers, wanted = roles.headers, roles.needs.scores
    if set(map(caseless, wanted)) <= set(map(caseless, in_paths.values())):
        return None
    names = [name for name in headers.holding("text") if name not in headers.in_labels]
    names = [*filter(None, [roles.unasked_dataset]), *names][:_MOST_SEARCHED]
    numbers = [name for name in headers.holding("whole numbers") if name not in headers.in_labels]
    numbers = numbers[:_MOST_SEARCHED] if all(map(is_number, wanted)) else []
    rows = Rows.read(headers.sources, [*names, *numbers])
    found = [name for name in names if _has_all(rows.ids(name), wanted)]
    if len(found) == 1:
        return found[0]
    found += [name for name in numbers if _has_all(rows.ids(name), wanted)]
    if found:
        found.sort(key=lambda name: rows.ids(name).count)
        text = f"Which column names the models {listed(wanted)}?"
        roles.ask("model_column", text, candidates=found)
    else:
        _ask_about_models_in_cells(roles, rows, names)
    return None


def _ask_about_models_in_cells(roles: Assignment, rows: Rows, names: Sequence[str]) -> None:
    """Offer --extract for the first of these columns whose cells contain the models' names."""
    wanted = roles.needs.scores
    for name in names:
        texts = rows.ids(name).values.cast(pa.large_string())
        if not (pattern := pattern_around(wanted[0], columns.MODEL, texts)):
            continue
        parts = NamePattern("--extract", pattern).split(texts)
        if not parts.null_count and _has_all(ids_of(pa.chunked_array(parts.flatten())), wanted):
            text = f"The models are named inside the cells of {quoted(name)}. Which part is it?"
            meaning = "* stands for any text; {item} or {run} in its place makes that a column"
            roles.ask("extract", text, Answer({"extract": f"{name}={pattern}"}, meaning))
            return


def _has_all(ids: Ids, wanted: Sequence[str]) -> bool:
    return all(ids.values_named([name], case_sensitive=False).any() for name in wanted)


def _add_columns_from_names(
    roles: Assignment, models: Mapping[Source, str], asked: set[str]
) -> None:
    """Make columns of the models, the runs and whatever else the names of the files differ in."""
    headers, sources = roles.headers, roles.headers.sources
    run = "run" if "run" in asked else FILE_NAME
    found = {columns.MODEL if columns.MODEL in asked else FILE_PATH: models}
    reads_names = roles.file not in roles.settings.ignore
    if reads_names and ("run" in asked or roles.run in ([], [roles.file])):
        found[run] = paths.run_names(sources, models, has_models=bool(roles.model or models))
        if found[run] and run not in headers.taken:
            roles.run.append(run)
    if reads_names and roles.file in headers.promised:
        found[roles.file] = paths.file_names(sources, models)
    for name, values in found.items():
        for source, value in values.items():
            source.constants[name] = value
            roles.from_names.add(name)
    if roles.model:
        paths.name_lone_runs(sources, roles.model, roles.run)
    headers.promised = set()
    headers.refresh()
    for name in asked:
        headers.named(headers.taken.get(name, "--where"), name)
