"""Processor time from an hourly report to its features and model inputs: `python -m load_tests.hourly_inputs`.

It leaves out storing the report, the models themselves and every write.
"""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

import numpy as np
import typer

from herdline.cli.compose import build_service
from herdline.cli.terminal import show_table
from herdline.domain import kinds
from herdline.domain.farm import Subject
from herdline.domain.time import DAY_US, HOUR_US, Ints
from herdline.features.farm_data import FarmData
from herdline.features.views import ANIMAL_HOURLY
from herdline.history.readings import reader
from herdline.models.families import animal_state, stress
from herdline.runtime.clock import ManualClock
from herdline.runtime.settings import Settings
from herdline.simulator import farm as simulated
from herdline.simulator.plan import Plan
from load_tests.herd.farms import HOUR_ENDS_US

_FAMILIES = (stress.FAMILY, animal_state.FAMILY)
_KINDS = (kinds.ACTIVITY, kinds.CLIMATE, kinds.WATER, kinds.WEIGHTS)
_FEW, _DAYS = 3, 28
_LAST_HOUR = HOUR_ENDS_US // HOUR_US - 1


def main(folder: Path, animals: int = 500, repeats: int = 100) -> None:
    """The farm is made in FOLDER the first time, and kept for later runs."""
    with simulated_farm(folder / str(animals), animals) as data:
        everyone = data.herd.names[Subject.ANIMAL].all()
        few = np.random.default_rng(0).choice(everyone, (repeats, _FEW))
        cases = {
            "the first call, which reads history": [(everyone[:_FEW], _LAST_HOUR - 3)],
            f"{_FEW} animals": [(np.unique(ids), _LAST_HOUR - 3) for ids in few],
            f"{animals:,} animals": [(everyone, _LAST_HOUR - ago) for ago in (2, 1, 0)],
        }
        rows = []
        for name, reports in cases.items():
            spent_ms: dict[str, list[float]] = defaultdict(list)
            for ids, hour in reports:
                for part, work in parts(data, ids, hour).items():
                    began = time.process_time()
                    work()
                    spent_ms[part].append(1000 * (time.process_time() - began))
            medians = [median(each) for each in spent_ms.values()]
            rows.append([name, *(f"{ms:.1f}" for ms in (*medians, sum(medians)))])
    show_table("Milliseconds of CPU, the median", ["reports", *spent_ms, "all"], rows)


def parts(data: FarmData, ids: Ints, hour: int) -> dict[str, Callable[[], object]]:
    """What the pipeline asks for once these animals have reported an hour."""
    series, origins = data.view(ANIMAL_HOURLY), np.full(len(ids), hour)
    params = {family.name: family.baseline_params(data) for family in _FAMILIES}

    def reread() -> object:
        data.changed(kinds.ACTIVITY, ids, origins * HOUR_US)
        return data.hours.read("steps", ids, hour, hour + 1)

    return {
        "rereading": reread,
        "features": lambda: series.table(series.feature_names, ids, hour, hour + 1),
        "origins": lambda: [f.anchored(data, params[f.name], ids, hour - 47, hour + 1) for f in _FAMILIES],
        **{f.name: lambda f=f: f.inputs(data, params[f.name], ids, origins) for f in _FAMILIES},
    }


@contextmanager
def simulated_farm(data_dir: Path, animals: int) -> Iterator[FarmData]:
    is_new, plan = not data_dir.exists(), Plan(0, animals, 10, "UTC", calm=True)
    pipeline = build_service(Settings(data_dir=data_dir), ManualClock(HOUR_ENDS_US)).pipeline
    tenant = pipeline.history.tenant("default")
    if is_new:
        farm = tenant.create_farm("tags", plan.timezone, simulated=True)
        pipeline.ingest(farm, simulated.checked(simulated.herd(plan)))
        for start_us in range(HOUR_ENDS_US - _DAYS * DAY_US, HOUR_ENDS_US, 7 * DAY_US):
            made = simulated.sensors(plan, start_us, start_us + 7 * DAY_US)
            pipeline.ingest(farm, simulated.checked({k: made[k] for k in _KINDS}))
    with tenant.farm("tags").read() as tx:
        yield reader.farm_data(tx)


if __name__ == "__main__":
    typer.run(main)
