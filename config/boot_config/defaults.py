"""The default values and limits of an analysis each stand here once."""

from pathlib import Path

OUTPUT_FOLDER = Path("outputs")
STUDY_FOLDER = OUTPUT_FOLDER / "phase05"
DRAWS_FOLDER = STUDY_FOLDER / "draws"

RESAMPLES = 2000
LEVEL = 0.95
SEED = 0
METHODS = ("crossed-t",)
# Tables that have one of these columns are of the study's own kind, and get two-level as a check.
STUDY_COLUMNS = ("attack", "n_ref")
METHODS_FOR_THE_STUDY = ("crossed-t", "two-level")
PAIR = ("d", "e")

STUDY_METHODS = ("sampling-level", "two-level", "crossed", "stratified")
RESAMPLING_METHODS = ("crossed-t", *STUDY_METHODS)

MIN_RESAMPLES = 2
MAX_RESAMPLES = 10_000_000
MAX_THREADS = 1024
MAX_EXACT_RUNS = 12
# Leaving out each run takes runs × rows steps, and past this no single run matters much.
MAX_RUNS_LEFT_OUT = 10_000
MAX_COMPARED_SCORES = 1000
# The resampled values that are held at once, at 8 bytes each.
MAX_HELD_VALUES = 200_000_000
