"""`boot run` carries out a plan. The work is in `boot_cli.batch`."""

from pathlib import Path
from typing import Annotated

import typer

from boot_config.run import RunSettings

PlanPath = Annotated[
    Path, typer.Argument(metavar="PLAN.toml", help="The plan to carry out.", readable=False)
]


def run(plan: PlanPath, *, options: RunSettings) -> None:
    """Run a plan's jobs, skipping those that are up to date.

    Writes a CSV file per job, manifest.json and report.html into the plan's out_dir. It is safe to
    schedule: see docs/plans.md.

    \b
    Examples:
      boot run config/phase05.toml --dry-run
      boot run config/phase05.toml
    """
    from boot_cli.batch.runner import carry_out

    raise typer.Exit(carry_out(plan, options))
