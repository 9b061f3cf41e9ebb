"""One refusal for all the roles that lack a column, with the options that are likely to mend it."""

import re
import shlex
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from string import digits

import numpy as np
import pyarrow as pa

from boot.tables.cells.ids import ids_of
from boot.tables.cells.labels import class_of
from boot.tables.cells.words import LISTED_COLUMNS, listed
from boot.tables.files.finding import split_suffix
from boot.tables.files.names import pattern_for
from boot.tables.needs import needs_of
from boot.tables.roles.headers import Headers
from boot.tables.roles.kinds import kind_of, words_of
from boot.tables.roles.remedies import takes_a_metric, with_options
from boot.tables.roles.scores import numeric_listing
from boot_config.errors import InputError
from boot_config.tables import OptionsNeeded, TableSettings, with_commas

_LABEL = re.compile(
    "labels?|true|truth|gt|gold|targets?|actual|obs|observed|outcome|y|class|is|status"
)
_SCORE = re.compile("scores?|prob[as]?|probabilit(y|ies)|logits?|confidence|p")
_PREDICTION = re.compile("preds?|predict(ed|ions?)?|y?hat")
_VALUE = re.compile("score|correct|acc|accuracy|auc|auroc|match|f|reward|passed|loss")


def missing_roles_error(
    known: Headers, missing: Mapping[str, str], settings: TableSettings
) -> InputError:
    """`missing` maps options to what the table has or lacks."""
    options: dict[str, str | bool] = {}
    causes = ["has " + " It has ".join(missing.values())]
    label = next((name for name, role in known.taken.items() if role == "--label"), None)
    if "--label" in missing and (label := _likely_label(known, settings)):
        options["label"] = known.claim("--label", label)
    if "--score" in missing:
        causes.append(numeric_listing(known))
    else:
        causes.append(f"The columns are {listed(filter(None, known.names), LISTED_COLUMNS)}.")
    if takes_a_metric(settings) and (metric := _likely_metric(known, label)):
        options["metric"] = metric
        settings = with_options(settings, {"metric": metric})
    needs = needs_of(settings)
    lacks_label = "--label" in missing and not label and needs.target != "none"
    if lacks_label and len(known.sources) == 2 and len(known.names) < 3:
        stems = [split_suffix(Path(source.name).name)[0] for source in known.sources]
        causes.append(
            f"If each file holds a class, add --name-pattern '{pattern_for(stems, 'label')}'."
        )
    elif lacks_label:
        causes.append("Values such as right answers or losses need no label: add --metric mean.")
    classes = _values(known, label) if label and needs.target != "real" else []
    if "--score" in missing:
        options["score"] = with_commas(_likely_scores(known, classes, settings))
    # Part of a command would only lead to this refusal again.
    is_whole = all(options.values()) and not lacks_label and "--weight" not in missing
    return OptionsNeeded(f"{known.table} {' '.join(causes)}", options if is_whole else {})


def _likely_metric(known: Headers, label: str | None) -> str | None:
    """Where the columns do not suit the AUC."""
    if label is None:
        numbers = [name for name in known.unused if known.numbers(name) is not None]
        return "mean" if _named(numbers, _VALUE) else None
    if _has_fractions(known, label):
        return "rmse"
    scores = [name for name in known.unused if _has_fractions(known, name)]
    are_classes = _named(known.unused, _PREDICTION) or len(_values(known, label)) > 2
    return "accuracy" if are_classes and not scores else None


def _has_fractions(known: Headers, column: str) -> bool:
    numbers = known.numbers(column)
    return numbers is not None and bool((np.modf(numbers)[0] ** 2 > 0).any())


def refuse_label_file_among_scores(known: Headers, label: str | None, score: str) -> None:
    if label and not known.is_everywhere(label):
        with_label = [source for source in known.sources if source.position(label) is not None]
        if len(with_label) == 1 and with_label[0].position(score) is None:
            raise InputError(
                f"Only {with_label[0].name} has the labels, and it has no scores. To join them on "
                f"the item, add --labels {shlex.quote(with_label[0].name)}."
            )


def _values(known: Headers, column: str) -> list[str]:
    """All the values of a column, as far as the first tables show them."""
    values: set[str] = set()
    for source in known.sources[:2]:
        with suppress(pa.ArrowInvalid, pa.ArrowNotImplementedError):
            if (position := source.position(column)) is not None:
                values.update(ids_of(source.read([position], ()).column(0)).names)
    return sorted(values - {""})


def _likely_label(known: Headers, settings: TableSettings) -> str | None:
    predictions = _named(known.unused, _SCORE, _PREDICTION)
    free = [name for name in known.unused if name not in predictions and not kind_of(name)]
    named = _named(free, _LABEL)
    if needs_of(settings).target == "real":
        return next(iter(named), None)
    values = {name: _values(known, name) for name in named or free[:LISTED_COLUMNS]}
    two_valued = [name for name in values if len(values[name]) == 2]
    known_pairs = [name for name in two_valued if set(map(class_of, values[name])) == {"0", "1"}]
    if named:
        return (known_pairs or two_valued or named)[0]
    # Without a telling name, `correct` or `sex` could pass for the label.
    return known_pairs[0] if len(known_pairs) == 1 and not _named(known_pairs, _VALUE) else None


def _likely_scores(known: Headers, classes: Sequence[str], settings: TableSettings) -> list[str]:
    needs = needs_of(settings)
    free = [name for name in known.unused if not kind_of(name)]
    numbers = [name for name in free if known.numbers(name) is not None]
    fractions = [name for name in numbers if _has_fractions(known, name)]
    predictions = _named(free, _PREDICTION)
    if needs.predicted_classes and (hard := [n for n in predictions if n not in fractions]):
        return hard
    for name in numbers if len(classes) > 1 else ():
        start = name.removesuffix(classes[-1])
        if start != name and all(start + each in numbers for each in classes):
            positive = class_of(settings.positive or "1")
            own = [start + each for each in classes if class_of(each) == positive]
            return own if own and len(classes) == 2 else [start + "{class}"]
    if needs.target == "none":
        return _named(numbers, _VALUE) or fractions or numbers
    likely = _named(fractions, _SCORE, _PREDICTION) or _named(numbers, _SCORE, _PREDICTION)
    return likely or fractions or numbers


def _named(names: Iterable[str], *words: re.Pattern[str]) -> list[str]:
    """The names that hold one of these words."""
    return [
        n
        for n in names
        if any(each.fullmatch(word.rstrip(digits)) for each in words for word in words_of(n))
    ]
