"""Build a command's Typer options from settings classes, so that each is defined once."""

import functools
import inspect
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, get_origin

import typer
from pydantic.fields import FieldInfo
from typer.core import TyperCommand

from boot_config import defaults
from boot_config.analysis import ClusterSettings, PairSettings, RandomSettings
from boot_config.formats import FormatSettings
from boot_config.metrics import MetricSettings
from boot_config.options import Settings, as_list, choices_of, flag
from boot_config.output import SummaryOutputSettings
from boot_config.sampling import SamplingSettings, StatisticSettings
from boot_config.tables import TableSettings
from boot_config.verdicts import VerdictSettings

Paths = Annotated[
    list[Path] | None,
    typer.Argument(
        metavar="PATH",
        help=f"Files, or folders to search. By default {defaults.DRAWS_FOLDER.as_posix()}/.",
        show_default=False,
    ),
]


def _sections() -> dict[str, list[str]]:
    """The headings of --help in their order. An option stands under the last one that has it."""
    roles = ["run", "item", "label", "labels", "positive", "score", "flip", "weight"]
    roles += ["no_weight", "no_item", "cluster_by", "time", "no_time", "multilabel"]
    roles += ["denominator", "event"]

    def own(*classes: type[Settings], but: type[Settings] = Settings) -> list[str]:
        return [
            name for each in classes for name in each.model_fields if name not in but.model_fields
        ]

    return {
        "Arguments": [],
        "Options": [],
        "Comparison and verdict": own(PairSettings, VerdictSettings, but=SamplingSettings),
        "Statistic and method": [*own(MetricSettings), "method", "interval", "exact"],
        "Methods": [],
        "Design": own(SamplingSettings, but=StatisticSettings),
        "Resampling": own(RandomSettings, ClusterSettings),
        "Columns": roles,
        "Groups, rows and layout": [name for name in own(TableSettings) if name not in roles],
        "Files": own(FormatSettings),
        "Output": [*own(SummaryOutputSettings), "help"],
    }


class SectionedCommand(TyperCommand):
    """A command whose --help sorts its options under headings.

    Typer's own panels need its rich formatter, which makes --help take 40% longer.
    """

    def format_options(self, ctx: Any, formatter: Any) -> None:
        sections = _sections()
        heading_of = {name: heading for heading, names in sections.items() for name in names}
        records: dict[str, list[tuple[str, str]]] = {heading: [] for heading in sections}
        for parameter in self.get_params(ctx):
            record = parameter.get_help_record(ctx)
            if record and parameter.param_type_name == "argument":
                records["Arguments"].append((record[0].split()[0], record[1]))
            elif record:
                records[heading_of.get(parameter.name or "", "Options")].append(record)
        if any(parameter.name == "method" for parameter in self.params):
            from boot.methods.registry import known_methods

            records["Methods"] = [(name, m.summary) for name, m in known_methods().items()]
        for heading, listed in records.items():
            if listed:
                with formatter.section(heading):
                    formatter.write_dl(listed, col_max=24)


def with_settings(command: Callable[..., None]) -> Callable[..., None]:
    """Expand each parameter that is annotated with a settings class into that class's options."""
    parameters = inspect.signature(command).parameters
    classes = {
        name: parameter.annotation
        for name, parameter in parameters.items()
        if inspect.isclass(parameter.annotation) and issubclass(parameter.annotation, Settings)
    }

    @functools.wraps(command)
    def expanded(**values: Any) -> None:
        for name, settings in classes.items():
            given = {field: values.pop(field) for field in settings.model_fields}
            values[name] = settings(
                **{k: v for k, v in given.items() if v not in (None, False, [])}
            )
        # It loads numba, which --help should not wait for.
        from boot.checks import check_options

        for name in classes:
            check_options(values[name])
        command(**values)

    signature = inspect.Signature(
        [parameter for name, parameter in parameters.items() if name not in classes]
        + [
            _as_parameter(name, field)
            for settings in classes.values()
            for name, field in settings.model_fields.items()
        ]
    )
    vars(expanded)["__signature__"] = signature
    expanded.__annotations__ = {name: p.annotation for name, p in signature.parameters.items()}
    return expanded


def _as_parameter(name: str, field: FieldInfo) -> inspect.Parameter:
    """Values stay text here: the settings class converts and checks them."""
    is_switch = field.annotation is bool
    repeats = get_origin(field.annotation) in (Sequence, Mapping)
    shown_default = "" if is_switch else ",".join(map(str, as_list(field.default)))
    option = typer.Option(
        flag(name),
        help=f"{field.description} Default: {shown_default}."
        if shown_default
        else field.description,
        metavar=None if is_switch else field.title or "|".join(choices_of(field)),
        show_default=False,
    )
    kind = bool if is_switch else (list[str] if repeats else str) | None
    return inspect.Parameter(
        name,
        inspect.Parameter.KEYWORD_ONLY,
        default=False if is_switch else None,
        annotation=Annotated[kind, option],
    )
