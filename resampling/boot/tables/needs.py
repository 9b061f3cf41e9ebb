"""What a command needs from the tables is worked out here, from its settings and its metrics.

This is the one module of the reader that looks at the declarations of metrics.
"""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from boot.metrics import registry
from boot.tables.cells.words import caseless
from boot.tables.formats.source import Source
from boot_config import columns
from boot_config.analysis import CiSettings, PairSettings
from boot_config.errors import InputError
from boot_config.options import as_list, split_at
from boot_config.sampling import SamplingSettings, StatisticSettings
from boot_config.tables import TableSettings

# The roles of the further columns that a metric may read. Each is also an option.
INPUT_ROLES = ("denominator", "event")
# The first of these that some metric asks for is a reading of the label that serves them all.
_TARGETS = ("real", "binary", "ordered", "class", "any", "none")
# An implied value of these options is added to the user's, and does not give way to it.
_ADDED_TO = ("by", "repeats_over")
# For a metric of whole items, a column of such a name numbers an item's rows.
_ROW_OF_AN_ITEM = re.compile(r"(doc(ument)?|candidate|passage|item|sample|completion)_?(id|no)?")


@dataclass(frozen=True)
class Needs:
    """What a command needs from the tables, beyond the options for reading them."""

    # What the label column holds: two classes and a known positive, any or ordered classes, or
    # numbers. "any" takes what there is, and takes columns of text for predicted classes.
    target: str = "binary"
    # Whether a plain score column holds predicted classes, or a row of counts in each cell.
    predicted_classes: bool = False
    counts: bool = False
    inputs: tuple[str, ...] = ()
    # Whether an item has several rows that belong together, such as a query's candidates.
    whole_items: bool = False
    # Whether the label is a document's relevance to a query.
    judgments: bool = False
    # Whether the metric is defined on the values of all runs and tasks together.
    pools_tasks: bool = False
    # The scores that a comparison names: columns, or models.
    scores: tuple[str, ...] = ()
    # Whether --score, the default columns or all models are read besides those.
    usual_scores: bool = True
    # Whether reading is to find the two scores of a comparison: d and e, or else the only two.
    pair: bool = False
    all_pairs: bool = False
    ranks: bool = False
    # Those of "runs", "items" and "rows" that the models do not share.
    unpaired: tuple[str, ...] = ()
    # The column of tasks to average over.
    macro: str | None = None
    # What cannot do without a direction, where --better is not given.
    direction_for: str | None = None
    # A chosen metric that could be a gain or a loss.
    undirected_metric: str | None = None

    @property
    def compares(self) -> bool:
        return self.pair or self.all_pairs or self.ranks or bool(self.scores)


def needs_of(settings: TableSettings) -> Needs:
    if not isinstance(settings, StatisticSettings):
        return Needs()
    metrics = registry.metrics_of(settings)
    is_retrieval = [metric.needs_whole_items and metric.reads_label for metric in metrics]
    if settings.label_file and any(is_retrieval) and not all(is_retrieval):
        raise InputError(
            "With --labels, a metric of retrieval adds the documents that were not retrieved, "
            "which other metrics do not read. Ask for them in two calls."
        )
    targets = {str(metric.target) for metric in metrics}
    has_threshold = any(metric.threshold is not None for metric in metrics)
    if has_threshold:
        targets.add("binary")
    reads = {str(metric.reads) for metric in metrics} - {"anything"}
    needs: dict[str, Any] = {
        "target": next(target for target in _TARGETS if target in targets),
        "predicted_classes": reads == {"decisions"} and not has_threshold,
        "counts": "counts" in reads,
        "whole_items": any(metric.needs_whole_items for metric in metrics),
        "judgments": any(is_retrieval),
        "pools_tasks": any(metric.pools_tasks for metric in metrics),
        "inputs": tuple(dict.fromkeys(role for metric in metrics for role in metric.inputs)),
    }
    if isinstance(settings, SamplingSettings):
        needs.update(unpaired=tuple(settings.unpaired), macro=settings.macro)
    if isinstance(settings, CiSettings):
        needs.update(ranks=settings.ranks_scores)
        if settings.needs_direction and not settings.better:
            undirected = next((metric.name for metric in metrics if not metric.better), None)
            needs.update(direction_for=settings.needs_direction, undirected_metric=undirected)
    if isinstance(settings, PairSettings):
        named = [name for pair in settings.named_pairs for name in pair]
        if settings.baseline:
            named.append(settings.baseline)
        needs.update(
            scores=tuple(dict.fromkeys(named)),
            usual_scores=not named or bool(settings.baseline),
            # `power` and `coverage` take single scores too, so only `diff` has to find a pair.
            pair=isinstance(settings, CiSettings) and not (named or settings.all_pairs),
            all_pairs=settings.all_pairs,
        )
    return Needs(**needs)


def is_metric_open(settings: TableSettings) -> bool:
    """Whether the command takes a metric, and neither the user nor the format has chosen one."""
    return isinstance(settings, StatisticSettings) and "metric" not in settings.model_fields_set


def suitable_metrics(
    targets: Collection[str], reads: Collection[str], inputs: Collection[str], *, may_repeat: bool
) -> list[str]:
    """The metrics that can work with a label, a score and further columns of these kinds.

    `may_repeat` says whether an item may have several rows.
    """
    return [
        metric.name
        for metric in registry.known_metrics()
        if metric.target in targets and metric.reads in reads and set(metric.inputs) <= {*inputs}
        if may_repeat or not metric.needs_whole_items
    ]


def undirected_metrics() -> set[str]:
    """The metrics that could be a gain or a loss."""
    return {metric.name for metric in registry.known_metrics() if not metric.better}


def named_columns(settings: TableSettings) -> list[str]:
    """The columns to which the options give a role."""
    names = [settings.run, settings.item, settings.label, settings.weight, settings.model_column]
    names += [settings.time, settings.event, *settings.denominator, *settings.cluster_by]
    names += [*settings.score, *settings.by, *settings.repeats_over]
    for several in filter(None, (settings.run, settings.item)):
        names += split_at(",", several)
    if isinstance(settings, SamplingSettings):
        names.append(settings.macro)
    return [name for name in names if name]


def reshaping_inputs(settings: TableSettings) -> list[str]:
    """The columns that --extract splits, and the words of formulas, some of which are columns."""
    words = re.findall(r"`([^`]+)`|(\w+)", " ".join(settings.compute.values()))
    return [*settings.extract, *map("".join, words)]


def implied_options(settings: TableSettings, sources: Sequence[Source]) -> dict[str, Any]:
    """The options that the tables' format implies, as far as the user has left them open."""
    implied = sources[0].implied
    if other := next((source for source in sources if source.implied != implied), None):
        raise InputError(
            f"{sources[0].name} and {other.name} are different kinds of file, which do not make "
            "one study. Name only the files of one kind."
        )
    named = set(map(caseless, named_columns(settings))) if implied else set()
    options: dict[str, Any] = {}
    for option, value in implied.items():
        if option not in type(settings).model_fields or getattr(settings, f"no_{option}", False):
            continue
        if option not in TableSettings.model_fields:
            if option not in settings.model_fields_set:
                options[option] = value
            continue
        # A column that the user has given another role keeps that one.
        free = tuple(name for name in as_list(value) if caseless(str(name)) not in named)
        if option in _ADDED_TO:
            options[option] = (*free, *getattr(settings, option))
        elif free and not getattr(settings, option):
            options[option] = free if isinstance(value, tuple) else value
    settled = settings.model_copy(update=options) if options else settings
    return options | _options_for_whole_items(settled, sources[0].columns)


def _options_for_whole_items(settings: TableSettings, names: Sequence[str]) -> dict[str, Any]:
    """Let an item have several rows, unless an unknown column might be what tells them apart."""
    if not isinstance(settings, StatisticSettings) or settings.repeats_over:
        return {}
    if not any(metric.needs_whole_items for metric in registry.metrics_of(settings)):
        return {}
    named = {*map(caseless, [*named_columns(settings), *needs_of(settings).scores]), columns.MODEL}
    named.update(set(columns.KNOWN).difference(columns.ITEM if settings.item else ()))
    unknown = [name for name in names if caseless(name) not in named]
    numbering = [name for name in unknown if _ROW_OF_AN_ITEM.fullmatch(caseless(name))]
    if len(numbering) == 1:
        return {"repeats_over": tuple(numbering)}
    return {} if unknown else {"keep_repeats": True}
