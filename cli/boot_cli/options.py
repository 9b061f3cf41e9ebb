"""This module builds a command's options and help from the settings classes."""

import functools
import inspect
from collections.abc import Callable, Collection, Mapping, Sequence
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


# What -h lists. It lists all the options of a command that has no entry here.
_READING = "metric run item label score cluster_by by"
_COMMON_OPTIONS = {
    "ci": f"{_READING} where level out format plot",
    "diff": f"pair {_READING} margin require out plot",
    "rank": f"{_READING} better where out format plot",
    "inspect": "run item label labels score by where drop_missing out format",
    "power": "detect margin require runs items pair metric run item label score plot",
    "coverage": "runs items studies labels like where metric method level seed out plot",
    "bagging-demo": "trees train_size sets noise slope data label ignore item seed out plot",
}
_COLUMN_OPTIONS = (
    *("run", "item", "label", "labels", "positive", "score", "flip", "weight", "no_weight"),
    *("no_item", "cluster_by", "time", "no_time", "multilabel", "denominator", "event"),
)

# A section of the help is a list of terms, each with its explanation.
Section = list[tuple[str, str]]


class SectionedCommand(TyperCommand):
    """A command whose -h lists the common options, and whose --help sorts all under headings.

    Typer's own panels need its rich formatter, which makes --help take 40% longer.
    """

    _is_brief = False

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        self._is_brief = "--help" not in args and self.name in _COMMON_OPTIONS
        return super().parse_args(ctx, args)

    def format_options(self, ctx: Any, formatter: Any) -> None:
        arguments: Section = []
        options = {}
        for parameter in self.get_params(ctx):
            record = parameter.get_help_record(ctx)
            if record and parameter.param_type_name == "argument":
                arguments.append((record[0].split()[0], record[1]))
            elif record:
                options[parameter.name or ""] = record
        if self._is_brief:
            common = [options[name] for name in _COMMON_OPTIONS[self.name or ""].split()]
            sections = {"Common options": common}
        else:
            sections = _all_sections(options)
        for heading, section in {"Arguments": arguments, **sections}.items():
            if section:
                with formatter.section(heading):
                    formatter.write_dl(section, col_max=24)
        if self._is_brief:
            formatter.write_paragraph()
            formatter.write_text(f"For all {len(options) - 1} options: boot {self.name} --help")


def _all_sections(options: Mapping[str, tuple[str, str]]) -> dict[str, Section]:
    """Sort a command's options under headings, and list the metrics and methods that it takes."""
    # An option stands under the last heading that has it.
    headings: dict[str, Collection[str]] = {
        "Options": options.keys(),
        "Comparison and verdict": _fields(PairSettings, VerdictSettings)
        - _fields(SamplingSettings),
        "Statistic and method": _fields(MetricSettings) | {"method", "interval", "exact"},
        "Design": _fields(SamplingSettings) - _fields(StatisticSettings),
        "Resampling": _fields(RandomSettings, ClusterSettings),
        "Columns": _COLUMN_OPTIONS,
        "Groups, rows and layout": _fields(TableSettings).difference(_COLUMN_OPTIONS),
        "Files": _fields(FormatSettings),
        "Output": _fields(SummaryOutputSettings) | {"help"},
    }
    heading_of = {name: heading for heading, names in headings.items() for name in names}
    sections: dict[str, Section] = {heading: [] for heading in headings}
    for name, record in options.items():
        sections[heading_of[name]].append(record)
    # The registries load numba, which -h should not wait for.
    if "metric" in options:
        from boot.metrics.registry import known_metrics

        sections["Metrics"] = []
        for metric in known_metrics():
            title = metric.title.format(metric.name.partition("@")[2])
            direction = f"; {metric.better} is better" if metric.better else ""
            sections["Metrics"].append((metric.name, title + direction))
    if "method" in options:
        from boot.methods.registry import known_methods

        sections["Methods"] = [(name, method.summary) for name, method in known_methods().items()]
    return sections


def _fields(*classes: type[Settings]) -> set[str]:
    return {name for settings in classes for name in settings.model_fields}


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
            given = {key: value for key, value in given.items() if value not in (None, False, [])}
            values[name] = settings(**given)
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
    description = field.description
    if shown_default:
        description = f"{description} Default: {shown_default}."
    option = typer.Option(
        flag(name),
        help=description,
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
