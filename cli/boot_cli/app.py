"""The entry point: register the commands, and turn errors into exit codes."""

import sys
from importlib import import_module
from importlib.util import find_spec

import typer

from boot_cli.options import with_settings
from boot_config.errors import InputError

app = typer.Typer(add_completion=False, no_args_is_help=True, rich_markup_mode=None)


@app.callback()
def _boot() -> None:
    """Bootstrap intervals for AUC and its differences that respect runs and items."""


for _name in ("ci", "diff", "inspect", "power", "coverage", "run", "example", "bagging_demo"):
    if find_spec(f"boot_cli.commands.{_name}"):
        _command = getattr(import_module(f"boot_cli.commands.{_name}"), _name)
        app.command(_name.replace("_", "-"))(with_settings(_command))


def main() -> None:
    try:
        app(prog_name="boot")
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
