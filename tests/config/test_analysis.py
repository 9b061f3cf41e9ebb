import numpy as np
import pytest

from boot.checks import check_options
from boot_config.analysis import CiSettings, DiffSettings
from boot_config.errors import InputError


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (dict(resamples=0), "--resamples 0: give a whole number from 2 to"),
        (dict(resamples=1), "--resamples 1: give a whole number from 2 to"),
        (dict(resamples=10**12), "from 2 to 10,000,000"),
        (dict(resamples=2.5), "--resamples 2.5: give a valid integer"),
        (dict(resamples=True), "--resamples True: give a number"),
        (dict(level=95), "--level 95: give a fraction between 0 and 1, such as 0.95"),
        (dict(level="nan"), "--level nan"),
        (dict(seed=-1), "--seed -1"),
        (dict(threads=0), "--threads 0"),
        (dict(method="twolevel"), "Did you mean 'two-level'"),
        (dict(method=[]), "choose from"),
        (dict(metric="f2"), "choose from auc, ap, "),
        (dict(metric="tpr@5"), "between 0 and 1"),
        (dict(metric="pauc"), "write pauc@F"),
        (dict(interval="bca"), "does not apply to crossed-t"),
        (dict(exact=True), "Use --method sampling-level"),
        (dict(method="delong", metric="ap"), "auc only"),
        (dict(pair="d"), "write a pair as A:B"),
        (dict(pair="d:d"), "two different scores"),
        (dict(score="a,b,c"), "Add --pair A:B, --baseline"),
        (dict(margin=0), "above 0"),
        (dict(require="equivalent"), "needs a margin"),
        (dict(where="attack"), "COLUMN=VALUE"),
        (dict(item="q", no_item=True), "contradict"),
        (dict(resample=5), "Did you mean 'resamples'"),
    ],
)
def test_a_bad_option_names_itself_and_what_is_allowed(options, message):
    with pytest.raises(InputError) as refusal:
        check_options(DiffSettings(**options))
    assert message in str(refusal.value)


def test_lists_repeat_or_take_commas():
    assert CiSettings(score=["a, b", "c", "a"]).score == ("a", "b", "c")
    assert CiSettings(score=r"loss\, mean").score == ("loss, mean",)
    assert DiffSettings(pair=r"run\:1:b").named_pairs == (("run:1", "b"),)
    assert CiSettings(where=["n=1,2", "p=x"]) == CiSettings(where={"n": [1, 2], "p": "x"})


def test_all_keeps_a_method_named_before_it_deciding():
    assert CiSettings(method="crossed,all").method[:2] == ("crossed", "crossed-t")
    assert len(CiSettings(method="all").method) == 5


def test_numpy_numbers_are_numbers():
    settings = CiSettings(seed=np.int64(3), level=np.float64(0.9), positive=np.int8(2))
    assert (settings.seed, settings.level, settings.positive) == (3, 0.9, "2")
