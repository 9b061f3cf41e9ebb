"""Register the commands, and run the one that a command line names."""

from importlib import import_module
from typing import Annotated, Any

import typer

from boot_cli.exits import ExitCode, version_text
from boot_cli.options import SectionedCommand, with_settings
from boot_cli.output import terminal

COMMANDS = ("ci", "diff", "rank", "inspect", "power", "coverage", "run", "example", "bagging_demo")
# Click's class, or that of the copy of Click that newer Typers hold and do not export.
_UsageError: Any = typer.BadParameter.__base__


def dispatch(arguments: list[str] | None, words: list[str]) -> int:
    """`words` are the `arguments` or, without any, the process's own."""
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
    """Bootstrap intervals for AUC and its differences that respect runs and items."""


def _app(words: list[str]) -> typer.Typer:
    """With only the command that the words begin with, if any: each takes a while to build."""
    app = typer.Typer(
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
        epilog="To try it: boot example && boot diff",
        no_args_is_help=True,
    )
    app.callback()(_boot)
    spelled = {name.replace("_", "-"): name for name in COMMANDS}
    for word in [word for word in words[:1] if word in spelled] or spelled:
        command = getattr(import_module(f"boot_cli.commands.{spelled[word]}"), spelled[word])
        # Left to itself, Typer cuts this line short in the list of commands.
        summary = command.__doc__ and command.__doc__.splitlines()[0]
        app.command(word, cls=SectionedCommand, short_help=summary)(with_settings(command))
    return app
