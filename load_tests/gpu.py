"""`python -m load_tests.gpu`: each network's speed on a GPU, against ONNX Runtime on one core.

The networks have their default sizes, and are fitted for one epoch on a simulated farm.
"""

import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
import torch

from herdline.cli.compose import build_service
from herdline.cli.terminal import show_table
from herdline.domain.predictions import Inputs
from herdline.domain.time import DAY_US, SECOND_US
from herdline.features.farm_data import FarmData
from herdline.history.readings import reader
from herdline.models.architecture import Architecture
from herdline.models.family import all_families
from herdline.models.model import Model
from herdline.models.runner import rows_in
from herdline.runtime.clock import ManualClock
from herdline.runtime.settings import Settings
from herdline.simulator import farm as simulated
from herdline.simulator.plan import Plan
from herdline.training.recipe import Recipe

NETWORKS = [
    (family.name, architecture.name)
    for family in all_families().values()
    for architecture in family.architectures
    if type(architecture).network is not Architecture.network
]
_NOW_S = 1_780_000_000
_BATCHES = (1, 256, 4096)


@contextmanager
def simulated_farm() -> Iterator[FarmData]:
    now_us, plan = _NOW_S * SECOND_US, Plan(animals=12, episodes_per_100_animal_days=5)
    with tempfile.TemporaryDirectory() as folder:
        settings = Settings(profile="embedded", data_dir=Path(folder), database_url=None, redis_url=None)
        pipeline = build_service(settings, ManualClock(now_us)).pipeline
        with closing(pipeline.history) as history:
            farm = history.tenant("default").create_farm("north", plan.timezone, simulated=True)
            past = simulated.sensors(plan, now_us - 40 * DAY_US, now_us)
            pipeline.ingest(farm, simulated.checked(simulated.herd(plan) | past))
            pipeline.ingest(farm, simulated.collar_readings(plan, 4, _NOW_S - 600, _NOW_S, labelled=True))
            with farm.read() as tx:
                data = reader.farm_data(tx)
            yield data


def fitted(data: FarmData, family: str, architecture: str) -> tuple[Model, Model, Inputs]:
    """One bundle on the CPU and on the GPU, and inputs for it."""
    short = {"epochs": 1, "smote": False}
    known = Recipe.of(family, architecture).hyper
    recipe = Recipe.of(family, architecture, {name: short[name] for name in short.keys() & known})
    examples = recipe.family.examples(data, params := recipe.params(data))
    on_cpu = recipe.fit(examples, params)
    rows = np.linspace(0, len(examples) - 1, 256).astype(np.int64)
    return on_cpu, Model(on_cpu.bundle, "cuda"), examples[rows].inputs()


def rows_per_s(model: Model, inputs: Inputs) -> int:
    """From arrays to arrays, so with the copies to and from the GPU; the median of the calls in a second."""
    model.predict(inputs)
    seconds: list[float] = []
    while sum(seconds) < 1:
        started = time.perf_counter()
        model.predict(inputs)
        seconds.append(time.perf_counter() - started)
    return round(rows_in(inputs) / float(np.median(seconds)))


def measure(data: FarmData, family: str, architecture: str) -> list[object]:
    on_cpu, on_gpu, inputs = fitted(data, family, architecture)
    batches = [{name: a[np.arange(rows) % len(a)] for name, a in inputs.items()} for rows in _BATCHES]
    difference = np.nanmax(np.abs(on_gpu.predict(inputs) - on_cpu.predict(inputs)))
    torch.cuda.reset_peak_memory_stats()
    speeds = [rows_per_s(on_cpu, b) for b in batches[:2]] + [rows_per_s(on_gpu, b) for b in batches]
    return [family, architecture, *speeds, torch.cuda.max_memory_allocated() >> 20, f"{difference:.0e}"]


def main() -> None:
    if not torch.cuda.is_available():
        raise SystemExit("this needs a GPU that torch can use")
    speeds = [f"CPU {rows}" for rows in _BATCHES[:2]] + [f"GPU {rows}" for rows in _BATCHES]
    with simulated_farm() as data:
        show_table(
            f"Rows a second by batch size, on {torch.cuda.get_device_name()} with torch {torch.__version__}",
            ["family", "architecture", *speeds, "GPU MiB", "largest difference"],
            (measure(data, *network) for network in NETWORKS),
        )


if __name__ == "__main__":
    main()
