"""What one edit of the herd costs, with all the work that the pipeline then does, in herds of several sizes.

    python -m load_tests.herd_edits [ANIMALS ...]

Each animal wears an assigned collar, has a calving and a day of hourly reports, and lives in a barn of 100. The
process is warm, as a server is. Figures are the median of three, in CPU seconds. Judging alerts covers a farm at once,
for all that has happened since it was last done, so that is given apart. This uses only calls that 0.1.0 has too.
"""

import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from herdline.cli.compose import build_service
from herdline.domain import kinds
from herdline.domain.access import Caller
from herdline.domain.readings import Readings
from herdline.domain.time import HOUR_US, MINUTE_US
from herdline.domain.validation import admit
from herdline.history import schema
from herdline.history.herd import herds
from herdline.pipeline.steps import queue
from herdline.runtime.clock import ManualClock
from herdline.runtime.settings import Settings
from herdline.service.core import Call
from herdline.wire.times import stamp

NOW_US = 1_781_524_800_000_000 + 6 * MINUTE_US
HOURS, BARN_SIZE, REPEATS = 24, 100, 3


def stock(call: Call, count: int) -> None:
    farm, numbers = call.farm("north"), np.arange(count)
    names, collars = [f"cow-{n}" for n in numbers], [f"collar-{n}" for n in numbers]

    def store(kind: Any, rows: pl.DataFrame) -> None:
        admit(readings := Readings(), kind, rows.with_row_index("row"), NOW_US)
        assert not readings.rejects
        call.service.pipeline.ingest(farm, readings)

    store(kinds.ANIMALS, pl.DataFrame({"animal": names, "barn": [f"barn-{n // BARN_SIZE}" for n in numbers]}))
    with farm.write() as tx:
        rows = {"device": collars, "subject_id": numbers + 1}
        tx.upsert(schema.assignments, rows, start_us=0, end_us=4_102_444_800_000_000, subject="animal")
        herds.changed(tx)
    hours_us = (NOW_US // HOUR_US - np.arange(HOURS, 0, -1)) * HOUR_US
    minutes = np.random.default_rng(0).uniform(10, 25, (2, count * HOURS))
    reports = {"device": np.repeat(collars, HOURS), "time_us": np.tile(hours_us, count), "period_s": 3600}
    store(kinds.ACTIVITY, pl.DataFrame({**reports, "feeding_min": minutes[0], "rumination_min": minutes[1]}))
    calved_us = NOW_US - (numbers % 300 + 20) * 24 * HOUR_US
    store(kinds.EVENTS, pl.DataFrame({"animal": names, "time_us": calved_us, "event": "calving"}))
    call.service.pipeline.drain(farm)


def edits(call: Call) -> dict[str, Callable[[int], Any]]:
    def assign(n: int, start_us: int) -> Any:
        assignment = {"device": f"collar-{n}", "animal": f"cow-{n + 10}", "start": stamp(start_us)}
        return call.ask("Farms.AssignDevice", farm="north", assignment=assignment)

    return {
        "assignment from now": lambda n: assign(n, NOW_US),
        "assignment that moves 6 hours": lambda n: assign(20 + n, NOW_US - 6 * HOUR_US),
        "new animal": lambda n: call.ask("Herds.SaveAnimal", farm="north", name=f"calf-{n}", barn="barn-0"),
    }


def measure(count: int) -> None:
    looks_s, alerting = [0.0], queue.Alerting

    def timed_look(*arguments: Any) -> Any:
        started = time.process_time()
        look = alerting(*arguments)
        looks_s[0] += time.process_time() - started
        return look

    queue.Alerting = timed_look  # type: ignore[misc, assignment]
    with tempfile.TemporaryDirectory() as folder:
        clock = ManualClock(NOW_US)
        call = Call(build_service(Settings(data_dir=Path(folder)), clock), Caller("default"))
        call.ask("Farms.CreateFarm", name="north", timezone="UTC")
        stock(call, count)
        for name, edit in edits(call).items():
            runs = []
            for n in range(REPEATS):
                clock.now_us += MINUTE_US
                started, looks_s[0] = time.process_time(), 0
                edit(n)
                call.service.pipeline.drain(call.farm("north"))
                runs.append((time.process_time() - started - looks_s[0], looks_s[0]))
            work_s, look_s = map(statistics.median, zip(*runs, strict=True))
            print(
                f"{count:>7,} animals  {name:<30} {work_s:6.3f} s, and {look_s:.3f} s for alerts", flush=True
            )
        call.service.pipeline.history.close()
    queue.Alerting = alerting  # type: ignore[misc]


if __name__ == "__main__":
    for size in map(int, sys.argv[1:] or (1000, 10_000)):
        measure(size)
