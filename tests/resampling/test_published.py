"""Published results on public data. docs/maintainers/published.md has the sources."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import boot
from oracles import messy_table

ASAH = dict(label="outcome", positive="Poor", method="delong")
VIPER = dict(run="readerID", item="caseID", label="cancerStatus455", by="subStudyLabel")


@pytest.mark.parametrize("seed", range(5))
def test_van_dyke(public_data, seed):
    data = public_data("vandyke")
    row = boot.diff(data, pair="treatment1:treatment2", average="runs", seed=seed).iloc[0]
    estimates = row[["score_estimate", "against_estimate", "estimate"]].tolist()
    assert estimates == pytest.approx([0.89703704, 0.94083736, -0.04380032], abs=1e-8)
    assert row["high"] == pytest.approx(0.00036, abs=0.004)
    # The published bound away from 0 is missed too often, so ours lies further out.
    assert -0.11 < row["low"] < -0.08796
    assert row["se"] == pytest.approx(0.02075, rel=0.04)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("fixed", "ends"), [("runs", [-0.08049, -0.00711]), ("items", [-0.08502, -0.00258])]
)
def test_van_dyke_with_fixed_readers_or_cases(public_data, fixed, ends, seed):
    result = boot.diff(public_data("vandyke"), pair="treatment1:treatment2", fixed=fixed, seed=seed)
    assert result["high"].item() == pytest.approx(ends[1], abs=0.003)
    assert ends[0] - 0.02 < result["low"].item() < ends[0]


@pytest.mark.parametrize(
    ("pair", "z", "low", "high"),
    [
        ("wfns:s100b", 2.20898359144091, 0.0104061769564846, 0.174214419249478),
        ("wfns:ndka", 2.79777591868904, 0.0634011709339876, 0.3600405634833566),
        ("ndka:s100b", -1.39077002573558, -0.2876917446341914, 0.0488706064228094),
    ],
)
def test_asah_paired_delong(public_data, pair, z, low, high):
    row = boot.diff(public_data("asah"), pair=pair, **ASAH).iloc[0]
    ours = [row["estimate"] / row["se"], row["low"], row["high"]]
    assert ours == pytest.approx([z, low, high], abs=1e-12)


def test_asah_single_delong(public_data):
    result = boot.ci(public_data("asah"), score="wfns,s100b,ndka", **ASAH)
    variances = [0.00146991470882363, 0.00266868245717244, 0.0031908105493913]
    assert (result["se"] ** 2).tolist() == pytest.approx(variances, abs=1e-15)
    ends = result.loc[2, ["low", "high"]].tolist()
    assert ends == pytest.approx([0.501244999271703, 0.722670989888189], abs=1e-12)


def test_mitotic(public_data):
    scores = ["microscope", *(f"scanner.{letter}" for letter in "ABCD")]
    options = dict(run="observer", item="targetID", average="runs", method="crossed-t")
    result = boot.ci(public_data("mitotic"), score=scores, **options)
    published = [0.798332, 0.700968, 0.734935, 0.693994, 0.731532]
    assert result["estimate"].tolist() == pytest.approx(published, abs=5e-7)


def test_ecg_average_precision_per_seed(public_data):
    options = dict(item="exam", repeats_over="diagnosis", label="gold_standard", score="dnn")
    data = public_data("ecg_seeds")
    each = [
        boot.ci(data, where={"seed": seed}, metric="ap", resamples=2, **options).loc[0, "estimate"]
        for seed in range(1, 11)
    ]
    assert (round(min(each), 3), round(max(each), 3)) == (0.946, 0.961)


def test_viper(public_data):
    published = pd.DataFrame(
        [
            ("screeningLowP", -0.029, 0.024, -0.078, 0.021),
            ("screeningMedP", -0.005, 0.024, -0.054, 0.043),
            ("screeningHighP", -0.025, 0.025, -0.075, 0.024),
            ("challengeMedP", -0.024, 0.018, -0.060, 0.013),
            ("challengeHighP", -0.047, 0.023, -0.093, -0.001),
        ],
        columns=["subStudyLabel", "estimate", "se", "low", "high"],
    ).set_index("subStudyLabel")
    options = dict(pair="FFDM:SFM", average="runs", drop_missing=True, method="crossed-t")
    ours = boot.diff(public_data("viper"), resamples=20_000, **options, **VIPER).set_index(
        "subStudyLabel"
    )
    gaps = (ours[published.columns] - published).abs().max()
    assert (gaps < pd.Series({"estimate": 0.004, "se": 0.002, "low": 0.006, "high": 0.006})).all()


def test_delong_refuses_several_runs():
    with pytest.raises(boot.InputError, match="takes one run, but the data has 5"):
        boot.ci(messy_table(0), method="delong")


def test_delong_with_weights_and_several_rows_an_item_is_the_jackknife_of_items():
    frame = messy_table(0, runs=1, items=250, weights=True)
    label, score, weight = (frame[name].to_numpy() for name in ("label", "d", "sample_weight"))
    left_out = [
        roc_auc_score(label, score, sample_weight=weight * (frame["item"] != item))
        for item in frame["item"].unique()
    ]
    jackknife = np.std(left_out) * np.sqrt(len(left_out) - 1)
    ours = boot.ci(frame, score="d", method="delong")["se"].item()
    assert ours == pytest.approx(jackknife, rel=0.05)
