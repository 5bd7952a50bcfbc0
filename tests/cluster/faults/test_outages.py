"""Each server stops and comes back. Meanwhile what needs it is refused promptly, and the rest goes on."""

import json
from contextlib import contextmanager

import pytest
import redis

from herdline.domain.time import HOUR_US
from tests.cluster.client import eventually
from tests.cluster.faults import sensors
from tests.cluster.faults.launcher import PLAIN_FARM
from tests.cluster.faults.trial import START_US
from tests.rig import iso

pytestmark = pytest.mark.cluster
FEATURES = "Features.GetFeatures", {"view": "animal_hourly"}
FORECAST = "Predictions.Predict", {"family": "animal_state"}
BEHAVIOR = "Predictions.Predict", {"family": "behavior"}
HISTORY = "Readings.ListReadings", {"kind": "activity", "page_size": 1}
ALERTS = "Alerts.ListAlerts", {}
INGEST = "Readings.Ingest", {"encoded": json.dumps({"animals": [{"animal": sensors.COLLARS[0]}]}).encode()}


def only_refused(trial, *refused):
    for call in (FEATURES, FORECAST, BEHAVIOR, HISTORY, ALERTS, INGEST):
        (trial.refusal if call in refused else trial.call)("east", call[0], **call[1])


def report_once(trial, animal, steps):
    """An old hour, so that no later reading on the farm makes the animal's features due again."""
    hour = {"animal": animal, "time": iso(START_US - 2 * HOUR_US), "period_s": 3600, "steps": steps}
    trial.traffic.send([(PLAIN_FARM, json.dumps({"activity": [hour]}).encode())])
    eventually(lambda: steps_of(trial, animal) == steps)


def steps_of(trial, animal):
    (row,) = trial.call(PLAIN_FARM, "Features.GetFeatures", view="animal_hourly", subjects=[animal]).rows
    return row.values.get("steps")


@contextmanager
def down(process):
    process.kill()
    try:
        yield
    finally:
        process.start().wait_ready()


def test_postgresql_restarts(trial):
    with trial.under_load(), down(trial.stack.processes["postgres"]):
        trial.fall_ill()
        only_refused(trial, FEATURES, FORECAST, BEHAVIOR, HISTORY, ALERTS, INGEST)
        trial.traffic.wait(4)


def test_kafka_restarts(trial):
    with trial.under_load():
        trial.fall_ill()
        with down(trial.stack.processes["kafka"]):
            only_refused(trial, INGEST)
        trial.behavior_goes_on()


def test_redis_restarts_from_an_old_snapshot(trial):
    with trial.under_load():
        report_once(trial, "corrected", 100)
        redis.Redis.from_url(trial.stack.env["HERDLINE_REDIS_URL"]).save()
        report_once(trial, "corrected", 200)
        with down(trial.stack.processes["redis"]):
            trial.fall_ill()
            only_refused(trial, FEATURES, FORECAST)
            trial.behavior_goes_on()
        (trial.stack.folder / "dump.rdb").unlink()
        eventually(lambda: steps_of(trial, "corrected") == 200)


def test_redis_is_wiped(trial):
    with trial.under_load():
        report_once(trial, "passing", 100)
        trial.fall_ill()
        redis.Redis.from_url(trial.stack.env["HERDLINE_REDIS_URL"]).flushall()
        only_refused(trial)
        eventually(lambda: steps_of(trial, "passing") == 100)


def test_ray_restarts(trial):
    with trial.under_load():
        trial.stack.processes["ray"].kill()
        try:
            trial.fall_ill()
            only_refused(trial, FORECAST)
            trial.readings_go_on()
            trial.features_go_on()
            eventually(trial.alerts_are_whole)

            def stands_still():
                """Seconds that are stored but not scored must show as lag, which is what KEDA scales on."""
                before = trial.committed_offset("east")
                trial.traffic.wait(5)
                trial.readings_go_on()
                return trial.committed_offset("east") == before and before

            held = eventually(stands_still, 30)
        finally:
            trial.stack.start_ray()
        trial.behavior_goes_on()
        eventually(lambda: trial.committed_offset("east") > held)
