"""The peak memory of each export, on a month and on a year: `python -m load_tests.exports`.

Hourly readings and `animal_state` answers are random numbers, written straight into history. A year of 200 cows
needs about 5 GB of temporary disk.
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import httpx
import numpy as np
import polars as pl
import typer

from herdline.cli.compose import build_service
from herdline.cli.terminal import show_table
from herdline.domain import kinds
from herdline.domain.access import Caller
from herdline.domain.time import HOUR_US
from herdline.history import keys, schema, versions
from herdline.runtime.settings import Settings
from herdline.simulator import farm as simulated
from herdline.simulator.plan import Plan
from load_tests.interfaces.meter import measure, wait_until_idle

_HERDLINE = (sys.executable, "-m", "herdline")
_COMMANDS = {
    "export predictions": "export predictions --farm north --family animal_state --out out.parquet",
    "export features": "export features --farm north --view animal_hourly --out out.parquet",
    "export readings": "export readings --farm north --kind activity --out out.parquet",
    "backup": "backup out.zip",
}


def fill(folder: Path, animals: int, days: int) -> tuple[str, int]:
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
    key = keys.create(pipeline.history, Caller("default"), "exports")
    pipeline.history.close()
    return key, animals * len(time_us) * outputs


@contextmanager
def download(key: str) -> Iterator[Callable[[], None]]:
    """A function that asks a running server for the farm's export, and throws it away."""

    def ask() -> None:
        headers = {"Authorization": f"Bearer {key}"}
        with httpx.stream("GET", f"{address}/v1/farms/north/export", headers=headers, timeout=60) as answer:
            for _ in answer.raise_for_status().iter_raw():
                pass

    with subprocess.Popen([*_HERDLINE, "serve", "--port", "0"], stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            address = server.stdout.readline().split()[3].rstrip(",")
            wait_until_idle()
            yield ask
        finally:
            server.terminate()


def main(animals: int = 200, days: str = "30,365") -> None:
    for span in map(int, days.split(",")):
        with tempfile.TemporaryDirectory() as name:
            folder, costs = Path(name), {}
            os.environ.update(HERDLINE_DATA_DIR=name, HERDLINE_TRAIN_AUTOMATICALLY="false")
            key, rows = fill(folder, animals, span)
            for what, command in _COMMANDS.items():
                run = partial(subprocess.run, [*_HERDLINE, *command.split()], cwd=folder, check=True)
                costs[what] = measure(run)
                (folder / command.split()[-1]).unlink()
            with download(key) as ask:
                costs["ExportFarm over REST (the server)"] = measure(ask)
        found = [(what, f"{cost.cpu_s:.1f}", f"{cost.peak_mb:.0f}") for what, cost in costs.items()]
        show_table(f"{span} days: {rows:,} predicted values", ["", "CPU s", "peak MB"], found)


if __name__ == "__main__":
    typer.run(main)
