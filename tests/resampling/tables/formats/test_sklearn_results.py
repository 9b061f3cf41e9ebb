"""The results of scikit-learn's searches and of `cross_validate` are read as they are."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.datasets import make_regression
from sklearn.experimental import enable_halving_search_cv  # noqa: F401
from sklearn.linear_model import Ridge
from sklearn.model_selection import (
    GridSearchCV,
    HalvingGridSearchCV,
    RandomizedSearchCV,
    RepeatedKFold,
    cross_validate,
)
from sklearn.tree import DecisionTreeRegressor

import boot
from score_tables import contents, offered, only_group, questions, read, save

DATA = make_regression(120, 4, noise=60, random_state=0)
TREE = DecisionTreeRegressor(random_state=0)
LOSS = "neg_mean_absolute_error"


@pytest.fixture(scope="module")
def search():
    grid = {"max_depth": [1, 3, None], "splitter": ["best", "random"], "min_samples_leaf": [2]}
    return GridSearchCV(TREE, grid, scoring=LOSS, return_train_score=True).fit(*DATA)


def test_candidates_are_ranked_as_the_search_ranks_them(search):
    result = boot.rank(search.cv_results_, resamples=200).set_index("score")
    found = pd.DataFrame(search.cv_results_)
    names = [f"max_depth={p['max_depth']} splitter={p['splitter']}" for p in found["params"]]
    assert result["estimate"][names].tolist() == pytest.approx(found["mean_test_score"].tolist())
    assert result["rank"][names].tolist() == found["rank_test_score"].tolist()
    assert result["selection_bound"].notna().tolist() == [True] + [False] * 5


@pytest.mark.parametrize("name", ["results.csv", "with_index.csv", "results.xlsx"])
def test_a_saved_search_is_the_search(search, tmp_path, name):
    frame = pd.DataFrame(search.cv_results_)
    path = save(tmp_path / name, frame.to_csv() if "index" in name else frame)
    saved, original = only_group(path, command="rank"), only_group(search, command="rank")
    assert saved.scores.keys() == original.scores.keys()
    assert all(saved.scores[key] == pytest.approx(original.scores[key]) for key in saved.scores)
    assert len(only_group(path, where="param_splitter=best").scores) == 3
    # The wide table stays within reach.
    wide = only_group(path, metric="mean", score="mean_test_score", no_item=True)
    assert sorted(*wide.scores.values()) == pytest.approx(sorted(frame["mean_test_score"]))


def test_repeated_folds_and_several_metrics_are_asked_about():
    folds = RepeatedKFold(n_splits=4, n_repeats=3, random_state=0)
    metrics = {"r2": "r2", "mae": LOSS}
    search = GridSearchCV(Ridge(), {"alpha": [1, 99]}, scoring=metrics, refit=False, cv=folds)
    results = search.fit(*DATA).cv_results_
    assert questions(results, command="rank")["score"].candidates == ["test_r2", "test_mae"]
    with pytest.raises(boot.InputError, match="3 × 4-fold"):
        boot.rank(results, score="test_mae")
    result = boot.rank(results, score="test_mae", folds=4, resamples=200)
    assert result["estimate"].tolist() == pytest.approx(sorted(results["mean_test_mae"])[::-1])


@pytest.mark.filterwarnings("ignore")
def test_failed_repeated_and_halved_candidates():
    search = GridSearchCV(Ridge(), {"alpha": [-1, 1, 1, 0.123456789]}, cv=2).fit(*DATA)
    study = read(search, command="rank")
    assert set(study.roles.scores) == {"alpha=1", "alpha=1 (2)", "alpha=0.1235"}
    assert study.notes == ["Left out 'alpha=-1', of which some fit failed."]
    drawn = RandomizedSearchCV(Ridge(), {"alpha": stats.uniform()}, n_iter=2, cv=2, random_state=0)
    names = {f"alpha={p['alpha']:.4g}" for p in drawn.fit(*DATA).cv_results_["params"]}
    assert set(read(drawn).roles.scores) == names
    halved = HalvingGridSearchCV(Ridge(), {"alpha": range(1, 7)}, cv=2, random_state=0).fit(*DATA)
    means = {name: values.mean() for name, values in only_group(halved).scores.items()}
    assert len(means) == halved.n_candidates_[-1]
    assert means[f"alpha={halved.best_params_['alpha']}"] == pytest.approx(halved.best_score_)


@pytest.fixture(scope="module")
def validated():
    models = {"ridge": Ridge(), "tree": TREE}
    return {
        name: cross_validate(model, *DATA, scoring=LOSS, cv=8) for name, model in models.items()
    }


def test_two_cross_validations_are_paired_folds(validated):
    row = boot.diff(validated, require="better").iloc[0]
    gains = validated["ridge"]["test_score"] - validated["tree"]["test_score"]
    # Nadeau and Bengio's corrected t interval.
    half_width = stats.t.ppf(0.975, 7) * np.sqrt(gains.var(ddof=1) * (1 / 8 + 1 / 7))
    assert row["estimate"] == pytest.approx(gains.mean())
    assert (row["high"] - row["low"]) / 2 == pytest.approx(half_width, rel=0.1)


@pytest.mark.parametrize("suffix", [".csv", ".json", ".npz", ".parquet"])
def test_saved_cross_validations(validated, tmp_path, suffix):
    paths = [tmp_path / f"{name}{suffix}" for name in validated]
    for path, result in zip(paths, validated.values(), strict=True):
        if suffix == ".npz":
            np.savez(path, **result)
        elif suffix == ".json":
            save(path, json.dumps({key: values.tolist() for key, values in result.items()}))
        else:
            save(path, pd.DataFrame(result).to_csv() if suffix == ".csv" else pd.DataFrame(result))
    assert contents(paths, command="diff") == contents(validated, command="diff")
    assert read(paths, command="diff").roles.fold == "fold"
    assert offered(paths, command="rank", score="fit_time") == [
        {"better": "higher"},
        {"better": "lower"},
    ]


def test_the_stacked_results_of_several_models_are_not_pooled(validated, tmp_path):
    parts = [pd.DataFrame(result).assign(estimator=name) for name, result in validated.items()]
    path = save(tmp_path / "stacked.csv", pd.concat(parts))
    assert {"model_column": "estimator"} in offered(path, metric="mean", score="test_score")
    named = pd.concat(parts).rename(columns={"estimator": "classifier"})
    assert contents(named, command="diff") == contents(validated, command="diff")


def test_cross_validations_with_other_folds_are_not_paired(validated):
    fewer = {key: values[:5] for key, values in validated["tree"].items()}
    result = boot.diff(validated | {"tree": fewer}, folds=5, resamples=200)
    assert result.attrs["analysis"]["options"]["unpaired"] == ["runs"]
