from pathlib import Path

import pytest

from boot_config.errors import InputError
from boot_config.output import SummaryOutputSettings


@pytest.mark.parametrize(
    ("options", "remedy"),
    [
        ({"out": "a.xlsx"}, "end its name with .csv"),
        ({"out": "results/"}, "not a folder"),
        ({"out": "-"}, "--format csv"),
        ({"plot": "a.jpg"}, ".png or .svg or .pdf"),
        ({"save_replicates": "a.csv"}, ".parquet"),
        ({"plot_kind": "roc"}, "Add --plot"),
        ({"format": "html"}, "'markdown'"),
    ],
)
def test_a_bad_option_names_the_remedy(options, remedy):
    with pytest.raises(InputError, match=remedy):
        SummaryOutputSettings(**options)


def test_replicates_are_kept_only_for_those_who_need_them():
    assert not SummaryOutputSettings(plot="a.PNG").needs_replicates
    assert SummaryOutputSettings(plot="a.png", plot_kind="replicates").needs_replicates
    assert SummaryOutputSettings(save_replicates="a.parquet").needs_replicates


def test_a_tilde_means_home():
    assert SummaryOutputSettings(out="~/a.csv").out == Path.home() / "a.csv"
