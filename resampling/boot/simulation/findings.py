"""This module puts measured coverage into words, allowing for the simulation's own error."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Literal

from scipy.special import bdtr, bdtrc

from boot.simulation.coverage import Coverage
from boot_config.coverage import WIDTH_TOLERANCE

# An exact interval is called short in one row of a thousand, and wide in another.
_FALSE_ALARM = 0.001
# With a larger standard error, finding no fault says little.
_TELLING_SE = 0.015


def standing(row: Coverage) -> Literal["short", "wide", "level"]:
    """Say, by a binomial test, whether the coverage lies below or above the level."""
    held = round(row.coverage * row.judged) if row.judged else 0
    if bdtr(held, row.judged, row.level) < _FALSE_ALARM:
        return "short"
    if held and bdtrc(held - 1, row.judged, row.level) < _FALSE_ALARM:
        return "wide"
    return "level"


def rule_names(rows: Sequence[Coverage]) -> list[str]:
    """Name each row by its method, its interval rule or both: whatever tells them apart."""
    rules = {(row.method, row.interval) for row in rows}
    methods = {method for method, _ in rules}
    if len(rules) == len(methods):
        return [row.method for row in rows]
    return [row.interval if len(methods) == 1 else f"{row.method} ({row.interval})" for row in rows]


def findings(rows: Sequence[Coverage]) -> list[str]:
    """Return a sentence for each method and interval rule, and one on what was withheld."""
    by_rule = defaultdict(list)
    for name, row in zip(rule_names(rows), rows, strict=True):
        if not row.is_withheld:
            by_rule[name].append(row)
    sentences = [f"{name} {_finding(of_rule)}." for name, of_rule in by_rule.items()]
    if withheld := sum(row.is_withheld for row in rows):
        sentences.append(
            f"In {withheld} of {len(rows)} cases the coverage is unknown: the simulated width is "
            f"more than {WIDTH_TOLERANCE:.0%} off the real one, so those studies are not like "
            "yours. That happens with very few runs or errors, and where runs agree better than "
            "independent ones would."
        )
    return sentences


def _finding(rows: Sequence[Coverage]) -> str:
    rows = [row for row in rows if row.judged]
    if not rows:
        return "gave no interval"
    level = f"{rows[0].level * 100:g}%"
    short = [row.coverage for row in rows if standing(row) == "short"]
    wide = [row.coverage for row in rows if standing(row) == "wide"]

    def where(found: Sequence[float], extreme: str) -> str:
        count = f" in {len(found)} of {len(rows)} cases" if len(rows) > 1 else ""
        return f"{count}, {extreme if len(found) > 1 else 'at'}"

    faults = []
    if short:
        faults.append(f"falls short of {level}{where(short, 'down to')} {min(short):.1%}")
    if wide:
        faults.append(f"is wider than {level} needs{where(wide, 'up to')} {max(wide):.1%}")
    if faults:
        return "; it ".join(faults)
    extremes = min(row.coverage for row in rows), max(row.coverage for row in rows)
    span = " to ".join(dict.fromkeys(f"{share:.1%}" for share in extremes))
    if any(row.level * (1 - row.level) / row.judged > _TELLING_SE**2 for row in rows):
        return f"covers {span}, in too few studies to tell that from {level}: raise --studies"
    return f"is within chance of {level}, at {span}"
