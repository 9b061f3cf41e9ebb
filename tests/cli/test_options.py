import re

import pytest

from boot.methods.registry import known_methods
from boot.metrics.registry import known_metrics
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


def test_help_lists_each_metric(capsys):
    assert app.run(["diff", "--help"]) == 0
    section = capsys.readouterr().out.partition("\nMetrics:\n")[2].partition("\n\n")[0]
    listed = re.findall(r"^  (\S+)  +\w", section, re.MULTILINE)
    assert listed == [metric.name for metric in known_metrics()]


@pytest.mark.parametrize(
    "command", ["ci", "diff", "rank", "inspect", "power", "coverage", "bagging-demo"]
)
def test_short_help_has_examples_and_a_dozen_of_the_options(command, capsys):
    texts = []
    for flag in ("-h", "--help"):
        assert app.run([command, flag]) == 0
        texts.append(capsys.readouterr().out)
    common, every = (set(re.findall(r"^  (--[\w-]+)", text, re.MULTILINE)) for text in texts)
    assert common < every
    assert 10 <= len(common) <= 12
    assert f"Examples:\n    boot {command}" in texts[0]
    assert f"For all {len(every)} options: boot {command} --help" in texts[0]
