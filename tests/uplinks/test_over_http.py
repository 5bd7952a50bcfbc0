"""Each network server's requests, as it makes them, from the socket to an alert."""

import pytest

from herdline.domain.access import Caller, Scope
from herdline.domain.time import SECOND_US
from herdline.history.access import keys
from tests.api.running import hours_ago, running
from tests.uplinks.events import EUI, chirpstack, chirpstack_status, things_stack
from tests.uplinks.network import ago, mapping


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with running(tmp_path_factory.mktemp("uplinks")) as made:
        yield made


def poster(site, api):
    """Posts with a key that can do nothing but send the farm's readings."""
    key = keys.create(
        site.history, Caller(api.tenant, frozenset([Scope.INGEST]), frozenset(["north"])), "network"
    )

    def post(query="", **body):
        headers = {"Authorization": f"Bearer {key}"}
        answer = api.connection.post(f"/v1/farms/north/uplinks{query}", headers=headers, **body)
        assert answer.status_code == 200
        return answer.json()

    return post


def titles(site, api):
    site.rig.clock.now_us += SECOND_US  # The rules pause between two runs.
    site.drain(api)
    return {(a.animal or a.barn, a.title) for a in api.call("Alerts.ListAlerts", farm="north").alerts}


def test_chirpstack_uplinks_raise_a_heat_alert_and_its_status_a_battery_alert(site):
    api, other = site.tenant("rest"), site.tenant("rest", name="another-tenant")
    air = mapping("climate", {"temp_c": {"field": "air.temp", "unit": "F"}, "rh_pct": "air.humidity"})
    api.call("Uplinks.SetDeviceType", farm="north", device_type={"name": "sensor", "readings": [air]})
    assignment = {"device": EUI, "barn": "east", "start": hours_ago(9)}
    api.call("Farms.AssignDevice", farm="north", assignment=assignment)
    post, changes = poster(site, api), api.call("Changes.ListChanges")
    for minutes in range(65, 0, -10):
        event = chirpstack(ago(minutes), {"air": {"temp": 95.0, "humidity": 70.0}})
        assert post("?event=up", json=event) == {"accepted": 1, "rejected": 0, "ignored": 0, "reasons": []}
    assert post("?event=status", json=chirpstack_status(ago(5), 11.8))["accepted"] == 1

    assert titles(site, api) == {("east", "Heat stress"), ("east", "Low battery")}
    stored = api.call("Readings.ListReadings", farm="north", kind="climate").batch.climate
    assert {reading.temp_c for reading in stored} == {35}
    assert api.call("Changes.ListChanges") == changes
    # The events name this tenant, but only the key counts.
    assert not other.call("Readings.ListReadings", farm="north", kind="climate").batch.climate


def test_things_stack_uplinks_raise_a_fever_alert(site):
    api = site.tenant("rest")
    bolus = mapping("activity", {"body_temp_c": {"field": "temps.*", "scale": 0.01}}, period_s=3600)
    api.call("Uplinks.SetDeviceType", farm="north", device_type={"name": "sensor", "readings": [bolus]})
    site.feed(api, animals=[{"animal": "bella", "species": "cattle"}])
    assignment = {"device": EUI.upper(), "animal": "bella", "start": hours_ago(300)}
    api.call("Farms.AssignDevice", farm="north", assignment=assignment)
    post = poster(site, api)
    for day in range(9, -1, -1):
        temps = [3850 + 5 * (hour % 3) for hour in range(18)] + [3855 if day else 4080] * 6
        assert post(json=things_stack(ago(day * 1440), {"temps": temps}))["accepted"] == 24
    assert titles(site, api) == {("bella", "Fever")}


def test_protobuf_chosen_by_mistake_is_acknowledged_and_listed_with_its_cure(site):
    api = site.tenant("rest")
    # The start of an UplinkEvent: its deduplication id, and a time.
    event = b"\x0a\x247b0f3c52-55d1-4f0e-9a41-0c6d8e2b9f13\x12\x06\x08\xc0\xd3\xbf\xd1\x06"
    assert poster(site, api)("?event=up", content=event)["rejected"] == 1
    (reject,) = api.call("Readings.ListRejects", farm="north").rejects
    assert "choose JSON as its integration's payload encoding" in reject.reason
