"""What the embedded gateway's calls cost, and how one farm's flood delays another's readings.

python -m load_tests.api --animals 2000
"""

import json
import multiprocessing
import statistics
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import grpc
import httpx
import psutil
import typer
from google.protobuf.message_factory import GetMessageClass

from herdline.cli import processes
from herdline.cli.compose import build_service
from herdline.domain.access import Caller
from herdline.domain.farm import Subject
from herdline.domain.time import DAY_US, HOUR_US, SECOND_US
from herdline.gateway.main import serving
from herdline.history.access import keys
from herdline.models.family import all_families
from herdline.runtime.clock import ManualClock, wall_clock
from herdline.runtime.settings import load_settings
from herdline.service.core import methods
from herdline.simulator import farm as simulated
from herdline.simulator.plan import Plan
from herdline.v1.readings_pb2 import ReadingBatch, Weight
from herdline.wire.times import stamp

NOW_US = wall_clock() // DAY_US * DAY_US - DAY_US // 2
_DAYS = 10


def _serve(data_dir: Path, plan: Plan, parent: Connection) -> None:
    """A simulated farm on a clock that stands still, so that nothing falls due while it is measured."""
    stop = processes.stop_signal()
    settings = load_settings(
        profile="embedded", data_dir=data_dir, http_port=0, grpc_port=0, tenant_calls_per_s=10**6
    )
    service = build_service(settings, ManualClock(NOW_US))
    pipeline, tenant = service.pipeline, service.pipeline.history.tenant("default")
    farm, *_ = (tenant.create_farm(name, "UTC", simulated=True) for name in ("north", "flooded"))
    past = simulated.sensors(plan, NOW_US - _DAYS * DAY_US, NOW_US)
    pipeline.ingest(farm, simulated.checked(simulated.herd(plan) | past))
    now_s = NOW_US // SECOND_US
    pipeline.ingest(farm, simulated.collar_readings(plan, min(plan.animals, 100), now_s - 60, now_s))
    pipeline.drain(farm)
    with serving(service) as addresses:
        parent.send((addresses, keys.create(pipeline.history, Caller("default"), "benchmark")))
        stop.wait()


def _row(name: str, server: psutil.Process, call: Callable[[], object], seconds: float = 1) -> None:
    call()
    times_s: list[float] = []
    used_s = sum(server.cpu_times()[:2])
    while sum(times_s) < seconds or len(times_s) < 5:
        started = time.perf_counter()
        call()
        times_s.append(time.perf_counter() - started)
    cpu_ms = 1000 * (sum(server.cpu_times()[:2]) - used_s) / len(times_s)
    print(f"{name:58}{cpu_ms:10.2f}{1000 * statistics.median(times_s):10.2f}{1000 * max(times_s):10.1f}")


def main(animals: int = 200) -> None:
    plan, spawn = Plan(animals=animals, barns=max(animals // 100, 1)), multiprocessing.get_context("spawn")
    ours, theirs = spawn.Pipe()
    with tempfile.TemporaryDirectory() as folder:
        process = spawn.Process(target=_serve, args=(Path(folder), plan, theirs))
        process.start()
        theirs.close()
        try:
            _measure(plan, psutil.Process(process.pid), *ours.recv())
        finally:
            process.terminate()
            process.join()


def _measure(plan: Plan, server: psutil.Process, addresses: Any, key: str) -> None:
    channel, login = grpc.insecure_channel(addresses.grpc), {"authorization": f"Bearer {key}"}
    http = httpx.Client(base_url=f"{addresses.http}/v1/farms/north", headers=login, trust_env=False)

    def rpc(method: str, farm: str = "north", /, **fields: Any) -> Callable[[], bytes]:
        request = GetMessageClass(methods()[method].input_type)(**fields | {"farm": farm}).SerializeToString()
        stub: Any = channel.unary_unary(f"/herdline.v1.{method.replace('.', '/')}")
        return partial(stub, request, metadata=list(login.items()))

    def weighings(count: int, time_us: int) -> ReadingBatch:
        return ReadingBatch(
            weights=(
                Weight(animal=str(n % 500), time=stamp(time_us - n), weight_kg=500) for n in range(count)
            )
        )

    one, hourly = {"subjects": plan.animal_names[:1]}, {"view": "animal_hourly"}
    live = rpc("Readings.Ingest", batch=weighings(1, NOW_US - 1))
    as_json = json.dumps(
        {"weights": [{"animal": "1", "time": "2026-01-01T00:00:00Z", "weight_kg": 500}] * 1000}
    )
    families = [name for name, family in all_families().items() if family.subject is Subject.ANIMAL]
    calls = {
        "GetFarm": rpc("Farms.GetFarm"),
        **{
            f"Predict {name}, one animal": rpc("Predictions.Predict", family=name, **one) for name in families
        },
        "Predict stress, one animal, REST": lambda: http.get(
            "/predict/stress", params=one
        ).raise_for_status(),
        "Predict animal_state, a page": rpc("Predictions.Predict", family="animal_state"),
        "GetFeatures, one animal, one feature": rpc(
            "Features.GetFeatures", **hourly, **one, features=["steps"]
        ),
        "GetFeatures, one animal, all features": rpc("Features.GetFeatures", **hourly, **one),
        "GetFeatures, a page, one feature": rpc("Features.GetFeatures", **hourly, features=["steps"]),
        "GetFeatures, a page, all features": rpc("Features.GetFeatures", **hourly),
        "ListFeatures, one animal, 10 days of steps": rpc(
            "Features.ListFeatures", **hourly, **one, features=["steps"]
        ),
        "ListFeatures, one animal, 10 days of every variable": rpc("Features.ListFeatures", **hourly, **one),
        "ListReadings, one animal, 10 days": rpc("Readings.ListReadings", kind="activity", **one),
        "ListReadings, a page": rpc("Readings.ListReadings", kind="activity"),
        "ListBehavior, one second": rpc(
            "Predictions.ListBehavior", start=stamp(NOW_US - SECOND_US), end=stamp(NOW_US)
        ),
        "ListAnimals, one animal": rpc("Herds.ListAnimals", **one),
        "ListAnimals, a page": rpc("Herds.ListAnimals"),
        "Ingest, one reading": live,
        "Ingest, 1,000 readings": rpc("Readings.Ingest", batch=weighings(1000, NOW_US - HOUR_US)),
        "Ingest, 1,000 readings, REST": lambda: http.post("/readings", content=as_json).raise_for_status(),
    }
    print(f"{f'{plan.animals:,} animals; milliseconds a call':58}{'its CPU':>10}{'median':>10}{'worst':>10}")
    for name, call in calls.items():
        _row(name, server, call)

    stop, backfill = threading.Event(), rpc("Readings.Ingest", "flooded", batch=weighings(100_000, NOW_US))
    with ExitStack() as flood:
        for number in range(8):
            flood.enter_context(processes.in_background(f"flood-{number}", backfill, stop))
        time.sleep(1)
        _row("Ingest, one reading, while 8 clients flood another farm", server, live, 10)


if __name__ == "__main__":
    typer.run(main)
