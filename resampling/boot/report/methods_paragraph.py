"""This module writes the paragraph that a paper's methods section needs, with its references."""

from boot.methods.references import REFERENCES
from boot.methods.registry import known_methods
from boot.report import heading
from boot.report.cells import counted, joined_with_and
from boot.report.formats import markdown_text
from boot.report.names import score_name
from boot.report.notes import without_advice
from boot.results.summary import Summary
from boot_config.version import DISTRIBUTION, boot_version

_MOST_NAMED = 6


def methods_paragraph(summary: Summary) -> str:
    """Return Markdown: the paragraph on one line, and then a line for each work that it cites."""
    sentences = [*_estimates(summary), *_intervals(summary), *_tests(summary)]
    sentences.append(f"We used boot {boot_version()} (the Python package {DISTRIBUTION}).")
    paragraph = markdown_text(" ".join(sentences))
    cited = [reference for key, reference in REFERENCES.items() if key in paragraph]
    return "\n".join([paragraph, "", *cited, ""])


def _estimates(summary: Summary) -> list[str]:
    roles, settings = summary.roles, summary.settings
    scores = list(dict.fromkeys(map(score_name, summary.rows)))
    noun = "pair" if summary.has_pairs else "score"
    subject = joined_with_and(scores) if len(scores) <= _MOST_NAMED else counted(len(scores), noun)
    statistic = heading.metric_names(summary.rows)
    if summary.has_pairs:
        statistic = f"difference in {statistic}"
    apart = f", separately by {joined_with_and(roles.groups)}" if roles.groups else ""
    sentences = [
        f"We estimated the {statistic} for {subject}{apart}.",
        f"The data were {heading.sizes(summary)}.",
    ]
    if settings.where:
        sentences.append(f"We used only the rows where {heading.conditions(summary, 'was')}.")
    if settings.fill_missing:
        sentences.append(f"A missing score counted as {settings.fill_missing}.")
    if settings.drop_missing:
        sentences.append("Rows with a missing score were left out.")
    if settings.threshold is not None:
        sentences.append(f"A score of {settings.threshold:g} or more was a positive decision.")
    if roles.flipped:
        sentences.append(
            f"For {joined_with_and(roles.flipped)}, lower scores meant the positive class."
        )
    if roles.weight:
        sentences.append(f"Rows were weighted by {roles.weight}.")
    if heading.is_averaged(summary):
        nouns = heading.nouns_of(summary)
        sentences.append(f"Each metric was computed for each {nouns.run}, and then averaged.")
    return sentences


def _intervals(summary: Summary) -> list[str]:
    settings, level = summary.settings, heading.level_name(summary.settings.level)
    sentences = list(filter(None, map(without_advice, heading.design_sentences(summary))))
    for number, name in enumerate(settings.method):
        rows = [row for row in summary.rows if row.method == name and row.interval]
        lead = "As a check we also used" if number else f"The {level} confidence intervals are from"
        sentences.append(f"{lead} {known_methods()[name].describe(rows, settings)}.")
    if heading.draws_at_random(summary):
        sentences.append(
            f"We drew {settings.resamples:,} resamples, with the seed {settings.seed}."
        )
    if settings.exact:
        sentences.append("For sampling-level, all possible draws of the runs were enumerated.")
    if any(row.undefined for row in summary.rows):
        sentences.append("Resamples on which the metric was undefined were left out.")
    return sentences


def _tests(summary: Summary) -> list[str]:
    sentences = []
    if any(row.rank for row in summary.rows):
        sentences.append(
            "The ranges of ranks come from simultaneous intervals for all pairwise differences, "
            "and so hold together. The bound for the first place is a one-sided max-t bound over "
            "all the scores."
        )
    if (hypothesis := summary.settings.hypothesis) is None:
        return sentences
    sentences.append(
        f"P-values are two-sided, against {hypothesis.reference:g}, and come from inverting the "
        "interval."
    )
    if summary.is_simultaneous:
        sentences.append(
            "The intervals were widened to hold simultaneously (Bonferroni between groups, and "
            "max-t where comparisons share resamples), and p-values were adjusted by Holm's method."
        )
    elif summary.comparisons[1:]:
        sentences.append("The intervals were not adjusted for multiple comparisons.")
    if summary.margin:
        sentences.append(
            f"The margin for equivalence and non-inferiority was {summary.margin:g}, and p-values "
            "against it are one-sided."
        )
    return sentences
