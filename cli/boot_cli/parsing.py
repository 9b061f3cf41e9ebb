"""This module registers the commands, and runs the one that a command line names."""

from importlib import import_module
from typing import Annotated, Any

import typer

from boot_cli.exits import ExitCode, version_text
from boot_cli.options import SectionedCommand, with_settings
from boot_cli.output import terminal

# Each command's function, and the module of `boot_cli.commands` that holds it.
COMMANDS = {
    "ci": "analyse",
    "diff": "analyse",
    "rank": "analyse",
    "inspect": "diagnose",
    "power": "diagnose",
    "coverage": "diagnose",
    "run": "run",
    "example": "demos",
    "bagging_demo": "demos",
}
# Click's class, or that of the copy of Click that newer Typers hold and do not export.
_UsageError: Any = typer.BadParameter.__base__


def dispatch(arguments: list[str] | None, words: list[str]) -> int:
    """Run a command and return its exit code. If `arguments` is None, `words` is `sys.argv[1:]`."""
    try:
        return int(_app(words)(arguments, prog_name="boot", standalone_mode=False) or ExitCode.DONE)
    except _UsageError as error:
        command = getattr(error.ctx, "command_path", "boot")
        fault = error.format_message()
        terminal.note(f"Error: {fault}\nTry '{command} --help'." if words else fault)
        return ExitCode.BAD_INPUT


def _show_version(wanted: bool) -> None:
    if wanted:
        terminal.say(version_text())
        raise typer.Exit


def _boot(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Bootstrap confidence intervals for AUC and other metrics, and comparisons of models."""


def _app(words: list[str]) -> typer.Typer:
    """Build the application, with only the named command if any, since each takes a while."""
    app = typer.Typer(
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
        epilog="\b\nTo try it:  boot example && boot diff\nFor help:   boot diff -h",
        no_args_is_help=True,
    )
    app.callback()(_boot)
    spelled = {name.replace("_", "-"): name for name in COMMANDS}
    if words and words[0] in spelled:
        spelled = {words[0]: spelled[words[0]]}
    for word, name in spelled.items():
        command = getattr(import_module(f"boot_cli.commands.{COMMANDS[name]}"), name)
        # Left to itself, Typer cuts this line short in the list of commands.
        summary = command.__doc__ and command.__doc__.splitlines()[0]
        app.command(word, cls=SectionedCommand, short_help=summary)(with_settings(command))
    return app
