"""The logs of Inspect are read here: a `.json` document, or an `.eval` zip file of the same parts.

See `EvalLog`, `eval_results`, `resolve_headline_metric`, `grouped` and `value_to_float` in the
source of `inspect_ai`.
"""

import hashlib
import json
import sys
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from boot.tables.cells.words import quoted, tidy
from boot.tables.formats.json_records import Field, Record, fields_of, table_of, value_at
from boot.tables.formats.source import Hints, Source, open_bytes, refuse_too_many_bytes
from boot.tables.logs.declarations import Contribution, Log, ToolResult, Weighting
from boot_config.errors import InputError

_GRADES = {"C": 1.0, "P": 0.5, "I": 0.0, "N": 0.0}
_WORDS = {"yes": 1.0, "true": 1.0, "no": 0.0, "false": 0.0}
_MEANS = ("accuracy", "mean")
_SPREADS = ("stderr", "bootstrap_stderr", "bootstrap_std", "std", "var")
_LONGEST_METADATA = 200
# Summaries cut a long input short: older versions at about 1,000 characters, newer ones at 5,120.
_SHORT_INPUT, _LONG_INPUT = 900, 5000
_IMPLIED = {"metric": "mean", "item": "id", "score": ("score",), "by": ("task",)}


class _Metric(NamedTuple):
    """One number in the header's results, with the fields by which Inspect picks its headline."""

    scorer: str
    score: str
    reducer: str | None
    metric: str
    value: float
    params: Record

    @property
    def function(self) -> str:
        """The name of what computed it, within `grouped` if that wraps it."""
        inner = self.params.get("metric") if "group_key" in self.params else self.metric
        return str(value_at(inner, ["name"]) or inner).rpartition("/")[2]


def is_log(value: Any) -> bool:
    return all(value_at(value, ("eval", key)) for key in ("task", "model", "created"))


def open_eval(path: Path, _: Hints) -> Source:
    # Inspect packs its files with zstd.
    if sys.version_info >= (3, 14):
        from zipfile import ZipFile
    else:
        from backports.zstd.zipfile import ZipFile

    with open_bytes(path) as file, ZipFile(file) as archive:
        names = dict.fromkeys(archive.namelist())

        def load(name: str) -> Any:
            if name not in names:
                return None
            refuse_too_many_bytes(archive.getinfo(name).file_size, path)
            return json.loads(archive.read(name))

        # The header is written last.
        header = load("header.json") or load("_journal/start.json")
        # The summaries have the scores without the transcripts, but do not say which samples
        # were invalidated. The oldest logs lack them.
        samples = None if header.get("invalidated") else load("summaries.json")
        if samples and _numbered_after_shuffling(header["eval"]) and not samples[0].get("input"):
            # Early summaries leave out an input of messages, which alone can pair such samples.
            samples = None
        parts = (load(name) for name in names if name.startswith("samples/"))
        return source_of(path, header, samples or parts, lambda: load("reductions.json"))


def source_of(path: Path, header: Record, samples: Any, reductions: Callable[[], Any]) -> Source:
    """Return a row for each sample and epoch. The column `score` is that of the headline."""
    if (status := header.get("status", "started")) != "success":
        raise InputError(
            f"{path} is the log of an evaluation that did not finish: its status is "
            f"{quoted(status)}. Finish it with 'inspect eval-retry', and remove this log."
        )
    try:
        return _read(path, header, samples or (), reductions)
    except InputError:
        raise
    except (AttributeError, LookupError, TypeError, ValueError):
        raise InputError(
            f"{path}: its samples or results are not those of an Inspect log. Write it again."
        ) from None


def _read(path: Path, header: Record, samples: Any, reductions: Callable[[], Any]) -> Source:
    spec, metrics = header["eval"], list(_metrics_of(header))
    headline = _headline(header, metrics)
    keys = {
        str(m.params[key]) for m in metrics for key in ("cluster", "group_key") if m.params.get(key)
    }
    # Of a sample that was tried again, the last try counts.
    rows = list({(str(s["id"]), s["epoch"]): _row(s, keys) for s in samples}.values())
    # However many scores there are, each is a column.
    fields = [f for f in fields_of(rows, frozenset(), most_keys=10_000) if f[0] != "about"]
    stored = {tidy(".".join(field[field[0] == "scores" :])): field for field in fields}
    scores = {name: field for name, field in stored.items() if field[0] == "scores"}
    if not scores:
        raise InputError(
            f"{path} holds no scores of samples. Add them with 'inspect score', or evaluate again "
            "without --no-log-samples."
        )
    reducer = headline.reducer if headline else None
    metrics = [metric for metric in metrics if metric.reducer == reducer]
    # The samples' order is that in which they finished, so the header says which score is first.
    first = (headline and _column_of(headline, scores, may_guess=True)) or next(iter(scores))
    # A score that the user names is meant by its mean, where Inspect reports one.
    chosen: dict[str, _Metric] = {}
    for metric in sorted(metrics, key=lambda m: (m.function in _SPREADS, m.function not in _MEANS)):
        if (column := _column_of(metric, scores)) and metric.function not in _SPREADS:
            chosen.setdefault(column, metric)
    if headline:
        chosen["score"] = headline
    scores["score"] = scores[first]
    columns = stored | scores
    table = table_of(rows, list(columns.values()), path)

    task, about = str(spec["task"]), [row["about"] for row in rows]
    questions = {str(row["id"]): row["about"].question for row in rows}
    are_positions = questions.keys() == {str(n + 1) for n in range(len(questions))}
    if are_positions and _numbered_after_shuffling(spec) and len(set(questions.values())) == 1:
        # Nothing shows which of these samples is which, so they match those of no other log.
        questions = dict.fromkeys(questions, (str(path),))
    declared = [_results_of(name, metric, metrics, task, rows) for name, metric in chosen.items()]
    clusters = [m.params["cluster"] for m in metrics if m.params.get("cluster")]
    invalidated = sum(sample.fate == " (invalidated)" for sample in about)
    log = Log(
        "Inspect",
        task,
        str(spec["created"]),
        "id",
        list(dict.fromkeys((first, *(name for name in scores if name in stored)))),
        lambda: questions,
        are_positions,
        traits=[name for name in stored if name.startswith("metadata.")],
        results=[result for results, _ in declared for result in results],
        contributions=[part for _, parts in declared for part in parts],
        better={name: "higher" for name, metric in chosen.items() if metric.function == "accuracy"},
        size=value_at(header, ("results", "total_samples")) if _has_one_epoch(spec) else None,
        cluster=f"metadata.{clusters[0]}" if clusters else None,
        reducer=reducer or "mean",
        reduced={} if reducer in (None, "mean") else _reduced(reductions(), reducer, scores),
        departure=f"its result includes {invalidated:,} invalidated samples" if invalidated else "",
    )

    def locate(row: int) -> str:
        epoch = "" if _has_one_epoch(spec) else f", epoch {table['1'][row].as_py()}"
        return f"sample {quoted(table['0'][row].as_py())}{epoch}{about[row].fate}"

    return Source(
        str(path),
        tuple(columns),
        lambda positions, _: table.select(list(positions)),
        locate,
        path=path,
        constants={"model": str(spec["model"]), "task": task},
        implied=_IMPLIED,
        log=log,
    )


def _has_one_epoch(spec: Record) -> bool:
    return value_at(spec, ("config", "epochs")) in (None, 1)


def _numbered_after_shuffling(spec: Record) -> bool:
    ids = value_at(spec, ("dataset", "sample_ids")) or []
    return bool(value_at(spec, ("dataset", "shuffled"))) and ids == list(range(1, len(ids) + 1))


def _metrics_of(header: Record) -> Iterator[_Metric]:
    for score in value_at(header, ("results", "scores")) or ():
        for key, metric in (score.get("metrics") or {}).items():
            value = float("nan" if metric["value"] is None else metric["value"])
            params = metric.get("params") or metric.get("options") or {}
            scorer = score.get("scorer", score["name"])
            yield _Metric(scorer, score["name"], score.get("reducer"), key, value, params)


def _headline(header: Record, metrics: Sequence[_Metric]) -> _Metric | None:
    """The metric that the log declares as its headline, or else its first."""
    declared = value_at(header, ("results", "headline")) or header["eval"].get("headline_metric")
    wanted = {key: value for key, value in (declared or {}).items() if value is not None}
    estimates = [metric for metric in metrics if metric.function not in _SPREADS]
    matching = [metric for metric in estimates if wanted.items() <= metric._asdict().items()]
    return next(iter(matching or estimates), None)


def _column_of(metric: _Metric, scores: Mapping[str, Field], may_guess: bool = False) -> str | None:
    """The score that a metric is about. A guess does no harm, since the numbers are compared."""
    names = {field[1:]: name for name, field in scores.items()}
    keys = (metric.score, metric.params.get("key"), metric.metric)
    places: list[Field] = [(metric.scorer,), *((metric.scorer, str(key)) for key in keys)]
    if may_guess:
        places += [place for place in names if place[0] == metric.scorer]
    return next((names[place] for place in places if place in names), None)


def _results_of(
    column: str, metric: _Metric, metrics: Sequence[_Metric], task: str, rows: Sequence[Record]
) -> tuple[list[ToolResult], list[Contribution]]:
    """What a metric reports. One that is `grouped` reports each group, and mostly their total."""
    is_mean, params = metric.function in _MEANS, metric.params
    if "group_key" not in params:
        return [ToolResult(column, metric.metric, metric.value, {}, is_mean)], []
    key, total = str(params["group_key"]), params.get("all", "samples")
    values = {m.metric: m.value for m in metrics if m[:2] == metric[:2] and m.params == params}
    names = {}
    for group in sorted({row["metadata"][key] for row in rows if key in row["metadata"]}):
        name = params.get("name_template", "{group_name}").replace("{group_name}", group)
        # Scores that are dicts have the metric's name before the group's.
        names[group] = next((k for k in values if k.endswith(f"grouped_{name}")), name)
    weighting: Weighting = "parts" if total == "groups" else "questions"
    results, parts = [], []
    for group, name in names.items():
        chosen = {f"metadata.{key}": [group]}
        if name in values:
            results.append(ToolResult(column, metric.function, values.pop(name), chosen, is_mean))
        parts.append(Contribution(f"{task}/{group}", column, chosen, group))
        if total:
            parts.append(
                Contribution(task, column, chosen, group, len(names), frozenset({weighting}))
            )
    if total == "samples":
        results += [ToolResult(column, metric.function, v, {}, is_mean) for v in values.values()]
    return results, parts


def _reduced(
    reductions: Any, reducer: str | None, scores: Mapping[str, Field]
) -> dict[str, dict[str, Any]]:
    """Inspect's own outcome of each sample's epochs, which covers reducers of any kind."""
    return {
        column: {
            str(sample["sample_id"]): value_at(_number(sample["value"]), field[2:])
            for sample in reduction["samples"]
        }
        for reduction in reductions or ()
        for column, field in scores.items()
        if (reduction["scorer"], reduction.get("reducer")) == (field[1], reducer)
    }


class _About(NamedTuple):
    """What is kept of a sample besides its columns."""

    question: tuple[str, ...]
    # Why it has no scores, as words that follow its name.
    fate: str


def _row(sample: Record, declared_keys: Collection[str]) -> Record:
    scores = {name: _number(score["value"]) for name, score in (sample.get("scores") or {}).items()}
    fate = " (ended in an error)" if sample.get("error") and not scores else ""
    if sample.get("invalidation"):
        scores, fate = {}, " (invalidated)"
    metadata: Record = {}
    for key, value in (sample.get("metadata") or {}).items():
        if key in declared_keys:
            metadata[key] = str(value)
        elif isinstance(value, int | float | str) and len(str(value)) < _LONGEST_METADATA:
            metadata[key] = value
    row = {"id": sample["id"], "epoch": sample["epoch"], "scores": scores, "metadata": metadata}
    return row | {"about": _About(_question(sample), fate)}


def _question(sample: Record) -> tuple[str, ...]:
    """Hash the start of the input, and then more of it with the choices and the answer."""
    text = _text_of(sample.get("input"))
    choices = sample.get("choices") or []
    # Choices may be shuffled too, which changes the letter of the answer.
    letters = dict(zip("ABCDEFGHIJKLMNOPQRSTUVWXYZ", choices, strict=False))
    answer = _text_of(sample.get("target"))
    more = [text[:_LONG_INPUT], *sorted(choices), letters.get(answer, answer)[:_SHORT_INPUT]]
    start = " ".join(text[: 2 * _SHORT_INPUT].split())[:_SHORT_INPUT]
    return tuple(
        hashlib.blake2b(part.encode(errors="replace"), digest_size=8).hexdigest()
        for part in (start, "\n".join(more))
    )


def _text_of(value: Any) -> str:
    """The text of messages, with the stand-ins that summaries have for images and the like."""
    if isinstance(value, list):
        return " ".join(map(_text_of, value))
    if isinstance(value, dict):
        stand_in = f"({str(value.get('type')).capitalize()})"
        return _text_of(value.get("content", value.get("text", stand_in)))
    return str(value)


def _number(value: Any) -> Any:
    """Inspect counts any other text as 0, with a warning. Here it stays text, and is refused."""
    if isinstance(value, dict):
        return {key: _number(part) for key, part in value.items()}
    if isinstance(value, str):
        return _GRADES.get(value, _WORDS.get(value.lower(), value))
    return value
