"""Retrieved documents are joined here with a file of relevance judgments, as trec_eval does it.

A document without a judgment above 0 is not relevant. A relevant one that was not retrieved gets
the score -inf, so that it still counts in the ideal ranking.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from boot.tables.cells.words import listed, quoted
from boot.tables.formats.source import Source, loaded_source
from boot.tables.roles.headers import Headers
from boot.tables.rows.join import find_label
from boot.tables.rows.rows import Rows
from boot_config import columns
from boot_config.errors import InputError
from boot_config.questions import Answer, OpenQuestions, Question
from boot_config.tables import TableSettings

_ANSWERS = (
    Answer({"fill_missing": "0"}, "they score 0, as with trec_eval -c"),
    Answer({"drop_missing": True}, "leave them out"),
)


def with_judgments(
    sources: Sequence[Source], labels: Source, settings: TableSettings
) -> tuple[list[Source], list[str]]:
    """Return tables that all have the same rows, with a label and a score each, and notes."""
    labels, label = find_label(labels, sources, settings.label)
    scores = Headers(sources)
    score = scores.named("--score", next(iter(settings.score), columns.LONE_SCORE))
    query = scores.named("--item", settings.item or columns.ITEM[0])
    shared = [name for name in scores.names if name and labels.has(name)]
    if not label or query not in shared or len(shared) != 2 or len(settings.score) > 1:
        raise InputError(
            f"The scores and {labels.name} share the columns {listed(shared) or 'none'}, but must "
            "share just the query (--item) and the document. Match other names with --alias, and "
            "name one --score and the --label."
        )
    if settings.flip or settings.fill_missing not in (None, "0", "-inf"):
        raise InputError(
            "With judgments, a query that a run lacks can only count as --fill-missing 0, and "
            "higher scores must be better. In place of --flip, give --compute 'score=-score'."
        )
    keys = [query, *(name for name in shared if name != query)]
    judged = _values_by_document(labels, keys, label)
    relevant, queries = judged[judged > 0], judged.index.unique("query")
    runs, lacking, notes = [], [], []
    for source in sources:
        run = _values_by_document(source, keys, score)
        retrieved_for = run.index.unique("query")
        if unjudged := len(retrieved_for.difference(queries)):
            notes.append(f"Queries of {source.name} without judgments, left out: {unjudged:,}.")
        lacking.append(queries.difference(retrieved_for))
        if len(lacking[-1]):
            notes.append(_about_lacking_queries(source, len(lacking[-1]), len(queries), settings))
        runs.append(_with_others_numbered(run[run.index.isin(queries, "query")], relevant.index))
    # Every judged query needs a row, even if nothing is relevant or was retrieved.
    placeholders = pd.MultiIndex.from_product(
        [queries, ["not relevant 0"]], names=judged.index.names
    )
    rows = relevant.index.append([placeholders, *(run.index for run in runs)]).unique()
    common = {
        query: rows.get_level_values(0).to_numpy(object),
        "doc": rows.get_level_values(1).to_numpy(object),
        settings.label or columns.LABEL[0]: relevant.reindex(rows, fill_value=0).to_numpy(),
    }
    tables = []
    for source, run, absent in zip(sources, runs, lacking, strict=True):
        values = run.reindex(rows, fill_value=-np.inf)
        if not settings.fill_missing:
            values[rows.isin(absent, "query")] = np.nan
        table = pa.table(common | {score: values.to_numpy()})
        joined = loaded_source(source.name, table, path=source.path)
        tables.append(replace(joined, constants=source.constants))
    return tables, notes


def _about_lacking_queries(
    source: Source, lacking: int, judged: int, settings: TableSettings
) -> str:
    """Return a note on them, or ask if the options do not say what they count as."""
    finding = f"{source.name} lacks {lacking:,} of {judged:,} judged queries."
    if settings.fill_missing:
        return f"{finding} They score 0."
    if settings.drop_missing:
        return finding
    question = Question("fill_missing", f"{finding} What do they count as?", (), _ANSWERS)
    raise OpenQuestions(source.name, [question])


def _values_by_document(source: Source, keys: Sequence[str], column: str) -> "pd.Series[float]":
    rows = Rows.read([source], [*keys, column])
    ids = [rows.ids(key) for key in keys]
    index = pd.MultiIndex(
        [part.names for part in ids], [part.codes.tolist() for part in ids], names=["query", "doc"]
    )
    values = rows.numbers(column)
    if (is_repeated := index.duplicated()).any():
        row = int(is_repeated.argmax())
        raise InputError(
            f"{rows.place(row)}: {rows.key_at(row, keys)} is there twice. Remove one, or save a "
            "file for each model and run."
        )
    if (is_bad := np.isnan(values).reshape(len(rows), -1).any(axis=1) | (values.ndim > 1)).any():
        place = rows.place(int(is_bad.argmax()))
        raise InputError(f"{place}: {quoted(column)} must be one number. Correct or remove it.")
    return pd.Series(values, index)


def _with_others_numbered(run: "pd.Series[float]", relevant: "pd.Index[str]") -> "pd.Series[float]":
    """Name irrelevant documents by a count, so that the union of the runs stays small."""
    is_relevant = run.index.isin(relevant)
    others = run[~is_relevant].sort_values()
    names = "not relevant " + others.groupby("query").cumcount().astype(str)
    others.index = pd.MultiIndex.from_arrays(
        [others.index.get_level_values("query"), names.to_numpy()], names=run.index.names
    )
    return pd.concat([run[is_relevant], others])
