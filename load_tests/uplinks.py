"""What an uplink costs over HTTP and MQTT: `python -m infra.local python -m load_tests.uplinks`.

It prints this process's CPU time, which holds the server and, over HTTP, the client too, but not the broker.
The time ends when the readings are durable, so features and alerts are not in it.
"""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import count, islice

import httpx
import polars as pl
import typer
from paho.mqtt import publish
from pydantic import SecretStr

from herdline.cli.compose import build_service
from herdline.domain.access import Caller
from herdline.domain.farm import Subject
from herdline.domain.time import DAY_US, FOREVER_US, SECOND_US, from_us
from herdline.gateway.main import serving
from herdline.gateway.mqtt import Bridge
from herdline.history.access import keys
from herdline.history.herd import herds
from herdline.history.herd.herd_tables import put
from herdline.history.schema import assignments
from herdline.runtime.settings import Settings
from herdline.service.core import Call
from infra.local.servers import MQTT_PORT, mosquitto
from infra.local.stack import Stack

_TAG = {
    "name": "tag",
    "readings": [
        {
            "kind": "activity",
            "period_s": 900,
            "columns": [
                {"column": "steps", "field": "steps"},
                {"column": "body_temp_c", "field": "sensor.temp", "unit": "F"},
            ],
        }
    ],
}


def main(small: int = 100, large: int = 10_000, posts: int = 200, messages: int = 1000) -> None:
    with Stack() as stack:
        stack.add("mosquitto", mosquitto(stack.folder)).wait_ready()
        url = SecretStr(f"mqtt://127.0.0.1:{MQTT_PORT}")
        service = build_service(
            Settings(data_dir=stack.folder / "data", http_port=0, grpc_port=0, mqtt_url=url)
        )
        call = Call(service, Caller("default"))
        headers = {"Authorization": f"Bearer {keys.create(service.pipeline.history, call.caller, 'timings')}"}
        typer.echo(f"{'ms an uplink':52}{'wall':>8}{'cpu':>8}")
        with serving(service) as at, httpx.Client(base_url=at.http, headers=headers, trust_env=False) as http:
            for devices in (small, large):
                _measure(call, http, devices, posts, messages)


def _measure(call: Call, http: httpx.Client, devices: int, posts: int, messages: int) -> None:
    farm, events = f"of-{devices}", _events(devices)
    call.ask("Farms.CreateFarm", name=farm, timezone="UTC")
    call.ask("Uplinks.SetDeviceType", farm=farm, device_type=_TAG)
    _assign(call, farm, devices)
    for first in range(0, devices, 1000):
        call.ask("Uplinks.ReceiveUplinks", farm=farm, messages=islice(events, min(1000, devices - first)))

    def show(what: str, uplinks: int, work: Callable[[], int]) -> None:
        wall, cpu = time.perf_counter(), time.process_time()
        done = work()
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
        assert done == uplinks
        typer.echo(f"{f'{what}, {devices:,} devices':52}{1000 * wall / done:8.2f}{1000 * cpu / done:8.2f}")

    bodies, path = list(islice(events, posts)), f"/v1/farms/{farm}/uplinks?event=up"
    show(
        "HTTP, one a request",
        posts,
        lambda: sum(http.post(path, content=b).json()["accepted"] for b in bodies),
    )
    with closing(Bridge(call, farm, [farm])) as bridge:
        bridge.step()
        publish.multiple(
            [(farm, body, 1, False) for body in islice(events, messages)], "127.0.0.1", MQTT_PORT
        )

        def take_backlog() -> int:
            taken = 0
            while taken < messages and (step := bridge.step()):
                taken += step
            return taken

        show("MQTT, a backlog at QoS 1", messages, take_backlog)
    assert not call.ask("Readings.ListRejects", farm=farm).rejects


def _assign(call: Call, farm: str, devices: int) -> None:
    """Every tag to an animal of its own, in one write."""
    with call.farm(farm).write() as tx:
        ids = herds.register_subjects(tx, Subject.ANIMAL, names := [f"cow-{n}" for n in range(devices)])
        rows = pl.DataFrame(
            {"device": [*map(_eui, range(devices))], "subject_id": [ids[n] for n in names], "named": names}
        )
        span = {"start_us": pl.lit(0, pl.Int64), "end_us": pl.lit(FOREVER_US)}
        put(tx, assignments, rows.with_columns(**span, subject=pl.lit(Subject.ANIMAL.value)))


def _eui(device: int) -> str:
    return f"a84041{device:010x}"


def _events(devices: int) -> Iterator[bytes]:
    """ChirpStack's, from each device in turn, a quarter of an hour apart since yesterday."""
    start_us = time.time_ns() // 1000 - DAY_US
    for number in count():
        turn, device = divmod(number, devices)
        event = {
            "time": from_us(start_us + turn * 900 * SECOND_US).isoformat(),
            "deviceInfo": {"deviceProfileName": "tag", "devEui": _eui(device), "tags": {}},
            "fCnt": turn + 1,
            "fPort": 2,
            "data": "AQIDBA==",
            "object": {"steps": float(number % 300), "sensor": {"temp": 101.5}},
            "rxInfo": [{"gatewayId": "24e124fffef80c11", "rssi": -88, "snr": 7.2, "crcStatus": "CRC_OK"}] * 3,
        }
        yield json.dumps(event).encode()


if __name__ == "__main__":
    typer.run(main)
