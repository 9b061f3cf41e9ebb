"""This module explains an experiment in sentences, each chosen by the numbers that it quotes."""

import math
from itertools import pairwise

import numpy as np

from boot.bagging.experiment import SINGLE, TREE_NAMES
from boot.bagging.results import Gain, Model, Results
from boot.bagging.variance import correlation_change_p, spread_change_p

# In points of accuracy. Paired accuracies can be so alike that a test finds smaller changes, which
# nobody would feel.
_LEAST_CHANGE = 0.3
# A wider interval leaves room for a gain that matters, whatever the estimate.
_NARROW = 2.0


def explain(results: Results) -> dict[str, list[str]]:
    """Return the sentences that explain each table, by the table's name."""
    return {
        "stability": [_single_trees(results), *_against_guessing(results)],
        "gains": [_bagging(results, "deep"), _bagging(results, "stump"), *_lesson(results)],
        "accuracy": [_fit(results), *_more_trees(results)],
        "variance": [_floor(results), _forest(results)],
    }


def _single_trees(results: Results) -> str:
    deep, stump = (results.sd(name, SINGLE) for name in ("deep", "stump"))
    behind = _lead_over_stumps(results, SINGLE)
    if deep > 2 * stump and behind > 0:
        return (
            f"A deep tree is unstable (sd {deep:.2f}). A stump is stable (sd {stump:.2f}) but "
            f"biased: it is {behind:.1f} points behind."
        )
    return (
        f"A deep tree has sd {deep:.2f}. A stump has sd {stump:.2f}, and is {abs(behind):.1f} "
        f"points {'behind' if behind >= 0 else 'ahead'}."
    )


def _lead_over_stumps(results: Results, trees: int) -> float:
    return float(np.mean(results.accuracies("deep", trees) - results.accuracies("stump", trees)))


def _against_guessing(results: Results) -> list[str]:
    guessing = np.mean([trial.majority_accuracy for trial in results.trials])
    sizes = (SINGLE, *results.experiment.settings.trees)
    best = max(results.accuracies(name, size).mean() for name in results.formulas for size in sizes)
    start = f"Always naming the commonest class gets {guessing:.1f}%"
    if best < guessing + 1:
        return [f"{start}, and no model beats that by a point, so accuracy says little here."]
    return [] if results.is_synthetic else [f"{start}."]


def _bagging(results: Results, learner: str) -> str:
    trees, name = results.experiment.trees, TREE_NAMES[learner]
    gain = results.gain(Model(learner, trees), Model(learner, SINGLE))
    effect = {
        "higher": f"lifts the {name} by {gain.gain:.1f} points",
        "lower": f"lowers the {name} by {-gain.gain:.1f} points",
    }.get(gain.verdict, f"brings the {name} no clear gain")
    if abs(gain.gain) < _LEAST_CHANGE and gain.high - gain.low < _NARROW:
        effect = f"does next to nothing for the {name}"
    before, after = results.sd(learner, SINGLE), results.sd(learner, trees)
    change = f"sd {_change(before, after, 2)}"
    if abs(after - before) < _LEAST_CHANGE:
        return f"Bagging {effect}, and leaves its sd about the same."
    p = spread_change_p(results.accuracies(learner, SINGLE), results.accuracies(learner, trees))
    if after > before and (outlier := _outlier(results, learner)):
        return f"Bagging {effect}. Its {change}, {outlier}."
    if doubt := _doubt(p, results):
        return f"Bagging {effect}. Its {change}{doubt}."
    return f"Bagging {effect}, and {'steadies' if after < before else 'unsettles'} it: {change}."


def _outlier(results: Results, learner: str) -> str | None:
    """Explain the bagged trees' sd, if at least half of it comes from their worst training set."""
    accuracies = results.accuracies(learner, results.experiment.trees)
    worst = int(accuracies.argmin())
    others = np.delete(accuracies, worst)
    if len(others) < 4 or others.std(ddof=1) > accuracies.std(ddof=1) / 2:
        return None
    text = f"because of one {results.set_noun} with {accuracies[worst]:.1f}%"
    votes = np.sort(results.trials[worst].scores[learner].mean_vote, axis=1)
    if (tied := np.isclose(votes[:, -1], votes[:, -2]).mean()) >= 0.1:
        text += f", where the vote is tied on {tied:.0%} of the test points"
    return f"{text}. Without it the sd is {others.std(ddof=1):.2f}"


def _lesson(results: Results) -> list[str]:
    """State the textbook's lesson, but only if this experiment bears it out."""
    trees = results.experiment.trees
    deep, stump = (results.gain(Model(n, trees), Model(n, SINGLE)) for n in ("deep", "stump"))
    has_more_variance = results.formulas["deep"].variance > results.formulas["stump"].variance
    is_biased = _lead_over_stumps(results, trees) >= 1
    if deep.verdict == "higher" and deep.low > stump.high and has_more_variance and is_biased:
        return ["So bagging removes variance, not bias."]
    return []


def _change(before: float, after: float, digits: int) -> str:
    old, new = f"{before:.{digits}f}", f"{after:.{digits}f}"
    if old == new:
        return f"stays at {old}"
    return f"{'rises' if after > before else 'falls'} from {old} to {new}"


def _doubt(p: float, results: Results) -> str:
    if p < results.experiment.settings.alpha:
        return ""
    return f", but {len(results.trials):,} {results.set_noun}s are too few to be sure of that"


def _points(gain: Gain) -> str:
    return f"{gain.gain:+.2f} points [{gain.low:.2f}, {gain.high:.2f}]"


def _fit(results: Results) -> str:
    score = results.trials[0].scores["deep"]
    leaves = "1 leaf" if score.leaves == 1 else f"{score.leaves:,} leaves"
    return (
        f"This single deep tree has {leaves} and gets {score.training_accuracy[SINGLE]:.1f}% of "
        "its own training points right."
    )


def _more_trees(results: Results) -> list[str]:
    """Compare sizes over all training sets if they grew several, or else on the first."""
    steps = [
        results.gain(Model("deep", more), Model("deep", fewer))
        for fewer, more in pairwise(results.experiment.settings.trees)
    ]
    sentences = []
    for step in steps or results.last_steps[:1]:
        fewer, more = step.against.trees, step.model.trees
        where = f"Over all {results.set_noun}s, going" if steps else "Going"
        reading = "beyond" if step.verdict in ("higher", "lower") else "within"
        sentences.append(
            f"{where} from {fewer:,} to {more:,} deep trees gives {_points(step)}, which is "
            f"{reading} chance."
        )
        if reading == "beyond" and not steps:
            sentences[-1] += f" --trees {fewer},{more} tests that on every {results.set_noun}."
    return sentences


def _floor(results: Results) -> str:
    formula, trees = results.formulas["deep"], results.experiment.trees
    if math.isnan(formula.variance):
        return "No test point was held out twice, so ρ cannot be measured. Raise --sets."
    if formula.variance == 0:
        return "Deep trees all vote alike here, so there is no variance for bagging to remove."
    solved = results.solved_correlation("deep")
    text = (
        f"Deep trees' votes have ρ = {formula.correlation:.2f}, so {trees:,} of them keep "
        f"{formula.at(trees) / formula.variance:.0%} of one tree's variance, and no number keeps "
        f"under {formula.correlation:.0%}."
    )
    if not math.isnan(solved):
        text += f" Solved from the two sd of accuracy, ρ is {solved:.2f}."
    return text


def _forest(results: Results) -> str:
    deep, forest, trees = (
        results.formulas["deep"],
        results.formulas["forest"],
        results.experiment.trees,
    )
    everything, _, some = (learner.features_per_split for learner in results.experiment.learners)
    if some == everything:
        return "The forest tries every feature at each split, so it is the bagged deep trees again."
    start = f"The forest tries {some:,} of {everything:,} features per split"
    if not math.isnan(deep.correlation + forest.correlation):
        start += f", and ρ {_change(deep.correlation, forest.correlation, 2)}"
        start += _doubt(correlation_change_p(deep, forest), results)
    gain = results.gain(Model("forest", trees), Model("deep", trees))
    return f"{start}. Against bagged deep trees it scores {_points(gain)}."
