"""No plan and no manifest ends in a traceback. For a longer search, set BOOT_FUZZ_EXAMPLES."""

import json
import os
import shutil
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from boot_cli.batch.plan import JOB_KEYS, PLAN_KEYS, load_plan
from boot_config.errors import InputError
from plans import JOBS, Project, new_project

fuzzing = settings(
    max_examples=int(os.environ.get("BOOT_FUZZ_EXAMPLES", 100)),
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
WORDS = [
    "",
    "d",
    "d:e",
    "auc",
    "ci",
    "rank",
    "all",
    "a=b",
    "*",
    "~x",
    "[",
    "a.pdf",
    "latex",
    "../x",
]
SCALARS = st.sampled_from(WORDS) | st.text(max_size=5) | st.integers() | st.floats() | st.booleans()


def nested(scalars):
    keys = st.sampled_from(WORDS)
    return st.recursive(
        scalars, lambda inner: st.lists(inner) | st.dictionaries(keys, inner), max_leaves=4
    )


def toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{toml(key)} = {toml(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(toml, value)) + "]"
    return json.dumps(value, ensure_ascii=False) if isinstance(value, str | bool) else str(value)


def tables(keys):
    return st.dictionaries(st.sampled_from(keys), nested(SCALARS | st.dates()), max_size=2)


@fuzzing
@given(tables(PLAN_KEYS), tables(JOB_KEYS))
def test_any_value_of_any_key_is_taken_or_refused(tmp_path, top, job):
    job = {"name": "a", "command": "diff"} | job
    lines = [f"{key} = {toml(value)}" for key, value in ({"data": "x", "job": [job]} | top).items()]
    (tmp_path / "plan.toml").write_text("\n".join(lines), "utf-8")
    with suppress(InputError):
        [loaded] = load_plan(tmp_path / "plan.toml").jobs
        assert json.dumps(loaded.options)


@fuzzing
@given(st.integers(0, len(JOBS)), st.integers(0, 9), st.binary(max_size=4))
def test_a_damaged_plan_is_taken_or_refused(tmp_path, start, length, noise):
    content = f"data = 'draws'{JOBS}".encode()
    (tmp_path / "plan.toml").write_bytes(content[:start] + noise + content[start + length :])
    with suppress(InputError):
        assert load_plan(tmp_path / "plan.toml").jobs


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    project = new_project(tmp_path_factory.mktemp("original"))
    project.write_plan('[[job]]\nname = "gap"\ncommand = "diff"\nformat = "markdown"')
    assert project.run() == 0
    return project


def slots(node):
    """(container, key) for every value in a JSON document."""
    for key, value in node.items() if isinstance(node, dict) else enumerate(node):
        yield node, key
        if isinstance(value, dict | list):
            yield from slots(value)


@fuzzing
@given(st.data(), nested(SCALARS | st.sampled_from([None, "\ud800", "\0"])), st.booleans())
def test_any_value_in_a_manifest_is_taken_or_refused(
    original, tmp_path, capsys, data, value, fails
):
    shutil.rmtree(tmp_path / "copy", ignore_errors=True)
    project = Project(shutil.copytree(original.folder, tmp_path / "copy"))
    manifest = project.manifest
    every = list(slots(manifest))
    container, key = every[data.draw(st.integers(0, len(every) - 1))]
    container[key] = value
    (project.out / "manifest.json").write_text(json.dumps(manifest))
    if fails:
        # The stored result is then shown as an earlier one.
        project.plan.write_text(project.plan.read_text() + "\nlabel = 'absent'")
    capsys.readouterr()
    assert project.run() in (int(fails), 2)
    assert "Traceback" not in capsys.readouterr().err
    assert project.results == original.results
