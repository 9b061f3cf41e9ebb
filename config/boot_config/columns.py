"""These are the column names that are found by default, and the limits on input."""

# The first name of a role wins. Without it, exactly one of the others may be present.
RUN = ("run", "draw", "seed", "fold", "reader", "reader_id", "readerid", "params.seed")
ITEM = ("item", "question", "case")
LABEL = ("label", "y", "y_true", "truth", "target", "labels", "true_label")

SCORES = ("d", "e")
LONE_SCORE = "score"
WEIGHT = "sample_weight"
# May be voting power or kilograms, so the user has to say.
DOUBTFUL_WEIGHT = "weight"
MODEL = "model"
# As the item, where no column has this name: each row's number in its file.
ROW = "row"
# As a value in --where, where no cell has it: the last epoch or step with a score in each run.
LAST = "last"
# The index that pandas, or the row names that R, saved without a name.
SAVED_INDEX = "saved_index"
GROUPS = ("platform", "dataset", "n_ref")
REPEATS_OVER = ("attack",)

KNOWN = (*RUN, *ITEM, *LABEL, *SCORES, LONE_SCORE, WEIGHT, *GROUPS, *REPEATS_OVER)

POSITIVE_LABELS = ("1", "+1", "true", "yes", "是")
NEGATIVE_LABELS = ("0", "false", "no", "否")

# Labels that libraries give to positions that are not to be scored.
PADDING_LABELS = ("-1", "-100", "-999", "-9999", "255")

MAX_ROWS = 100_000_000
MAX_GROUPS = 100_000
MAX_MODELS = 10_000
MAX_TEXT_BYTES = 8 * 10**9
# A compressed file may unpack to this many bytes, or to this multiple of its size if that is more.
FREE_UNPACKED_BYTES = 250 * 10**6
MAX_EXPANSION = 200
MAX_SHEET_CELLS = 50_000_000
MAX_TITLE_LINES = 50

# A table that has all the columns of one of these lines is a result that boot wrote.
RESULT_HEADERS = (
    ("method", "interval", "estimate", "low", "high", "resamples", "undefined", "mc_error"),
    ("run_estimate", "without_run", "influence"),
    ("coverage", "coverage_se", "without_interval", "estimate_sd"),
    ("plan", "run_share", "item_share", "detectable"),
)
