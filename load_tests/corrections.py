"""The processor time of importing, undoing and removing, and of a live batch beside them, on SQLite.

python -m load_tests.corrections --animals 250 --days 40
"""

import argparse
import json
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import polars as pl

from herdline.cli.compose import build_service
from herdline.domain.access import Caller
from herdline.domain.time import DAY_US, HOUR_US, from_us
from herdline.runtime.settings import Settings
from herdline.service.core import Call
from herdline.service.readings.imports import import_file

_LIVE_BATCHES = 300


@contextmanager
def _timed(what: str, count: int = 1) -> Iterator[None]:
    started = time.process_time()
    yield
    print(f"{what}: {(time.process_time() - started) / count:.4f} CPU s", flush=True)


def _write(path: Path, animals: int, time_us: np.ndarray, columns: dict[str, float]) -> Path:
    random, rows = np.random.default_rng(len(path.name)), animals * len(time_us)
    table = pl.DataFrame({"animal": np.tile(np.arange(animals) + 1000, len(time_us))}).with_columns(
        time=pl.Series(time_us.repeat(animals)).cast(pl.Datetime("us", "UTC")),
        **{name: (most * random.random(rows)).round(3) for name, most in columns.items()},
    )
    table.write_csv(path)
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--animals", type=int, default=250)
    parser.add_argument("--days", type=int, default=40)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        call = Call(build_service(Settings(data_dir=folder / "data")), Caller("default"))
        pipeline, farm = call.service.pipeline, call.tenant.create_farm("north", "UTC")
        end_us = (farm.clock() // HOUR_US - 3) * HOUR_US
        hours_us = np.arange(end_us - options.days * DAY_US, end_us, HOUR_US)
        rows, tag = f"{options.animals * len(hours_us):,} rows", {"feeding_min": 20.0, "rumination_min": 30.0}

        def send_live(what: str, after_us: int) -> None:
            with _timed(what, _LIVE_BATCHES):
                for number in range(_LIVE_BATCHES):
                    report = {
                        "animal": "1000",
                        "time": from_us(after_us + number).isoformat(),
                        "period_s": 3600,
                    }
                    call.ask(
                        "Readings.Ingest",
                        farm="north",
                        encoded=json.dumps({"activity": [report | tag]}).encode(),
                    )

        send_live("one live report, warming up", end_us - HOUR_US // 2)
        send_live("one live report, on a farm with no import", end_us)
        for what, file in ((f"import {rows}", "a.csv"), ("import them again with other values", "again.csv")):
            path = _write(folder / file, options.animals, hours_us, tag)
            with _timed(what):
                import_file(pipeline, farm, path)
        send_live("one live report, after them", end_us + HOUR_US)
        with _timed("preview undoing the second"):
            call.ask("Corrections.UndoImport", farm="north", validate_only=True)
        with _timed("undo the second"):
            call.ask("Corrections.UndoImport", farm="north")
        with _timed("remove one animal's activity"):
            call.ask("Corrections.RemoveReadings", farm="north", kind="activity", animal="1001")
        with _timed("undo the first"):
            call.ask("Corrections.UndoImport", farm="north")

        samples_us = end_us - HOUR_US + np.arange(0, HOUR_US, 40_000)
        path = _write(folder / "collars.csv", 10, samples_us, dict.fromkeys(("x_g", "y_g", "z_g"), 1.0))
        with _timed(f"import {10 * len(samples_us):,} samples"):
            import_file(pipeline, farm, path)
        pipeline.drain(farm)
        with _timed("undo them"):
            call.ask("Corrections.UndoImport", farm="north")


if __name__ == "__main__":
    main()
