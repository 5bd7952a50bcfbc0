"""Predict for one subject on an idle system, with each family's trained default model, in both profiles.

python -m infra.local python -m load_tests.predict
"""

import json
import statistics
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from typing import Annotated, Any

import grpc
import typer

from herdline.cli.compose import build_service
from herdline.domain.access import Caller
from herdline.domain.farm import Subject
from herdline.domain.time import DAY_US, SECOND_US
from herdline.history.access import keys
from herdline.history.farm_history import FarmHistory
from herdline.history.models import versions
from herdline.models.bundle import Bundle
from herdline.models.family import all_families
from herdline.runtime.settings import Settings
from herdline.service.core import Service
from herdline.service.models.training import promote, train_model
from herdline.simulator import farm as simulated
from herdline.simulator.plan import Plan
from herdline.training.recipe import Recipe
from herdline.v1.predictions_pb2 import PredictRequest, PredictResponse
from infra.local.process import Process, listening
from infra.local.stack import GRPC_PORT, Stack

FARM, PLAN = "north", Plan(faults_per_100_animal_days=0)
_DAYS, _COLLARS, _EMBEDDED_PORT = 30, 12, 8091


def _farm(service: Service) -> FarmHistory:
    pipeline, now_us = service.pipeline, service.pipeline.history.clock()
    farm = pipeline.history.tenant("default").create_farm(FARM, "UTC", True, service.inlet.open)
    past = simulated.sensors(PLAN, now_us - _DAYS * DAY_US, now_us)
    pipeline.ingest(farm, simulated.checked(simulated.herd(PLAN) | past))
    now_s = now_us // SECOND_US
    pipeline.ingest(farm, simulated.collar_readings(PLAN, _COLLARS, now_s - 600, now_s, labelled=True))
    return farm


def _bundle(farm: FarmHistory, family: str, folder: Path) -> bytes:
    if not (path := folder / f"{family}.bundle").exists():
        key = train_model(farm, Recipe.of(family)).model.key
        with farm.read() as tx:
            path.write_bytes(versions.bundle(tx, key))
    return path.read_bytes()


def _go_live(service: Service, farm: FarmHistory, bundles: list[bytes]) -> str:
    """Give a key to the farm, once these models have answered for it."""
    with farm.write() as tx:
        for bundle in bundles:
            promote(tx, versions.add(tx, Bundle.from_bytes(bundle).manifest, bundle), redo_past=True)
    service.pipeline.drain(farm)
    return keys.create(service.pipeline.history, Caller("default"), "benchmark")


def _measure(stack: Stack, port: int, key: str, calls: int) -> dict[str, object]:
    figures: dict[str, object] = {}
    processes = [own for process in stack.processes.values() for own in process.tree()]
    with grpc.insecure_channel(f"127.0.0.1:{port}") as channel:
        method: Any = channel.unary_unary(
            "/herdline.v1.Predictions/Predict", PredictRequest.SerializeToString, PredictResponse.FromString
        )
        predict = partial(method, metadata=[("authorization", f"Bearer {key}")])
        for name, family in all_families().items():
            subjects = PLAN.barn_names if family.subject is Subject.BARN else PLAN.animal_names[:_COLLARS]
            requests = cycle(PredictRequest(farm=FARM, family=name, subjects=[own]) for own in subjects)
            for request in islice(requests, 20):
                predict(request)
            times_ms, used_s = [], sum(sum(own.cpu_times()[:2]) for own in processes if own.is_running())
            for request in islice(requests, calls):
                started = time.perf_counter()
                (answer,) = predict(request).predictions
                times_ms.append(1000 * (time.perf_counter() - started))
                if answer.model.baseline or not answer.estimates:
                    raise RuntimeError(f"no trained {name} model answered: {answer}")
            used_s = sum(sum(own.cpu_times()[:2]) for own in processes if own.is_running()) - used_s
            figures[name] = {
                "architecture": answer.model.architecture,
                "p50_ms": round(statistics.median(times_ms), 2),
                "p99_ms": round(statistics.quantiles(times_ms, n=100)[-1], 2),
                "cpu_ms": round(1000 * used_s / calls, 2),
            }
    return figures


def main(
    calls: int = 500,
    cluster: bool = True,
    models: Annotated[
        Path | None, typer.Option(help="Keep the trained models here, for the next run.")
    ] = None,
) -> None:
    with Stack() as stack, ThreadPoolExecutor(1) as beside:
        if cluster:
            stack.start_servers()
            remote, ray = build_service(stack.settings), beside.submit(stack.start_ray)
        (folder := models or stack.folder).mkdir(parents=True, exist_ok=True)
        local = build_service(Settings(data_dir=stack.folder / "embedded"))
        farm = _farm(local)
        bundles = [_bundle(farm, family, folder) for family in all_families()]
        key, result = _go_live(local, farm, bundles), {}
        if cluster:
            remote_farm, gateway = _farm(remote), stack.run("gateway")
            ray.result()
            remote_key = _go_live(remote, remote_farm, bundles)
            gateway.wait_ready()
            result["cluster"] = _measure(stack, GRPC_PORT, remote_key, calls)
            for process in reversed(stack.processes.values()):
                process.stop(3)
        settings = {
            "DATA_DIR": local.settings.data_dir,
            "GRPC_PORT": _EMBEDDED_PORT,
            "TRAIN_AUTOMATICALLY": False,
        }
        env = {f"HERDLINE_{name}": str(value) for name, value in settings.items()}
        command, log = [sys.executable, "-m", "herdline", "serve"], stack.folder / "embedded.log"
        stack.add("embedded", Process(command, log, listening(_EMBEDDED_PORT), env)).wait_ready()
        # Its chores all run once as it starts.
        time.sleep(3)
        result["embedded"] = _measure(stack, _EMBEDDED_PORT, key, calls)
    print(json.dumps(result, indent=1))


if __name__ == "__main__":
    typer.run(main)
