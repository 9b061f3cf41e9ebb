"""How often crossed-t holds the truth on studies from outside the package's simulator.

python tests/benchmarks/bench_outside.py [fresh] [hard] [metrics] [comparisons] [folds] [tuning]

All parts take two hours or more of one core; a number among the words sets the studies of each
design. `hard` and `tuning` have the settings on which the adjustments were chosen. Without
../shared/data, the public tables are left out.
"""

import sys
from collections import defaultdict
from unittest import mock

import numpy as np

import fresh_designs
import outside_designs
from boot.intervals.adjustments import ADJUSTMENTS
from outside import SUBJECTS, measure
from populations import diverging
from timing import heading, line

STUDIES = next((int(word) for word in sys.argv[1:] if word.isdecimal()), 1000)
LEAST_COVERAGE = 93
MOST_MISSES = 3.5
MOST_POWER_LOST = 5
# Lower seeds were looked at while the adjustments were chosen.
SEED = 7
LEVELS = 0.8, 0.9, 0.99
# These designs of `tuning` each need one of the adjustments.
HARDEST = (
    *("0.002,", "logistic models' log loss, 5 × 100", "1.0% of items lost", "tpr@0.01"),
    *("shifts of sd 1, 3", "forest against tree, 10", "0.9 or 0.5, 3"),
)


def measured(families):
    return {
        family: [result for design in designs for result in measure(design, STUDIES)]
        for family, designs in families.items()
    }


def spread(values):
    low, middle, high = np.percentile(values, [0, 50, 100])
    return f"{middle:.1f} ({low:.1f} to {high:.1f})"


def cells(results):
    """Coverage, the worse side's misses and the width, and then the standard method's coverage."""
    if not results:
        return "–", "–", "–", "–"
    tallies = [result.tally() for result in results]
    standards = [tally for result in results if (tally := result.standard())]
    return (
        spread([tally.coverage for tally in tallies]),
        f"{max(max(tally[:2]) for tally in tallies):.1f}",
        f"{np.median([tally.width for tally in tallies]):.2f}",
        spread([tally.coverage for tally in standards]) if standards else "–",
    )


def powers(results):
    """Pair our power with the standard method's, where that covers and there is a difference."""
    return [
        (result, result.tally().power, standard.power)
        for result in results
        if result.subject == "difference" and abs(result.truth) > 1e-9
        if result.design.runs == 1 or result.design.runs >= 5
        if (standard := result.standard()) and standard.coverage >= LEAST_COVERAGE
    ]


def report(title, families):
    columns = "Misses", "Width", "Standard"
    heading(title, "Designs", "One score", *columns, "Difference", *columns, "Power", "Standard")
    for family, results in families.items():
        by_subject = [[r for r in results if r.subject == subject] for subject in SUBJECTS]
        pairs = [pair for _, *pair in powers(results)]
        power = [f"{value:.0f}" for value in np.mean(pairs, axis=0)] if pairs else ["–", "–"]
        designs = str(max(map(len, by_subject)))
        line(family, designs, *(cell for some in by_subject for cell in cells(some)), *power)
    results = [result for some in families.values() for result in some]
    tallies = [result.tally() for result in results]
    under = sum(tally.coverage < LEAST_COVERAGE for tally in tallies)
    print(f"\nOf {len(results)} figures, {under} cover under {LEAST_COVERAGE}%.")
    for subject in SUBJECTS:
        misses = [side for r in results if r.subject == subject for side in r.tally()[:2]]
        too_many = sum(side > MOST_MISSES for side in misses)
        print(f"{subject}: {too_many} of {len(misses)} bounds miss over {MOST_MISSES}%.")
    for result, tally in zip(results, tallies, strict=True):
        if tally.coverage < LEAST_COVERAGE or max(tally[:2]) > MOST_MISSES:
            print(f"- {result.design.title}, {result.metric}, {result.subject}: {tally}")
    print(f"Power is compared on {len(powers(results))} differences.")
    for result, ours, standard in powers(results):
        if ours < standard - MOST_POWER_LOST:
            print(f"- {result.design.title}: power {ours:.0f}% against {standard:.0f}%")
    sys.stdout.flush()
    return results


def fresh():
    results = report("Family", measured(fresh_designs.fresh(SEED)))
    heading("Level", "Coverage")
    for level in LEVELS:
        line(f"{level:.0%}", spread([result.tally(level).coverage for result in results]))


def metrics():
    by_metric = defaultdict(list)
    for family, results in measured(fresh_designs.by_metric(SEED)).items():
        for result in results:
            more = ", several classes" if family == "Several classes" else ""
            by_metric[f"`{result.metric}`{more}"].append(result)
    report("Metric", by_metric)


def comparisons():
    report("Design", measured(fresh_designs.by_comparison(SEED + 1)))


def folds():
    report("--cross-validation", measured(fresh_designs.cross_validation()))


def each_design(designs):
    results = [result for design in designs for result in measure(design, STUDIES)]
    heading("Design", "Of", "Coverage (too high, too low) × width", "Power", "Standard", "Power")
    for result in results:
        ours, standard = result.tally(), result.standard()
        theirs = (str(standard), f"{standard.power:.0f}") if standard else ("–", "–")
        line(result.design.title, result.subject, str(ours), f"{ours.power:.0f}", *theirs)
    return results


def tuning():
    each_design(design for designs in outside_designs.tuning().values() for design in designs)


def hard():
    """Designs that are hard to cover or to tell apart, and each adjustment left out of them."""
    tuned = [design for designs in outside_designs.tuning().values() for design in designs]
    chosen = [design for design in tuned if design.title.startswith(HARDEST)]
    results = each_design(
        [*outside_designs.clear_differences(), *outside_designs.hard_to_cover(), *chosen]
    )
    results = [result for result in results if result.design.population is not diverging]
    with_all = [result.tally() for result in results]
    heading("Adjustment", "Where it matters most", "With it", "Without it")
    for name in list(ADJUSTMENTS):
        others = {key: value for key, value in ADJUSTMENTS.items() if key != name}
        with mock.patch.dict(ADJUSTMENTS, others, clear=True):
            without = [result.tally() for result in results]
        gains = [
            one.coverage - other.coverage for one, other in zip(with_all, without, strict=True)
        ]
        best = int(np.argmax(gains))
        place = f"{results[best].design.title}, {results[best].subject}"
        line(name, place, str(with_all[best]), str(without[best]))


if __name__ == "__main__":
    for part in (fresh, hard, metrics, comparisons, folds, tuning):
        if part.__name__ in sys.argv[1:] or all(map(str.isdecimal, sys.argv[1:])):
            part()
