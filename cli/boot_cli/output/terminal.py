"""This module prints. Results go to standard output, and all else to standard error.

No text is ever read as markup, and control characters are spelled out.
"""

import errno
import os
import re
import shutil
import sys
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import takewhile
from typing import TextIO

from boot.kernels.listeners import on_compile
from boot.parallel.workers import Progress
from boot.report.cells import Frame, cell_text, columns_of, harmless, is_numeric
from boot.report.grid import Column, Painter, grid_lines, wrap

# Work that is over sooner than this, in seconds, shows no bar.
_PATIENCE = 0.5
COMPILING = "Compiling for this machine. Later runs reuse the result."
_ESCAPES = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")
_PLAIN_SIGNS = str.maketrans(
    {"−": "-", "–": "-", "─": "-", "×": "x", "·": "|", "…": "...", "±": "+/-"}
    | {"ρ": "rho", "σ": "sigma", "²": "^2", "ⁿ": "^n"}
)


def width() -> int:
    """Return the terminal's width, or COLUMNS, or 80 in a pipe."""
    return max(shutil.get_terminal_size().columns, 40)


def showable(text: str, stream: TextIO | None = None) -> str:
    """Make a line safe to show on the stream, which is standard output by default."""
    text = harmless(text)
    if text.isascii():
        return text
    encoding = (stream or sys.stdout).encoding or "utf-8"
    if not encoding.lower().startswith("utf"):
        text = text.translate(_PLAIN_SIGNS)
    return text.encode(encoding, "backslashreplace").decode(encoding)


def note(text: str) -> None:
    """Tell the user something on standard error. Lines stay whole, so paths can be copied."""
    lines = [showable(line, sys.stderr) for line in text.split("\n")]
    _write(sys.stderr, "\n".join(lines) + "\n")


def say(text: str = "", *, style: str = "", indent: str = "") -> None:
    """Print a paragraph on standard output; `indent` starts each continued line."""
    lines = []
    for line in map(showable, text.split("\n")):
        # A path stays whole however long it is, so that it can be copied.
        lines += wrap(line, width(), indent, whole_words=os.sep in line)
    if style:
        lines = [painter()(line, style) for line in lines]
    show_lines(lines)


def emit(document: str) -> None:
    """Print CSV, JSON, Markdown or LaTeX: as UTF-8, unless a terminal is to show it."""
    if sys.stdout.isatty():
        _write(sys.stdout, "\n".join(map(showable, document.split("\n"))))
        return
    # A pipe often ends in a terminal too.
    document = _ESCAPES.sub(lambda match: harmless(match[0]), document)
    with _unless_closed(sys.stdout):
        sys.stdout.flush()
        sys.stdout.buffer.write(document.encode("utf-8", "backslashreplace"))
        sys.stdout.buffer.flush()


def show_columns(columns: Sequence[Column], *, keys: int) -> None:
    """Print a table of cells that are `showable`; its first `keys` columns name the rows."""
    show_lines(grid_lines(columns, width(), keys=keys, paint=painter(), rule=showable("─")))


def show_lines(lines: Iterable[str]) -> None:
    """Print lines that are `showable` and laid out."""
    _write(sys.stdout, "\n".join(lines) + "\n")


def show_table(
    frame: Frame,
    *,
    title: str | None = None,
    caption: str | None = None,
    digits: int = 4,
    keys: int | None = None,
) -> None:
    """Print a table on standard output. Text wraps; numbers are never cut.

    Columns that don't fit follow in a second block, beside the first `keys` columns (by default
    the text columns at the left).
    """
    columns = []
    for header, cells in columns_of(frame):
        texts = [showable(cell_text(cell, digits)) for cell in cells]
        # Text without letters, such as an interval, is kept whole like a number.
        has_words = any(character.isalpha() for text in set(texts) for character in text)
        numeric = is_numeric(cells)
        wraps = not numeric and has_words
        columns.append(Column(showable(header), texts, right=numeric, wraps=wraps))
    if keys is None:
        keys = max(len(list(takewhile(lambda column: not column.right, columns))), 1)
    if title:
        say(title, style="bold")
    if columns:
        show_columns(columns, keys=keys)
    if caption:
        say(caption)


@contextmanager
def progress_bar(description: str, quiet: bool = False) -> Iterator[Progress]:
    """Yield a function to report progress to. A bar shows on long work, on a terminal only.

    The wait for kernels that are compiled meanwhile is explained, on a terminal or not.
    """
    with ExitStack() as stack:
        if not quiet:
            stack.enter_context(on_compile(lambda: note(COMPILING)))
        is_shown = not quiet and sys.stderr.isatty()
        yield stack.enter_context(_bar(description)) if is_shown else lambda done, total: None


@contextmanager
def _bar(description: str) -> Iterator[Progress]:
    from rich import progress
    from rich.console import Console

    bar = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeRemainingColumn(),
        console=Console(stderr=True, emoji=False, markup=False, highlight=False),
        transient=True,
        redirect_stdout=False,
    )
    task = bar.add_task(showable(description, sys.stderr), total=None)
    delay = threading.Timer(_PATIENCE, bar.start)
    delay.start()
    try:
        yield lambda done, total: bar.update(task, completed=done, total=total)
    finally:
        delay.cancel()
        delay.join()
        if bar.live.is_started:
            bar.stop()


def painter() -> Painter:
    if sys.stdout.isatty():
        from rich.console import Console
        from rich.style import Style

        console = Console()
        if console.color_system and not (console.no_color or console.legacy_windows):
            return lambda text, style: Style.parse(style).render(text)
    return lambda text, style: text


def _write(stream: TextIO, text: str) -> None:
    with _unless_closed(stream):
        stream.write(text)
        stream.flush()


@contextmanager
def _unless_closed(stream: TextIO) -> Iterator[None]:
    """A reader such as `head` may leave early. The work goes on, and keeps its exit code."""
    try:
        yield
    except OSError as error:
        # Python would otherwise try the same bytes again at exit, and complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        is_closed_on_windows = sys.platform == "win32" and error.errno == errno.EINVAL
        if not (isinstance(error, BrokenPipeError) or is_closed_on_windows):
            raise OSError(error.errno, error.strerror, stream.name) from None
