from itertools import pairwise
from types import SimpleNamespace

import pytest

from herdline.pipeline import lanes


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=100.0, after_sleep=lambda: None)

    def sleep(seconds):
        clock.now += seconds
        clock.after_sleep()

    monkeypatch.setattr(lanes, "time", SimpleNamespace(monotonic=lambda: clock.now, sleep=sleep))
    return clock


def waited(clock, way):
    before = clock.now
    way.give()
    return clock.now - before


def test_the_steps_wait_only_while_the_way_is_kept(clock):
    way = lanes.RightOfWay()
    assert waited(clock, way) == 0
    way.keep(0.25)
    assert waited(clock, way) == 0.25
    assert waited(clock, way) == 0


def test_a_sender_that_never_stops_leaves_the_steps_their_own_turn(clock):
    way = lanes.RightOfWay()
    clock.after_sleep = lambda: way.keep(0.25)
    way.keep(0.25)
    assert waited(clock, way) == 0.5
    assert waited(clock, way) == 0
    clock.now += 0.5
    way.keep(0.25)
    assert waited(clock, way) == 0.5


def test_farms_that_start_together_take_their_turns_apart_and_a_period_after_the_last(clock):
    turns = sorted(lanes.staggered(farm_id, 60) for farm_id in range(1, 21))
    assert clock.now + 30 <= turns[0] < turns[-1] < clock.now + 90
    assert min(later - earlier for earlier, later in pairwise(turns)) > 1.5
    first = lanes.staggered(7, 60)
    clock.now = first + 5
    assert lanes.staggered(7, 60) == pytest.approx(first + 60)


def turns(clock, live_jobs, **wanted):
    spare, taken = lanes.SpareTurns(), []
    for _ in range(6):
        taken.append(spare.take(live_jobs, **wanted))
        clock.now += 1
    return taken


def test_no_kind_of_spare_work_starves_another(clock):
    assert turns(clock, 0, bulk=True, compaction=True) == ["bulk", "compaction"] * 3
    assert turns(clock, 0, bulk=False, compaction=True) == ["compaction"] * 6
    assert turns(clock, 0, bulk=False, compaction=False) == [None] * 6


def test_a_rush_of_reports_slows_spare_work_but_never_stops_it(clock):
    assert turns(clock, 20, bulk=True, compaction=True) == ["bulk", None, "compaction", None, "bulk", None]
