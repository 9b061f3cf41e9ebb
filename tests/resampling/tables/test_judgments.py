"""Runs with a file of judgments give what the definitions of trec_eval give."""

import numpy as np
import pytest

import boot
from score_tables import assert_refused, offered, save

NAMES = {"columns": "item,q0,doc,rank,score,tag", "label_columns": "item,iteration,doc,label"}


def study(folder, seed):
    """Queries 0 to 5 are judged. Each run lacks one of them, and has one that is not judged."""
    rng = np.random.default_rng(seed)
    qrels = {q: {d: rng.integers(3) for d in rng.choice(12, 5, False)} for q in range(6)}
    lines = (f"{q} 0 d{d} {grade}\n" for q in qrels for d, grade in qrels[q].items())
    save(folder / "qrels.txt", "".join(lines))
    runs = {}
    for name, lacking in (("new", 0), ("old", 1)):
        runs[name] = {q: rng.choice(12, rng.integers(1, 8), False) for q in {*range(7)} - {lacking}}
        lines = (
            f"{q} Q0 d{d} {rank} {9.5 - rank} {name}\n"
            for q, docs in runs[name].items()
            for rank, d in enumerate(docs)
        )
        save(folder / f"{name}.txt", "".join(lines))
    return qrels, runs


def literal(metric, grades, docs):
    gains = [grades.get(doc, 0) for doc in docs]
    if metric == "mrr":
        return next((1 / (place + 1) for place, gain in enumerate(gains) if gain), 0)
    found, ideal = (
        sum(gain / np.log2(place + 2) for place, gain in enumerate(order[:5]))
        for order in (gains, sorted(grades.values(), reverse=True))
    )
    return found / (ideal or 1)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("metric", ["ndcg@5", "mrr"])
def test_the_value_and_the_pairing(tmp_path, metric, seed):
    qrels, runs = study(tmp_path, seed)
    by_query = {
        name: [literal(metric, qrels[q], run.get(q, [])) for q in qrels]
        for name, run in runs.items()
    }
    paths, options = [tmp_path / f"{name}.txt" for name in runs], {"method": "crossed"}
    judged = {"labels": tmp_path / "qrels.txt", "metric": metric, **NAMES}
    assert {"fill_missing": "0"} in offered(paths, **judged)
    shared = boot.diff(paths, drop_missing=True, **judged).iloc[0]
    assert shared.estimate == pytest.approx(np.subtract(*by_query.values())[2:].mean())
    assert shared.lacking_rows
    result = boot.diff(paths, fill_missing=0, **judged, **options)
    expected = boot.diff(by_query, pair="new:old", metric="mean", **options)
    bounds = ["estimate", "low", "high"]
    assert result.loc[0, bounds].tolist() == pytest.approx(expected.loc[0, bounds].tolist())


def test_both_files_are_asked_about_at_once(tmp_path):
    study(tmp_path, 0)
    answers = offered(tmp_path / "new.txt", labels=tmp_path / "qrels.txt", metric="mrr")
    assert all({option: names} in answers for option, names in NAMES.items())


def test_a_document_that_is_there_twice_is_refused(tmp_path):
    study(tmp_path, 0)
    run = save(tmp_path / "new.txt", "1 Q0 d1 1 2.5 a\n1 Q0 d1 2 1.5 a\n")
    assert_refused(run, "line 2", "twice", labels=tmp_path / "qrels.txt", metric="mrr", **NAMES)
