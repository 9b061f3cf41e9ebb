"""This module draws a synthetic study, as in ``simulate(Design(runs=5), default_rng(0))``."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from boot.arrays import Codes, Flags, Floats, is_group_start
from boot.design.study import Group, Roles, Study
from boot.simulation.effects import skewed
from boot.simulation.truth import scale_of, true_values
from boot_config.design import Design

if TYPE_CHECKING:
    import pandas as pd

__all__ = ["Design", "as_frame", "as_study", "simulate", "true_values"]

_RAGGED_SHARES = (0.3, 0.9)


@dataclass(frozen=True, eq=False)
class Layout:
    """Which rows exist, in a `Group`'s order. A cell is the rows of one item in one run."""

    run: Codes
    item: Codes
    cell: Codes
    # The row's place in its cell, from 0.
    repeat: Codes

    @classmethod
    def of(cls, run: Codes, item: Codes) -> Self:
        cell = is_group_start(run, item).cumsum() - 1
        first_row = np.flatnonzero(is_group_start(cell)).astype(np.int32)
        return cls(run, item, cell, np.arange(len(run), dtype=np.int32) - first_row[cell])

    @property
    def runs(self) -> int:
        return int(self.run[-1]) + 1

    @property
    def items(self) -> int:
        return int(self.item.max()) + 1

    @property
    def cells(self) -> int:
        return int(self.cell[-1]) + 1


def simulate(design: Design, rng: Generator, *, key: Mapping[str, str] | None = None) -> Group:
    """Draw one study.

    Studies that are analysed with one seed need a `key` each, or they share their resamples.
    """
    layout = draw_layout(design, rng)
    label = draw_labels(design, layout, rng)
    scores = draw_scores(design, layout, label, rng)
    weight = None
    if design.weight_sd:
        weight = rng.lognormal(0, design.weight_sd, layout.items)[layout.item]
    run_names = [str(number) for number in range(1, layout.runs + 1)]
    return Group(key or {}, layout.run, layout.item, label, weight, scores, run_names, layout.items)


def draw_layout(design: Design, rng: Generator) -> Layout:
    run = np.repeat(np.arange(design.runs, dtype=np.int32), design.items)
    item = np.arange(len(run), dtype=np.int32)
    if design.overlap != "disjoint":
        item %= design.items
    if design.overlap == "ragged":
        sizes = np.ceil(rng.uniform(*_RAGGED_SHARES, (design.runs, 1)) * design.items)
        seen = rng.permuted(np.arange(design.items) < sizes, axis=1)
        without_gaps = np.cumsum(seen.any(axis=0), dtype=np.int32) - 1
        run, item = run[seen.ravel()], without_gaps[item[seen.ravel()]]
    return Layout.of(np.repeat(run, design.rows_per_item), np.repeat(item, design.rows_per_item))


def draw_labels(design: Design, layout: Layout, rng: Generator) -> Flags:
    if design.labels == "redrawn" and design.label_per_row:
        return rng.random(len(layout.run)) < design.prevalence
    if design.labels == "redrawn":
        return (rng.random(layout.cells) < design.prevalence)[layout.cell]
    if not design.label_per_row:
        return (rng.random(layout.items) < design.prevalence)[layout.item]
    rows_of_item = np.zeros(layout.items, dtype=np.int32)
    np.maximum.at(rows_of_item, layout.item, layout.repeat + 1)
    ends = np.cumsum(rows_of_item)
    drawn: Flags = rng.random(int(ends[-1])) < design.prevalence
    return np.take(drawn, ends[layout.item] - 1 - layout.repeat)


def draw_scores(design: Design, layout: Layout, label: Flags, rng: Generator) -> dict[str, Floats]:
    def normals(units: int, common: float) -> Iterator[Floats]:
        """One array per score, any two of which have the correlation `common`."""
        shared = math.sqrt(abs(common)) * rng.standard_normal(units)
        while True:
            yield shared + math.sqrt(1 - abs(common)) * rng.standard_normal(units)
            if common < 0:
                shared = -shared

    run_effects = normals(layout.runs, design.run_common)
    shifts = normals(layout.runs, design.run_common)
    item_effects = normals(2 * layout.items, design.item_common)
    cell_effects = normals(2 * layout.cells, design.noise_common)
    noise = normals(len(label), design.noise_common)
    item_in_class = 2 * layout.item + label

    scores = {}
    for name, detector in design.detectors.items():
        scale, skew = scale_of(detector), detector.skew
        score = detector.noise_sd * skewed(next(noise), skew)
        score += (detector.item_sd * skewed(next(item_effects), skew))[item_in_class]
        if detector.cell_sd:
            score += (detector.cell_sd * skewed(next(cell_effects), skew))[2 * layout.cell + label]
        separation = scale.separation - detector.run_sd * skewed(next(run_effects), skew)
        score = np.where(label, separation[layout.run] - score, score)
        score += (detector.shift_sd * next(shifts))[layout.run]
        scores[name] = np.searchsorted(scale.cuts, score).astype(float) if scale.cuts else score
    return scores


def as_study(groups: Iterable[Group]) -> Study:
    """Simulated groups, whose keys have the same columns, as `analyse` takes them."""
    groups = list(groups)
    first = groups[0]
    weight = None if first.weight is None else "sample_weight"
    roles = Roles(tuple(first.scores), "run", "item", "label", "1", weight, tuple(first.key))
    return Study(roles, groups, {name: name for name in first.scores})


def as_frame(group: Group) -> "pd.DataFrame":
    """A simulated group as a draw table, with the column names that are found by default."""
    import pandas as pd

    columns: dict[str, NDArray[Any] | str] = {**group.key}
    columns.update(run=group.run + 1, item=group.item + 1)
    repeat = Layout.of(group.run, group.item).repeat
    if repeat.any():
        columns["attack"] = repeat + 1
    if group.label is not None:
        columns["label"] = group.label.astype(np.int8)
    if group.weight is not None:
        columns["sample_weight"] = group.weight
    return pd.DataFrame({**columns, **group.scores}, copy=False)
