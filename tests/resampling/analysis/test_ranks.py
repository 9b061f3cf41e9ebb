import numpy as np
import pandas as pd
import pytest
from scipy import stats

import boot
from boot import InputError

MEAN = dict(metric="mean", better="higher")


def board(rng, truths, runs=4, items=60, **columns):
    run, item = np.indices((runs, items)).reshape(2, -1)
    shared = rng.normal(size=items)[item]
    scores = {
        f"m{number}": truth + shared + rng.normal(0, 0.1, runs)[run] + rng.normal(size=len(run))
        for number, truth in enumerate(truths)
    }
    return pd.DataFrame({**columns, "run": run, "item": item, **scores}), list(scores)


def test_it_has_the_intervals_of_ci_best_first():
    frame, names = board(np.random.default_rng(0), [0, 9, 3, 3.01, 6])
    ranks = boot.rank(frame, score=names, **MEAN).set_index("score")
    each = boot.ci(frame, score=names, method="crossed-t", **MEAN).set_index("score")
    pd.testing.assert_frame_equal(
        ranks[each.columns], each.sort_values("estimate", ascending=False)
    )
    assert ranks["rank"].tolist() == [1, 2, 3, 4, 5]
    assert ranks["rank_low"].tolist() == [1, 2, 3, 3, 5]
    assert ranks["rank_high"].tolist() == [1, 2, 4, 4, 5]


def test_a_loss_ranks_the_other_way_and_a_mean_must_say_which_it_is():
    frame, names = board(np.random.default_rng(1), [0, 9, 3])
    ranks = boot.rank(frame, score=names, metric="mean", better="lower")
    assert ranks["score"].tolist() == ["m0", "m2", "m1"]
    assert ranks["rank_high"].tolist() == ranks["rank_low"].tolist() == [1, 2, 3]
    with pytest.raises(InputError, match="better='higher'"):
        boot.rank(frame, score=names, metric="mean")


def test_equal_scores_share_a_rank():
    frame, _ = board(np.random.default_rng(2), [5, 0])
    ranks = boot.rank(frame.assign(copy=frame["m0"]), score="m0,copy,m1", **MEAN)
    assert ranks[["rank", "rank_low", "rank_high"]].to_numpy().tolist() == [
        [1, 1, 2],
        [1, 1, 2],
        [3, 3, 3],
    ]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    "design", [{}, {"unpaired": "runs"}, {"fixed": "runs"}, {"fixed": "items"}], ids=str
)
def test_ranks_follow_from_the_simultaneous_intervals_of_all_pairs(seed, design):
    frame, names = board(np.random.default_rng(seed), np.linspace(0, 2, 9), runs=8)
    options = dict(score=names, method="crossed-t", **design, **MEAN)
    pairs = boot.diff(frame, all_pairs=True, simultaneous=True, **options)
    beats = pd.DataFrame(0, index=names, columns=names)
    for row in pairs.itertuples():
        beats.loc[row.score, row.against] = int(row.verdict == "higher")
        beats.loc[row.against, row.score] = int(row.verdict == "lower")
    for _ in names:
        beats = (beats + beats @ beats).clip(upper=1)
    ranks = boot.rank(frame, **options).set_index("score").loc[names]
    assert 0 < beats.to_numpy().sum() < len(pairs) == 36
    assert ranks["rank_low"].tolist() == (1 + beats.sum(axis=0)).tolist()
    assert ranks["rank_high"].tolist() == (9 - beats.sum(axis=1)).tolist()


@pytest.mark.slow
def test_all_ranges_hold_together_where_the_models_nearly_tie():
    rng, studies, held = np.random.default_rng(3), 300, 0
    for study in range(studies):
        frame, names = board(rng, np.arange(5) * -1e-6, items=30)
        ranks = boot.rank(frame, score=names, resamples=512, seed=study, **MEAN)
        truth = ranks["score"].str[1:].astype(int) + 1
        held += ((ranks["rank_low"] <= truth) & (truth <= ranks["rank_high"])).all()
    assert stats.binom.cdf(held, studies, 0.95) > 0.005
