"""Hourly reports from Kafka into Feast: the stream service, beside Quix Streams with Feast's `push`.

python -m load_tests.peers.hourly
"""

import json
import os
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from typing import Any

import numpy as np
import polars as pl
import typer
from kafka import KafkaProducer

from herdline.broker.topics import input_topic
from herdline.domain import kinds
from herdline.domain.time import HOUR_US
from herdline.features.views import ANIMAL_HOURLY
from herdline.history.farm_history import FarmHistory
from herdline.service.core import Call
from herdline.simulator import farm as simulated
from herdline.simulator.plan import Plan
from herdline.v1.readings_pb2 import ReadingBatch
from herdline.wire.times import stamp
from infra.local import servers
from infra.local.install import CACHE
from infra.local.process import Process
from infra.local.stack import Stack
from load_tests.peers.harness import Meter, new_farm, operator, paused, wait_until

QUIX = "quixstreams==3.27.0"
"""It needs older releases of some libraries than Herdline's, so it has an environment of its own."""
QUIX_PYTHON = CACHE / "peers/bin/python"
FAMILIES = ("stress", "animal_state")
HISTORY_H, TIMED_H = 96, 6
PEER_ANIMALS = 1000
"""The first so many of the first farm: enough for some seconds of work."""
_KEYS = ("animal", "time_us", "period_s")


class Herd:
    def __init__(self, call: Call, number: int, animals: int, timed_from_us: int) -> None:
        self.plan = plan = Plan(
            number, animals, max(animals // 250, 1), faults_per_100_animal_days=0, calm=True
        )
        self.history: FarmHistory = new_farm(call, f"farm-{number}")
        span_us = timed_from_us - HISTORY_H * HOUR_US, timed_from_us + TIMED_H * HOUR_US
        self.reports = simulated.sensors(plan, *span_us)[kinds.ACTIVITY].sort("time_us", "animal")
        earlier = {kinds.ACTIVITY: self.reports.filter(pl.col("time_us") < timed_from_us)}
        call.service.pipeline.ingest(self.history, simulated.checked(simulated.herd(plan) | earlier))
        self._online = call.service.pipeline.around.online

    def send(self, producer: KafkaProducer, hour_us: int, per_message: int) -> None:
        for some in self.reports.filter(time_us=hour_us).drop("time_us").iter_slices(per_message):
            batch = ReadingBatch(activity=[{**report, "time": stamp(hour_us)} for report in some.to_dicts()])
            producer.send(input_topic(self.history.farm), batch.SerializeToString())

    def waiting(self, animals: list[str], hour_us: int) -> list[str]:
        """Those whose row in Feast is not yet of this hour. It looks no further than the first few of them."""
        while animals:
            rows = self._online.read(self.history.farm, ANIMAL_HOURLY, animals[:50], [])
            if (rows.time_us != hour_us).any():
                break
            animals = animals[50:]
        return animals


def _wait_for(stack: Stack, herds: list[Herd], hour_us: int) -> None:
    left = {herd: herd.plan.animal_names for herd in herds}

    def done() -> bool:
        for herd in herds:
            left[herd] = herd.waiting(left[herd], hour_us)
            if left[herd]:
                return False
        return True

    wait_until(done, stack.processes["stream"])


def _is_idle(stream: Process) -> bool:
    return sum(process.cpu_percent(0.3) for process in stream.tree()) < 15


def _quix(stack: Stack, herd: Herd, timed_from_us: int, ours: list[Any]) -> dict[str, float]:
    names, animals = sorted(ours[0].values), herd.plan.animal_names[:PEER_ANIMALS]
    reports = herd.reports.filter(
        pl.col("animal").is_in(animals), pl.col("time_us") >= timed_from_us - 24 * HOUR_US
    )
    events = reports.with_columns(time_ms=pl.col("time_us") // 1000).drop("time_us").to_dicts()
    job = {
        "kafka": stack.settings.kafka_servers,
        "redis": f"127.0.0.1:{servers.REDIS_PORT},db=1",
        "variables": [name for name in reports.columns if name not in _KEYS],
        "features": names,
        "earlier": events[: 24 * len(animals)],
        "timed": events[24 * len(animals) :],
    }
    job_file, result_file = stack.folder / "job.json", stack.folder / "result.json"
    job_file.write_text(json.dumps(job))
    subprocess.run(
        [QUIX_PYTHON, "-m", "load_tests.peers.quix_app", job_file, result_file], check=True, stdout=sys.stderr
    )
    result, by_animal = json.loads(result_file.read_text()), {row.subject: row.values for row in ours}
    theirs = np.array([result["stored"][name] for name in names], float)
    # Herdline holds hourly readings in 32 bits.
    expected = [[by_animal[animal][name] for animal in result["stored"]["animal"]] for name in names]
    np.testing.assert_allclose(theirs, expected, rtol=1e-5, atol=1e-4)
    return {"per_s": round(result["per_s"]), "share_in_push": round(result["share_in_push"], 2)}


def _install_and_isolate() -> None:
    """Installing needs the network, so this goes under `infra.local` only afterwards."""
    uv: list[Any] = [servers.BIN / "uv", "--quiet"]
    if not QUIX_PYTHON.exists():
        subprocess.run([*uv, "venv", "--python", sys.executable, QUIX_PYTHON.parents[1]], check=True)
    packages = [QUIX, f"feast[redis]=={version('feast')}"]
    subprocess.run(
        [*uv, "pip", "install", "--compile-bytecode", "--python", QUIX_PYTHON, *packages], check=True
    )
    python = [sys.executable, "-m"]
    os.execv(sys.executable, [*python, "infra.local", *python, "load_tests.peers.hourly", *sys.argv[1:]])


def main(farms: int = 5, animals: int = 5000) -> None:
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        _install_and_isolate()
    with Stack() as stack, ThreadPoolExecutor(1) as beside:
        stack.start_servers()
        call = operator(stack)
        ray = beside.submit(stack.start_ray, *FAMILIES)
        timed_from_us = (call.service.pipeline.history.clock() // HOUR_US - TIMED_H) * HOUR_US
        herds = [Herd(call, number, animals // farms, timed_from_us) for number in range(farms)]
        ray.result()
        stream, producer = stack.run("stream"), KafkaProducer(bootstrap_servers=stack.settings.kafka_servers)
        _wait_for(stack, herds, timed_from_us - HOUR_US)
        # What else the history made due must not fall into the first hour's time.
        wait_until(lambda: _is_idle(stream), stream)

        meters, all_work = {50: Meter(stack), 1: Meter(stack)}, Meter(stack)
        count = sum(herd.plan.animals for herd in herds)
        for hour in range(TIMED_H):
            hour_us, (per_message, meter) = timed_from_us + hour * HOUR_US, list(meters.items())[hour % 2]
            with paused(stream):
                for herd in herds:
                    herd.send(producer, hour_us, per_message)
                producer.flush()
            with all_work.timing(count):
                with meter.timing(count):
                    _wait_for(stack, herds, hour_us)
                # The answers may follow the features, and must not fall into the next hour's time.
                wait_until(lambda: _is_idle(stream), stream)
        producer.close()

        first, answered = herds[0].history.farm.name, {}
        ours = call.ask_all("Features.GetFeatures", farm=first, view=ANIMAL_HOURLY.name)
        for family in FAMILIES:
            found = call.ask_all(
                "Predictions.ListPredictions", farm=first, family=family, start=stamp(hour_us)
            )
            answered[family] = round(len(found) / herds[0].plan.animals, 3)
        for name in ("stream", "ray"):
            stack.processes[name].stop(3)
        quix = _quix(stack, herds[0], timed_from_us, ours)
    result = {
        "animals": animals,
        "features": len(ours[0].values),
        "same": True,
        "quix": quix,
        "herdline_share_of_events_answered": answered,
        "herdline_cpu_us_each_with_answers_and_alerts": all_work.figures()["cpu_us_each"],
        "herdline": [
            {
                "reports_a_message": per_message,
                **meter.figures(),
                "over_quix": round(meter.per_s / quix["per_s"], 1),
            }
            for per_message, meter in meters.items()
        ],
    }
    print(json.dumps(result, indent=1))


if __name__ == "__main__":
    typer.run(main)
