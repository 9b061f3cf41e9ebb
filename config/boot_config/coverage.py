"""These are the options of `coverage`."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from boot_config import defaults
from boot_config.analysis import CiSettings, ClusterSettings, Comparison, Methods, RandomSettings
from boot_config.design import Design
from boot_config.metrics import MetricSettings
from boot_config.options import (
    COMMA_LIST,
    WITHOUT_REPEATS,
    Real,
    Settings,
    Whole,
    between,
    checked,
    flag,
)
from boot_config.power import PilotSettings, Sizes
from boot_config.sampling import SamplingSettings

STUDIES = 2000
# Unless --studies is given, large designs get fewer studies, so that about this many rows are
# simulated in all, but never fewer than MIN_DEFAULT_STUDIES.
ROW_BUDGET = 8_000_000
MIN_DEFAULT_STUDIES = 400
MAX_STUDIES = 1_000_000
MAX_ROWS = 10_000_000
MAX_LEVELS = 100
# Under --like, coverage is given only where the mean width is within this share of the real one.
WIDTH_TOLERANCE = 0.25

Rule = Literal["percentile", "basic", "bca", "expanded"]

NORMAL_RUNS = (10, 12, 25, 99)
NORMAL_INTERVALS: tuple[Rule, ...] = ("percentile", "expanded")
NORMAL_RESAMPLES = 1000


def _within(low: float, high: float) -> AfterValidator:
    return checked(lambda x: low <= x <= high, f"give a number from {low:g} to {high:g}")


def _for_both_scores(values: Sequence[float]) -> tuple[float, float]:
    if len(values) not in (1, 2):
        raise ValueError("give one value for both scores, or one for d and one for e")
    return values[0], values[-1]


def _sources(value: object) -> tuple[object, ...]:
    if value is None:
        return ()
    return tuple(value) if isinstance(value, list | tuple) else (value,)


_BOTH = AfterValidator(_for_both_scores)
_RATINGS = checked(
    lambda n: n == 0 or 2 <= n <= MAX_LEVELS,
    f"give 2 to {MAX_LEVELS} ratings, or 0 for continuous scores",
)
Share = Annotated[Real, _within(0.0001, 0.9999)]
Spreads = Annotated[Sequence[Annotated[Real, _within(0, 100)]], COMMA_LIST, _BOTH]
Correlation = Annotated[Real, _within(-1, 1)]


def _option(default: object, title: str | None, description: str) -> Any:
    return Field(default=default, title=title, description=description)


class DesignSettings(Settings):
    """The simulated design. Each option but --runs and --items is a field of `Design`."""

    runs: Sizes = _option(
        (),
        "N,N",
        f"Runs per study; {Design.runs} by default. Alone, the normal-mean table's sizes.",
    )
    items: Sizes = _option((), "N,N", f"Items per study; {Design.items} by default.")
    rows_per_item: Annotated[Whole, between(1, 1000)] = _option(
        Design.rows_per_item, "N", "Rows of one item in one run."
    )
    overlap: Literal["shared", "ragged", "disjoint"] = _option(
        Design.overlap, None, "Each run sees all items, 30% to 90% of them, or --items of its own."
    )
    labels: Literal["fixed", "redrawn"] = _option(
        Design.labels, None, "An item keeps its label, or gets a new one in each run."
    )
    label_per_row: bool = _option(Design.label_per_row, None, "Label the rows of an item apart.")
    prevalence: Share = _option(Design.prevalence, "P", "Share of positives.")
    auc: Annotated[Sequence[Share], COMMA_LIST, _BOTH] = _option(
        Design.auc, "D,E", "True AUCs of the scores d and e."
    )
    run_sd: Spreads = _option(Design.run_sd, "SD", "Spread of a run's gap between the classes.")
    shift_sd: Spreads = _option(Design.shift_sd, "SD", "Spread of a shift of all a run's scores.")
    item_sd: Spreads = _option(Design.item_sd, "SD", "Spread of an item's effect in every run.")
    cell_sd: Spreads = _option(Design.cell_sd, "SD", "Spread of an item's effect in one run.")
    noise_sd: Spreads = _option(Design.noise_sd, "SD", "Spread of each row's own noise.")
    run_common: Correlation = _option(Design.run_common, "R", "How d's and e's runs correlate.")
    item_common: Correlation = _option(Design.item_common, "R", "How their items correlate.")
    noise_common: Correlation = _option(Design.noise_common, "R", "How their noise correlates.")
    skew: Annotated[Real, _within(0, 4)] = _option(Design.skew, "S", "Skewness of the effects.")
    levels: Annotated[Whole, _RATINGS] = _option(
        Design.levels, "N", "Round the scores to N ratings, which makes ties."
    )
    weight_sd: Annotated[Real, _within(0, 3)] = _option(
        Design.weight_sd, "SD", "Spread of the logarithm of an item's weight."
    )

    @property
    def designs(self) -> list[Design]:
        """A design for each number of runs and each number of items."""
        shape = self.model_dump(
            include=set(DesignSettings.model_fields) - {"runs", "items"}, warnings=False
        )
        return [
            Design(runs, items, **shape)
            for runs in self.runs or [Design.runs]
            for items in self.items or [Design.items]
        ]

    @model_validator(mode="after")
    def _refuse_impossible_designs(self) -> Self:
        largest = self.designs[-1]
        rows = largest.runs * largest.items * largest.rows_per_item
        if rows > MAX_ROWS:
            raise ValueError(
                f"A simulated study would have {rows:,} rows, and the limit is {MAX_ROWS:,}. "
                "Lower --runs, --items or --rows-per-item."
            )
        if any(max(d.item_sd, d.cell_sd, d.noise_sd) < 0.001 for d in largest.detectors.values()):
            raise ValueError(
                "Scores must vary within a run. Give --item-sd or --noise-sd of at least 0.001."
            )
        return self


class TrialSettings(CiSettings):
    """Scores and pairs in one analysis, so that they share their resamples."""

    subjects: Sequence[Comparison]

    def comparisons(self, scores: Sequence[str], spelling: Mapping[str, str]) -> list[Comparison]:
        return list(self.subjects)


class CoverageSettings(
    ClusterSettings, RandomSettings, PilotSettings, SamplingSettings, DesignSettings
):
    """Options of `coverage`."""

    # Paths, or in Python one table.
    like: Annotated[Sequence[Any], BeforeValidator(_sources)] = _option(
        (), "PATH", "Draw studies from the rows of these tables. Repeat for more paths."
    )
    studies: Annotated[Whole | None, between(1, MAX_STUDIES)] = _option(
        None, "N", f"Studies per design: {STUDIES}, or down to {MIN_DEFAULT_STUDIES} if large."
    )
    method: Methods = _option(
        defaults.RESAMPLING_METHODS, "NAMES", "The methods to try on a design."
    )
    interval: Annotated[Sequence[Rule], COMMA_LIST, WITHOUT_REPEATS] = _option(
        (), "RULES", "The interval rules to try: percentile, basic, bca, expanded."
    )
    # Here --labels describes the design, and names no file.
    labels: Literal["fixed", "redrawn"] = DesignSettings.model_fields["labels"]  # type: ignore[assignment]

    @property
    def label_file(self) -> None:
        return None

    def changed(self, *classes: type[Settings]) -> list[str]:
        """List the options of these classes that were given."""
        names = [name for kind in classes for name in kind.model_fields]
        given = [name for name in names if name in self.model_fields_set]
        return [name for name in given if getattr(self, name) not in ((), None)]

    @property
    def is_normal_mean(self) -> bool:
        """Whether nothing was asked that needs a study with items."""
        asked = set(self.changed(DesignSettings, MetricSettings)) - {"runs"}
        return not (asked or self.like or "method" in self.model_fields_set)

    def _trial(self, subjects: Sequence[Comparison], **options: Any) -> TrialSettings:
        given = [*self.changed(MetricSettings, RandomSettings), "no_cross_validation"]
        given += ["no_item", "time"]
        return TrialSettings(subjects=subjects, **{n: getattr(self, n) for n in given} | options)

    def deciding_analysis(self, subjects: Sequence[Comparison]) -> TrialSettings:
        """Return the analysis that settles the design's choices and splits the variance."""
        return self._trial(subjects, method=[self.method[0], "crossed-t"])

    def analyses(self, subjects: Sequence[Comparison], **options: Any) -> list[TrialSettings]:
        """Return an analysis for each interval rule. A method with a fixed rule is tried once."""
        study_methods = [name for name in self.method if name in defaults.STUDY_METHODS]
        options["no_cross_validation"] = True
        return [
            self._trial(
                subjects,
                method=study_methods if place else [*study_methods, *self.method],
                interval=rule,
                **options,
            )
            for place, rule in enumerate(self.interval or [None])
        ]

    @property
    def normal_mean_analyses(self) -> list[TrialSettings]:
        options: dict[str, Any] = {"metric": "mean", "method": "sampling-level"}
        if "resamples" not in self.model_fields_set:
            options["resamples"] = NORMAL_RESAMPLES
        rules = self.interval or NORMAL_INTERVALS
        return [self._trial([defaults.PAIR[:1]], interval=rule, **options) for rule in rules]

    @model_validator(mode="after")
    def _refuse_misfits(self) -> Self:
        for name in ("unpaired", "fixed", "macro", "cross_validation"):
            if getattr(self, name):
                raise ValueError(
                    f"coverage can't simulate {flag(name)}: its studies have independent random "
                    "runs, random items and one task, and their scores share rows."
                )
        if self.like and (shaping := self.changed(DesignSettings)):
            raise ValueError(
                f"--like takes the design from your data, so {flag(shaping[0])} does not apply. "
                "`boot power` shows what other sizes would give."
            )
        others = {*MetricSettings.model_fields, *DesignSettings.model_fields}
        reading = [name for name in self.changed(PilotSettings) if name not in others]
        if reading and not self.like:
            similar = f"{reading[0]}s"
            hint = (
                f" Did you mean {flag(similar)}?" if similar in DesignSettings.model_fields else ""
            )
            raise ValueError(f"{flag(reading[0])} says how to read tables: it needs --like.{hint}")
        if self.interval and not set(self.method) & set(defaults.STUDY_METHODS):
            raise ValueError(
                f"--interval does not apply to {self.method[0]}. "
                f"Add one of {', '.join(defaults.STUDY_METHODS)} to --method."
            )
        if self.is_normal_mean and 1 in self.runs:
            raise ValueError("The normal-mean table needs --runs of 2 or more. Or add --items.")
        self.deciding_analysis(())
        self.analyses(())
        return self
