"""Past a limit: a quick refusal that says when to return, and no effect on anyone else."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor, as_completed

import pytest

from herdline.domain.errors import BusyError
from herdline.history.access import tenants
from herdline.runtime.settings import Settings
from herdline.service import throttle
from herdline.service.throttle import BURST_S, Throttle
from herdline.v1.ingest_pb2 import IngestRequest
from tests.api.clients import Refused, refused
from tests.api.running import steps


def test_a_rate_allows_its_burst_and_the_hint_is_exact():
    now = [0.0]
    limiter, limits = Throttle(lambda: now[0]), Settings().limits({"calls_per_s": 10, "ingest_mb_per_s": 1})
    for _ in range(10 * BURST_S):
        limiter.call("acme", limits)
    with pytest.raises(BusyError) as refusal:
        limiter.call("acme", limits)
    assert refusal.value.retry_after_s == pytest.approx(0.1)
    now[0] += refusal.value.retry_after_s
    limiter.call("acme", limits)

    limiter.ingest("acme", limits, 60_000_000)
    with pytest.raises(BusyError) as refusal:
        limiter.ingest("acme", limits, 1_000_000)
    assert refusal.value.retry_after_s == pytest.approx(60 + 1 - BURST_S)


def test_a_tenant_past_its_rates_is_told_when_to_return_and_another_is_served(
    site, api, transport, monkeypatch
):
    other, now = site.tenant(transport), time.monotonic()
    monkeypatch.setattr(site.rig.service.throttle, "_clock", lambda: now)
    tenants.set_limits(site.history, api.tenant, {"calls_per_s": 1, "ingest_mb_per_s": 1})
    large = IngestRequest(farm="north", encoded=b"{}".ljust(3_000_000))
    api.send("Readings.Ingest", large)
    with refused("RESOURCE_EXHAUSTED", "1 MB of readings a second") as refusal:
        api.send("Readings.Ingest", large)
    assert refusal.value.retry_after_s == pytest.approx(1, abs=0.01)

    for _ in range(BURST_S - 2):
        api.call("Farms.ListFarms")
    with refused("RESOURCE_EXHAUSTED", "1 calls a second") as refusal:
        api.call("Farms.ListFarms")
    assert refusal.value.retry_after_s == pytest.approx(1, abs=0.01)
    other.send("Readings.Ingest", large)


def test_a_closed_stream_makes_room_for_another(site, api):
    tenants.set_limits(site.history, api.tenant, {"open_streams_max": 1})
    stream = api.call("Alerts.StreamAlerts", farm="north")
    with refused("RESOURCE_EXHAUSTED", "1 streams"):
        list(api.call("Farms.ExportFarm", farm="north"))
    stream.close()
    for _ in range(200):
        try:
            assert list(api.call("Farms.ExportFarm", farm="north"))
            return
        except Refused:
            time.sleep(0.05)
    pytest.fail("the stream was never given back")


def test_a_farms_flood_queues_behind_itself_and_holds_up_no_other_farm(site, api, monkeypatch):
    api.call("Farms.CreateFarm", name="south", timezone="UTC")
    inlet, release = site.rig.service.inlet, threading.Event()
    send = inlet.send

    def slow_for_north(farm, *rest):
        assert farm.farm.name != "north" or release.wait(20)
        send(farm, *rest)

    def ingest(farm):
        try:
            return api.call("Readings.Ingest", farm=farm, batch={"activity": steps([1], animal="a")}).accepted
        except Refused as refusal:
            return refusal.message

    monkeypatch.setattr(inlet, "send", slow_for_north)
    monkeypatch.setattr(throttle, "FARM_QUEUE_MAX", 3)
    with ThreadPoolExecutor(4) as pool:
        flood = [pool.submit(ingest, "north") for _ in range(4)]
        assert "3 batches waiting" in next(as_completed(flood)).result()
        assert ingest("south") == 1
        release.set()
    assert [call.result() for call in flood].count(1) == 3
