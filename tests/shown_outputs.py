"""Refresh the outputs and figures that the docs show: python tests/shown_outputs.py [PAGE ...]

A page's blocks run in order, in a folder that stands for a fresh clone:

- A block after the words "Save it as `NAME`" is written to that file.
- A `python` block is run. In an `sh` block, each line that starts with `boot` or `python` is run,
  and must exit with 0 unless it ends in a comment such as `# exits with 3`.
- A `text` block right after either shows consecutive lines of what it printed. An empty one is
  filled with all of them.
"""

import io
import os
import re
import runpy
import shlex
import shutil
import sys
import tempfile
from contextlib import ExitStack, chdir, redirect_stderr, redirect_stdout
from difflib import SequenceMatcher
from pathlib import Path
from unittest.mock import patch

from boot_cli import app
from boot_cli.output.terminal import COMPILING

PROJECT = Path(__file__).resolve().parents[1]
# These need a Dask cluster and evaluation logs, which their own tests provide.
TESTED_ELSEWHERE = ("cluster.md", "language-models.md")
PAGES = [
    "README.md",
    *sorted(f"docs/{p.name}" for p in PROJECT.glob("docs/*.md") if p.name not in TESTED_ELSEWHERE),
    "docs/maintainers/methods.md",
    "docs/maintainers/simulation.md",
]

_FILES_OF_A_CLONE = ("docs/scores.csv", "config/phase05.toml", "outputs/phase05/draws/*")
_BLOCK = re.compile(r"^```(\w*)\n(.*?)^```\n", re.DOTALL | re.MULTILINE)
_SAVE_AS = re.compile(r"[Ss]ave\s+it\s+as\s+`([^`]+)`")


def read_page(page):
    return (PROJECT / page).read_text(encoding="utf-8")


def copy_files_of_a_clone():
    for pattern in _FILES_OF_A_CLONE:
        for source in PROJECT.glob(pattern):
            target = source.relative_to(PROJECT)
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(source, target)


def run_line(line):
    if not line.startswith(("boot ", "python ")):
        return
    program, *arguments = shlex.split(line, comments=True)
    with ExitStack() as stack:
        if ">" in arguments:
            *arguments, _, name = arguments
            file = stack.enter_context(Path(name).open("w", encoding="utf-8"))
            stack.enter_context(redirect_stdout(file))
        if program == "python":
            runpy.run_path(*arguments, run_name="__main__")
            return
        code = app.run(arguments)
    expected = re.search(r"# exits with (\d+)", line)
    if code != (int(expected[1]) if expected else 0):
        raise AssertionError(f"`{line}` exited with {code}")


def run_block(language, code, names):
    """Return what a terminal of 80 columns would show."""
    screen = io.TextIOWrapper(io.BytesIO(), "utf-8", newline="\n", write_through=True)
    try:
        with redirect_stdout(screen), redirect_stderr(screen), patch.dict(os.environ, COLUMNS="80"):
            if language == "python":
                exec(code, names)
            else:
                for line in code.splitlines():
                    run_line(line)
    except AssertionError as error:
        error.add_note(screen.buffer.getvalue().decode())
        raise
    return screen.buffer.getvalue().decode().replace(f"{COMPILING}\n", "")


def excerpt(printed, shown):
    """Return the printed lines from the one most like the first shown to that like the last."""
    if not shown:
        return printed
    if f"\n{shown}" in f"\n{printed}":
        return shown
    lines, wanted = printed.splitlines(keepends=True), shown.splitlines(keepends=True)

    def closest(line, start):
        places = range(start, len(lines))
        return max(places, key=lambda place: SequenceMatcher(None, line, lines[place]).ratio())

    first = closest(wanted[0], 0)
    return "".join(lines[first : closest(wanted[-1], first) + 1])


def with_fresh_outputs(text):
    """Run a page in the working folder. Return it with the outputs that were printed now."""
    names, parts, end, printed = {}, [], 0, None
    for block in _BLOCK.finditer(text):
        language, code = block.groups()
        prose, end = text[end : block.start()], block.end()
        if language == "text" and printed is not None and not prose.strip():
            code = excerpt(printed, code)
        printed = None
        if saved := _SAVE_AS.search(prose):
            Path(saved[1]).write_text(code, encoding="utf-8")
        elif language in ("sh", "python"):
            printed = run_block(language, code, names)
        parts.append(f"{prose}```{language}\n{code}```\n")
    return "".join(parts) + text[end:]


def refresh(page):
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        copy_files_of_a_clone()
        text = with_fresh_outputs(read_page(page))
        for figure in re.findall(r'<img src="(.*?)"', text):
            shutil.copy(figure, (PROJECT / page).parent / figure)
    if text != read_page(page):
        (PROJECT / page).write_text(text, encoding="utf-8")
        print(f"Changed {page}. Check that its words still fit the output.")


if __name__ == "__main__":
    for name in sys.argv[1:] or PAGES:
        refresh(name)
