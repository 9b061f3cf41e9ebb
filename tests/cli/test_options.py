import re

import pytest

from boot.methods.registry import known_methods
from boot_cli import app


@pytest.mark.parametrize("command", ["ci", "diff"])
def test_help_explains_each_method(command, capsys):
    assert app.run([command, "--help"]) == 0
    section = capsys.readouterr().out.partition("\nMethods:\n")[2].partition("\n\n")[0]
    assert re.findall(r"^  (\S+)  +\w", section, re.MULTILINE) == list(known_methods())


@pytest.mark.parametrize("arguments", [["absent.csv"], ["a.csv", "--label", "absent"]])
def test_a_missing_file_or_column_is_refused_before_any_plotting(arguments, run_boot, tmp_path):
    (tmp_path / "a.csv").write_text("label,d,e\n0,1,2\n1,2,3\n")
    done = run_boot("diff", *arguments, "--plot", "a.png", env={"PYTHONPROFILEIMPORTTIME": "1"})
    modules = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert (done.returncode, modules & {"typer", "matplotlib"}) == (2, {"typer"})
