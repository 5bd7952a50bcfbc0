"""A model's replica dies, its bundle is damaged, and its version changes under traffic."""

import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby

import grpc
import pytest
from polars.testing import assert_frame_equal

from herdline.domain import kinds
from herdline.domain.time import HOUR_US, MINUTE_US, SECOND_US
from herdline.history import work
from herdline.history.schema import models, readings
from herdline.wire.times import stamp
from tests.cluster.client import eventually
from tests.cluster.faults import sensors

pytestmark = pytest.mark.cluster


def replicas(trial, family):
    titles = {process: " ".join(process.cmdline()) for process in trial.stack.processes["ray"].tree()}
    return [process for process, title in titles.items() if f"ServeReplica:{family}:" in title]


def forecast(trial, farm="east"):
    return trial.call(farm, "Predictions.Predict", family="animal_state", subjects=["cow-0001"]).predictions[
        0
    ]


def test_a_replica_is_killed(trial):
    with trial.under_load():
        killed = replicas(trial, "animal_state")
        assert killed
        for process in killed:
            process.kill()
        trial.fall_ill()
        # Serve may have a new replica before the call is given up.
        with trial.promptly():
            try:
                assert forecast(trial).estimates
            except grpc.RpcError as error:
                assert error.code() is grpc.StatusCode.UNAVAILABLE
        assert trial.call("east", "Predictions.Predict", family="barn_climate").predictions[0].estimates
        eventually(lambda: forecast(trial).estimates)


@pytest.fixture
def other_version(trial):
    return trial.trained(trial.twins["west"], "animal_state", "ridge")


def test_a_damaged_bundle_stops_only_its_own_answers_until_it_is_rolled_back(trial, other_version):
    with trial.under_load():
        with trial.farms["east"].write() as tx:
            key = trial.make_live(tx, other_version).key
            own = tx.update(models).where(models.c.family == key.family, models.c.version == key.version)
            tx.run(own.values(bundle=other_version.to_bytes()[:-100]))
        try:
            trial.fall_ill()
            eventually(
                lambda: "damaged" in trial.refusal("east", "Predictions.Predict", family="animal_state")
            )
            assert forecast(trial, "west").estimates
            assert trial.call("east", "Predictions.Predict", family="stress").predictions[0].estimates
            trial.behavior_goes_on()
            trial.features_go_on()
        finally:
            trial.call("east", "Models.RollBackModel", family="animal_state")


def test_versions_switch_under_calls_and_none_fails(trial, other_version):
    stop, seen = threading.Event(), []

    def ask():
        while not stop.wait(0.02):
            answer = forecast(trial, "west")
            assert answer.estimates
            seen.append(answer.model.version)

    with trial.under_load(), ThreadPoolExecutor(2) as threads:
        askers, old = [threads.submit(ask) for _ in range(2)], forecast(trial, "west").model.version
        try:
            with trial.farms["west"].write() as tx:
                new = trial.make_live(tx, other_version).key.version
            trial.fall_ill()
            eventually(lambda: seen[-1:] == [new] or any(asker.done() for asker in askers))
            trial.call("west", "Models.RollBackModel", family="animal_state")
            eventually(lambda: seen[-1:] == [old] or any(asker.done() for asker in askers))
        finally:
            stop.set()
        for asker in askers:
            asker.result()
    assert old != new


def test_behavior_changes_its_model_under_traffic_and_the_hour_adds_up_across_both(trial):
    """The twin changes at the same second, so each answer is compared with that of the model which it names."""
    with trial.under_load():
        start_us = trial.traffic.minute * MINUTE_US
        trial.behavior_goes_on(["west"])
        trial.call("west", "Models.RollBackModel", family="behavior")
        trial.behavior_goes_on(["west"])
        eventually(lambda: not work.marked(trial.history, [trial.farms["west"].farm.id], 0, rescoring=True))
        asked = {"start": stamp(start_us), "subjects": sensors.COLLARS[:1], "page_size": 5000}
        frames = trial.call("west", "Predictions.ListBehavior", **asked).frames
        seconds = [frame.time.seconds for frame in frames]
        assert seconds == list(range(start_us // SECOND_US, seconds[-1] + 1))
        assert [baseline for baseline, _ in groupby(frame.model.baseline for frame in frames)] == [
            False,
            True,
        ]

        switch_s = next(frame.time.seconds for frame in frames if frame.model.baseline)
        # A new model also answers the last minute again.
        minute = round(switch_s / 60) + 1
        trial.answered_again["west"] = range(switch_s, minute * 60)
        trial.feed_twins(before_minute=minute)
        trial.twins["west"].call("Models.RollBackModel", family="behavior")
        hour_us = switch_s * SECOND_US // HOUR_US * HOUR_US
        trial.clock.jump(max(hour_us + HOUR_US + 6 * MINUTE_US - trial.clock(), 0))

    def budgets(farm):
        with farm.read() as tx:
            table = readings[kinds.BUDGETS]
            return tx.frame(
                tx.select(table, "collar_coverage", *kinds.MINUTES).where(table.c.time_us == hour_us)
            )

    found, expected = budgets(trial.farms["west"]), budgets(trial.twins["west"].history)
    assert found["collar_coverage"].to_list() == [1, 1]
    assert_frame_equal(found, expected, check_row_order=False)
