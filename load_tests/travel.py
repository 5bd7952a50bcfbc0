"""What moving a model and using the Python API cost, at two sizes each: `python -m load_tests.travel`."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import polars as pl

from herdline.client.connection import Connection, connect
from herdline.domain.errors import InvalidError

_START_US = 1_750_000_000_000_000
_DAY_US, _HOUR_US = 86_400_000_000, 3_600_000_000


@contextmanager
def _timed(what: str) -> Iterator[None]:
    """Child processes count too, since an import is tried in one."""
    started = sum(os.times()[:4])
    yield
    print(f"{what}: {sum(os.times()[:4]) - started:.2f} CPU-seconds")


def _frame(animals: int, steps: int, step_us: int) -> pl.DataFrame:
    time_us = np.tile(_START_US // _DAY_US * _DAY_US + np.arange(steps) * step_us, animals)
    frame = pl.DataFrame({"animal": np.arange(1, animals + 1).repeat(steps), "time": time_us})
    return frame.with_columns(pl.col("time").cast(pl.Datetime("us", "UTC")))


def _models(herds: Connection, folder: Path) -> None:
    random, station, days = (
        np.random.default_rng(0),
        herds.create_farm("station", "UTC"),
        _frame(40, 60, _DAY_US),
    )
    water = random.normal(35, 6, len(days))
    station.send(days.with_columns(water_l=water), period="1d")
    station.send(days.with_columns(dmi_kg=water / 4 + random.normal(0, 0.5, len(days))), period="1d")
    for size, settings in (("small", {"trees": 8}), ("large", {"trees": 640, "leaves": 64})):
        version, file = station.train("intake", settings=settings).version, folder / f"{size}.zip"
        with _timed(f"{size} model, export"):
            station.export_model("intake", file, version=version)
        ranch = herds.create_farm(size, "UTC")
        with _timed(f"{size} model ({file.stat().st_size:,} bytes), import"):
            ranch.import_model(file)
    file.write_bytes(random.bytes(60_000_000))
    with _timed("refusing 60 MB that are no bundle"), suppress(InvalidError):
        ranch.import_model(file)


def _frames(herds: Connection) -> None:
    for animals in (20, 200):
        farm, hours = herds.create_farm(f"herd-{animals}", "UTC"), _frame(animals, 500, _HOUR_US)
        hours = hours.with_columns(steps=np.random.default_rng(0).poisson(100, len(hours)))
        with _timed(f"{len(hours):,} rows, send"):
            farm.send(hours, period="1h")
        with _timed(f"{len(hours):,} rows, readings"):
            farm.readings("activity")
        with _timed(f"{len(hours):,} rows, features"):
            farm.features("animal_hourly")
        with _timed(f"{len(hours):,} rows, one animal's features"):
            farm.features("animal_hourly", 7)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, connect(Path(folder, "data")) as herds:
        _models(herds, Path(folder))
        _frames(herds)


if __name__ == "__main__":
    main()
