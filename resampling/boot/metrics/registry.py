"""Find the metrics that --metric can name, and those that it does name."""

from collections.abc import Sequence

from boot_config import metrics
from boot_config.metrics import MetricSettings, MetricSpec


def known_metrics() -> Sequence[MetricSpec]:
    return metrics._DECLARED


def metrics_of(settings: MetricSettings) -> Sequence[MetricSpec]:
    return settings.metrics
