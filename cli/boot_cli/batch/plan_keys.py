"""Which keys a plan has, where each may stand, and the checks of those that are no options."""

import re
import unicodedata
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from boot.metrics.registry import metrics_of
from boot_config.analysis import CiSettings, DiffSettings, RankSettings
from boot_config.errors import InputError, suggestion
from boot_config.metrics import MetricSettings
from boot_config.output import SummaryOutputSettings

COMMANDS: Mapping[str, type[CiSettings]] = {
    "ci": CiSettings,
    "diff": DiffSettings,
    "rank": RankSettings,
}
MAX_NAME_BYTES = 150  # leaves room for suffixes within the usual limit of 255

OPTIONS = tuple({key: None for kind in COMMANDS.values() for key in kind.model_fields})
_OWN = ("name", "plot", "plot_kind")
_MISPLACED = {
    "out_dir": "it holds for the whole plan. Move it above the first [[job]]",
    **dict.fromkeys(_OWN, "it belongs to one job. Put a line [[job]] above it"),
    "out": "each job writes <out_dir>/<name>.csv. Set out_dir and name instead",
    "save_replicates": "a plan stores summaries only. Use the command's --save-replicates",
    "quiet": "it is an option of the run. Use boot run --quiet",
}
_OUTPUT_OPTIONS = [key for key in SummaryOutputSettings.model_fields if key not in _MISPLACED]
INHERITED = ("command", "data", *OPTIONS, *_OUTPUT_OPTIONS)
PLAN_KEYS = ("job", "out_dir", "description", *INHERITED)
JOB_KEYS = (*_OWN, "description", *INHERITED)
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)


def known_keys(table: Mapping[str, Any], known: tuple[str, ...]) -> dict[str, Any]:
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


def idle_options(kind: type[CiSettings], values: Mapping[str, Any]) -> set[str]:
    """The options that a job with these keys has no use for, and so does not inherit."""
    job = kind.model_construct(against=values.get("against"))
    idle = set(OPTIONS) - kind.model_fields.keys()
    if not job.hypothesis:
        idle |= {"margin", "require", "simultaneous"}
    if not job.compares_scores:
        idle.add("unpaired")
    # A fault in the metric is told when the job's settings are checked.
    with suppress(InputError):
        metrics = metrics_of(MetricSettings(metric=values.get("metric", "auc")))
        if not any(metric.reads_label for metric in metrics):
            idle |= {"label", "labels"}
        if not any(metric.reads == "decisions" for metric in metrics):
            idle.add("threshold")
    return idle


def text_of(key: str, value: object) -> str:
    if not isinstance(value, str):
        raise InputError(f"key {key!r} is {value}: give text in quotes.")
    return value


def path_of(key: str, value: object) -> str:
    text = text_of(key, value)
    if not text.strip() or re.search(r"[\x00-\x1f]", text):
        raise InputError(
            f"key {key!r} is {text!r}: give a path, in 'single' quotes if it has backslashes."
        )
    return text


def file_name_of(key: str, value: object) -> str:
    """The name of a file in out_dir, which must be one on every system."""
    name = text_of(key, value)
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


def folded(name: str) -> str:
    """Names with the same folded form are one file on Windows or macOS."""
    return unicodedata.normalize("NFC", name).casefold()
