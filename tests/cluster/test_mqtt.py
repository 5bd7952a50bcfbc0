"""The MQTT bridge, on a real Mosquitto that asks for TLS and a password."""

import json
import subprocess
from contextlib import closing
from dataclasses import replace

import pytest
from paho.mqtt import publish
from pydantic import SecretStr

from herdline.domain.errors import UnavailableError
from herdline.gateway.mqtt import Bridge
from herdline.service.core import Call
from infra.local.servers import MQTT_PORT, mosquitto
from infra.local.stack import Stack
from tests.api.certificates import self_signed
from tests.rig import Rig, iso
from tests.uplinks.events import EUI, chirpstack, things_stack
from tests.uplinks.network import AIR, ago, assign, mapping, rejects, set_type, stored

pytestmark = pytest.mark.cluster

CHIRPSTACK = f"application/c2a9e410/device/{EUI}/event/up"
TOPICS = ["application/c2a9e410/device/+/event/+", "v3/herd@ttn/devices/+/up", "barn/readings"]
LOGIN = {"username": "herd@ttn", "password": "a/b"}


@pytest.fixture
def stack():
    with Stack() as made:
        certificate, key = self_signed(made.folder)
        passwords = made.folder / "passwords"
        subprocess.run(["mosquitto_passwd", "-c", "-b", passwords, *LOGIN.values()], check=True)
        options = f"certfile {certificate}", f"keyfile {key}", f"password_file {passwords}"
        made.add("mosquitto", mosquitto(made.folder, *options)).wait_ready()
        yield made


@pytest.fixture
def rig(stack, tmp_path):
    url = f"mqtts://herd@ttn:a%2Fb@127.0.0.1:{MQTT_PORT}"
    with Rig(tmp_path / "data", mqtt_url=url, mqtt_ca_file=stack.folder / "certificate.pem") as made:
        yield made


def bridge(farm, topics=TOPICS, **service):
    return closing(Bridge(Call(replace(farm.rig.service, **service), farm.caller), farm.name, topics))


def send(farm, topic, events, qos=1):
    messages = [(topic, e if isinstance(e, bytes) else json.dumps(e), qos, False) for e in events]
    tls = {"ca_certs": str(farm.rig.settings.mqtt_ca_file)}
    publish.multiple(messages, "127.0.0.1", MQTT_PORT, auth=LOGIN, tls=tls)


def air(minutes):
    return [chirpstack(ago(m), {"temperature": 20}) for m in minutes]


def take_all(running):
    return sum(iter(running.step, 0))


class Inlet:
    """The real one, which can be down."""

    def __init__(self, real):
        self.real, self.down = real, True

    def send(self, *arguments):
        if self.down:
            raise UnavailableError("history is down")
        self.real.send(*arguments)


def test_both_servers_uplinks_and_plain_readings_reach_an_alert(farm):
    set_type(farm, mapping("climate", {"nh3_ppm": "nh3"}))
    assign(farm, barn="east")
    plain = {"climate": [{"barn": "east", "time": iso(ago(5)), "nh3_ppm": 45}]}
    with bridge(farm) as running:
        running.step()
        send(
            farm,
            CHIRPSTACK,
            [chirpstack(ago(35), {"nh3": 45}), b"\x0a\x24", chirpstack(ago(25), {"nh3": 45})],
        )
        send(farm, "v3/herd@ttn/devices/bolus-17/up", [things_stack(ago(15), {"nh3": 45})], qos=0)
        send(farm, "barn/readings", [plain], qos=2)
        send(farm, CHIRPSTACK.replace("c2a9e410", "another"), air([1]))
        assert take_all(running) == 5
    farm.drain()
    assert stored(farm, "climate", "nh3_ppm") == [(35, 45), (25, 45), (15, 45), (5, 45)]
    assert [alert.title for alert in farm.call("Alerts.ListAlerts").alerts] == ["High ammonia"]
    assert ["not JSON" in reject.reason for reject in rejects(farm)] == [True]


def test_nothing_is_lost_to_a_crash_before_the_write_or_a_restart_of_the_broker(stack, farm):
    set_type(farm, AIR)
    assign(farm, barn="east")
    with (
        pytest.raises(UnavailableError, match="history is down"),
        bridge(farm, inlet=Inlet(farm.rig.service.inlet)) as failing,
    ):
        failing.step()
        send(farm, CHIRPSTACK, air(range(100, 70, -1)))
        failing.step()
    send(farm, CHIRPSTACK, air(range(70, 40, -1)))
    with bridge(farm) as running:
        assert take_all(running) == 60
        broker = stack.processes["mosquitto"]
        broker.stop()
        for cause in ("was lost", "cannot be reached"):
            with pytest.raises(UnavailableError, match=cause):
                running.step()
        broker.start().wait_ready()
        send(farm, CHIRPSTACK, air(range(40, 0, -1)))
        # No more than that: the rest were acknowledged.
        assert take_all(running) == 40
    assert stored(farm, "climate") == [(minutes,) for minutes in range(100, 0, -1)]


def test_messages_at_qos_0_are_held_while_history_is_down(farm):
    set_type(farm, AIR)
    assign(farm, barn="east")
    with bridge(farm, inlet=(inlet := Inlet(farm.rig.service.inlet))) as running:
        running.step()
        send(farm, CHIRPSTACK, air([2, 1]), qos=0)
        with pytest.raises(UnavailableError):
            running.step()
        inlet.down = False
        take_all(running)
    assert stored(farm, "climate") == [(2,), (1,)]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"mqtt_url": SecretStr(f"mqtts://herd@ttn:wrong@127.0.0.1:{MQTT_PORT}")}, "Not authorized"),
        ({"mqtt_ca_file": None}, "certificate verify failed"),
    ],
)
def test_a_wrong_password_or_an_unknown_certificate_is_named(farm, change, cause):
    with (
        bridge(farm, settings=farm.rig.settings.model_copy(update=change)) as running,
        pytest.raises(UnavailableError, match=cause),
    ):
        running.step()
