"""The entry point prepares the process, and turns every way to stop into an exit code."""

import atexit
import gc
import io
import os
import signal
import sys
import traceback
from types import FrameType
from typing import NoReturn

from boot.parallel.machine import fit_address_space
from boot_cli.exits import Stopped, failure_code, failure_text, version_text
from boot_cli.output import terminal


def main() -> NoReturn:
    # Loading the numerical libraries makes many objects that live to the end. Searching them for
    # cycles again and again would be a good part of a short run.
    gc.set_threshold(400_000)
    # A long run must not wait as long again: finished figures are cycles, and large.
    gc.callbacks.append(lambda *_: gc.set_threshold(100_000))
    # Python searches all objects for cycles once more as it ends, unless they are frozen.
    atexit.register(gc.freeze)
    # Nothing here multiplies large matrices, and OpenBLAS's idle threads spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Finding pydantic's plugins means reading every installed package's metadata.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")
    # Meant for debugging other programs: the kernels hold machine instructions, not only Python.
    os.environ.pop("NUMBA_DISABLE_JIT", None)
    # A daemon may start us with these closed.
    sys.stdout = sys.stdout or io.TextIOWrapper(io.BytesIO())
    sys.stderr = sys.stderr or io.TextIOWrapper(io.BytesIO())
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        # A signal that the caller has us ignore, as `nohup` does, stays ignored.
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) != signal.SIG_IGN:
            signal.signal(getattr(signal, name), _stop)
    sys.exit(run())


def run(arguments: list[str] | None = None) -> int:
    """Run a command line, by default the process's own, and return its exit code.

    Only the process's own has its wildcards expanded on Windows, whose shells leave them alone.
    """
    words = sys.argv[1:] if arguments is None else arguments
    try:
        if arguments is None:
            fit_address_space()
        return _run_and_ask(arguments, words)
    except Stopped as stop:
        terminal.note(f"Stopped by {stop.signal.name}.")
        return 128 + stop.signal
    except Exception as error:
        text = failure_text(error)
        terminal.note(
            f"Error: {text}"
            if text
            else f"{traceback.format_exc()}\nThis is a bug in {version_text()}, not a fault in "
            "your input. Please report it, with the command and the lines above."
        )
        return failure_code(error)


def _run_and_ask(arguments: list[str] | None, words: list[str]) -> int:
    """Run a command. In a terminal, ask what it leaves open, and run it again with each answer."""
    # These come only now, so that `main` has prepared the process for their imports too.
    from boot_cli import asking
    from boot_cli.parsing import dispatch
    from boot_config.questions import OpenQuestions

    has_asked = False
    while True:
        try:
            code = dispatch(arguments, words)
            break
        except OpenQuestions as error:
            # A plan runs unattended, and keeps its options in a file.
            if words[0] == "run":
                raise
            if not asking.can_ask():
                raise asking.with_certain_command(error, words) from None
            if (answer := asking.ask_first(error, with_background=not has_asked)) is None:
                raise
        has_asked, words = True, asking.with_answer(words, answer)
        if arguments is None:
            sys.argv[1:] = words
        else:
            arguments = words
    if has_asked:
        terminal.note(f"Next time, run: {asking.command_line(['boot', *words])}")
    return code


def _stop(number: int, frame: FrameType | None) -> NoReturn:
    # Whoever insists with a second signal does not have to wait for the cleaning up.
    signal.signal(number, signal.SIG_DFL)
    raise Stopped(number)
