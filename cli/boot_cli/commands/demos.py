"""`boot example` and `boot bagging-demo` are there to learn from, and need no data."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from boot_cli.output import terminal
from boot_cli.output.files import prepare_matplotlib, refuse_overwriting_inputs, write_together
from boot_config import defaults
from boot_config.bagging import BaggingOutputSettings, BaggingSettings
from boot_config.errors import InputError

_README = """\
# Synthetic example study

`boot example` simulated these draw tables. Nothing in them was measured.

Each file is one run on one platform, with a row per `n_ref`, item and attack. The runs of a
platform share {items} items. In each run, each attack hits a new random {share:.0%} of them
(`label` 1); the attack `none` hits none. `d` and `e` are two detectors' scores, and higher means
attacked.

The true pooled AUCs, over new runs and new items, are the same for every attack:

{truth}
A study of this size misses them by chance, and so does about one 95% interval in twenty.
"""

Folder = Annotated[
    Path, typer.Argument(metavar="DIR", help="Where the tables go. It must hold none yet.")
]
_BAGGING_TABLES = (
    *("accuracy", "stability", "sets", "distinct", "variance"),
    *("gains", "curve", "time", "settings"),
)


def example(folder: Folder = defaults.DRAWS_FOLDER) -> None:
    """Write the draw tables of a synthetic study whose true AUCs are known."""
    import pandas as pd

    from boot.report.csv_text import csv_bytes
    from boot.report.formats import render
    from boot.simulation.example import ATTACKED_SHARE, ITEMS, RUNS, TRUE_AUC, example_draws
    from boot.tables.files.finding import find_files

    argument = "" if folder == defaults.DRAWS_FOLDER else f" {shlex.quote(str(folder))}"
    if folder.is_dir() and find_files([folder]):
        raise InputError(
            f"{folder} already holds tables, and synthetic ones must not mix with them. "
            f"Analyse them with `boot diff{argument}`, or name a new folder: boot example DIR"
        )
    truth = pd.DataFrame(
        {"platform": platform, "n_ref": n_ref, "runs": RUNS[platform], **auc}
        | {"d − e": auc["d"] - auc["e"]}
        for platform, groups in TRUE_AUC.items()
        for n_ref, auc in groups.items()
    )
    tables = {
        folder / f"synthetic_{rows.platform.iloc[0]}_run{run:02}.csv": csv_bytes(rows)
        for (_, run), rows in example_draws().groupby(["platform", "run"])
    }
    readme = folder / "README.md"
    about = _README.format(
        items=ITEMS, share=ATTACKED_SHARE, truth=render(truth, "markdown", digits=2)
    ).encode()
    refuse_overwriting_inputs([readme, *tables], [])
    if readme.is_file() and readme.read_bytes() != about:
        raise InputError(f"The example would overwrite {readme}. Name a new folder.")
    write_together({**tables, readme: about})

    terminal.say(f"Wrote {len(tables)} synthetic draw tables and a README to {folder}")
    terminal.show_table(truth, title="True AUCs, over new runs and new items", digits=2)
    terminal.say(f"Next: boot diff{argument}")


def bagging_demo(settings: BaggingSettings, output: BaggingOutputSettings) -> None:
    """Show what bootstrap aggregation fixes, and what it does not.

    Bags deep trees, stumps and a random forest on synthetic points, or on your own table.

    \b
    Examples:
      boot bagging-demo --plot bagging.png
      boot bagging-demo --data patients.csv --label outcome
    """
    paths = {name: output.out / f"{name}.csv" for name in _BAGGING_TABLES}
    refuse_overwriting_inputs(
        [*paths.values(), output.plot], [settings.data and Path(settings.data)]
    )

    from boot.bagging.api import report_on
    from boot.report.csv_text import csv_bytes
    from boot_cli.views.bagging import show_report

    with terminal.progress_bar("Growing trees", output.quiet) as progress:
        report = report_on(settings, progress)
    files = {path: csv_bytes(getattr(report, name)) for name, path in paths.items()}
    if output.plot:
        prepare_matplotlib(output.plot)
        from boot.report.plots.bagging import bagging_plot
        from boot.report.plots.style import figure_bytes

        files[output.plot] = figure_bytes(bagging_plot(report), output.plot.suffix, terminal.note)
    write_together(files)

    show_report(report)
    if not output.quiet:
        plot = f" and {output.plot}" if output.plot else ""
        terminal.note(f"Wrote {len(paths)} CSV files in {output.out}{plot}")
