"""What keeps a proxy from closing a quiet stream, or from using a connection that the gateway has closed."""

import grpc
import httpx
import pytest
import uvicorn

from herdline.gateway import grpc_server
from herdline.gateway.main import serving
from herdline.history.access import keys
from herdline.v1.alerts_pb2 import AlertEvent, StreamAlertsRequest
from herdline.v1.alerts_pb2_grpc import AlertsStub


def test_a_quiet_stream_has_heartbeats_and_an_idle_connection_outlasts_a_balancers(rig, farm, monkeypatch):
    made, server = [], uvicorn.Server
    monkeypatch.setattr(uvicorn, "Server", lambda config: made.append(config) or server(config))
    monkeypatch.setattr(grpc_server, "HEARTBEAT_S", 0.1)
    key = {"authorization": f"Bearer {keys.create(rig.pipeline.history, farm.caller, 'test')}"}
    with serving(rig.service) as at, grpc.insecure_channel(at.grpc) as channel:
        plain, beating = (
            AlertsStub(channel).StreamAlerts(
                StreamAlertsRequest(farm="north", heartbeat=asked), timeout=30, metadata=list(key.items())
            )
            for asked in (False, True)
        )
        plain.initial_metadata()
        assert [next(beating), next(beating)] == [AlertEvent()] * 2

        url = f"{at.http}/v1/farms/north/alert-events"
        with httpx.stream("GET", url, headers=key, trust_env=False, timeout=30) as answer:
            lines = filter(None, answer.iter_lines())
            assert [next(lines), next(lines)] == [": waiting"] * 2

        # A client that did not ask gets no empty event before its stream ends.
        rig.service.closing.set()
        with pytest.raises(grpc.RpcError, match="stopping"):
            next(plain)
    assert made[0].timeout_keep_alive > 600
