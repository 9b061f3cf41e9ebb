import pytest

from boot.checks import check_options
from boot_config.coverage import CoverageSettings
from boot_config.design import Design
from boot_config.errors import InputError
from boot_config.power import PowerSettings


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"studies": 0}, "--studies 0: give a whole number from 1"),
        ({"prevalence": 30}, "--prevalence 30: give a number from"),
        ({"auc": "0.8,0.7,0.6"}, "one for d and one for e"),
        ({"auc": 1}, "--auc 1: give a number from"),
        ({"levels": 1}, "2 to 100 ratings"),
        ({"item_sd": 0, "noise_sd": "1,0"}, "must vary within a run"),
        ({"runs": 10_000, "items": 10_000}, "the limit is 10,000,000"),
        ({"runs": 1}, "2 or more"),
        ({"like": "draws", "items": 5}, "--items does not apply"),
        ({"item": 100}, "needs --like. Did you mean --items?"),
        ({"method": "crossed-t", "interval": "bca"}, "does not apply to crossed-t"),
        ({"like": "draws", "macro": "task"}, "can't simulate --macro"),
        ({"like": "draws", "fixed": "runs"}, "can't simulate --fixed"),
        ({"like": "draws", "unpaired": "runs"}, "can't simulate --unpaired"),
        ({"method": "delong", "metric": "ap"}, "auc only"),
    ],
)
def test_bad_coverage_options(options, words):
    with pytest.raises(InputError) as error:
        check_options(CoverageSettings(**options))
    assert words in str(error.value)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"detect": 0}, "above 0"),
        ({"detect": 2, "metric": "auc"}, "such as 0.02"),
        ({"margin": 0.02, "detect": 0.02}, "Give one of them"),
        ({"require": "equivalent"}, "needs a margin"),
        ({"power": 80}, "between 0 and 1"),
        ({"power": 0.01}, "by chance alone"),
        ({"runs": "1,5"}, "2 or more"),
        ({"items": range(1, 100)}, "at most 50"),
    ],
)
def test_bad_power_options(options, words):
    with pytest.raises(InputError, match=words):
        check_options(PowerSettings(**options))


def test_only_runs_leave_the_normal_mean_table():
    assert CoverageSettings(runs="5,7", studies=10, interval="bca").is_normal_mean
    for options in ({"items": 60}, {"metric": "auc"}, {"method": "all"}, {"labels": "fixed"}):
        assert not CoverageSettings(**options).is_normal_mean


def test_design_options_span_a_grid():
    designs = CoverageSettings(runs="5,3", items=30, auc=0.9, run_sd="0.1,0.2").designs
    assert designs == [Design(runs, 30, auc=(0.9, 0.9), run_sd=(0.1, 0.2)) for runs in (3, 5)]
