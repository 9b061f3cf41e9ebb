"""How often crossed-t holds the truth on studies from outside the package's simulator.

python tests/benchmarks/bench_outside.py [fresh] [metrics] [comparisons] [folds] [tuning]

All parts take about an hour of one core. Only `tuning` has settings on which the corrections were
chosen. Each part lists the designs that miss the goal. Without ../shared/data, the public tables
are left out.
"""

import sys
from collections import defaultdict
from dataclasses import replace

import numpy as np
from boot.intervals.components import Component, Variance
from boot.intervals.corrections.base import Correction

import fresh_designs
import outside_designs
from outside import SUBJECTS, measure
from populations import diverging
from timing import heading, line

STUDIES = 2000
# Where each study has many metrics, or trains models.
FEWER_STUDIES = 1500
GOAL = 93, 97.5
MOST_MISSES = 3.5
# Lower seeds were looked at while the corrections were chosen, and for comparisons this one too.
SEED = 3
LEVELS = 0.8, 0.9, 0.99


def measured(families, studies=STUDIES):
    return {
        family: [result for design in designs for result in measure(design, studies)]
        for family, designs in families.items()
    }


def spread(values):
    low, middle, high = np.percentile(values, [0, 50, 100])
    return f"{middle:.1f} ({low:.1f} to {high:.1f})"


def summary(results):
    if not results:
        return "–", "–", "–"
    tallies = [each.tally() for each in results]
    too_high, too_low, widths = zip(*tallies, strict=True)
    coverage = spread([each.coverage for each in tallies])
    return coverage, f"{max(too_high):.1f}, {max(too_low):.1f}", f"{np.median(widths):.2f}"


def report(title, families):
    heading(title, "Designs", "One score", "Misses", "Width", "Difference", "Misses", "Width")
    for family, results in families.items():
        by_subject = [[each for each in results if each.subject == own] for own in SUBJECTS]
        cells = (cell for own in by_subject for cell in summary(own))
        line(family, str(max(map(len, by_subject))), *cells)
    results = [each for own in families.values() for each in own]
    tallies = [each.tally() for each in results]
    under = sum(each.coverage < GOAL[0] for each in tallies)
    over = sum(each.coverage > GOAL[1] for each in tallies)
    print(f"\nOf {len(results)}: {under} under {GOAL[0]}%, {over} over {GOAL[1]}%.")
    for subject in SUBJECTS:
        sides = [
            side
            for result, tally in zip(results, tallies, strict=True)
            for side in tally[:2]
            if result.subject == subject
        ]
        too_many = sum(side > MOST_MISSES for side in sides)
        print(f"{subject}: {too_many} of {len(sides)} ends miss over {MOST_MISSES}%.")
    for result, tally in zip(results, tallies, strict=True):
        if tally.coverage < GOAL[0] or max(tally[:2]) > MOST_MISSES:
            print(f"- {result.design.title}, {result.metric}, {result.subject}: {tally}")
    return results


def fresh():
    results = report("Family", measured(fresh_designs.fresh(SEED)))
    heading("Level", "Coverage")
    for level in LEVELS:
        line(f"{level:.0%}", spread([each.tally(level).coverage for each in results]))


def metrics():
    by_metric = defaultdict(list)
    for family, results in measured(fresh_designs.by_metric(SEED), FEWER_STUDIES).items():
        for each in results:
            more = ", several classes" if family == "Several classes" else ""
            by_metric[f"`{each.metric}`{more}"].append(each)
    report("Metric", by_metric)


def comparisons():
    report("Design", measured(fresh_designs.by_comparison(SEED + 1), FEWER_STUDIES))


def folds():
    families = measured(fresh_designs.cross_validation(), FEWER_STUDIES)
    report("--cross-validation", families)
    report(
        "--no-cross-validation", {name: [*map(undoubled, own)] for name, own in families.items()}
    )


def undoubled(result):
    def halved(variance):
        halves = (
            Component(factor, total / 2, noise / 2) for factor, total, noise in variance.components
        )
        return Variance(tuple(halves))

    return result._replace(
        rules=[replace(each, variance=halved(each.variance)) for each in result.rules]
    )


def tuning():
    """Every design, and then each correction left out where it changes the coverage most."""
    families = measured(outside_designs.tuning())
    heading("Design", "Of", "Coverage (too high, too low) × width")
    results = [each for own in families.values() for each in own]
    for each in results:
        line(each.design.title, each.subject, str(each.tally()))
    report("Family", families)
    results = [each for each in results if each.design.population is not diverging]
    heading("Correction", "Where it matters most", "With it", "Without it")
    for correction in Correction.__subclasses__():
        pairs = [
            (each, each.tally(), each.tally(without=correction))
            for each in results
            if any(isinstance(own, correction) for rule in each.rules for own in rule.corrections)
        ]
        result, full, without = max(pairs, key=lambda pair: pair[1].coverage - pair[2].coverage)
        line(
            correction.__name__, f"{result.design.title}, {result.subject}", str(full), str(without)
        )


if __name__ == "__main__":
    for part in (fresh, metrics, comparisons, folds, tuning):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
