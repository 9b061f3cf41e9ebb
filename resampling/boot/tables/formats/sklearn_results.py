"""The results of scikit-learn's searches and of `cross_validate` become score tables here.

They are known by their columns, in memory or in a file of any format. In all of them a higher
score is better, since scikit-learn negates its losses.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from boot.tables.cells.keys import occurrences
from boot.tables.cells.words import caseless, listed
from boot.tables.formats.source import Hints, Source, with_columns, with_rows
from boot.tables.rows.rows import Rows
from boot.tables.vocabulary import kind_of
from boot_config import columns
from boot_config.errors import InputError

# By these keys, a JSON object is known to hold the columns of such a result.
KEYS = ("fit_time", "std_fit_time")

_FOLD, _CANDIDATE = "fold", "candidate"
_SPLIT = re.compile(r"split(?P<fold>\d+)_(?P<score>(test|train)_.+)")
_SUMMARY = re.compile(r"(mean|std)_(test|train)_.+")
_OF_SEARCH = re.compile(r"(split\d+|mean|std|rank|param)_.+|params(\..+)?|iter|n_resources")
_OF_FOLDS = re.compile(r"(test|train)_.+|fit_time|score_time|indices")
_NUMPY_SCALAR = re.compile(r"np\.\w+\((.*)\)")


def frame_of_results(data: Any) -> Any:
    """A search, its `cv_results_`, or results of `cross_validate` as a DataFrame; else `data`."""
    data = getattr(data, "cv_results_", data)
    if not isinstance(data, Mapping) or not data:
        return data
    is_search = _is_search(list(map(str, data)))
    by_model = all(isinstance(one, Mapping) and _has_folds(list(one)) for one in data.values())
    if not (is_search or by_model or _has_folds(list(map(str, data)))):
        return data
    import pandas as pd

    def frame(result: Mapping[Any, Any]) -> pd.DataFrame:
        try:
            return pd.DataFrame(
                {k: v for k, v in result.items() if k not in ("estimator", "indices")}
            )
        except ValueError as error:
            raise InputError(f"The dict is no result of scikit-learn ({error}).") from None

    if by_model:
        parts = [frame(one).assign(**{columns.MODEL: str(name)}) for name, one in data.items()]
        return pd.concat(parts, ignore_index=True)
    return frame(data)


def as_score_table(source: Source, hints: Hints) -> Source:
    """Return a table with a row for each fold, if the source is such a result, or else itself."""
    if _has_folds(source.columns):
        return _of_cross_validation(source, hints)
    if not _is_search(source.columns):
        return source
    # Whoever names one of the wide table's scores means that table.
    named = [name for name in source.columns if caseless(name) in hints.expected]
    if any(_SPLIT.fullmatch(name) or _SUMMARY.fullmatch(name) for name in named):
        return source
    if hints.melts:
        raise InputError(
            f"{source.name} is a search of scikit-learn, which boot reshapes itself, with a run "
            "for each fold. Drop --melt, --model-column and --score."
        )
    return _of_search(source, hints)


def _is_search(names: Sequence[str]) -> bool:
    return any(name.startswith("split0_test_") for name in names) and any(
        name.startswith("param") for name in names
    )


def _has_folds(names: Sequence[str]) -> bool:
    has_scores = any(str(name).startswith("test_") for name in names)
    return "fit_time" in names and "score_time" in names and has_scores


def _implied(scores: Sequence[str], hints: Hints) -> dict[str, Any]:
    """Of several metrics, the user has to choose one. The times have no direction."""
    tests = [name for name in scores if name.startswith("test_")]
    implied: dict[str, Any] = {"metric": "mean"}
    if len(tests) == 1:
        implied["score"] = tuple(tests)
    if not any(name.endswith("_time") for name in hints.scores):
        implied["better"] = "higher"
    return implied


def _of_cross_validation(source: Source, hints: Hints) -> Source:
    rows = len(source.cells("fit_time"))
    others = [name for name in source.columns if name and not _OF_FOLDS.fullmatch(name)]
    distinct = {name: len(set(map(str, source.cells(name).to_pylist()))) for name in others}
    # Only the results of several calls can make an index repeat, or an estimator change.
    others = [
        name for name in others if distinct[name] != (rows if kind_of(name) == "index" else 1)
    ]
    models = [name for name in others if kind_of(name) == "model" and name != "estimator"]
    if len(models) == 1:
        others = [name for name in others if kind_of(name) != "index"]
    # Where the user has added other columns, those may say which fold a row is.
    if others != models or len(models) > 1:
        return source
    folds = occurrences(source.cells(models[0]).to_pylist() if models else [None] * rows)
    unnamed = [name for name in source.columns if caseless(name) not in hints.expected - {*KEYS}]
    idle = [n for n in unnamed if n not in (*models, *hints.scores) and not n.startswith("test_")]
    implied = _implied(source.columns, hints) | {"model_column": next(iter(models), None)}
    table = with_columns(source, {_FOLD: pa.array(folds)}, without=idle)
    return replace(table, implied={key: value for key, value in implied.items() if value})


def _of_search(source: Source, hints: Hints) -> Source:
    splits: dict[str, dict[int, str]] = {}
    for name in source.columns:
        if match := _SPLIT.fullmatch(name):
            splits.setdefault(match["score"], {})[int(match["fold"])] = name
    splits = {s: of for s, of in splits.items() if s.startswith("test_") or s in hints.scores}
    folds = sorted(next(iter(splits.values())))
    if any(sorted(of_score) != folds for of_score in splits.values()):
        raise InputError(f"{source.name}: {listed(splits)} have different splits. Keep them all.")
    rows = Rows.read([source], [name for of_score in splits.values() for name in of_score.values()])
    # Each of these is [candidate, fold].
    values = {
        score: np.column_stack([rows.numbers(of_score[fold]) for fold in folds])
        for score, of_score in splits.items()
    }
    names, notes = np.array(_candidate_names(source)), list(source.notes)
    is_kept = np.ones(len(names), bool)
    if "iter" in source.columns and "n_resources" in source.columns:
        rounds = rows.numbers("iter")
        is_kept = rounds == rounds.max(initial=0)
        notes.append("Only the last round of halving counts, as it does for best_params_")
    has_failed = is_kept & np.logical_and.reduce([np.isnan(v).any(axis=1) for v in values.values()])
    if has_failed.any():
        notes.append(f"Left out {listed(names[has_failed].tolist(), 3)}, of which some fit failed")
    kept = np.flatnonzero(is_kept & ~has_failed)
    if not len(kept):
        raise InputError(f"{source.name} has no candidate with a score in every split.")
    # A randomized search may draw the same parameters twice.
    turns = occurrences(names[kept].tolist())
    shown = [f"{n} ({turn + 1})" if turn else n for n, turn in zip(names[kept], turns, strict=True)]
    added = {
        _CANDIDATE: pa.array(np.repeat(shown, len(folds))),
        _FOLD: pa.array(np.tile(folds, len(kept))),
        **{score: pa.array(matrix[kept].ravel()) for score, matrix in values.items()},
    }
    idle = [
        name
        for name in source.columns
        if not name or kind_of(name) == "index" or _OF_SEARCH.fullmatch(name)
        if caseless(name) not in hints.expected or name in KEYS
    ]
    table = with_columns(with_rows(source, kept.repeat(len(folds))), added, without=idle)
    implied = _implied(list(values), hints) | {"model_column": _CANDIDATE}
    return replace(table, implied=implied, notes=notes)


def _candidate_names(source: Source) -> list[str]:
    """Name each candidate by the parameters in which the candidates differ: `C=1 kernel=rbf`."""
    keys = [name.removeprefix("param_") for name in source.columns if name.startswith("param_")]
    if "params" in source.columns:
        # Only this column tells a value of None from a parameter that a candidate lacks.
        start = r"(?:^\{|, )'(" + ("|".join(map(re.escape, keys)) or r"\w+") + ")': "
        pieces = (re.split(start, str(text)[:-1]) for text in source.cells("params").to_pylist())
        found = [dict(zip(parts[1::2], parts[2::2], strict=True)) for parts in pieces]
    else:
        cells = zip(*(source.cells(f"param_{key}").to_pylist() for key in keys), strict=True)
        found = [
            {
                key: str(value)
                for key, value in zip(keys, row, strict=True)
                if value not in (None, "")
            }
            for row in cells
        ]
    shared = set.intersection(*(set(one.items()) for one in found)) if found[1:] else set()
    return [
        " ".join(f"{k}={_short(v)}" for k, v in one.items() if (k, v) not in shared) or "default"
        for one in found
    ]


def _short(value: str) -> str:
    """A parameter's value without quotes, and a drawn number with four digits."""
    value = " ".join(_NUMPY_SCALAR.sub(r"\1", value).strip("'").split())
    return f"{float(value):.4g}" if re.fullmatch(r"-?\d+\.\d{6,}(e.\d+)?", value) else value
