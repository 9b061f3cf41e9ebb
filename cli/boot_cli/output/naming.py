"""This module names a summary's file, so that an analysis replaces its own result and no other."""

import hashlib
import json
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from boot.tables.files.finding import STANDARD_INPUT, split_suffix
from boot.tables.formats.source import open_bytes
from boot_config import defaults
from boot_config.analysis import CiSettings

_WITHOUT_EFFECT = {"threads", "cluster", "require"}
_LONGEST_NAME = 50
_STANDARD_INPUT = Path("-")


def default_csv_path(paths: Sequence[Path] | None, settings: CiSettings) -> Path:
    command = type(settings).__name__.removesuffix("Settings").lower()
    folder, parts = defaults.STUDY_FOLDER, [command, settings.method[0]]
    changed = _changed_options(settings)
    # The order counts: `diff a b` is a − b, and `diff b a` is b − a.
    inputs = list(dict.fromkeys(map(_resolved, paths or ())))
    if inputs and inputs != [_resolved(defaults.DRAWS_FOLDER)]:
        name = _name_of(inputs)
        folder, parts = defaults.OUTPUT_FOLDER, [name, *parts]
        if not _name_identifies(name, inputs):
            changed["inputs"] = inputs
    if changed:
        options = json.dumps(changed, sort_keys=True, default=_fingerprint)
        parts.append(hashlib.sha256(options.encode()).hexdigest()[:8])
    return folder / f"{'_'.join(parts)}.csv"


def _changed_options(settings: CiSettings) -> dict[str, Any]:
    """Return the options that are not at their default, so that a new option renames nothing."""
    usual = {name: field.default for name, field in type(settings).model_fields.items()}
    if settings.method[0] != defaults.METHODS[0]:
        usual["method"] = settings.method[:1]
    if settings.method[0] in defaults.STUDY_METHODS and settings.average == "pooled":
        usual["average"] = "pooled"
    if settings.interval == "percentile":
        usual["interval"] = "percentile"
    return {
        name: value
        for name, value in settings
        if name not in _WITHOUT_EFFECT and value != usual[name]
    }


def _resolved(path: Path) -> Path:
    return path if path == _STANDARD_INPUT else Path(os.path.realpath(path))


def _name_of(inputs: Sequence[Path]) -> str:
    """Name the inputs after the one file, or after the folder that holds them all."""
    if _STANDARD_INPUT in inputs:
        return "stdin"
    stem = _stem(Path(os.path.commonpath(inputs)))
    return re.sub(r"[^\w.=+-]+", "-", stem)[:_LONGEST_NAME].strip(".-") or "data"


def _stem(path: Path) -> str:
    return path.name if path.is_dir() else split_suffix(path.name)[0]


def _name_identifies(name: str, inputs: Sequence[Path]) -> bool:
    """Say whether the input is the only entry of the working folder that has this name."""
    namesakes = [
        path
        for path in Path.cwd().iterdir()
        if path.name.casefold().startswith(name.casefold())
        and _stem(path).casefold() == name.casefold()
    ]
    return namesakes == inputs


def _fingerprint(path: Path) -> str:
    """Identify standard input by its content, and a file by its path from the working folder.

    The path is relative, so that a project keeps its names when it is moved or cloned.
    """
    if path == _STANDARD_INPUT:
        with open_bytes(STANDARD_INPUT) as stream:
            return hashlib.sha256(stream.read()).hexdigest()
    # Windows has no relative path from one drive to another.
    is_reachable = path.absolute().drive == Path.cwd().drive
    return (Path(os.path.relpath(path)) if is_reachable else path).as_posix()
