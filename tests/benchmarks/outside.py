"""Measure crossed-t on a design whose studies come from a population of their own."""

import re
import zlib
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd

from boot.analysis.run import analyse
from boot.intervals.crossed_t import bounds_of
from boot.tables.read import read_study
from boot_config.analysis import CiSettings, DiffSettings
from standards import standard_interval

SUBJECTS = ("one score", "difference")
# The truth comes from this many times the runs and the items: about 0.07 standard errors off.
_TIMES_FOR_TRUTH = 200
_ROWS_AT_ONCE = 1_000_000
_OF_THE_VALUE = "metric", "threshold", "average", "macro"


@dataclass(frozen=True)
class Outside:
    name: str
    population: object
    runs: int
    items: int
    options: dict = field(default_factory=dict)
    subjects: tuple = SUBJECTS
    # Of `a` and `b`, where it is known.
    truth: tuple | None = None

    @property
    def title(self):
        return f"{self.name}, {self.runs} × {self.items:,}"


class Tally(NamedTuple):
    """In percent of the studies. The width is a multiple of 3.92 times the estimate's true sd."""

    too_high: float
    too_low: float
    width: float
    # How often the interval leaves out 0, on the side of the truth.
    power: float

    @property
    def coverage(self):
        return 100 - self.too_high - self.too_low

    def __str__(self):
        return f"{self.coverage:.1f} ({self.too_high:.1f}, {self.too_low:.1f}) × {self.width:.2f}"


class Measured(NamedTuple):
    """Each study's record, so that a level or an adjustment can be tried without resampling."""

    design: Outside
    metric: str
    subject: str
    truth: float
    records: list
    # Each study's bounds by the standard method.
    standard_bounds: list

    def tally(self, level=0.95):
        return self._tally([bounds_of(record, 1 - level) for record in self.records])

    def standard(self):
        """None where the standard method does not apply."""
        bounds = [pair for pair in self.standard_bounds if not np.isnan(pair[0])]
        return self._tally(bounds) if bounds else None

    def _tally(self, bounds):
        low, high = np.array(bounds).T
        ideal = 3.92 * np.std([record.estimate for record in self.records])
        misses = 100 * np.mean([low > self.truth + 1e-12, high < self.truth - 1e-12], axis=1)
        power = 100 * np.mean(low > 0 if self.truth > 0 else high < 0)
        return Tally(*misses, np.mean(high - low) / ideal, power)


def measure(design, studies, resamples=512):
    """A `Measured` for each of the design's subjects and metrics."""
    rng = np.random.default_rng(zlib.crc32(design.title.encode()))
    truth, records, standards = _truth(design, rng), {}, {}
    at_once = max(_ROWS_AT_ONCE // (design.runs * design.items), 1)
    for start in range(0, studies, at_once):
        numbers = range(start, min(start + at_once, studies))
        drawn = {n: design.population(rng, design.runs, design.items) for n in numbers}
        frame = as_frame(drawn)
        for subject in design.subjects:
            standards.setdefault(subject, []).extend(
                standard_interval(study, design.options, subject) for study in drawn.values()
            )
            kind, scores = _ANALYSES[subject]
            options = dict(scores, by="study", method="crossed-t", resamples=resamples)
            for row in _rows(frame, kind, {**options, **design.options}):
                if row.record is not None:
                    records.setdefault((row.metric, subject), []).append(row.record)
    return [
        Measured(design, metric, subject, truth[metric, subject], found, standards[subject])
        for (metric, subject), found in records.items()
    ]


_ANALYSES = {
    "one score": (CiSettings, dict(score="a")),
    "difference": (DiffSettings, dict(pair="a:b")),
}


def as_frame(studies):
    """One table of all the studies. Rows where both scores are NaN do not exist."""
    parts = []
    for number, study in studies.items():
        runs, rows, *classes = study["a"].shape
        columns = {"study": number, "run": np.arange(runs)[:, None], "item": np.arange(rows)}
        columns.update(row=np.arange(rows), **study)
        for name in "ab" if classes else ():
            columns.update({f"{name}_{n}": own.T for n, own in enumerate(columns.pop(name).T)})
        exists = ~np.isnan(np.fmax(study["a"], study["b"]).reshape(runs, rows, -1)[..., 0])
        parts.append({k: np.broadcast_to(v, (runs, rows))[exists] for k, v in columns.items()})
    return pd.DataFrame({name: np.concatenate([each[name] for each in parts]) for name in parts[0]})


def _rows(frame, kind, options):
    if (frame["row"] != frame["item"]).any():
        options["repeats_over"] = "row"
    else:
        frame = frame.drop(columns="row")
    for name in {"score", "pair"} & set(options) if "a_0" in frame else ():
        options[name] = re.sub("[ab]", r"\g<0>_{class}", options[name])
    weight = "weight" if "weight" in frame else None
    settings = kind(run="run", item="item", weight=weight, threads=1, **options)
    return analyse(read_study(frame, settings), settings).rows


def _truth(design, rng):
    if design.truth:
        values = dict.fromkeys(design.options["metric"].split(","), design.truth)
    else:
        if hasattr(design.population, "whole"):
            frame = as_frame({0: design.population.whole()})
        else:
            # Many items a run, because some metrics are biased in small samples.
            size = min(design.runs, 5), max(2 * design.items, 1000)
            population = getattr(design.population, "complete", design.population)
            frame = as_frame(
                {
                    n: population(rng, *size)
                    for n in range(_TIMES_FOR_TRUTH * design.runs // size[0])
                }
            )
            frame["run"] += frame["study"] * size[0]
        options = {key: design.options[key] for key in _OF_THE_VALUE if key in design.options}
        options.update(score="a,b", method="sampling-level", resamples=2)
        values = {}
        for row in _rows(frame.drop(columns="study"), CiSettings, options):
            values.setdefault(row.metric, []).append(row.estimate)
    return {
        (metric, subject): value
        for metric, (a, b) in values.items()
        for subject, value in zip(SUBJECTS, (a, a - b), strict=True)
    }
