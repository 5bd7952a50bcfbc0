import numpy as np

from herdline.alerts import due
from herdline.alerts.replay import replay
from herdline.domain.predictions import Second
from herdline.domain.records import Records
from herdline.domain.time import HOUR_US, SECOND_US
from tests.rig import NOW_US, iso


def tell(yard, ago_s, seconds, label=1, confidence=0.9):
    values = np.zeros((seconds, len(Second)), np.int16)
    values[:, [Second.LABEL, Second.CONFIDENCE_PER_10K]] = label, confidence * 10_000
    time_us = yard.clock.now_us + (np.arange(seconds) - ago_s) * SECOND_US
    source = yard.farm.data().herd.sources["subject_id"].arg_max()
    with yard.farm.history.write() as tx:
        due.behavior_stored(
            tx, Records(np.full(seconds, source, np.int32), time_us, values), ["grazing", "Mounting"], True
        )
    yard.farm.drain()


def test_bouts_of_one_heat_are_one_alert_and_those_of_the_past_only_replay(yard):
    yard.farm.send(weights=[{"animal": "ewe", "time": iso(NOW_US - 30 * HOUR_US), "weight_kg": 60}])
    tell(yard, 20 * 3600, 8)
    tell(yard, 3 * 3600, 8)
    tell(yard, 3 * 3600, 8, label=0)
    tell(yard, 900, 1)
    tell(yard, 600, 8, confidence=0.4)
    assert not yard.alerts()
    assert len(replay(yard.farm.history, NOW_US - 24 * HOUR_US, NOW_US)) == 1

    tell(yard, 300, 6)
    tell(yard, 60, 9)
    (alert,) = yard.alerts()
    assert alert.reason == "The collar showed 9 s of mating at 11:59 on 15 Jun, the last of 2 bouts in 12 h."
    yard.clock.now_us += 12 * HOUR_US
    yard.farm.drain()
    assert [event.type for event in yard.events()] == ["alert.opened", "alert.cleared"]
