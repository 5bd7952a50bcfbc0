"""However readings arrive, they end in the same features and latest predictions."""

import numpy as np
import polars as pl
import pytest

from herdline.domain import kinds
from herdline.domain.readings import Readings, Signal
from herdline.domain.time import DAY_US, HOUR_US, SECOND_US
from herdline.features.views import VIEWS
from herdline.models.family import all_families
from herdline.service.models.training import train_model
from herdline.service.readings import exports
from herdline.simulator import farm as simulated
from herdline.simulator.plan import Plan
from herdline.training.recipe import Recipe
from tests.rig import NOW_US, Rig, TestFarm

PLAN = Plan(seed=3, animals=5, timezone="Europe/Rome", faults_per_100_animal_days=20)
START_US = NOW_US - 14 * HOUR_US


def outcome(farm):
    online = {
        (view, s, t, n): v
        for view in VIEWS
        for s, (t, row) in farm.online(view).items()
        for n, v in row.items()
    }
    answers = {}
    for family in all_families():
        for answer in farm.call("Predictions.Predict", family=family).predictions:
            key = (family, answer.subject, answer.origin.seconds, answer.not_enough_data)
            answers |= {(*key, e.target, e.time.seconds): e.value for e in answer.estimates} or {key: 0}
    return online, answers


def assert_same(farm, reference):
    for ours, theirs in zip(outcome(farm), outcome(reference), strict=True):
        assert ours == pytest.approx(theirs, rel=1e-5, abs=1e-6)


@pytest.fixture
def farms(rig, toy):
    """One farm that was given everything at once, and one that so far has only the older past."""
    whole, other = (rig.farm(name, PLAN.timezone) for name in ("whole", "other"))
    past = simulated.herd(PLAN) | simulated.sensors(PLAN, NOW_US - 5 * DAY_US, START_US)
    whole.ingest(simulated.checked(past), drain=False)
    whole.ingest(simulated.checked(simulated.sensors(PLAN, START_US, NOW_US)))
    rig.clock.now_us = START_US
    other.ingest(simulated.checked(past))
    return whole, other


def test_a_stream_equals_a_batch(rig, farms):
    whole, streamed = farms
    for end_us in range(START_US + HOUR_US, NOW_US + 1, HOUR_US):
        rig.clock.now_us = end_us
        streamed.ingest(simulated.checked(simulated.sensors(PLAN, end_us - HOUR_US, end_us)))
    assert_same(streamed, whole)
    assert any(key[0] == "toy" and len(key) == 6 for key in outcome(whole)[1])
    for view in VIEWS:
        exported = whole.features(view).group_by("subject").last()
        for row in exported.iter_rows(named=True):
            time_us, values = streamed.online(view)[row.pop("subject")]
            assert time_us == row.pop("time_us")
            assert values == pytest.approx({name: value for name, value in row.items() if value is not None})


def test_duplicated_late_and_corrected_readings_equal_a_clean_stream(rig, farms):
    whole, messy = farms
    rig.clock.now_us = NOW_US
    tables = simulated.sensors(PLAN, START_US, NOW_US)
    wrong = tables[kinds.ACTIVITY].sample(fraction=0.3, seed=1).with_columns(steps=1.0, feeding_min=2.0)
    messy.ingest(simulated.checked({kinds.ACTIVITY: wrong}))
    parts = []
    for kind, table in tables.items():
        twice = pl.concat([table, table.sample(fraction=0.2, seed=2)]).sample(
            fraction=1, shuffle=True, seed=3
        )
        parts += [{kind: part} for part in twice.iter_slices(len(twice) // 3 + 1)]
    for index in np.random.default_rng(4).permutation(len(parts)):
        messy.ingest(simulated.checked(parts[index]))
    assert_same(messy, whole)


def test_a_second_process_and_a_restart_change_nothing(rig, farms):
    whole, shared = farms
    with Rig(rig.settings.data_dir) as second:
        turns = [shared, TestFarm(second, "other")]
        for turn, end_us in enumerate(range(START_US + 2 * HOUR_US, NOW_US + 1, 2 * HOUR_US)):
            rig.clock.now_us = second.clock.now_us = end_us
            readings = simulated.checked(simulated.sensors(PLAN, end_us - 2 * HOUR_US, end_us))
            turns[turn % 2].ingest(readings, drain=False)
            turns[turn // 2 % 2].drain()
    assert_same(shared, whole)


def cut(signal, rows):
    return Readings(
        signals=[Signal(signal.wearers, signal.wearer[rows], signal.time_us[rows], signal.milli_g[rows])]
    )


@pytest.mark.parametrize("order", ["in order", "shuffled", "restarted"])
def test_behavior_is_the_same_however_the_samples_were_cut(rig, order):
    now_s = NOW_US // SECOND_US
    whole, pieces = rig.farm("whole"), rig.farm("pieces")
    for farm in (whole, pieces):
        farm.ingest(simulated.collar_readings(PLAN, 4, now_s - 900, now_s - 700, labelled=True), drain=False)
        assert train_model(farm.history, Recipe.of("behavior")).live
        farm.drain()
    (signal,) = simulated.collar_readings(PLAN, 3, now_s - 80, now_s, rate_hz=25).signals
    whole.ingest(cut(signal, slice(None)))
    random = np.random.default_rng(0)
    edges = np.sort(np.append(random.integers(NOW_US - 80 * SECOND_US, NOW_US, 40), [0, NOW_US]))
    for turn, piece in enumerate(random.permutation(41) if order == "shuffled" else range(41)):
        resent_us = 300_000 * (turn % 7 == 0)
        rows = (signal.time_us >= edges[piece] - resent_us) & (signal.time_us < edges[piece + 1])
        if order == "restarted" and turn % 5 == 0:
            rig.pipeline.keep_only([])
        if rows.any():
            pieces.ingest(cut(signal, rows), drain=turn % 9 == 0)
            rig.pipeline.work()
    ours, theirs = (
        pl.concat(table for table, _ in exports.answers(farm.history, all_families()["behavior"]))
        for farm in (pieces, whole)
    )
    assert len(theirs) == 4 * 200 + 3 * 80
    assert ours.drop("confidence").equals(theirs.drop("confidence"))
    assert np.allclose(ours["confidence"], theirs["confidence"], atol=2e-4)
