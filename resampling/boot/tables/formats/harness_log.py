"""The logs that lm-evaluation-harness writes with --log_samples.

They are `<model>/samples_<task>_<time>.jsonl`, with a line for each question and filter. See
`evaluate` and `EvaluationTracker.save_results_samples` in its source.
"""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import pyarrow as pa

from boot.tables.files.finding import split_suffix
from boot.tables.formats.source import NoTableError, Source

_NAME = re.compile(r"samples_(?P<task>.+)_(?P<date>\d{4}-\d\d-\d\dT[\d.:-]+)")
# Each line holds a log-likelihood under this name, and their mean is no perplexity.
_NOT_A_MEAN = "perplexity"


def is_record(value: Any) -> bool:
    return isinstance(value, dict) and value.keys() >= {"doc_id", "filtered_resps"}


def as_log(file: Source, first: dict[str, Any]) -> Source:
    """Add what the log implies, and the column `score`, which is its first metric."""
    # Older versions don't list the metrics.
    listing = first["metrics"] if isinstance(first.get("metrics"), list) else list(first)
    metrics = [
        name
        for name in map(str, listing)
        if isinstance(first.get(name), int | float)
        and name not in ("doc_id", "target", _NOT_A_MEAN)
    ]
    if not metrics or not {"doc_id", *metrics} <= set(file.columns):
        raise NoTableError(
            f"{file.name} has no metric that is a mean over questions, such as acc or "
            "exact_match; BLEU and perplexity are not. Leave the file out."
        )
    metric = "score" if "score" in metrics else metrics[0]
    path = Path(file.name)
    named = _NAME.fullmatch(split_suffix(path.name)[0])
    groups = ["task"] if named else []
    if "filter" in file.columns:
        groups.append("filter")
    columns = tuple(dict.fromkeys((*file.columns, "score")))
    numbers = [columns.index(name) for name in metrics]
    usual = [columns.index(n) for n in ("doc_id", "doc_hash", "filter") if n in columns] + numbers
    # The text around these few columns is large, so it is parsed only once.
    read_usual = cache(lambda: file.read(usual, numbers))

    def stored(positions: Sequence[int]) -> list[int]:
        return [p if p < len(file.columns) else columns.index(metric) for p in positions]

    def read(positions: Sequence[int], numeric: Collection[int]) -> pa.Table:
        if set(wanted := stored(positions)) <= set(usual):
            return read_usual().select([usual.index(position) for position in wanted])
        return file.read(wanted, [*numeric, *numbers])

    def hashes() -> dict[Any, Any]:
        return dict(zip(*(each.to_pylist() for each in read_usual().columns[:2]), strict=True))

    return replace(
        file,
        columns=columns,
        read=read,
        read_head=lambda positions: file.head(stored(positions)),
        constants={"model": path.resolve().parent.name, "task": named["task"]} if named else {},
        implied={"metric": "mean", "item": "doc_id", "score": ("score",), "by": tuple(groups)},
        metrics=(metric, *metrics),
        item_hashes=hashes if "doc_hash" in columns else None,
        date=named["date"] if named else "",
    )
