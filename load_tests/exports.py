"""The peak memory of each export, on a month and on a year: `python -m load_tests.exports`.

Hourly readings and `animal_state` answers are random numbers, written straight into history. A year of 200 cows
needs about 5 GB of temporary disk. With `--collar`, one cow also has acceleration at 10 Hz and behavior by the second,
so give it fewer days. With `--suffix csv`, the commands write CSV.
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import grpc
import httpx
import numpy as np
import polars as pl
import typer

from herdline.cli.compose import build_service
from herdline.cli.terminal import show_table
from herdline.domain import kinds
from herdline.domain.access import Caller
from herdline.domain.predictions import Second
from herdline.domain.readings import Readings, Signal
from herdline.domain.records import Records
from herdline.domain.time import DAY_US, HOUR_US, MINUTE_US, SECOND_US
from herdline.history import schema
from herdline.history.access import keys
from herdline.history.farm_history import FarmHistory
from herdline.history.models import versions
from herdline.history.readings.tracks import ACCELERATION, BEHAVIOR, segments_of
from herdline.pipeline.pipeline import Pipeline
from herdline.runtime.settings import Settings
from herdline.simulator import farm as simulated
from herdline.simulator.plan import Plan
from herdline.v1.farms_pb2 import ExportFarmRequest
from herdline.v1.farms_pb2_grpc import FarmsStub
from load_tests.interfaces.meter import measure, wait_until_idle

_HERDLINE = (sys.executable, "-m", "herdline")
_EXPORTS = ("predictions --family animal_state", "features --view animal_hourly", "readings --kind activity")
_COLLAR_EXPORTS = ("readings --kind acceleration", "predictions --family behavior")


def fill(folder: Path, animals: int, days: int, collar: bool) -> tuple[str, int]:
    """Returns a key, and how many rows the export of predictions has."""
    pipeline, plan = build_service(Settings(data_dir=folder)).pipeline, Plan(animals=animals)
    farm, random = pipeline.history.tenant("default").create_farm("north", "UTC"), np.random.default_rng(0)
    now_us = farm.clock() // HOUR_US * HOUR_US
    # Real readings of the last days register the cows, and the baseline that answers for them.
    tags = simulated.sensors(plan, now_us - 72 * HOUR_US, now_us - HOUR_US)[kinds.ACTIVITY]
    pipeline.ingest(farm, simulated.checked(simulated.herd(plan) | {kinds.ACTIVITY: tags}))
    pipeline.drain(farm)
    time_us = now_us - np.arange(days * 24, 72, -1) * HOUR_US
    with farm.write() as tx:
        (model,) = versions.every(tx, "animal_state")
        outputs, columns = len(model.manifest.outputs), set(tags.columns) & set(kinds.MINUTES)
        for cow in range(1, animals + 1):
            minutes = {name: random.uniform(0, 12, len(time_us)).round(1) for name in columns}
            rows = pl.DataFrame({"source_id": cow, "time_us": time_us, "period_s": 3600, **minutes})
            tx.upsert(schema.readings[kinds.ACTIVITY], rows, arrived_us=now_us)
            data = [row.tobytes() for row in random.random((len(time_us), outputs * 3), np.float32)]
            shared = {"family": "animal_state", "subject_id": cow, "version": model.key.version}
            tx.upsert(
                schema.predictions, {"time_us": time_us, "data": data}, False, issued_us=now_us, **shared
            )
    if collar:
        fill_collar(pipeline, farm, now_us, days)
    key = keys.create(pipeline.history, Caller("default"), "exports")
    pipeline.history.close()
    return key, animals * len(time_us) * outputs


def fill_collar(pipeline: Pipeline, farm: FarmHistory, now_us: int, days: int) -> None:
    """The first cow's. One minute goes through the pipeline, which registers the baseline that labels it."""
    random, cow = np.random.default_rng(0), np.zeros(600, np.int64)
    minute_us = now_us - MINUTE_US + np.arange(600) * SECOND_US // 10
    signal = Signal([("cow-0001", "")], cow, minute_us, random.integers(-999, 999, (600, 3), np.int16))
    pipeline.ingest(farm, Readings(signals=[signal]))
    pipeline.drain(farm)
    for day in range(1, days + 1):
        time_us = now_us - HOUR_US - day * DAY_US + np.arange(0, DAY_US, SECOND_US // 10)
        samples = Records(
            np.ones(len(time_us), np.int32), time_us, random.integers(-999, 999, (len(time_us), 3), np.int16)
        )
        values = random.integers(0, 999, (len(time_us) // 10, len(Second)), np.int16)
        values[:, [Second.VERSION, Second.LABEL]] = 1, 0
        seconds = Records(samples.source[::10], time_us[::10], values)
        with farm.write() as tx:
            tx.upsert(ACCELERATION.segments, segments_of(samples), arrived_us=now_us)
            tx.upsert(BEHAVIOR.segments, segments_of(seconds), arrived_us=now_us)


def over_rest(key: str, address: str) -> None:
    headers = {"Authorization": f"Bearer {key}"}
    with httpx.stream("GET", f"{address}/v1/farms/north/export", headers=headers, timeout=60) as answer:
        for _ in answer.raise_for_status().iter_raw():
            pass


def over_grpc(key: str, address: str) -> None:
    with grpc.insecure_channel(address) as channel:
        request, metadata = ExportFarmRequest(farm="north"), [("authorization", f"Bearer {key}")]
        for _ in FarmsStub(channel).ExportFarm(request, metadata=metadata):
            pass


@contextmanager
def serving() -> Iterator[dict[str, str]]:
    """A running server's addresses."""
    with subprocess.Popen([*_HERDLINE, "serve", "--port", "0"], stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            words = server.stdout.readline().split()
            wait_until_idle()
            yield {"REST": words[3].rstrip(","), "gRPC": words[7].rstrip(".")}
        finally:
            server.terminate()


def main(animals: int = 200, days: str = "30,365", collar: bool = False, suffix: str = "parquet") -> None:
    exports = _COLLAR_EXPORTS if collar else _EXPORTS
    commands = {f"export {what}": f"--farm north --out out.{suffix}" for what in exports} | {
        "backup": "out.zip"
    }
    for span in map(int, days.split(",")):
        with tempfile.TemporaryDirectory() as name:
            folder, costs = Path(name), {}
            os.environ.update(HERDLINE_DATA_DIR=name, HERDLINE_TRAIN_AUTOMATICALLY="false")
            key, rows = fill(folder, animals, span, collar)
            for what, options in commands.items():
                words = [*_HERDLINE, *what.split(), *options.split()]
                costs[what] = measure(partial(subprocess.run, words, cwd=folder, check=True))
                (folder / words[-1]).unlink()
            for way, download in {"REST": over_rest, "gRPC": over_grpc}.items():
                with serving() as addresses:
                    costs[f"ExportFarm over {way} (the server)"] = measure(
                        partial(download, key, addresses[way])
                    )
        found = [(what, f"{cost.cpu_s:.1f}", f"{cost.peak_mb:.0f}") for what, cost in costs.items()]
        show_table(f"{span} days: {rows:,} predicted values", ["", "CPU s", "peak MB"], found)


if __name__ == "__main__":
    typer.run(main)
