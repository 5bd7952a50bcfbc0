"""Duplicates, batteries, names, and the events that give no reading."""

import base64
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from herdline.domain.errors import UnavailableError
from herdline.domain.time import SECOND_US
from herdline.service.throttle import FARM_QUEUE_MAX
from tests.rig import iso
from tests.uplinks.events import (
    EUI,
    chirpstack,
    chirpstack_event,
    chirpstack_status,
    things_stack,
    things_stack_event,
)
from tests.uplinks.network import AIR, STEPS, ago, assign, mapping, rejects, send, set_type, stored

WATER = mapping("water", {"water_l": "liters"}, animal_field="tag")
TOTAL = mapping("activity", {"steps": {"field": "total", "cumulative": True}})


def test_a_frame_counts_once_however_and_whenever_it_comes_again(farm):
    set_type(farm, STEPS)
    assign(farm, animal="bella")
    first = chirpstack(ago(30), {"steps": 70}, f_cnt=7)
    retransmitted = chirpstack(ago(29), {"steps": 70}, f_cnt=7)
    by_another_server = things_stack(ago(30) + 2 * SECOND_US, {"steps": 70}, f_cnt=7)
    following = chirpstack(ago(15), {"steps": 70}, f_cnt=8)
    for event in (first, first, retransmitted, following, retransmitted, by_another_server):
        send(farm, event)
    assert stored(farm, "activity", "period_s", "steps") == [(45, 900, 70), (30, 900, 70)]


def test_a_counter_that_starts_again_is_no_duplicate(farm):
    set_type(farm, STEPS)
    assign(farm, animal="bella")
    for minutes, f_cnt in ((300, 1), (100, 1), (30, 0), (15, 0)):
        send(farm, chirpstack(ago(minutes), {"steps": 0}, f_cnt=f_cnt))
    assert stored(farm, "activity") == [(315,), (115,), (45,), (30,)]


def test_a_running_total_gives_its_rises_with_a_gap_at_a_restart(farm):
    set_type(farm, TOTAL)
    assign(farm, animal="bella")
    late = ago(180) + 2 * SECOND_US
    totals = [(ago(240), 1000), (late, 1300), (ago(90), 1350), (ago(120), 1320), (ago(60), 5), (ago(30), 45)]
    for time_us, total in (*totals, totals[1], totals[-1]):
        assert not send(farm, chirpstack(time_us, {"total": total})).rejected
    assert stored(farm, "activity", "period_s", "steps") == [
        (240, 3600, 300),
        (180, 5400, 50),
        (60, 1800, 40),
    ]


def test_uplinks_that_could_not_be_stored_give_the_same_readings_when_sent_again(rig, farm):
    class Down:
        def send(self, *_):
            raise UnavailableError("Kafka is down")

    set_type(farm, TOTAL)
    assign(farm, animal="bella")
    events, working = [chirpstack(ago(30 - 10 * n), {"total": n * n}) for n in range(3)], rig.service
    rig.service = replace(working, inlet=Down())
    with pytest.raises(UnavailableError):
        send(farm, *events)
    rig.service = working
    send(farm, *events)
    assert stored(farm, "activity", "steps") == [(30, 1), (20, 3)]


def test_a_burst_longer_than_a_farms_queue_of_batches_is_not_refused(rig, farm):
    set_type(farm, AIR)
    assign(farm, barn="east")
    count = FARM_QUEUE_MAX + 8
    together = threading.Barrier(count)

    def post(minutes):
        together.wait()
        return send(farm, chirpstack(ago(minutes), {"temperature": 20})).accepted

    with ThreadPoolExecutor(count) as threads:
        assert sum(threads.map(post, range(count))) == count
    assert len(stored(farm, "climate")) == count


@pytest.mark.parametrize("assigned_first", [True, False])
def test_a_device_is_one_however_its_eui_is_written(farm, assigned_first):
    set_type(farm, AIR)
    label = "A8:40:41:C5:E1:87:0B:2D"
    if assigned_first:
        assign(farm, label, barn="east")
    send(farm, chirpstack(ago(30), {"temperature": 1}), things_stack(ago(20), {"temperature": 2}))
    send(farm, chirpstack(ago(10), {"temperature": 3}, eui=base64.b64encode(bytes.fromhex(EUI)).decode()))
    if not assigned_first:
        assign(farm, label, barn="east")
    name = label if assigned_first else EUI
    assert stored(farm, "climate", "barn", "device") == [(n, "east", name) for n in (30, 20, 10)]
    assert [a.device for a in farm.call("Farms.ListAssignments", device=EUI.upper()).assignments] == [name]


def test_a_type_is_the_tag_or_else_the_model_or_else_the_application(farm):
    for name, offset in (("sensor", 0), ("herd", 10), ("special", 20)):
        set_type(farm, mapping("climate", {"temp_c": {"field": "t", "offset": offset}}), name=name)
    assign(farm, barn="east")
    assign(farm, "bolus-17", barn="west")
    tag = {"herdline-type": "special"}
    send(
        farm,
        things_stack(ago(5), {"t": 1}),
        things_stack(ago(4), {"t": 2}, model="unmapped"),
        things_stack(ago(3), {"t": 3}, attributes=tag),
        chirpstack(ago(2), {"t": 4}, tags=tag),
        things_stack(ago(1), {"t": 5}, model="", eui=""),
    )
    expected = [("east", 1), ("east", 12), ("east", 23), ("east", 24), ("west", 15)]
    assert [row[1:] for row in stored(farm, "climate", "barn", "temp_c")] == expected


def test_a_worn_devices_battery_comes_from_either_server_and_mains_power_is_no_empty_battery(farm):
    set_type(farm, STEPS)
    assign(farm, animal="bella")
    assert send(farm, chirpstack_status(ago(90), 80.5), chirpstack_status(ago(80), None)).ignored == 1
    send(farm, *(things_stack(ago(m), {"steps": 1}, battery=(ago(60), 79)) for m in (30, 15)))
    assert stored(farm, "battery", "battery_pct") == [(90, 80.5), (60, 79)]


def test_a_troughs_battery_goes_with_its_next_visit_and_is_no_visit_itself(farm):
    set_type(farm, WATER)
    send(farm, chirpstack_status(ago(20), 55))
    send(farm, chirpstack(ago(10), {"liters": 12.5, "tag": 982000123456789.0}))
    assert stored(farm, "water", "animal", "water_l", "battery_pct") == [(10, "982000123456789", 12.5, 55)]


def test_events_with_nothing_to_store_are_acknowledged_without_a_reject(farm):
    set_type(farm, {**AIR, "ports": [2]})
    set_type(farm, name="door")
    events = [
        chirpstack_event(ago(1), devAddr="01b4e7c2"),
        chirpstack_event(ago(1), queueItemId="1", acknowledged=True, fCntDown=4),
        chirpstack_event(ago(1), level="WARNING", code="UPLINK_F_CNT_RETRANSMISSION", description="again"),
        chirpstack_event(ago(1), location={"latitude": 45.1, "longitude": 9.2}),
        chirpstack_event(ago(1), integrationName="loracloud", eventType="fix", object={"temperature": 3}),
        chirpstack_event(ago(1), fCnt=4, fPort=0, data=""),
        chirpstack(ago(1), {"firmware": "1.4"}, port=5),
        chirpstack(ago(1), {"open": True}, profile="door"),
        things_stack_event(ago(1), join_accept={"session_key_id": "AZdy"}),
        things_stack_event(ago(1), downlink_ack={"f_port": 2}),
        things_stack_event(ago(1), uplink_normalized={"normalized_payload": {"air": {"temperature": 3}}}),
        b"",
    ]
    result = send(farm, *events)
    assert (result.accepted, result.ignored, rejects(farm)) == (0, len(events), [])


def test_each_unusable_message_is_a_reject_with_its_cause_and_spares_its_neighbors(farm):
    set_type(farm, AIR)
    assign(farm, barn="east")
    causes = {
        "is not JSON": b'{"deviceInfo": "\\ud800"}',
        "not a JSON object": b"[1]",
        "over 500,000 bytes": b" " * 500_001,
        "not an event of ChirpStack v4": {"devEUI": "qEBBxeGHCy0=", "objectJSON": "{}"},
        "fCnt: Input should be": chirpstack(ago(9), {}, f_cnt="seven"),
        "batteryLevel: Input should be a finite": chirpstack_status(ago(9), float("nan")),
        "is not an EUI": chirpstack(ago(9), {"temperature": 1}, eui="a840"),
        "no usable time": chirpstack(0, {"temperature": 1}),
        "codec failed: 'line 3\\x00'": chirpstack_event(ago(8), code="UPLINK_CODEC", description="line 3\0"),
        "decoded nothing": chirpstack(ago(7), None),
        "on port 2 it has temp, log.*.at": chirpstack(ago(6), {"temp": 1, "log": [{"at": 2}]}),
        "temperature True is not a number": chirpstack(ago(5), {"temperature": True}),
        "temp_c 327.67 is outside": chirpstack(ago(4), {"temperature": 327.67}),
        "no device type 'new'": chirpstack(ago(3), {"temperature": 1}, profile="new"),
    }
    result = send(farm, *causes.values(), chirpstack(ago(1), {"temperature": "21.5"}))
    assert (result.accepted, result.rejected) == (1, len(causes))
    assert stored(farm, "climate", "temp_c") == [(1, 21.5)]
    found = {cause: [r.barn for r in rejects(farm) if cause in r.reason] for cause in causes}
    assert found == {cause: ["east" if n >= 7 else ""] for n, cause in enumerate(causes)}


def test_uplinks_wait_until_a_mapping_reads_them(farm):
    assign(farm, barn="east")
    send(farm, *(chirpstack(ago(m), {"temperature": m}) for m in (20, 10)), chirpstack_status(ago(5), 90))
    (waiting,) = farm.call("Uplinks.ListDeviceTypes").waiting
    assert (waiting.name, waiting.uplinks, waiting.devices) == ("sensor", 3, 1)
    assert json.loads(waiting.example) == {"temperature": 10}

    misspelt = set_type(farm, mapping("climate", {"temp_c": "temprature"}))
    assert (misspelt.accepted, misspelt.rejected) == (1, 2)
    assert set_type(farm, AIR).accepted == 2
    assert stored(farm, "climate", "temp_c", "battery_pct") == [(20, 20, 0), (10, 10, 0), (5, 0, 90)]
    assert not farm.call("Uplinks.ListDeviceTypes").waiting


def test_plain_batches_of_readings_go_in_beside_uplinks(farm):
    batches = [
        {"weights": [{"animal": "bella", "time": iso(ago(m)), "weight_kg": m}]} for m in (600, 500, -1)
    ]
    result = send(farm, *batches)
    assert (result.accepted, list(result.reasons)) == (2, ["weight_kg -1.0 is outside 0.01 to 2500"])
    assert stored(farm, "weights", "weight_kg") == [(600, 600), (500, 500)]
