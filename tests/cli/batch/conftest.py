import pytest

from plans import new_project


@pytest.fixture
def study(tmp_path):
    """A project that has not been run."""
    return new_project(tmp_path / "study")


@pytest.fixture
def finished(study, capsys):
    """A project whose results are up to date."""
    assert study.run() == 0
    capsys.readouterr()
    return study
