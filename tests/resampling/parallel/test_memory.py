import time

import boot
from boot.parallel import memory
from boot.resample.draws import Sampler
from oracles import messy_table


def most_drawing_at_once(monkeypatch, table, budget):
    drawing, most, draw = [], [0], Sampler.draw

    def slow_draw(*arguments):
        drawing.append(None)
        time.sleep(0.02)
        most.append(len(drawing))
        drawing.pop()
        return draw(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(Sampler, "draw", slow_draw)
        patch.setattr(memory, "BUDGET_BYTES", budget)
        boot.ci(table, method="stratified", resamples=4096, threads=4)
    return max(most)


def test_threads_hold_no_more_blocks_than_the_budget_has_room_for(monkeypatch):
    table = messy_table(0, items=1000)
    block = 64 * len(table)
    assert most_drawing_at_once(monkeypatch, table, 100 * block) > 2
    # Beside its counts, a block holds a few values.
    assert most_drawing_at_once(monkeypatch, table, 5 * block // 2) == 2
    assert most_drawing_at_once(monkeypatch, table, block // 2) == 1
