import json
import math

import grpc
import httpx
import pytest

from herdline.domain.errors import InvalidError, LimitError, NotFoundError
from herdline.domain.time import HOUR_US
from herdline.gateway.main import serving
from herdline.history.access import keys
from herdline.v1.alerts_pb2 import StreamAlertsRequest
from herdline.v1.alerts_pb2_grpc import AlertsStub


@pytest.fixture
def foul(yard):
    """Three barns' alerts, of which the last is the worst."""
    for barn, co2_ppm in (("a", 2600), ("b", 3000), ("c", 5000)):
        yard.clock.now_us -= HOUR_US // 2 * (barn != "a")
        yard.air(barn=barn, co2_ppm=co2_ppm)
    return yard


def test_the_worklist_is_ranked_and_follows_what_people_decide(foul):
    def decide(alert_id, state, **more):
        foul.farm.call("Alerts.UpdateAlert", id=alert_id, state=state, **more)
        return [alert.barn for alert in foul.worklist()]

    assert [alert.barn for alert in foul.worklist()] == ["c", "b", "a"]
    assert decide(3, "acknowledged", note="=fans <b>reset</b>") == ["b", "a", "c"]
    assert decide(2, "snoozed", snooze_h=0.25) == ["a", "c"]
    assert decide(1, "false") == ["c"]
    assert foul.farm.call("Alerts.GetWorklist").snoozed == 1
    foul.air(barn="a", co2_ppm=2600)
    assert [alert.barn for alert in foul.worklist()] == ["b", "c"]
    assert decide(3, "open") == ["c", "b"]
    assert foul.farm.call("Alerts.GetAlert", id=3).note == "=fans <b>reset</b>"
    assert [alert.id for alert in foul.alerts(states=["open"])] == [2, 3]
    assert [alert.id for alert in foul.alerts(states=["false"], barn="a", kind="air")] == [1]

    page = foul.farm.call("Alerts.ListAlerts", page_size=2)
    assert [a.id for a in page.alerts] + [a.id for a in foul.alerts(page_token=page.next_page_token)] == [
        3,
        2,
        1,
    ]


def test_bad_requests_are_refused_and_another_farm_sees_nothing(foul):
    for error, method, fields in [
        (InvalidError, "UpdateAlert", {"id": 1, "state": "cleared"}),
        (InvalidError, "UpdateAlert", {"id": 1, "state": "snoozed", "snooze_h": math.nan}),
        (LimitError, "UpdateAlert", {"id": 1, "state": "closed", "note": "x" * 1001}),
        (NotFoundError, "GetAlert", {"id": 2**32 - 1}),
        (InvalidError, "ListAlerts", {"states": ["new"]}),
        (NotFoundError, "SetAlertRule", {"name": "limping"}),
        (InvalidError, "SetAlertRule", {"name": "co2", "threshold": math.nan}),
        (InvalidError, "SetAlertRule", {"name": "silent", "threshold": 1}),
    ]:
        with pytest.raises(error):
            foul.farm.call(f"Alerts.{method}", **fields)
    assert len(foul.events()) == 3
    other = foul.farm.rig.farm(tenant="other")
    assert not other.call("Alerts.ListAlerts").alerts
    with pytest.raises(NotFoundError):
        other.call("Alerts.UpdateAlert", id=1, state="closed")


def test_changes_stream_over_grpc_and_as_server_sent_events(foul):
    key = f"Bearer {keys.create(foul.farm.rig.pipeline.history, foul.farm.caller, 'test')}"
    with serving(foul.farm.rig.service) as at, grpc.insecure_channel(at.grpc) as channel:
        request = StreamAlertsRequest(farm="north")
        live = AlertsStub(channel).StreamAlerts(request, timeout=30, metadata=[("authorization", key)])
        live.initial_metadata()
        foul.farm.call("Alerts.UpdateAlert", id=2, state="acknowledged")
        event = next(live)
        live.cancel()
        assert (event.type, event.alert.barn) == ("alert.acknowledged", "b")

        url = f"{at.http}/v1/farms/north/alert-events?after={foul.events()[1].sequence}"
        with httpx.stream("GET", url, headers={"authorization": key}, trust_env=False, timeout=30) as answer:
            data = (json.loads(line[6:]) for line in answer.iter_lines() if line.startswith("data: "))
            assert [next(data)["alert"]["id"], next(data)["type"]] == [3, "alert.acknowledged"]
