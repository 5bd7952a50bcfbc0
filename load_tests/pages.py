"""How long each page takes on a large simulated farm: `python -m load_tests.pages --help`."""

import re
import statistics
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import httpx
import numpy as np
import typer

from herdline.cli.compose import build_service
from herdline.domain.access import Caller
from herdline.domain.time import DAY_US, HOUR_US, MINUTE_US, SECOND_US
from herdline.gateway.main import serving
from herdline.history.access import keys
from herdline.history.farm_history import FarmHistory
from herdline.history.models import predictions
from herdline.runtime.clock import ManualClock
from herdline.runtime.settings import Settings
from herdline.service.core import Service
from herdline.service.herd.herd_search import update_summary
from herdline.simulator import farm as simulated
from herdline.simulator.plan import Plan

_NOW_US = 1_781_560_800 * SECOND_US  # 2026-06-15 22:00 UTC, so that the collar's day is nearly whole
_PAGES = (
    "today",
    "alerts",
    "herd",
    "herd?sort=rumination_change_pct&skip=5000",
    "herd?search=77&barn=barn-2",
    "herd?download=csv",
    "animal?animal=cow-0001",
    "animal?animal=cow-0001&days=30",
    "barns",
    "barn?barn=barn-1",
    "barn?barn=barn-1&days=30",
    "events",
    "sensors",
    "sensors?kind=water",
    "sensors?kind=acceleration",
    "rejects",
    "models",
    "import",
    "settings",
    "assistant?query=time_budget&animal=cow+1",
    "assistant?query=rank_animals&figure=water_l",
    "assistant?query=quiet_sensors",
)


def main(
    animals: int = 10_000,
    days: int = 30,
    repeats: int = 9,
    data_dir: Annotated[
        Path | None, typer.Option(help="Keeps the farm, which a later run then reuses.")
    ] = None,
) -> None:
    """Print each page's first and median time in milliseconds, and its median CPU time, the client's included."""
    with tempfile.TemporaryDirectory() as folder:
        settings = Settings(data_dir=data_dir or Path(folder), http_port=0, grpc_port=0)
        service = build_service(settings, ManualClock(_NOW_US))
        if not service.pipeline.history.farms():
            _fill(service, Plan(animals=animals, barns=max(2, animals // 500)), days)
        _finish(service, days)
        key = keys.create(service.pipeline.history, Caller(settings.tenant), "benchmark")
        with serving(service) as at, httpx.Client(base_url=at.http, timeout=60) as http:
            csrf = re.findall(r'name="csrf" value="(\w+)"', http.get("/login").text)[0]
            http.post("/login", data={"csrf": csrf, "key": key})
            typer.echo(f"{'page':48}{'first':>8}{'median':>8}{'cpu':>8}")
            for page in _PAGES:
                wall, cpu = zip(*(_timed(http, f"/farms/large/{page}") for _ in range(repeats)), strict=True)
                typer.echo(
                    f"{page:48}{wall[0]:8.0f}{statistics.median(wall):8.0f}{statistics.median(cpu):8.0f}"
                )


def _timed(http: httpx.Client, path: str) -> tuple[float, float]:
    wall, cpu = time.perf_counter(), time.process_time()
    http.get(path).raise_for_status()
    return 1000 * (time.perf_counter() - wall), 1000 * (time.process_time() - cpu)


def _fill(service: Service, plan: Plan, days: int) -> None:
    """Every sensor's past, a day of one collar, and one live hour, which raises the alerts."""
    pipeline, live_us = service.pipeline, _NOW_US - HOUR_US
    farm = pipeline.history.tenant(service.settings.tenant).create_farm("large", plan.timezone, True)
    pipeline.ingest(farm, simulated.checked(simulated.herd(plan)))
    for start_us in range(live_us - days * DAY_US, live_us, DAY_US):
        pipeline.ingest(farm, simulated.checked(simulated.sensors(plan, start_us, start_us + DAY_US)))
    pipeline.ingest(farm, simulated.checked(simulated.sensors(plan, live_us, _NOW_US)))
    now_s = _NOW_US // SECOND_US
    pipeline.ingest(farm, simulated.collar_readings(plan, 1, now_s - 86_400, now_s))


def _finish(service: Service, days: int) -> None:
    """It goes on from where an interrupted run stopped."""
    pipeline = service.pipeline
    (farm,) = pipeline.history.farms()
    pipeline.drain(farm)
    update_summary(farm, pipeline.around.online)
    for family, step_us in (
        ("animal_state", HOUR_US),
        ("stress", HOUR_US),
        ("intake", DAY_US),
        ("barn_climate", 10 * MINUTE_US),
    ):
        _repeat_answers(farm, family, step_us, days * DAY_US // step_us)


def _repeat_answers(farm: FarmHistory, family: str, step_us: int, count: int) -> None:
    """An import makes no past forecasts, so the animal and barn on show get copies of their newest to draw."""
    with farm.write() as tx:
        for stored in predictions.read(tx, family, np.array([1]))[-1:]:
            copies = stored[np.full(count, -1)]
            copies = replace(copies, origin_us=copies.origin_us - step_us * np.arange(count))
            predictions.save(tx, predictions.differing(tx, copies), copies.subject_id)


if __name__ == "__main__":
    typer.run(main)
