import pandas as pd
import pytest

import boot
import boot.parallel.workers
from local_cluster import local_cluster
from oracles import messy_table

pytest.importorskip("distributed")


def test_every_design_gives_the_same_numbers_on_a_cluster(tmp_path, monkeypatch):
    monkeypatch.setattr(boot.parallel.workers, "SHORTEST_TO_SEND", 1e-6)
    frame = pd.concat(messy_table(seed, items=40).assign(task=seed) for seed in range(2))
    frame["pair"], frame["event"] = frame["item"] // 2, frame["item"] % 3 > 0
    frame["counts"] = frame[["d", "e"]].to_numpy().tolist()
    asked = [
        (boot.diff, dict(by="task", unpaired="runs")),
        (boot.diff, dict(by="task", unpaired="items")),
        (boot.diff, dict(by="task", unpaired="rows", fixed="runs")),
        (boot.ci, dict(by="task", macro="task", against=0.5)),
        (boot.rank, dict(macro="task")),
        (boot.diff, dict(by="task", cluster_by="pair")),
        (boot.diff, dict(by="task", metric="spearman,pearson,ndcg@2,mrr,iqm")),
        (boot.ci, dict(by="task", score="counts", metric=boot.of_sums(lambda s: s.std(axis=1)))),
        (boot.diff, dict(by="task", metric="ratio,c-index", denominator="pair", event="event")),
    ]
    with local_cluster(tmp_path) as cluster:
        for function, options in asked:
            before = cluster.tasks_done()
            pd.testing.assert_frame_equal(
                function(frame, cluster=cluster.address, **options),
                function(frame, **options),
                check_exact=True,
            )
            assert cluster.tasks_done() > before
