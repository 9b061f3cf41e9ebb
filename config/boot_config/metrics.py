"""The metrics that --metric names, and what each declares before any data are read."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Annotated, Any, Literal, Self

from pydantic import Field, PlainSerializer, PlainValidator, model_validator

from boot_config.errors import suggestion
from boot_config.options import COMMA_LIST, Real, Settings, as_list, derived

# f(y_true, y_pred, sample_weight=w)
MetricFunction = Callable[..., Any]


@dataclass(frozen=True)
class MetricSpec:
    """A metric as options, tables and captions know it."""

    name: str
    title: str
    # The module under `boot.metrics` that computes it.
    module: str
    # What it takes a score column for. Of "scores" it sees only the order.
    reads: Literal["scores", "decisions", "probabilities", "numbers", "anything"]
    # What the label column must hold. With a score per class, "binary" may have more classes.
    target: Literal["none", "binary", "class", "real", "any"]
    limits: tuple[float, float] = (0.0, 1.0)
    better: Literal["higher", "lower"] | None = "higher"
    # Why a set of rows may have no value, in words that follow "runs that have".
    undefined_with: str = "no weight"
    # The F or T after the @ of its name.
    rate: float = 0.0
    # The label of the rows that set its cut-off, and the share of them that lies past it.
    threshold_tail: tuple[bool, float] | None = None
    # For a metric that compares rows with each other: its value when all scores tie, or a bound.
    chance: float | None = None
    # Whether a row is simply a hit or a miss, and whether the metric is then a binomial share.
    counts_hits: bool = False
    is_proportion: bool = False
    # The K of pass@K, which needs all of an item's rows together.
    attempts: int = 0
    # Whether it is a mean of placements, for which DeLong's variance holds.
    has_placements: bool = False
    # For decisions from scores: this or more is positive.
    threshold: float | None = None
    function: MetricFunction | None = None
    # The roles of the further columns that it reads, each named by the option of that name.
    inputs: tuple[str, ...] = ()

    def __hash__(self) -> int:
        # Quicker than hashing every field, and a user's function may have no hash.
        return hash(self.name)

    @property
    def short_title(self) -> str:
        """For the head of a column."""
        return self.name.upper().replace("PAUC", "pAUC") if self.reads == "scores" else self.name

    @property
    def reads_label(self) -> bool:
        return self.target != "none"

    @property
    def needs_both_classes(self) -> bool:
        return self.undefined_with == _ONE_CLASS


_ONE_CLASS = "one class"
_ANY_NUMBER = -math.inf, math.inf
_LOSS: dict[str, Any] = {"limits": (0.0, math.inf), "better": "lower"}


def _ranking(name: str, title: str, module: str, **more: Any) -> MetricSpec:
    return MetricSpec(
        name, title, f"roc.{module}", "scores", "binary", undefined_with=_ONE_CLASS, **more
    )


def _decisions(name: str, title: str, target: Any, undefined_with: str, **more: Any) -> MetricSpec:
    more |= {"undefined_with": undefined_with, "counts_hits": True}
    return MetricSpec(name, title, "sums.decisions", "decisions", target, **more)


_DECLARED = (
    _ranking("auc", "AUC", "areas", chance=0.5, has_placements=True),
    _ranking("ap", "average precision", "areas", chance=0.0),
    _ranking("pauc@F", "standardised partial AUC to FPR {}", "pauc", chance=0.5),
    _ranking("tpr@F", "TPR at FPR {}", "tpr", counts_hits=True),
    _ranking("fpr@T", "FPR at TPR {}", "fpr", counts_hits=True, better="lower"),
    _ranking("eer", "equal error rate", "eer", chance=0.5, counts_hits=True, better="lower"),
    _decisions("accuracy", "accuracy", "class", "no weight", is_proportion=True),
    _decisions("balanced-accuracy", "balanced accuracy", "class", _ONE_CLASS),
    _decisions("sensitivity", "sensitivity", "binary", "no positive", is_proportion=True),
    _decisions("specificity", "specificity", "binary", "no negative", is_proportion=True),
    _decisions("precision", "precision", "binary", "no predicted positive", is_proportion=True),
    _decisions(
        "npv", "negative predictive value", "binary", "no predicted negative", is_proportion=True
    ),
    _decisions("f1", "F1", "binary", "no true or predicted positive"),
    _decisions("macro-f1", "macro-F1", "class", "no weight"),
    _decisions("mcc", "Matthews correlation", "class", _ONE_CLASS, limits=(-1.0, 1.0)),
    _decisions("kappa", "Cohen's kappa", "class", _ONE_CLASS, limits=(-1.0, 1.0)),
    MetricSpec(
        "brier", "Brier score", "sums.losses", "probabilities", "binary", (0.0, 2.0), "lower"
    ),
    MetricSpec("log-loss", "log loss", "sums.losses", "probabilities", "binary", **_LOSS),
    MetricSpec("mae", "mean absolute error", "sums.losses", "numbers", "real", **_LOSS),
    MetricSpec("rmse", "root mean squared error", "sums.losses", "numbers", "real", **_LOSS),
    MetricSpec(
        "r2", "R²", "sums.losses", "numbers", "real", (-math.inf, 1.0), "higher", "one true value"
    ),
    MetricSpec("mean", "mean", "sums.mean", "numbers", "none", _ANY_NUMBER, None),
    MetricSpec("pass@K", "pass@{}", "sums.pass_at_k", "numbers", "none", counts_hits=True),
)
_NAMES = ", ".join(each.name for each in _DECLARED)
# What other libraries call them, where spelling is no guide.
_KNOWN_AS = {"recall": "sensitivity", "ppv": "precision", "auroc": "auc", "roc_auc": "auc"}
_KNOWN_AS |= {"auprc": "ap", "average_precision": "ap", "mse": "rmse", "f1_macro": "macro-f1"}


@lru_cache
def metric_spec(text: str) -> MetricSpec:
    """The metric that a name of --metric stands for. Raises `ValueError` with the remedy."""
    name, at, written = text.strip().lower().partition("@")
    spec = next((each for each in _DECLARED if each.name.partition("@")[0] == name), None)
    if spec is None or (at and "@" not in spec.name):
        hint = suggestion(_KNOWN_AS.get(name, name), _NAMES.split(", "))
        raise ValueError(f"choose from {_NAMES}.{hint}")
    if "@" not in spec.name:
        return spec
    try:
        number = float(written)
    except ValueError:
        number = math.nan
    if spec.name.endswith("K"):
        if not (number >= 1 and number.is_integer()):
            raise ValueError(f"write {spec.name} with a whole number of samples, as in {name}@5")
        name = f"{name}@{int(number)}"
        return replace(spec, name=name, title=name, attempts=int(number))
    of_positives = spec.name.endswith("T")
    # Every curve has the height 1 at the false-positive rate 1.
    if not (0 < number < 1 or (number == 1 and name != "tpr")):
        kind, usual = ("true", 0.95) if of_positives else ("false", 0.1)
        raise ValueError(
            f"write {spec.name} with a {kind}-positive rate between 0 and 1, as in {name}@{usual}"
        )
    tail = float(f"{1 - number:.15g}") if of_positives else number
    return replace(
        spec,
        name=f"{name}@{number}",
        title=spec.title.format(number),
        rate=number,
        threshold_tail=(of_positives, tail) if tail < 1 else None,
        chance=spec.chance or number,
    )


def _spec_of(metric: str | MetricFunction) -> MetricSpec:
    if not callable(metric):
        return metric_spec(str(metric))
    # A `functools.partial` keeps its function in `func`.
    named = getattr(metric, "func", metric)
    name = getattr(named, "__name__", type(named).__name__).strip("<>")
    spec = MetricSpec(name, name, "function", "anything", "any", _ANY_NUMBER, None, "no value")
    return replace(spec, function=metric)


def _known_metrics(given: Sequence[Any]) -> Sequence[str | MetricFunction]:
    """A lone name stays plain text, as stored options and the names of files have it."""
    specs = dict.fromkeys(map(_spec_of, given or [""]))
    names = [spec.name for spec in specs]
    metrics = tuple(spec.name if spec.function is None else spec.function for spec in specs)
    for name, count in Counter(names).items():
        if count > 1:
            raise ValueError(f"two metrics are called {name}. Give each function a name of its own")
    return names[0] if len(metrics) == 1 and isinstance(metrics[0], str) else metrics


class MetricSettings(Settings):
    """The statistic."""

    metric: Annotated[
        Sequence[str | MetricFunction],
        PlainValidator(_known_metrics),
        COMMA_LIST,
        PlainSerializer(lambda metric: metric),
    ] = Field(default="auc", title="NAMES", description=f"One or more of {_NAMES}.")
    threshold: Real | None = Field(
        default=None,
        title="X",
        description="For accuracy, f1 and the like: a score of X or more is positive.",
    )
    average: Literal["pooled", "runs"] | None = Field(
        default=None,
        description="Pool all rows, or average each run's own metric. The design sets the default.",
    )

    @derived
    def metrics(self) -> tuple[MetricSpec, ...]:
        return tuple(
            replace(each, threshold=self.threshold) if each.reads == "decisions" else each
            for each in map(_spec_of, as_list(self.metric))
        )

    @property
    def reads_label(self) -> bool:
        return any(each.reads_label for each in self.metrics)

    @model_validator(mode="after")
    def _refuse_unfit_metrics(self) -> Self:
        by_target = {each.target: each.name for each in self.metrics}
        of_classes = by_target.get("binary") or by_target.get("class")
        if of_classes and "real" in by_target:
            raise ValueError(
                f"--metric {by_target['real']} reads the label as a number, and {of_classes} as a "
                "class. Ask for them in two calls."
            )
        if self.threshold is not None and all(each.threshold is None for each in self.metrics):
            raise ValueError(
                f"--threshold has no effect on {', '.join(each.name for each in self.metrics)}. "
                "Leave it out, or add a metric of decisions, such as --metric accuracy."
            )
        return self
