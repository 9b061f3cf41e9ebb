"""What a command needs from the tables."""

from dataclasses import replace
from typing import Any

from boot.metrics.registry import metrics_of
from boot_config.tables import Needs


def needs_of(settings: Any) -> Needs:
    if not hasattr(settings, "metric"):
        return Needs()
    metrics = metrics_of(settings)
    targets = {each.target for each in metrics}
    if settings.threshold is not None:
        targets.add("binary")
    target: Any = next(t for t in ("real", "binary", "class", "any", "none") if t in targets)
    reads = {each.reads for each in metrics} - {"anything"}
    needs = Needs(
        target=target, predicted_classes=reads == {"decisions"} and settings.threshold is None
    )
    if hasattr(settings, "unpaired"):
        needs = replace(needs, unpaired=tuple(settings.unpaired), macro=settings.macro)
    if hasattr(settings, "pair") and getattr(settings, "names_pairs", True):
        names = [name for pair in settings.named_pairs for name in pair]
        names += [settings.baseline] if settings.baseline else []
        return replace(
            needs,
            scores=tuple(dict.fromkeys(names)),
            usual_scores=bool(settings.baseline or settings.all_pairs),
            pair=settings._takes_usual_pair,
            every_score=settings.all_pairs,
        )
    return replace(needs, every_score=getattr(settings, "ranks_scores", False))
