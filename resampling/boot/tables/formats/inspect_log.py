"""The logs of Inspect: a `.json` document, or an `.eval` zip file of the same parts.

See `EvalLog`, `EvalSampleSummary` and `value_to_float` in the source of `inspect_ai`.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from boot.tables.cells.words import listed, quoted, tidy
from boot.tables.formats.json_records import Record, fields_of, table_of, value_at
from boot.tables.formats.source import Hints, Source, open_bytes, refuse_too_many_bytes
from boot_config.errors import InputError
from boot_config.options import as_list

_GRADES = {"C": 1.0, "P": 0.5, "I": 0.0, "N": 0.0}
_WORDS = {"yes": 1.0, "true": 1.0, "no": 0.0, "false": 0.0}
_IMPLIED = {
    "metric": "mean",
    "item": "id",
    "score": ("score",),
    "by": ("task",),
    "repeats_over": ("epoch",),
}


def is_log(value: Any) -> bool:
    return all(value_at(value, ("eval", key)) for key in ("task", "model", "created"))


def open_eval(path: Path, _: Hints) -> Source:
    # Inspect packs its files with zstd.
    if sys.version_info >= (3, 14):
        from zipfile import ZipFile
    else:
        from backports.zstd.zipfile import ZipFile

    with open_bytes(path) as file, ZipFile(file) as archive:

        def load(name: str) -> Any:
            refuse_too_many_bytes(archive.getinfo(name).file_size, path)
            return json.loads(archive.read(name))

        names = dict.fromkeys(archive.namelist())
        # The header is written last.
        header = load("header.json" if "header.json" in names else "_journal/start.json")
        # The summaries have the scores without the transcripts; the oldest logs lack them.
        samples = load("summaries.json") if "summaries.json" in names else None
        parts = (load(name) for name in names if name.startswith("samples/"))
        return source_of(path, header, samples or parts)


def source_of(path: Path, header: Record, samples: Any) -> Source:
    """A row for each sample and epoch. The column `score` is the first of the scores."""
    if (status := header.get("status", "started")) != "success":
        raise InputError(
            f"{path} is the log of an evaluation that did not finish: its status is "
            f"{quoted(status)}. Finish it with 'inspect eval-retry', and remove this log."
        )
    spec = header["eval"]
    try:
        # Of a sample that was tried again, the last try counts.
        rows = list(
            {(str(row["id"]), row["epoch"]): row for row in map(_row, samples or ())}.values()
        )
    except (AttributeError, KeyError, TypeError):
        raise InputError(f"{path}: its samples are not those of an Inspect log.") from None
    # However many scores there are, each is a column.
    fields = list(fields_of(rows, frozenset(), most_keys=10_000))
    scores = [field for field in fields if field[0] == "scores"]
    if not scores:
        raise InputError(
            f"{path} holds no scores of samples. Add them with 'inspect score', or evaluate again "
            "without --no-log-samples."
        )
    stored = {tidy(".".join(field[field in scores :])): field for field in fields}
    # The samples' order is that in which they finished, so the header says which score is first.
    ranked = ("score", *_reported(header), *stored)
    first = next(name for name in ranked if stored.get(name) in scores)
    reducers = as_list(value_at(spec, ("config", "epochs_reducer")) or "mean")
    note = f"Inspect took {listed(reducers)} of a sample's epochs, but here each is a row"
    columns = stored | {"score": stored[first]}
    table = table_of(rows, list(columns.values()), path)

    def locate(row: int) -> str:
        return f"sample {quoted(table['0'][row].as_py())}, epoch {table['1'][row].as_py()}"

    return Source(
        str(path),
        tuple(columns),
        lambda positions, _: table.select(list(positions)),
        locate,
        path=path,
        constants={"model": str(spec["model"]), "task": str(spec["task"])},
        implied=_IMPLIED,
        date=str(spec["created"]),
        notes=[] if "mean" in reducers else [note],
        metrics=(first, *(name for name in stored if stored[name] in scores)),
    )


def _reported(header: Record) -> Iterator[str]:
    """The names that the header's scores may have as columns."""
    for score in as_list(value_at(header, ("results", "scores"))):
        yield f"{value_at(score, ['scorer'])}.{value_at(score, ['name'])}"
        yield str(value_at(score, ["name"]))


def _row(sample: Record) -> Record:
    scores = {name: _number(score["value"]) for name, score in (sample.get("scores") or {}).items()}
    metadata = {
        key: value
        for key, value in (sample.get("metadata") or {}).items()
        if isinstance(value, int | float) or (isinstance(value, str) and len(value) < 200)
    }
    return {"id": sample["id"], "epoch": sample["epoch"], "scores": scores, "metadata": metadata}


def _number(value: Any) -> Any:
    """Inspect counts any other text as 0, with a warning. Here it stays text, and is refused."""
    if isinstance(value, dict):
        return {key: _number(part) for key, part in value.items()}
    if isinstance(value, str):
        return _GRADES.get(value, _WORDS.get(value.lower(), value))
    return value
