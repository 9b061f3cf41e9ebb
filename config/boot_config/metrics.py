"""These options choose the statistic. `boot.metrics` knows the metrics that they can name."""

import math
from collections.abc import Callable, Sequence
from typing import Annotated, Any, Literal

from pydantic import Field, PlainSerializer, PlainValidator

from boot_config.options import COMMA_LIST, Real, Settings, as_list, derived

# It is called as f(y_true, y_pred), with `sample_weight` if it uses that.
MetricFunction = Callable[..., Any]


def _metric_names(given: Sequence[Any]) -> object:
    """A lone name stays plain text, as stored options and the names of files have it."""
    metrics = {}
    for metric in given or [""]:
        spelled = metric.strip().lower() if isinstance(metric, str) else metric
        metrics[spelled if isinstance(spelled, str) else id(spelled)] = spelled
    first, *others = metrics.values()
    return first if isinstance(first, str) and not others else (first, *others)


def _range_text(given: object) -> str | None:
    text = ",".join(str(part) for part in as_list(given)).replace(" ", "").lower()
    if text in ("", "none"):
        return text or None
    try:
        low, high = map(float, text.split(","))
    except ValueError:
        low = high = math.nan
    if not low < high:
        raise ValueError("give the lowest and the highest possible value, such as 0,100, or none")
    return f"{low:.15g},{high:.15g}"


class MetricSettings(Settings):
    """These options say which statistic to compute."""

    metric: Annotated[
        Sequence[str | MetricFunction],
        PlainValidator(_metric_names),
        COMMA_LIST,
        PlainSerializer(lambda metric: metric),
    ] = Field(
        default="auc",
        title="NAMES",
        description="What to measure, such as auc, accuracy, f1, rmse or mean. It may be a list.",
    )
    threshold: Real | None = Field(
        default=None,
        title="X",
        description="For accuracy, f1 and the like: a score of X or more is positive.",
    )
    average: Literal["pooled", "runs"] | None = Field(
        default=None,
        description="Pool all rows, or average each run's own metric. The design sets the default.",
    )
    range: Annotated[str | Sequence[float] | None, PlainValidator(_range_text)] = Field(
        default=None,
        title="LOW,HIGH",
        description=(
            "The values that the scores of a mean can take, or none. Scores that all lie between 0 "
            "and 1 take those limits by default."
        ),
    )

    @derived
    def value_range(self) -> tuple[float, float]:
        """The limits that --range gives."""
        if self.range in (None, "none"):
            return -math.inf, math.inf
        low, high = map(float, str(self.range).split(","))
        return low, high
