"""A system that polls `ListAlerts` with `changed_since` ends up with what the farm has."""

import threading
from dataclasses import replace

import pytest

from herdline.domain.alerts import Change
from herdline.domain.errors import InvalidError
from herdline.domain.time import HOUR_US
from herdline.history.alerts import alert_rows
from herdline.wire.times import stamp
from tests.pages.visiting import raise_alert


class Poller:
    """It never asks for a change twice, so anything that it is not told of stays wrong."""

    def __init__(self, farm):
        self.farm, self.since_us, self.known = farm, 0, {}

    def poll(self):
        token, news, since = "", [], stamp(self.since_us)
        while True:
            page = self.farm.call("Alerts.ListAlerts", changed_since=since, page_size=1, page_token=token)
            news += page.alerts
            if not (token := page.next_page_token):
                break
        for alert in news:
            self.since_us = alert.changed.ToMicroseconds() + 1
            alert.ClearField("changed")
            self.known[alert.id] = alert
        standing = {alert.id: alert for alert in self.farm.call("Alerts.ListAlerts").alerts}
        assert {alert.id: alert for alert in self.known.values() if not alert.deleted} == standing
        return news


def test_a_poller_hears_of_an_alert_that_is_reworded_and_withdrawn(yard):
    poller = Poller(yard.farm)
    yard.air(co2_ppm=3600)
    (opened,) = poller.poll()
    assert poller.poll() == []
    yard.farm.call("Alerts.SetAlertRule", name="co2", threshold=3000)
    yard.farm.drain()
    (reworded,) = poller.poll()
    assert "3,000" in reworded.reason and "3,000" not in opened.reason
    yard.farm.call("Alerts.SetAlertRule", name="co2", threshold=4000)
    yard.farm.drain()
    assert [(alert.id, alert.withdrawn) for alert in poller.poll()] == [(opened.id, True)]


def test_a_poller_hears_of_decisions_new_names_and_deletions_whatever_the_clock_does(farm):
    def changed():
        return [(alert.id, alert.animal, alert.state, alert.deleted) for alert in poller.poll()]

    poller, clock = Poller(farm), farm.rig.clock
    for animal in ("bella", "daisy", "daisy"):
        raise_alert(farm, animal)
    assert len(changed()) == 3
    clock.now_us -= HOUR_US
    farm.call("Alerts.UpdateAlert", id=1, state="snoozed", snooze_h=2)
    assert changed() == [(1, "bella", "snoozed", False)]
    clock.now_us += 3 * HOUR_US
    assert changed() == [(1, "bella", "open", False)]
    assert changed() == []
    farm.call("HerdEdits.UpdateAnimal", name="daisy", new_name="rose")
    assert changed() == [(2, "rose", "open", False), (3, "rose", "open", False)]
    farm.call("HerdEdits.DeleteAnimal", name="rose")
    farm.call("Alerts.UpdateAlert", id=1, note="Seen")
    assert changed() == [
        (2, "rose", "cleared", True),
        (3, "rose", "cleared", True),
        (1, "bella", "open", False),
    ]

    def ids(**filters):
        return [
            alert.id for alert in farm.call("Alerts.ListAlerts", changed_since=stamp(0), **filters).alerts
        ]

    assert (ids(states=["open"]), ids(states=["cleared"]), ids(kind="air")) == ([1], [2, 3], [])
    with pytest.raises(InvalidError, match="page_token"):
        ids(page_token="3")


def test_a_listing_waits_for_a_change_that_is_being_stored(farm):
    """Otherwise a poller that resumes from its own clock would miss that change, whose time is already past."""
    raise_alert(farm, "bella")
    farm.rig.clock.now_us += HOUR_US
    since, found = stamp(farm.rig.clock.now_us), []
    poll = threading.Thread(
        target=lambda: found.extend(farm.call("Alerts.ListAlerts", changed_since=since).alerts)
    )
    with farm.history.write() as tx:
        alert_rows.record(tx, [Change("noted", replace(alert_rows.find(tx)[0], note="Seen"))])
        poll.start()
        poll.join(0.3)
    poll.join()
    assert [alert.id for alert in found] == [1]
