import json
import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

from herdline.alerts.replay import period, replay
from herdline.domain.errors import LimitError
from herdline.domain.time import DAY_US, HOUR_US
from herdline.history.alerts import alert_rows
from herdline.simulator import farm as simulated
from herdline.simulator.episodes import with_troubles
from herdline.simulator.plan import Plan
from herdline.simulator.scoring import score
from herdline.wire.times import stamp
from tests.alerts.tagged import Tagged
from tests.rig import NOW_US, herdline


def test_planted_episodes_are_alerted_once_and_little_else_is(farm):
    plan, start_us = (
        Plan(11, 60, episodes_per_100_animal_days=4, faults_per_100_animal_days=2, calm=True),
        NOW_US - 6 * DAY_US,
    )
    readings = simulated.herd(plan) | simulated.sensors(plan, start_us - 8 * DAY_US, NOW_US)
    farm.ingest(simulated.checked(readings), drain=False)
    # The calm herd's stress is a restless day with less rumination, which in a real cow is a heat.
    farm.call("Alerts.SetAlertRule", name="estrus", enabled=False)
    scored = score(plan, farm.data().herd, replay(farm.history, start_us, NOW_US), start_us, NOW_US)
    alerted = [delay is not None for delay in scored.delays_h.values()]
    assert len(alerted) >= 10
    assert sum(alerted) >= 0.9 * len(alerted)
    assert len([alert for alert in scored.false if alert.kind != "heat"]) <= 2
    assert not scored.repeated


def test_a_replay_gives_what_the_live_farm_raised_and_changes_nothing(yard):
    plan, farm = (
        with_troubles(Plan(3, 12, 2, "Asia/Kathmandu", calm=True), NOW_US),
        yard.farm.rig.farm("live", "Asia/Kathmandu"),
    )
    start_us = yard.clock.now_us = NOW_US + HOUR_US // 4
    farm.ingest(
        simulated.checked(simulated.herd(plan) | simulated.sensors(plan, start_us - 8 * DAY_US, start_us))
    )
    with farm.history.read() as tx:
        live = alert_rows.find(tx)
    with closing(sqlite3.connect(farm.rig.settings.data_dir / "history.db")) as database:
        changes = database.execute("PRAGMA data_version").fetchone()
        again = replay(farm.history, start_us - 1, start_us)
        assert database.execute("PRAGMA data_version").fetchone() == changes
    assert len(live) >= 3
    assert {(a.subject, a.severity, a.reason) for a in again} == {
        (a.subject, a.severity, a.reason) for a in live
    }


def test_the_command_lists_a_period(yard):
    yard.air(12, drain=False, co2_ppm=[900] * 6 + [4000] * 6)
    done = herdline(
        yard.farm.rig.settings.data_dir, "replay", "--farm", "north", "--from", "2026-06-15", "--json"
    )
    assert [(a["barn"], a["opened"]) for a in json.loads(done.stdout)["alerts"]] == [
        ("barn-1", "2026-06-15T13:20:00Z")
    ]


def test_the_api_replays_a_period_and_holds_a_key_to_its_limit(yard):
    yard.air(12, drain=False, co2_ppm=[900] * 6 + [4000] * 6)
    farm = yard.farm
    farm.send(False, climate=[{"barn": "old", "time": "2025-01-01T00:00:00Z", "temp_c": 5}])
    assert farm.call("AlertEvaluation.ReplayAlerts").start.ToJsonString() == "2025-01-01T00:00:00Z"

    farm.caller = replace(farm.caller, key_id="a key")
    found = farm.call("AlertEvaluation.ReplayAlerts")
    assert [(a.barn, a.opened.ToJsonString()) for a in found.alerts] == [("barn-1", "2026-06-15T13:20:00Z")]
    assert found.end.ToMicroseconds() - found.start.ToMicroseconds() == 30 * DAY_US
    with pytest.raises(LimitError, match="a replay may cover 92 days"):
        farm.call("AlertEvaluation.ReplayAlerts", start=stamp(0))


def test_a_reading_from_long_ago_adds_no_moment_to_judge(farm):
    def moments():
        totals = set()
        replay(farm.history, *period(farm.history, None, None), lambda task, done, total: totals.add(total))
        return totals.pop()

    Tagged(farm).report(days=2)
    before = moments()
    farm.send(False, activity=[{"animal": "c1", "time": "2000-01-01T00:00:00Z", "steps": 5}])
    assert before == 48 and moments() <= before + 6
