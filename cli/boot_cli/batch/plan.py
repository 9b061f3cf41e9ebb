"""This module reads a plan: a TOML file of named jobs, each with the options of one command."""

import glob
import hashlib
import json
import os
import re
import tomllib
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path
from typing import Any, TypeVar

from boot.checks import check_options
from boot.metrics.registry import metrics_of
from boot_config.analysis import CiSettings, DiffSettings, RankSettings
from boot_config.errors import InputError, suggestion
from boot_config.metrics import MetricSettings
from boot_config.options import Settings, as_list, needs_no_quotes, respell
from boot_config.output import SummaryOutputSettings

MAX_PLAN_BYTES = 10_000_000
# Options that change no result.
PLACEMENT = {"threads", "cluster"}
# Format -> how its file's name ends. None of these is ever read as a score table.
_SUFFIXES = {"latex": ".tex", "markdown": ".md", "methods": ".methods.md"}

AnySettings = TypeVar("AnySettings", bound=Settings)
COMMANDS: Mapping[str, type[CiSettings]] = {
    "ci": CiSettings,
    "diff": DiffSettings,
    "rank": RankSettings,
}
MAX_NAME_BYTES = 150  # leaves room for suffixes within the usual limit of 255

OPTIONS = tuple({key: None for kind in COMMANDS.values() for key in kind.model_fields})
_JOB_ONLY = ("name", "plot", "plot_kind")
_MISPLACED = {
    "out_dir": "it holds for the whole plan. Move it above the first [[job]]",
    **dict.fromkeys(_JOB_ONLY, "it belongs to one job. Put a line [[job]] above it"),
    "out": "each job writes <out_dir>/<name>.csv. Set out_dir and name instead",
    "save_replicates": "a plan stores summaries only. Use the command's --save-replicates",
    "quiet": "it is an option of the run. Use boot run --quiet",
}
_OUTPUT_OPTIONS = [key for key in SummaryOutputSettings.model_fields if key not in _MISPLACED]
INHERITED = ("command", "data", *OPTIONS, *_OUTPUT_OPTIONS)
PLAN_KEYS = ("job", "out_dir", "description", *INHERITED)
JOB_KEYS = (*_JOB_ONLY, "description", *INHERITED)
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)


@dataclass(frozen=True)
class Job:
    """One analysis."""

    name: str
    command: str
    description: str
    # Files and folders, as the plan spells them, with wildcards expanded.
    data: tuple[str, ...]
    # Option -> a further file that is read, such as the labels, as the plan spells it.
    paths: Mapping[str, str]
    settings: CiSettings
    # File name -> the figure or paper table that it holds.
    documents: Mapping[str, SummaryOutputSettings]
    # All that the plan says of the job, inherited keys included.
    keys: Mapping[str, Any]

    @property
    def file_name(self) -> str:
        return f"{self.name}.csv"

    @property
    def sources(self) -> tuple[str, ...]:
        return (*self.data, *self.paths.values())

    @property
    def options(self) -> dict[str, Any]:
        """Every option that can change the result, with the defaults filled in."""
        return self.settings.model_dump(mode="json", exclude=PLACEMENT) | dict(self.paths)

    @property
    def outputs(self) -> dict[str, str]:
        """The name of each file that the job writes, and the key that gives it that name."""
        named = {name: "plot" if doc.plot else "name" for name, doc in self.documents.items()}
        return {self.file_name: "name", **named}


@dataclass(frozen=True)
class Plan:
    """A checked plan. `path` and `out_dir` are absolute."""

    path: Path
    sha256: str
    description: str
    out_dir: Path
    jobs: tuple[Job, ...]

    def locate(self, written: str) -> Path:
        """Where a path in the plan points."""
        return _locate(self.path, written)

    def place(self, job: Job, key: str) -> str:
        """The start of a message about one of a job's keys."""
        return f"{self.path}: job {job.name!r}: key {key!r}"


def load_plan(path: Path, overrides: Mapping[str, Any] | None = None) -> Plan:
    """Read a plan and check all that can be checked without its tables.

    `overrides` are options that hold for every job, whatever the plan says.
    """
    with _place(str(path)):
        content = _read(path)
        top = _known_keys(_parse(content), PLAN_KEYS)
        tables = top.get("job")
        if not tables or not isinstance(tables, list) or {type(t) for t in tables} != {dict}:
            raise InputError("no jobs. Begin each with a line [[job]], in double brackets.")
        absolute = path.parent.resolve() / path.name
        out_dir = _locate(absolute, _path_of("out_dir", top.get("out_dir", f"{path.stem}_results")))
        jobs = []
        for number, table in enumerate(tables, start=1):
            name = table.get("name")
            with _place(f"job {name!r}" if name and isinstance(name, str) else f"job {number}"):
                jobs.append(_job(table | dict(overrides or {}), top, absolute, out_dir))
        _refuse_shared_names(jobs)
        # Above all a requirement must not go unheeded. A label that nothing reads does no harm.
        heeded = {*PLACEMENT, "label"}.union(*(job.keys for job in jobs))
        for key in top:
            if key in OPTIONS and key not in heeded:
                raise InputError(f"key {key!r} applies to none of the jobs. Remove it.")
        return Plan(
            path=absolute,
            sha256=hashlib.sha256(content).hexdigest(),
            description=_text_of("description", top.get("description", "")),
            out_dir=out_dir,
            jobs=tuple(jobs),
        )


def as_keys(error: InputError) -> str:
    """The settings speak of --an-option, where a plan has an_option."""

    def spell(name: str, value: str | None) -> str | None:
        if name not in JOB_KEYS:
            return None
        if value is None:
            return repr(name)
        if not needs_no_quotes(value):
            value = json.dumps(value.strip("'"), ensure_ascii=False)
        return f"{name} = {value}"

    return respell(str(error), spell)


@contextmanager
def _place(place: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def _locate(plan: Path, written: str) -> Path:
    return Path(os.path.normpath(plan.parent / os.path.expanduser(written)))  # noqa: PTH111


def _read(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_PLAN_BYTES + 1)
    except OSError as error:
        raise InputError(f"{error.strerror}. Give the path of a plan, a TOML file.") from None
    if len(content) > MAX_PLAN_BYTES:
        raise InputError(f"larger than {MAX_PLAN_BYTES:,} bytes. Give a plan, a TOML file.")
    return content


def _parse(content: bytes) -> dict[str, Any]:
    try:
        return tomllib.loads(content.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise InputError("not UTF-8 text, which TOML requires. Save the plan as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"not valid TOML: {error}. Text needs straight quotes, and a path with backslashes "
            "needs 'single' ones."
        ) from None


def _job(table: Mapping[str, Any], top: Mapping[str, Any], plan: Path, out_dir: Path) -> Job:
    job_keys = _known_keys(table, JOB_KEYS)
    values = {key: top[key] for key in INHERITED if key in top} | job_keys
    for key, example in (("name", "auc"), ("command", "ci"), ("data", "draws")):
        if values.get(key, []) == []:
            raise InputError(f'key {key!r} is missing. Add a line such as {key} = "{example}".')
    command = _text_of("command", values["command"])
    if command not in COMMANDS:
        raise InputError(f"key 'command' is {command!r}: choose from {', '.join(COMMANDS)}.")
    kind = COMMANDS[command]
    for key in sorted(job_keys.keys() & set(OPTIONS) - kind.model_fields.keys()):
        takers = [name for name, other in COMMANDS.items() if key in other.model_fields]
        raise InputError(f"key {key!r} applies to {takers[0]}, not to {command}. Remove it.")
    unused = _unused_options(kind, values) - job_keys.keys()
    values = {key: value for key, value in values.items() if key not in unused}
    if "cluster" in values:
        _text_of("cluster", values["cluster"])
    name = _file_name_of("name", values["name"])
    settings = _settings(kind, values)
    paths = {key: _path_of(key, values[key]) for key, value in settings if isinstance(value, Path)}
    located = {key: _locate(plan, path) for key, path in paths.items()}
    return Job(
        name=name,
        command=command,
        description=_text_of("description", job_keys.get("description", "")),
        data=tuple(
            match
            for entry in as_list(values["data"])
            for match in _expanded(_path_of("data", entry), plan, out_dir)
        ),
        paths=paths,
        settings=settings.model_copy(update=located),
        documents=_documents(name, values),
        keys={key: value for key, value in values.items() if key not in {"name", *PLACEMENT}},
    )


def _expanded(entry: str, plan: Path, out_dir: Path) -> list[str]:
    """Expand wildcards as a shell does. A pattern that matches nothing stays as it is."""
    if os.path.lexists(_locate(plan, entry)):
        return [entry]
    found = glob.glob(os.path.expanduser(entry), root_dir=plan.parent)  # noqa: PTH111, PTH207
    matches = [match for match in found if _locate(plan, match) not in (plan, out_dir)]
    return sorted(Path(match).as_posix() for match in matches) or [entry]


def _documents(name: str, values: Mapping[str, Any]) -> dict[str, SummaryOutputSettings]:
    """Return the settings of a figure for each `plot`, and of a text for each `format`."""
    plots, kinds, formats = (as_list(values.get(key)) for key in ("plot", "plot_kind", "format"))
    if kinds and len(kinds) != len(plots) and not (plots and len(kinds) == 1):
        raise InputError(
            "key 'plot_kind' needs a file in 'plot' for each kind, as in "
            'plot = ["forest.pdf", "roc.pdf"] with plot_kind = ["forest", "roc"].'
        )
    files = [
        (_file_name_of("plot", plot), {"plot": plot, "plot_kind": kind})
        for plot, kind in zip(plots, cycle(kinds or [None]))
    ]
    for format in formats:
        if _text_of("format", format) not in _SUFFIXES:
            raise InputError(f"key 'format' is {format!r}: choose from {', '.join(_SUFFIXES)}.")
        files.append((name + _SUFFIXES[format], {"format": format}))
    if len(set(plots)) < len(plots):
        raise InputError("key 'plot' names one file twice. Rename one of them.")
    shared = {key: values[key] for key in values.keys() - {"plot", "plot_kind", "format"}}
    return {file: _settings(SummaryOutputSettings, shared | keys) for file, keys in files}


def _settings(kind: type[AnySettings], values: Mapping[str, Any]) -> AnySettings:
    try:
        settings = kind(**{key: value for key, value in values.items() if key in kind.model_fields})
        check_options(settings)
        return settings
    except InputError as error:
        message = as_keys(error)
        raise InputError(f"key {message}" if message.startswith("'") else message) from None


def _refuse_shared_names(jobs: list[Job]) -> None:
    first: dict[str, tuple[Job, str]] = {}
    for job in jobs:
        for name, key in job.outputs.items():
            other, its_name = first.setdefault(_casefolded(name), (job, name))
            if other is not job or its_name != name:
                where = "" if its_name == name else " on Windows and macOS"
                raise InputError(
                    f"job {job.name!r}: key {key!r}: an earlier job, {other.name!r}, would write "
                    f"the same file{where}. Rename one of them."
                )


def _known_keys(table: Mapping[str, Any], known: tuple[str, ...]) -> dict[str, Any]:
    """Spell keys with underscores, and refuse those that have no meaning here."""
    values: dict[str, Any] = {}
    for written, value in table.items():
        key = written.replace("-", "_")
        if key not in known and key in _MISPLACED:
            raise InputError(f"key {written!r} cannot stand here: {_MISPLACED[key]}.")
        if key not in known:
            hint = suggestion(key, known) or f" Keys are the options of {', '.join(COMMANDS)}."
            raise InputError(f"unknown key {written!r}.{hint}")
        if key in values:
            raise InputError(f"key {key!r} is given twice, with - and with _. Keep one.")
        values[key] = value
    return values


def _unused_options(kind: type[CiSettings], values: Mapping[str, Any]) -> set[str]:
    """Return the options that a job with these keys has no use for, and so does not inherit."""
    job = kind.model_construct(against=values.get("against"))
    unused = set(OPTIONS) - kind.model_fields.keys()
    if not job.hypothesis:
        unused |= {"margin", "require", "simultaneous"}
    if not job.compares_scores:
        unused.add("unpaired")
    # A fault in the metric is told when the job's settings are checked.
    with suppress(InputError):
        metrics = metrics_of(MetricSettings(metric=values.get("metric", "auc")))
        if not any(metric.reads_label for metric in metrics):
            unused |= {"label", "labels"}
        if not any(metric.reads == "decisions" for metric in metrics):
            unused.add("threshold")
    return unused


def _text_of(key: str, value: object) -> str:
    if not isinstance(value, str):
        raise InputError(f"key {key!r} is {value}: give text in quotes.")
    return value


def _path_of(key: str, value: object) -> str:
    text = _text_of(key, value)
    if not text.strip() or re.search(r"[\x00-\x1f]", text):
        raise InputError(
            f"key {key!r} is {text!r}: give a path, in 'single' quotes if it has backslashes."
        )
    return text


def _file_name_of(key: str, value: object) -> str:
    """Check the name of a file in out_dir, which must be valid on every system."""
    name = _text_of(key, value)
    if (
        not name
        or name != name.strip()
        or name.startswith(".")
        or not name.isprintable()
        or re.search(r'[<>:"/\\|?*]', name)
        or _WINDOWS_DEVICE.fullmatch(name)
    ):
        raise InputError(
            f"key {key!r} must be a plain file name, since it names a file in out_dir. "
            "Use letters, digits, _ and -."
        )
    if len(name.encode()) > MAX_NAME_BYTES:
        raise InputError(f"key {key!r} is longer than {MAX_NAME_BYTES} bytes. Shorten it.")
    return name


def _casefolded(name: str) -> str:
    """Return a form that is the same for names that are one file on Windows or macOS."""
    return unicodedata.normalize("NFC", name).casefold()
