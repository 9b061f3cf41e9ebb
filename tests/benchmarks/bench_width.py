"""Awkward shapes and every option that costs time, through Python, the command line and a plan.

python tests/benchmarks/bench_width.py [WORD]

A WORD keeps the cases whose name holds it. "Per cell" is Python's time divided by rows × scores ×
resamples, which makes a slow corner stand out.
"""

import json
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from timing import BOOT, heading, line, process, seconds, synthetic

import boot
from boot_config.defaults import RESAMPLES
from boot_config.options import flag

TWENTY = [f"s{number}" for number in range(20)]


def tiny_groups():
    frame = synthetic(3, 50_000, prevalence=0.5)
    return frame.assign(dataset=frame["item"] % 5_000)


def twenty_scores():
    frame, rng = synthetic(10, 10_000), np.random.default_rng(1)
    return frame.assign(**{name: frame["d"] + rng.normal(size=len(frame)) for name in TWENTY})


def long_layout():
    frame = synthetic(10, 10_000).melt(
        ["run", "item", "label"], var_name="model", value_name="score"
    )
    return frame.sample(frac=1, random_state=0)


def text_ids():
    frame = synthetic(10, 10_000).sample(frac=1, random_state=0)
    return frame.assign(
        run="seed-" + frame["run"].astype(str), item="q" + frame["item"].astype(str)
    )


def sized(runs, items, **design):
    return partial(synthetic, runs, items, 1, **design)


USUAL = sized(10, 10_000)
MANY_RUNS = sized(2_000, 50)
CASES = {
    "10 × 100": (sized(10, 100), {}),
    "10 × 10,000": (USUAL, {}),
    "3 × 300,000": (sized(3, 300_000), {}),
    "2,000 × 50": (MANY_RUNS, {}),
    "50,000 × 2": (sized(50_000, 2, labels="redrawn"), {}),
    "5,000 groups of 3 × 10": (tiny_groups, {}),
    "20 scores against a baseline": (twenty_scores, dict(score=TWENTY, baseline="s0")),
    "20 scores, simultaneous": (
        twenty_scores,
        dict(score=TWENTY, baseline="s0", simultaneous=True),
    ),
    "0.1% positives": (sized(10, 10_000, prevalence=0.001), {}),
    "five-level ratings": (sized(10, 10_000, levels=5), {}),
    "ragged items": (sized(10, 16_000, overlap="ragged"), {}),
    "disjoint items": (sized(10, 10_000, overlap="disjoint"), {}),
    "4 rows an item": (sized(10, 2_500, rows_per_item=4), {}),
    "shuffled text ids": (text_ids, {}),
    "long layout": (long_layout, dict(model_column="model")),
    "average runs": (USUAL, dict(average="runs")),
    "average runs, 2,000 × 50": (MANY_RUNS, dict(average="runs")),
    **{name: (USUAL, dict(metric=name)) for name in ("ap", "pauc@0.1", "tpr@0.01", "mean")},
    **{
        f"two-level, {rule}": (USUAL, dict(method="two-level", interval=rule))
        for rule in ("percentile", "basic", "expanded", "bca")
    },
    "two-level, bca, 2,000 × 50": (MANY_RUNS, dict(method="two-level", interval="bca")),
    "stratified, bca": (USUAL, dict(method="stratified", interval="bca")),
    "exact, 12 × 1,000": (sized(12, 1_000), dict(method="sampling-level", exact=True)),
    "exact, ap, 12 × 1,000": (
        sized(12, 1_000),
        dict(method="sampling-level", exact=True, metric="ap"),
    ),
    "delong, 1 × 100,000": (sized(1, 100_000), dict(method="delong")),
}
OTHER_COMMANDS = ("ci", "inspect", "power")


def arguments_of(options):
    return [
        flag(name) if value is True else f"{flag(name)}={','.join(np.atleast_1d(value))}"
        for name, value in options.items()
    ]


def main(folder, word):
    heading("`diff`", "Python", "Per cell", "Command", "Plan", *OTHER_COMMANDS)
    for name, (make, options) in CASES.items():
        if word not in name:
            continue
        frame = make()
        frame.to_parquet(folder / "rows.parquet", index=False)
        job = {"data": "rows.parquet", "name": "job", "command": "diff", **options}
        keys = "".join(f"{key} = {json.dumps(value)}\n" for key, value in job.items())
        (folder / "plan.toml").write_text(f'out_dir = "results"\n[[job]]\n{keys}')
        python = seconds(partial(boot.diff, frame, **options))
        scores = 1 if "model_column" in options else len(options.get("score", "de"))
        command = process(*BOOT, "diff", "rows.parquet", *arguments_of(options), cwd=folder)[0]
        plan = process(*BOOT, "run", "plan.toml", "--force", cwd=folder)[0]
        reading = {key: options[key] for key in ("score", "model_column") if key in options}
        others = []
        for other in OTHER_COMMANDS if reading == options or "scores against" in name else ():
            own = options if other == "power" else reading
            others.append(seconds(partial(getattr(boot, other), frame, **own), repeats=1))
        line(
            name,
            f"{python:.3f} s",
            f"{python / len(frame) / scores / RESAMPLES * 1e9:.2f} ns",
            f"{command:.2f} s",
            f"{plan:.2f} s",
            *([f"{each:.3f} s" for each in others] or [""] * len(OTHER_COMMANDS)),
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), " ".join(sys.argv[1:]))
