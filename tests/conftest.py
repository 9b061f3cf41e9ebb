import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

# The same examples on every run, and no deadline: a first call may compile a kernel.
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")

PROJECT = Path(__file__).resolve().parents[1]


@pytest.fixture(scope="session")
def project():
    return PROJECT


@pytest.fixture(scope="session")
def public_data():
    """Path of a public data set's CSV, by name. They are kept outside the project."""

    def find(name):
        path = PROJECT.parent / "shared" / "data" / name / f"{name}.csv"
        if not path.exists():
            pytest.skip(f"the public data set {name} is not in ../shared/data")
        return path

    return find


@pytest.fixture
def run_boot(tmp_path):
    """Run `boot` as a real process, in an empty folder unless `cwd` says otherwise."""

    def run(*arguments, cwd=tmp_path, env=None):
        return subprocess.run(
            [sys.executable, "-P", "-m", "boot_cli", *map(str, arguments)],
            cwd=cwd,
            env={**os.environ, **(env or {})},
            capture_output=True,
            encoding="utf-8",
            check=False,
        )

    return run
